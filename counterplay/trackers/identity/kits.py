"""What each person wears, as a histogram of colours."""

import cv2
import numpy as np

from counterplay.core.arrays import Array, Boxes, Image
from counterplay.trackers.identity.histograms import lab, soft_histograms

#: The `kit_distances` below which two people dress alike.
SAME_KIT = 0.42

#: In Lab. Light varies over a pitch far more than hue does.
_CELL = (64, 20, 20)
#: A person is sampled on a grid of 20 rows by 16 columns that reaches half their width past each side.
_GRID = (16, 20)
_SHIRT, _SHORTS = np.s_[:, 3:10, 6:10], np.s_[:, 10:15, 6:10]
_BESIDE = [0, 1, 2, 13, 14, 15]
_SHIRT_WEIGHT = 0.65


def sample_people(frame: Image, boxes: Boxes) -> Array:
    """Each box and its surroundings as a small grid of Lab colours."""
    patches = np.zeros((len(boxes), *_GRID[::-1], 3), np.float32)
    for patch, (left, top, right, bottom) in zip(patches, boxes, strict=True):
        size = (max(2, round(2 * (right - left))), max(2, round(bottom - top)))
        crop = cv2.getRectSubPix(frame, size, ((left + right - 1) / 2, (top + bottom - 1) / 2))
        patch[:] = lab(cv2.resize(crop, _GRID, interpolation=cv2.INTER_AREA))
    return patches


def describe_kits(frame: Image, boxes: Boxes) -> Array:
    """One histogram for each box, of shirt and shorts, with the colours beside the box played down."""
    patches = sample_people(frame, boxes)

    def shares(colours: Array) -> Array:
        pixels = colours.shape[1] * colours.shape[2]
        return soft_histograms(colours.reshape(-1, pixels, 3), 1 / pixels, _CELL)

    def band(part: tuple[slice, ...]) -> Array:
        inside, beside = shares(patches[part]), shares(patches[:, part[1], _BESIDE])
        kept = inside * (0.15 + inside / (inside + 2 * beside + 1e-9))
        return kept / kept.sum(axis=1, keepdims=True)

    return np.hstack([_SHIRT_WEIGHT * band(_SHIRT), (1 - _SHIRT_WEIGHT) * band(_SHORTS)])


def kit_distances(first: Array, second: Array) -> Array:
    """Hellinger distances, all against all: about 0.2 within a team and 0.6 between teams."""
    return np.sqrt(np.clip(1 - np.sqrt(first) @ np.sqrt(second).T, 0, 1))


def paired_kit_distances(first: Array, second: Array) -> Array:
    """The same, row against row."""
    return np.sqrt(np.clip(1 - np.sqrt(first * second).sum(axis=1), 0, 1))


def team_kits(kits: Array, weights: Array) -> Array:
    """The two kits that between them dress the most people."""
    distances = kit_distances(kits, kits)
    likeness = np.clip(1 - distances / (SAME_KIT + 0.1), 0, 0.6)
    # Row by row, since all pairs against all people at once would take gigabytes for a thousand.
    dressed = np.array([np.maximum(row, likeness) @ weights for row in likeness])
    pair = np.array(np.unravel_index(dressed.argmax(), dressed.shape))
    members = (distances[pair] < SAME_KIT) & (distances[pair] <= distances[pair[::-1]])
    return np.array([np.average(kits[team], axis=0, weights=weights[team]) for team in members])
