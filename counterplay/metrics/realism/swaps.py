"""Whether players turn into someone else from one frame to the next."""

import cv2
import numpy as np
from scipy.stats import gmean

from counterplay.core.arrays import Array, Boxes, Image
from counterplay.metrics.realism.chests import ChestCrop
from counterplay.metrics.realism.sighting import Sighting

_HEAD_AND_TRUNK = ChestCrop(height=40, size=(12, 22), reach=12, rise=0.2)
#: The levels of colour by which heavy compression alone may change a player.
_NOISE = 15.0
#: Five players, each seen before and after. One alone may just have passed behind another.
_SIGHTINGS = 10


def swap(sighting: Sighting) -> float | None:
    """At the worst moment, how much more a few players change in one step than in the two steps beside it.

    The change has to last, which a camera's flash does not.
    Players are followed by place and not by id, since the tracker ends a track whose player has changed.
    """
    step, count = sighting.step, len(sighting.clip)
    by_step: dict[int, list[float]] = {}
    for frame in range(2 * step, count - 2 * step, step):
        for box in sighting.boxes[frame, sighting.is_whole[frame]]:
            patch = _HEAD_AND_TRUNK.patch(sighting.clip.frames[frame], box)
            earliest, earlier, later, latest = (
                _change(sighting, patch, box, frame, frame + each * step) + _NOISE for each in (-2, -1, 1, 2)
            )
            by_step.setdefault(frame, []).append(min(later, latest) / max(earlier, earliest))
            by_step.setdefault(frame - step, []).append(min(earlier, earliest) / max(later, latest))
    worst = [np.sort(ratios)[-_SIGHTINGS:] for ratios in by_step.values() if len(ratios) > _SIGHTINGS / 2]
    return max((float(gmean(ratios)) for ratios in worst), default=None)


def _change(sighting: Sighting, patch: Image, box: Boxes, frame: int, other: int) -> float:
    """How far the patch's colours are from those of the likest one near by, in the other frame."""
    area = _HEAD_AND_TRUNK.search_area(sighting.clip.frames[other], sighting.camera.carry(box, frame, other))
    left, top = cv2.minMaxLoc(cv2.matchTemplate(area, patch, cv2.TM_SQDIFF))[2]
    likest = area[top : top + patch.shape[0], left : left + patch.shape[1]]
    return float(np.sqrt(np.mean((_colours(likest) - _colours(patch)) ** 2)))


def _colours(patch: Image) -> Array:
    """Those of its upper and its lower half, sorted, so that a new pose changes little."""
    return np.sort(patch.reshape(2, -1, 3), axis=1).astype(np.float32)
