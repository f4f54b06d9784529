"""Interpolating pictures between frames, by optical flow."""

from collections.abc import Iterator

import cv2
import numpy as np

from counterplay.core.arrays import Array, Image
from counterplay.core.pictures import grey

#: OpenCV's optical flow needs a few patches each way.
_LEAST_SIDE = 32


def retimed(frames: Array, times: Array, wanted: Array) -> Iterator[Image]:
    """The picture at each `wanted` time, given `frames` at rising `times`. Beyond them, the nearest."""
    pair: _Pair | None = None
    for position in np.interp(wanted, times, np.arange(len(times))):
        index, share = int(position), position % 1
        if min(share, 1 - share) < 0.01:
            yield frames[round(position)]
            continue
        if pair is None or pair.index != index:
            pair = _Pair(frames, index)
        yield pair.between(share)


class _Pair:
    def __init__(self, frames: Array, index: int) -> None:
        self.index, self._ends = index, (frames[index], frames[index + 1])
        first, second = map(grey, self._ends)
        self._flows = _flow(first, second), _flow(second, first)
        self._grid = np.indices(first.shape, np.float32)[::-1].transpose(1, 2, 0)

    def between(self, share: float) -> Image:
        """Each pixel follows the motion, of those on offer, on which the two frames agree best."""
        forward, backward = self._flows[0], -self._flows[1]
        # A flow is known where things start. Looked up a step back, it is known where they are by now.
        motions = [forward, backward, self._moved(forward, -share * backward)]
        motions.append(self._moved(backward, (1 - share) * forward))
        total, weights = np.zeros(self._ends[0].shape, np.float32), np.zeros(1, np.float32)
        for motion in motions:
            early = self._moved(self._ends[0], -share * motion).astype(np.float32)
            late = self._moved(self._ends[1], (1 - share) * motion).astype(np.float32)
            weight = (1 + cv2.blur(np.abs(early - late).mean(axis=2), (5, 5)))[..., None] ** -3
            total += weight * cv2.addWeighted(early, 1 - share, late, share, 0)
            weights = weights + weight
        return np.rint(total / weights).astype(np.uint8)

    def _moved(self, picture: Array, offsets: Array) -> Array:
        places = (self._grid + offsets).astype(np.float32)
        return cv2.remap(picture, places, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)


def _flow(first: Array, second: Array) -> Array:
    if min(first.shape) < _LEAST_SIDE:
        return np.zeros((*first.shape, 2), np.float32)
    finder = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    finder.setFinestScale(0)  # a distant player is a few pixels wide
    finder.setVariationalRefinementIterations(2)
    return finder.calc(first, second, None)
