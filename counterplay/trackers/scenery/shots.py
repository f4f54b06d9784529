"""Cuts between shots."""

from itertools import pairwise

import cv2
import numpy as np

from counterplay.core.arrays import Array
from counterplay.core.pictures import resized

_THUMBNAIL = (64, 36)
#: Mean change of a pixel, out of 255, that no pan or zoom explains.
_CUT = 12.0


def find_shots(frames: Array) -> list[range]:
    """The clip's shots, in order. Hard cuts only: a slow dissolve is not noticed."""
    thumbnails = [cv2.GaussianBlur(resized(frame, _THUMBNAIL), (3, 3), 0) for frame in frames]
    changes = np.array([_change(before, after) for before, after in pairwise(thumbnails)])
    cuts = []
    for index, change in enumerate(changes):
        around = np.delete(changes[max(0, index - 4) : index + 5], min(index, 4))
        if change > _CUT and change > 2.5 * np.median(around if len(around) else 0):
            # After a photographer's flash, the picture comes back.
            spans = [(index, index + 2), (index - 1, index + 1)]
            inside = [(first, last) for first, last in spans if first >= 0 and last < len(frames)]
            if all(_change(thumbnails[first], thumbnails[last]) > change / 2 for first, last in inside):
                cuts.append(index + 1)
    return [range(first, stop) for first, stop in pairwise([0, *cuts, len(frames)])]


def _change(before: Array, after: Array) -> float:
    """The mean difference at the best sideways shift."""
    inner = before[:, 4:-4]
    shifted = (after[:, offset : offset + inner.shape[1]] for offset in range(9))
    return min(cv2.norm(inner, view, cv2.NORM_L1) for view in shifted) / inner.size
