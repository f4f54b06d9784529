"""Whether players' upper bodies ever change their pose, which those of pasted pictures do not."""

import cv2
import numpy as np

from counterplay.core.boxes import feet, heights
from counterplay.metrics.realism.chests import ChestCrop
from counterplay.metrics.realism.sighting import Sighting

_TRUNK = ChestCrop(height=64, size=(12, 24), reach=8, rise=0.18)
#: In looks: from one comparison to the next, and the waits after which a trunk is compared with itself.
_EVERY, _WAITS = 4, range(7, 13)
#: The share of a box that others may cover.
_COVERED = 0.1
_FEWEST = 4


def variety(sighting: Sighting) -> float | None:
    """How unlike a trunk is to its likest self of a stride later, among the fastest third of the players."""
    waits, found = [wait * sighting.step for wait in _WAITS], []
    for first in range(0, len(sighting.clip) - waits[-1], _EVERY * sighting.step):
        last = first + waits[-1]
        is_clear = (sighting.crowding[[first, (first + last) // 2]] < _COVERED).all(axis=0)
        for person in np.flatnonzero(sighting.is_whole[first : last + 1].all(axis=0) & is_clear).tolist():
            start, end = sighting.boxes[[first, last], person]
            way = np.linalg.norm(feet(sighting.camera.carry(start, first, last)) - feet(end)) / heights(start)
            found.append((way, first, person))
    fastest = sorted(found, reverse=True)[: max(len(found) // 3, _FEWEST)]
    likenesses = [
        max(_likeness(sighting, person, first, first + wait) for wait in waits)
        for _, first, person in fastest
    ]
    return float(1 - np.median(likenesses)) if len(likenesses) >= _FEWEST else None


def _likeness(sighting: Sighting, person: int, frame: int, other: int) -> float:
    patch = _TRUNK.patch(sighting.clip.frames[frame], sighting.boxes[frame, person])
    area = _TRUNK.search_area(sighting.clip.frames[other], sighting.boxes[other, person])
    return float(cv2.matchTemplate(area, patch, cv2.TM_CCOEFF_NORMED).max())
