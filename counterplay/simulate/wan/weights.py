"""Reading weights from disk into models. Every tensor is accounted for."""

import zipfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from accelerate import init_empty_weights
from safetensors.torch import load_file
from torch import Tensor, nn

from counterplay.core.errors import ModelError
from counterplay.models.files import read_json, shards

Weights = dict[str, Tensor]
_CURE = "Give a Wan 2.1 Fun-Control model of version 1.1, such as Wan2.1-Fun-V1.1-1.3B-Control."


def read_weights(main: Path) -> Weights:
    """Mapped from disk rather than read, so that a tensor costs memory only once it is used."""
    weights: Weights = {}
    for path in shards(main):
        damaged = ModelError(f"{path} is cut short, or holds more than weights. Download it again.")
        try:
            if path.suffix == ".pth":
                weights |= torch.load(path, "cpu", weights_only=True, mmap=zipfile.is_zipfile(path))
            else:
                weights |= load_file(path)
        except Exception as error:  # a damaged pickle can raise nearly anything
            raise damaged from error
        if not all(isinstance(tensor, Tensor) for tensor in weights.values()):
            raise damaged
    return weights


def read_config(main: Path) -> dict[str, Any]:
    return read_json(main.with_name("config.json"))


def count_blocks(weights: Weights, prefix: str) -> int:
    """Of keys such as `blocks.7.weight`, for the prefix `blocks.`."""
    numbers = (key.removeprefix(prefix).partition(".")[0] for key in weights if key.startswith(prefix))
    return len({number for number in numbers if number.isdigit()})


@contextmanager
def sizing(path: Path) -> Iterator[None]:
    """Build a model without weights in this block, to the size of the tensors read from `path`."""
    try:
        with init_empty_weights(include_buffers=False):
            yield
    except KeyError as error:
        raise ModelError(f"{path} has no tensor for {error.args[0]}. {_CURE}") from error
    except (ValueError, TypeError, IndexError, ZeroDivisionError) as error:
        raise ModelError(f"{path} and its config.json describe no model ({error}). {_CURE}") from error


def fill(
    model: nn.Module,
    weights: Mapping[str, Tensor],
    path: Path,
    device: torch.device,
    dtype: torch.dtype,
    in_float32: Callable[[str], bool] = lambda _: False,
) -> nn.Module:
    """Give an empty model its weights, read from `path`, and freeze it."""
    slots = model.state_dict()
    for problem, keys in (
        ("lacks {} of the model's tensors", slots.keys() - weights.keys()),
        ("has {} tensors that the model has no place for", weights.keys() - slots.keys()),
    ):
        if keys:
            raise ModelError(f"{path} {problem.format(len(keys))}, such as {min(keys)}. {_CURE}")
    for key, slot in slots.items():
        if (shape := weights[key].shape) != slot.shape:
            raise ModelError(f"{path}: {key} is {tuple(shape)}, not {tuple(slot.shape)}. {_CURE}")
    placed = {key: weights[key].to(device, torch.float32 if in_float32(key) else dtype) for key in slots}
    model.load_state_dict(placed, assign=True)
    return model.to(device).eval().requires_grad_(False)  # `to` is for the buffers
