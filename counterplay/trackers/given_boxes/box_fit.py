"""Whether boxes lie on people, told without a detector: a body's colours are not those beside it."""

import cv2
import numpy as np

from counterplay.core.arrays import Array, Boxes, Image
from counterplay.core.boxes import areas, clipped
from counterplay.core.tracks import Role, Tracks
from counterplay.trackers.identity.histograms import lab

#: A person is sampled on this many columns and rows, which reach half their width past each side.
_GRID = (16, 20)

_FRAMES, _BOXES_A_FRAME = 12, 25
#: On the grid of `_sampled`: the trunk's rows and columns, and the columns clear of the box.
_ROWS, _TRUNK, _BESIDE = slice(3, 14), slice(6, 10), [0, 1, 2, 13, 14, 15]
#: In Lab, with lightness halved, since light varies over a floor far more than hue does.
_OTHER_COLOUR, _WEIGHTS = 10, np.array([0.5, 1, 1], np.float32)


def box_fit(frames: Array, tracks: Tracks) -> float:
    """From 0 to 1: how much of each person's box, about the trunk, stands out from both sides of it."""
    inside = areas(clipped(tracks.box, (1, 1))) > 0.8 * areas(tracks.box)
    people = tracks[inside & (tracks.role != Role.BALL) & (areas(tracks.box) > 0)]
    size, shares = (frames.shape[2], frames.shape[1]), []
    for frame in _spread(np.unique(people.frame), _FRAMES):
        boxes = _spread(people.at(frame).pixels(size), _BOXES_A_FRAME)
        rows = _sampled(frames[frame], boxes)[:, _ROWS] * _WEIGHTS
        distances = np.linalg.norm(rows[:, :, _TRUNK, None] - rows[:, :, None, _BESIDE], axis=-1)
        shares += (distances.min(axis=3) > _OTHER_COLOUR).mean(axis=(1, 2)).tolist()
    return float(np.mean(shares)) if shares else 0.0


def _spread(items: Array, most: int) -> Array:
    return items[np.linspace(0, len(items) - 1, min(most, len(items))).astype(int)]


def _sampled(frame: Image, boxes: Boxes) -> Array:
    """Each box and its surroundings as a small grid of Lab colours."""
    patches = np.zeros((len(boxes), *_GRID[::-1], 3), np.float32)
    for patch, (left, top, right, bottom) in zip(patches, boxes, strict=True):
        size = (max(2, round(2 * (right - left))), max(2, round(bottom - top)))
        crop = cv2.getRectSubPix(frame, size, ((left + right - 1) / 2, (top + bottom - 1) / 2))
        patch[:] = lab(cv2.resize(crop, _GRID, interpolation=cv2.INTER_AREA))
    return patches
