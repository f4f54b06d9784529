"""What a detector is, and what it returns."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from enum import IntEnum
from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike

from counterplay.core.arrays import Array, Boxes, Image, Mask
from counterplay.core.errors import DetectorError

#: Weak detections are kept, because a track can vouch for them.
MIN_SCORE = 0.2


class ObjectClass(IntEnum):
    """What a box shows. `PERSON` is anyone whose role the detector does not tell.

    Example:
        `found[found.classes == ObjectClass.BALL]`
    """

    PERSON = 0
    PLAYER = 1
    GOALKEEPER = 2
    OFFICIAL = 3
    BALL = 4


_LABELS = {
    ObjectClass.PERSON: ["person", "people", "pedestrian", "human"],
    ObjectClass.PLAYER: ["player"],
    ObjectClass.GOALKEEPER: ["goalkeeper", "goalie"],
    ObjectClass.OFFICIAL: ["referee"],
    ObjectClass.BALL: ["sports ball", "ball", "football", "soccer ball", "basketball", "puck"],
}


@dataclass(frozen=True, init=False)
class Detections:
    """The people and balls in one picture. Index it like an array: `found[found.scores > 0.5]`.

    Args:
        boxes: (n, 4) corners in pixels: left, top, right and bottom.
        scores: From 0 to 1. A score over 0.5 is a find.
        is_ball: Which boxes are balls. If it is given, it overrules `classes` on that.
        classes: An `ObjectClass` for each box. By default, each is a `PERSON`.

    Example:
        ```python
        found = Detections(np.array([[10.0, 20, 40, 100]]), np.array([0.9]), classes=[ObjectClass.PLAYER])
        ```
    """

    boxes: Boxes
    scores: Array
    classes: Array

    def __init__(
        self, boxes: Boxes, scores: Array, is_ball: Mask | None = None, *, classes: ArrayLike = 0
    ) -> None:
        kinds = np.full(len(scores), classes, np.int8)
        if is_ball is not None:
            kinds[kinds == ObjectClass.BALL] = ObjectClass.PERSON
            kinds[np.flatnonzero(is_ball)] = ObjectClass.BALL
        vars(self).update(boxes=boxes, scores=scores, classes=kinds)

    @classmethod
    def concatenate(cls, parts: Iterable["Detections"]) -> "Detections":
        """The detections of all parts, in order."""
        found = [vars(part) for part in (cls(np.zeros((0, 4)), np.zeros(0)), *parts)]
        return cls(**{name: np.concatenate([part[name] for part in found]) for name in found[0]})

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, rows: Array) -> "Detections":
        return Detections(self.boxes[rows], self.scores[rows], classes=self.classes[rows])

    @property
    def is_ball(self) -> Mask:
        """Which boxes are balls."""
        return self.classes == ObjectClass.BALL

    @property
    def people(self) -> "Detections":
        """Those that are not balls."""
        return self[~self.is_ball]


@runtime_checkable
class Detector(Protocol):
    """Anything that finds people in a picture. The tracker chooses the picture's crop and scale.

    It has a `name`, which the scene records, and `detect`, which takes an RGB picture (height, width, 3).
    If it also has `detect_each(images)`, which yields their `Detections` in order, that is used instead.

    Example:
        `track_clip("clip.mp4", "scene", detector=load_detector())`
    """

    @property
    def name(self) -> str:
        """What the scene records as its detector."""
        ...

    def detect(self, image: Image) -> Detections:
        """What is found in an RGB picture, with boxes in its pixels."""
        ...


class NamedDetector:
    """One that `load_detector` loads. A worker loads its own from the name and the device."""

    name: str
    requested_device: str | None


def detect_each(detector: Detector, images: Iterable[Image]) -> Iterator[Detections]:
    own = getattr(detector, "detect_each", None)
    return iter(own(images)) if own else map(detector.detect, images)


@contextmanager
def memory_explained(device: str) -> Iterator[None]:
    import torch

    try:
        yield
    except torch.OutOfMemoryError as error:
        raise DetectorError(
            f"The detector ran out of memory on {device}. Stop what else is using it, or run on the CPU: "
            "`track_clip()` takes `device='cpu'`, and CUDA_VISIBLE_DEVICES= hides the GPUs from any command."
        ) from error


def known_classes(labels: Mapping[int, str], model: str) -> dict[int, ObjectClass]:
    """Those of a model's classes that are people or balls. A model with one unknown class finds people."""
    meanings = {name: kind for kind, names in _LABELS.items() for name in names}
    names = {index: label.lower().replace("_", " ").removesuffix("s") for index, label in labels.items()}
    known = {index: meanings[name] for index, name in names.items() if name in meanings}
    if not known and len(labels) == 1:
        return dict.fromkeys(labels, ObjectClass.PERSON)
    if set(known.values()) <= {ObjectClass.BALL}:
        raise DetectorError(
            f"The detector {model} has no class for people; its classes begin {list(labels.values())[:5]}. "
            f"Use a model with one of: {', '.join(sorted(meanings.keys() - _LABELS[ObjectClass.BALL]))}."
        )
    return known
