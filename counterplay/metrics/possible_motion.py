"""How much of the players' motion a person could perform."""

from collections.abc import Iterable

import numpy as np

from counterplay.core.arrays import Array
from counterplay.core.curves import smoothed
from counterplay.courts.human_limits import strain

#: Strides, jumps and the jitter of boxes all read as acceleration, unless they are smoothed away.
_SMOOTHING_SECONDS = 0.25
_SHORTEST_SECONDS = 0.5


def possible_motion(paths: Iterable[Array], fps: float, top_speed: float) -> float | None:
    """The share of all players' frames in which both speed and acceleration are within human limits.

    Paths are (frames, 2) metres, NaN where untracked. None if nobody is tracked for half a second.
    """
    possible = []
    for path in paths:
        frames = np.flatnonzero(np.isfinite(path).all(axis=1))
        if len(frames) >= max(3, _SHORTEST_SECONDS * fps):
            # Gaps are bridged, so that vanishing and turning up elsewhere is no way to travel.
            course = smoothed(frames - frames[0], path[frames], 1.0, _SMOOTHING_SECONDS * fps)
            possible.append(np.maximum(*strain(course, fps, top_speed)) <= 1)
    return float(np.concatenate(possible).mean()) if possible else None
