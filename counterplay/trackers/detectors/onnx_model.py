"""Running a transformers detector that has been converted to ONNX. It loads no torch."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from counterplay.core.arrays import Array, Image
from counterplay.models.onnx_graphs import open_session

#: Normalised pixels (batch, 3, H, W) in; class logits and centre-size boxes out.
Forward = Callable[[Array], list[Array]]


@dataclass(frozen=True)
class ModelSpec:
    """All that is needed to feed a model and read its answer."""

    mean: list[float]
    std: list[float]
    #: Width and height, for models that take one size only.
    fixed_size: list[int] | None
    class_count: int
    people: list[int]
    balls: list[int]
    #: The `ObjectClass` of each of the `people`. Counterplay 0.1 stored none.
    people_classes: list[int] | None = None

    def normalised(self, image: Image) -> Array:
        mean, std = np.array([self.mean, self.std], np.float32).reshape(2, 1, 3, 1, 1) * 255
        return (np.ascontiguousarray(image.transpose(2, 0, 1))[None] - mean) / std


def open_graph(path: Path) -> Forward:
    session = open_session(path, cv2.getNumberOfCPUs())  # unlike the runtime's own count, it heeds quotas

    def forward(pixels: Array) -> list[Array]:
        answers = [session.run(None, {"pixels": picture[None]}) for picture in pixels]
        return [np.concatenate(outputs) for outputs in zip(*answers, strict=True)]

    return forward
