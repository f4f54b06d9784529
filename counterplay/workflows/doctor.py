"""What is installed, what will run, and what to do about the rest. Nothing is downloaded."""

import os
import platform
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

import psutil

from counterplay.cluster.connecting import unchecked_ray
from counterplay.core.errors import ModelError
from counterplay.core.installation import EXTRAS, import_problems
from counterplay.finetune.clips import TrainingClips
from counterplay.finetune.needs import gpu_gigabytes
from counterplay.finetune.settings import TrainingSettings
from counterplay.io.outputs import scratch_folder
from counterplay.io.outputs.disks import Demand, free_gigabytes, shortage
from counterplay.io.user_folders import cache_folder
from counterplay.metrics.embedder import DEFAULT_EMBEDDER
from counterplay.models.devices import Cuda, Gpu, probe_cuda
from counterplay.models.files import cached_file, hub_cache
from counterplay.simulate.base import generator_names
from counterplay.simulate.wan.needs import download_of, gpu_obstacle
from counterplay.simulate.wan.settings import DEFAULT_MODEL
from counterplay.trackers.detectors import DEFAULT_HUB_MODEL

_VERSIONS = ("counterplay", "torch", "diffusers", "transformers", "onnxruntime", "av")
#: transformers and diffusers import little until a class is asked for.
_ON_TORCH = ["transformers:UMT5EncoderModel", "peft", "diffusers:WanTransformer3DModel"]
_FOR_WAN = ["torch", "torchvision", *_ON_TORCH]
_LIBRARIES = [*_FOR_WAN, "onnxruntime", "timm"]
_YOLO = "yolo11m.pt"
#: Estimates. Wan's text encoder, of 11.4 GB, stays in main memory on a card that it does not fit.
_MEMORY_GIGABYTES = {"Tracking": 2, "Wan": 16}
#: DETR is downloaded, and then converted. Scores and embeddings are kept too.
_DETECTOR_GIGABYTES, _CACHE_GIGABYTES = 0.2, 0.5


@dataclass(frozen=True)
class Extra:
    purpose: str
    #: None if it is not installed.
    version: str | None
    #: Why it cannot work, though it is installed, with the cure.
    problem: str | None = None


@dataclass(frozen=True)
class CachedModel:
    purpose: str
    cached: bool


@dataclass(frozen=True)
class Diagnosis:
    """What `diagnose` found.

    Attributes:
        versions: Of Python and the main libraries; None for one that is missing.
        cpus: How many cores this process may use.
        gpus: Each one's `name`, `gigabytes`, `bfloat16` and `problem`.
        extras: Each one's `purpose`, `version` and `problem`.
        models: Each one's `purpose`, and whether it is `cached`.
        generators: For each, what keeps it from running here, or None.
        cache: The cache's folder.
        finetune: What keeps the default model from being trained by the default recipe, or None.
        memory_gigabytes: Main memory.
        free_gigabytes: On the cache's disk.
        problems: All that is wrong with the machine or the install, each with its cure.

    Example:
        `diagnose().problems`
    """

    versions: dict[str, str | None]
    cpus: int
    gpus: list[Gpu]
    extras: dict[str, Extra]
    models: dict[str, CachedModel]
    generators: dict[str, str | None]
    cache: Path
    finetune: str | None
    memory_gigabytes: float
    free_gigabytes: float
    problems: list[str]


def diagnose() -> Diagnosis:
    """Check this machine's devices, extras and cached models. It takes seconds, and downloads nothing.

    Returns:
        What will run, and the cure for whatever will not.

    Example:
        ```python
        print(counterplay.diagnose().problems)
        ```
    """
    versions = {name: _version(library.package) for name, library in EXTRAS.items()}
    broken = import_problems([*_LIBRARIES, *(EXTRAS[name].needed for name in versions if versions[name])])
    extras = {name: Extra(it.purpose, versions[name], broken.get(it.needed)) for name, it in EXTRAS.items()}
    if versions["ray"] and not extras["ray"].problem:
        extras["ray"] = Extra(EXTRAS["ray"].purpose, versions["ray"], unchecked_ray(versions["ray"]))
    cuda = Cuda([], broken["torch"]) if "torch" in broken else probe_cuda()
    memory = psutil.virtual_memory().total / 1e9
    try:
        download = download_of(DEFAULT_MODEL)
        has_wan, no_weights = not download.gigabytes, shortage([download])
    except (ModelError, OSError, ValueError) as error:
        has_wan, no_weights = False, f"Wan's weights in {hub_cache()} cannot be read: {error}"

    # Wan's other needs are worth telling only where there is a GPU for it.
    lacks = [no_weights, _memory_problem("Wan", memory)] if not gpu_obstacle(cuda) else []
    other = next(filter(None, [*map(broken.get, _FOR_WAN), *lacks]), None)
    training = gpu_obstacle(cuda, gpu_gigabytes(TrainingSettings(), TrainingClips.size, TrainingClips.frames))
    if training and not gpu_obstacle(cuda):
        training += " Give a smaller `size=` or fewer `frames=`."
    problems = [
        *broken.values(),
        cuda.problem,
        *(gpu.problem for gpu in cuda.gpus),
        *(extra.problem for extra in extras.values()),
        _memory_problem("Tracking", memory),
        _cache_problem(),
        *lacks,
    ]
    return Diagnosis(
        versions={"python": platform.python_version()} | {name: _version(name) for name in _VERSIONS},
        cpus=len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1,
        gpus=cuda.gpus,
        extras=extras,
        models={
            DEFAULT_HUB_MODEL: CachedModel("tracking and scoring", _in_hub_cache(DEFAULT_HUB_MODEL)),
            _YOLO: CachedModel(f"`detector={_YOLO!r}`", os.path.lexists(cache_folder() / "yolo" / _YOLO)),
            DEFAULT_EMBEDDER: CachedModel("feature similarity", _in_hub_cache(DEFAULT_EMBEDDER)),
            DEFAULT_MODEL: CachedModel("wan and finetune", has_wan),
        },
        generators=dict.fromkeys(generator_names()) | {"wan": gpu_obstacle(cuda) or other},
        cache=cache_folder(),
        finetune=training or other,
        memory_gigabytes=memory,
        free_gigabytes=free_gigabytes(cache_folder()),
        problems=list(dict.fromkeys(filter(None, problems))),
    )


def _memory_problem(job: str, gigabytes: float) -> str | None:
    if gigabytes >= _MEMORY_GIGABYTES[job]:
        return None
    return (
        f"{job} needs about {_MEMORY_GIGABYTES[job]} GB of main memory, and this machine has "
        f"{gigabytes:.1f}. Add memory or swap space."
    )


def _cache_problem() -> str | None:
    elsewhere = "set {} to a folder on a larger disk".format
    download = 0 if _in_hub_cache(DEFAULT_HUB_MODEL) else _DETECTOR_GIGABYTES
    cache = cache_folder()
    demands = [
        Demand("converted models and scores", cache, _CACHE_GIGABYTES, elsewhere("COUNTERPLAY_CACHE")),
        Demand("the detector", hub_cache(), download, elsewhere("HF_HOME")),
    ]
    try:
        with scratch_folder(cache):
            return shortage(demands)
    except OSError as error:
        return f"Cannot write in {cache}: {error.strerror}. Set COUNTERPLAY_CACHE to another folder."


def _version(package: str) -> str | None:
    try:
        return version(package)
    except PackageNotFoundError:
        return None


def _in_hub_cache(repository: str) -> bool:
    with suppress(OSError, ValueError):  # a damaged cache holds nothing of use
        return cached_file(repository, ["model.safetensors"]) is not None
    return False
