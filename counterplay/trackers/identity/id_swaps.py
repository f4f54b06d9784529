"""Telling team-mates apart by their appearance, to undo swaps where their paths crossed.

Whatever set two players apart before they met should set them apart the same way afterwards.
"""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from counterplay.core.arrays import Array, Mask
from counterplay.core.boxes import heights, iou
from counterplay.trackers.tracklet import Tracklet

_MEETING_IOU = 0.15
#: The contrast between two players must turn round by this product and this cosine to count as a swap.
_LEAST_REVERSAL = (0.06, 0.3)


def with_swaps_undone(tracks: list[Tracklet], teams: list[int | None], fps: float) -> list[Tracklet]:
    """The same number of tracks, with team-mates' later parts exchanged where their looks call for it."""
    mates = [(a, b) for a, b in combinations(range(len(tracks)), 2) if teams[a] == teams[b] is not None]
    if not mates:
        return tracks
    seen = Tracklet.concatenate(tracks)
    owners = np.repeat(np.arange(len(tracks)), [len(track) for track in tracks])
    order = np.argsort(seen.frames, kind="stable")
    seen, owners = seen[order], owners[order]
    found: dict[tuple[int, int], list[tuple[float, int]]] = {}
    changed = set(range(len(tracks)))
    for _ in tracks:
        for first, second in mates:
            if changed & {first, second}:
                found[first, second] = list(_swaps(seen, owners == first, owners == second, fps))
        swaps = [(reversal, frame, pair) for pair in mates for reversal, frame in found[pair]]
        if not swaps:
            break
        _, frame, pair = max(swaps)
        later = (seen.frames > frame) & np.isin(owners, pair)
        owners[later] = sum(pair) - owners[later]
        changed = set(pair)
    return [seen[owners == owner] for owner in range(len(tracks))]


def _swaps(seen: Tracklet, first: Mask, second: Mask, fps: float) -> Iterator[tuple[float, int]]:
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
    contrasts = [_contrast(seen, first & rows, second & rows) for rows in apart] if meetings else []
    for meeting, before, after in zip(meetings, contrasts, contrasts[1:], strict=False):
        reversal, scale = -float(before @ after), np.linalg.norm(before) * np.linalg.norm(after)
        # People pass in front of each other far more often than through each other.
        depths = nearer[np.clip(meeting[[0, -1]] + [-1, 1], 0, len(frames) - 1)]
        doubt = 0.5 if depths.prod() < -0.04 else 1
        if reversal > doubt * max(_LEAST_REVERSAL[0], _LEAST_REVERSAL[1] * scale):
            yield reversal, int(frames[meeting[overlap[meeting].argmax()]])


def _contrast(seen: Tracklet, first: Mask, second: Mask) -> Array:
    """How two sets of sightings differ in appearance, played down where either shows little."""
    shown = [seen.weights[rows].sum() + 1e-9 for rows in (first, second)]
    means = [seen.weights[rows] @ seen.appearances[rows] for rows in (first, second)]
    evidence = 1 / (1 / shown[0] + 1 / shown[1])
    return (means[0] / shown[0] - means[1] / shown[1]) * evidence / (evidence + 0.7)
