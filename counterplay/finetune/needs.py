"""How much GPU memory and disk a training run takes. Free of torch, so that `doctor` can ask."""

import math

from counterplay.core.arrays import Size
from counterplay.core.errors import TrainingError
from counterplay.finetune.settings import TrainingSettings
from counterplay.models.devices import Gpu

#: Of the 1.3B model, the smallest that is published; and of its LoRA, for each unit of rank.
_PARAMETERS, _LORA_PARAMETERS = 1_564_602_176, 1_367_040
#: The peak of a step's activations in bytes, by dtype and gradient checkpointing. They are traced without
#: a GPU, by `python -m benchmarks.training_memory`.
_BYTES_PER_TOKEN = {
    ("bfloat16", True): 284_000,
    ("bfloat16", False): 3_580_000,
    ("float32", True): 435_000,
    ("float32", False): 5_400_000,
}
#: An allowance for CUDA's context and its libraries' work space.
_CUDA_BYTES = 0.6e9
_BYTES = {"bfloat16": 2, "float32": 4}


def latent_cells(size: Size, frames: int) -> int:
    """The VAE makes one of 8 by 8 pixels, in the first frame and then in every four."""
    return (frames // 4 + 1) * (size[0] // 8) * (size[1] // 8)


def gpu_gigabytes(settings: TrainingSettings, size: Size, frames: int, dtype: str = "bfloat16") -> float:
    tokens = settings.batch_size * latent_cells(size, frames) // 4
    activations = tokens * _BYTES_PER_TOKEN[dtype, settings.gradient_checkpointing]
    # Each weight that learns has a gradient and two moments, all in float32.
    learning = 16 * (settings.rank * _LORA_PARAMETERS if settings.rank else _PARAMETERS)
    return math.ceil((_PARAMETERS * _BYTES[dtype] + learning + activations + _CUDA_BYTES) / 1e8) / 10


def require_memory(gpu: Gpu, settings: TrainingSettings, size: Size, frames: int, dtype: str) -> None:
    needed = gpu_gigabytes(settings, size, frames, dtype)
    if gpu.gigabytes >= needed:
        return
    cures = {
        "keep gradient checkpointing on": not settings.gradient_checkpointing,
        "trade `batch_size=` for `accumulation=`": settings.batch_size > 1,
        "leave out `dtype='float32'`": dtype == "float32" and gpu.bfloat16,
        "give a smaller `size=` or fewer `frames=`": True,
    }
    raise TrainingError(
        f"A training step on {frames} frames of {size[0]}x{size[1]} needs about {needed} GB of GPU memory, "
        f"and the card is {gpu}. Nothing was downloaded or encoded. Use a larger card, or "
        f"{', or '.join(cure for cure, helps in cures.items() if helps)}."
    )
