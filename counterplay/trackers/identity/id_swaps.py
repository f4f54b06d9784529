"""Telling team-mates apart by hair, skin, sleeves and shoes, to undo swaps where their paths crossed.

Whatever set two players apart before they met should set them apart the same way afterwards.
"""

from collections.abc import Iterator
from itertools import combinations

import cv2
import numpy as np

from counterplay.core.arrays import Array, Boxes, Image, Mask
from counterplay.core.boxes import heights, iou
from counterplay.core.pictures import largest_channel
from counterplay.trackers.identity.histograms import lab, soft_histograms
from counterplay.trackers.scanning.filtering import KeyFrameView, Views
from counterplay.trackers.tracklet import Tracklet

#: A person is sampled on this many columns and rows, and described in soft bands from head to shoes.
_GRID = (16, 48)
_COLUMNS, _ROWS = ((np.arange(count) + 0.5) / count for count in _GRID)
_BANDS = np.exp(-(((_ROWS - np.array([[0.07], [0.3], [0.52], [0.74], [0.94]])) / 0.075) ** 2) / 2)
_CELL = (48, 18, 18)
_MEETING_IOU = 0.15
#: The contrast between two players must turn round by this product and this cosine to count as a swap.
_LEAST_REVERSAL = (0.2, 0.3)


class _Signatures:
    """One row for each sighting."""

    def __init__(self, frames: Array, views: Views, seen: Tracklet) -> None:
        """`seen` is in order of frame."""
        keys, firsts = np.unique(seen.frames, return_index=True)
        by_frame = zip(keys.tolist(), np.split(seen.boxes, firsts[1:]), strict=True)
        parts = [_describe_frame(frames[key], views[key], boxes) for key, boxes in by_frame]
        #: (sightings, bands, bins): the roots of the colours' shares.
        self.colours = np.concatenate([colours for colours, _ in parts])
        #: (sightings, bands): from 0 where others cover that band to 1 where nobody does.
        self.weights = np.concatenate([weights for _, weights in parts])

    def contrast(self, first: Mask, second: Mask) -> Array:
        """How two sets of sightings differ, played down in the bands where either shows little."""
        means, shown = zip(*map(self._mean, (first, second)), strict=True)
        evidence = 1 / (1 / shown[0] + 1 / shown[1])
        return ((means[0] - means[1]) * evidence / (evidence + 0.7)).ravel()

    def _mean(self, rows: Mask) -> tuple[Array, Array]:
        weights = self.weights[rows, :, None]
        shown = weights.sum(axis=0) + 1e-9
        return (self.colours[rows] * weights).sum(axis=0) / shown, shown


def with_swaps_undone(
    tracks: list[Tracklet], teams: list[int | None], frames: Array, views: Views, fps: float
) -> list[Tracklet]:
    """The same number of tracks, with team-mates' later parts exchanged where their looks call for it."""
    mates = [(a, b) for a, b in combinations(range(len(tracks)), 2) if teams[a] == teams[b] is not None]
    if not views or not mates:
        return tracks
    seen = Tracklet.concatenate(tracks)
    owners = np.repeat(np.arange(len(tracks)), [len(track) for track in tracks])
    order = np.argsort(seen.frames, kind="stable")
    seen, owners = seen[order], owners[order]
    signatures = _Signatures(frames, views, seen)
    found: dict[tuple[int, int], list[tuple[float, int]]] = {}
    changed = set(range(len(tracks)))
    for _ in tracks:
        for first, second in mates:
            if changed & {first, second}:
                found[first, second] = list(_swaps(seen, owners == first, owners == second, signatures, fps))
        swaps = [(reversal, frame, pair) for pair in mates for reversal, frame in found[pair]]
        if not swaps:
            break
        _, frame, pair = max(swaps)
        later = (seen.frames > frame) & np.isin(owners, pair)
        owners[later] = sum(pair) - owners[later]
        changed = set(pair)
    return [seen[owners == owner] for owner in range(len(tracks))]


def _swaps(
    seen: Tracklet, first: Mask, second: Mask, signatures: _Signatures, fps: float
) -> Iterator[tuple[float, int]]:
    """Each meeting after which the two look like each other: how strongly, and their closest frame."""
    frames = np.arange(max(seen.frames[first][0], seen.frames[second][0]), seen.frames[-1] + 1)
    frames = frames[frames <= min(seen.frames[first][-1], seen.frames[second][-1])]
    if len(frames) == 0:
        return
    paths = [seen[rows].boxes_at(frames) for rows in (first, second)]
    overlap, nearer = iou(*paths), (paths[0][:, 3] - paths[1][:, 3]) / heights(paths[0])
    close = np.flatnonzero(overlap > _MEETING_IOU)
    meetings = np.split(close, np.flatnonzero(np.diff(close) > 0.3 * fps) + 1) if len(close) else []
    edges = [-1, *(frames[meeting[end]] for meeting in meetings for end in (0, -1)), np.inf]
    apart = ((seen.frames > begin) & (seen.frames < end) for begin, end in np.reshape(edges, (-1, 2)))
    contrasts = [signatures.contrast(first & rows, second & rows) for rows in apart] if meetings else []
    for meeting, before, after in zip(meetings, contrasts, contrasts[1:], strict=False):
        reversal, scale = -float(before @ after), np.linalg.norm(before) * np.linalg.norm(after)
        # People pass in front of each other far more often than through each other.
        depths = nearer[np.clip(meeting[[0, -1]] + [-1, 1], 0, len(frames) - 1)]
        doubt = 0.5 if depths.prod() < -0.04 else 1
        if reversal > doubt * max(_LEAST_REVERSAL[0], _LEAST_REVERSAL[1] * scale):
            yield reversal, int(frames[meeting[overlap[meeting].argmax()]])


def _describe_frame(frame: Image, view: KeyFrameView, boxes: Boxes) -> tuple[Array, Array]:
    """Only pixels that differ from the empty scene count, and none that another's box covers."""
    patches, moving, free = [], [], []
    for row, box in enumerate(boxes):
        patch, empty = _patch(frame, box), _patch(view.empty, box * view.scale)
        patches.append(lab(patch))
        moving.append(np.clip((largest_channel(cv2.absdiff(patch, empty)) - np.float32(18)) / 25, 0, 1))
        free.append(_uncovered(box, np.delete(boxes, row, axis=0)))
    weights = np.multiply(moving, free).reshape(-1, _GRID[0])
    by_row = soft_histograms(np.reshape(patches, (-1, _GRID[0], 3)), weights, _CELL)
    counts = _BANDS @ by_row.reshape(len(boxes), _GRID[1], -1)
    shown, whole = counts.sum(axis=2), np.sum(moving, axis=2) @ _BANDS.T
    return np.sqrt(counts / (shown[..., None] + 1e-6), dtype=np.float32), (shown / (whole + 3)) ** 2


def _patch(picture: Image, box: Boxes) -> Image:
    left, top, right, bottom = box
    size = (max(2, round(right - left)), max(2, round(bottom - top)))
    crop = cv2.getRectSubPix(picture, size, ((left + right - 1) / 2, (top + bottom - 1) / 2))
    return cv2.resize(crop, _GRID, interpolation=cv2.INTER_AREA if size[1] > _GRID[1] else cv2.INTER_LINEAR)


def _uncovered(box: Boxes, others: Boxes) -> Mask:
    x, y = box[0] + _COLUMNS * (box[2] - box[0]), box[1] + _ROWS * (box[3] - box[1])
    left, top, right, bottom = others.T[..., None]
    return ~(((top < y) & (y < bottom))[:, :, None] & ((left < x) & (x < right))[:, None]).any(axis=0)
