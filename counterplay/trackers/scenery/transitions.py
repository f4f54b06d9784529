"""Gradual changes of shot: dissolves, wipes, fades and pushes.

A frame is compared with one before it and one after it, with the camera's motion taken out. Within a shot
it shows the detail of both at full contrast. In a dissolve it shows that of each at about half, and in a
wipe each part of it shows only one of them. Only detail that is found again counts, so a fast pan, in which
little is, gives no evidence either way.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from counterplay.core.arrays import Array, Mask
from counterplay.trackers.scenery.registration import FEWEST_CORNERS, Thumbnails, likeness, spread_corners
from counterplay.trackers.scenery.shots import find_shots

#: Seconds to either side, and the contrast that both sides together must lose in a dissolve. Over a longer
#: time, zoom and glare take some too.
_REACHES = {0.4: 0.3, 0.8: 0.3, 1.6: 0.5, 3.2: 0.6}
#: The share of corners common to both sides, below which the frame is part of a wipe.
_WIPED = 0.2
#: Correlations of patches: the same detail, and the same with nothing laid over it.
_SIMILAR, _SAME = 0.7, 0.85
#: At a cut, the share of corners that last to the next frame falls to this part of that on either side.
_BROKEN = 0.6
#: Out of 255: how near to black or white a fade comes, and its least change in a second.
_BLANK, _FADING = 20, 8
#: Pictures a second: the slowest push. And how many times faster it is than the camera just outside it.
_PUSHING, _ABRUPT = 0.3, 2.5


@dataclass(frozen=True)
class _Comparison:
    """Of a frame with those `reach` frames to either side. What cannot be measured reads as one shot."""

    frame: int
    reach: int
    lost_contrast: float = 0.0
    common_share: float = 1.0


def find_pure_shots(thumbnails: Thumbnails) -> list[range]:
    """The shots in order. The frames between two of them belong to a transition."""
    mixed, pieces = _fades(thumbnails) | _pushes(thumbnails), _between_cuts(thumbnails)
    for piece in pieces:
        _mark_mixtures(thumbnails, piece, mixed)
    return [shot for piece in pieces for shot in runs(~mixed[piece.start : piece.stop], piece.start)]


def runs(mask: Mask, first: int = 0) -> list[range]:
    """The stretches that are true, in a mask that begins at index `first`."""
    edges = first + np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return [range(start, stop) for start, stop in edges.reshape(-1, 2)]


def _between_cuts(thumbnails: Thumbnails) -> list[range]:
    """Also the cuts between views of like colours, at which only the detail changes."""
    lasting = thumbnails.continuity
    around = np.minimum(np.r_[0, lasting][:-1], np.r_[lasting, 0][1:])
    cuts = {shot.start for shot in find_shots(thumbnails.pictures)}
    cuts.update((np.flatnonzero(lasting < _BROKEN * around) + 1).tolist())
    return [range(*ends) for ends in pairwise([*sorted(cuts), len(thumbnails.pictures)])]


def _fades(thumbnails: Thumbnails) -> Mask:
    """Black or white frames, and those that lead steadily to them and away."""
    dark, light = np.array([np.quantile(picture[::4, ::4], [0.1, 0.9]) for picture in thumbnails.pictures]).T
    brightness = np.array([picture.mean() for picture in thumbnails.pictures])
    faded = np.zeros(len(brightness), bool)
    for blank, sign in ((light < _BLANK, 1), (dark > 255 - _BLANK / 2, -1)):
        leaving = sign * np.diff(brightness) * thumbnails.fps
        for run in runs(blank):
            first, last = run[0], run[-1]
            while first > 0 and leaving[first - 1] < -_FADING:
                first -= 1
            while last < len(leaving) and leaving[last] > _FADING:
                last += 1
            faded[min(first + 1, run.start) : max(last, run.stop)] = True
    return faded


def _pushes(thumbnails: Thumbnails) -> Mask:
    """One shot slides the other out of the picture. Unlike a pan, it starts and stops at full speed."""
    count, height, width = thumbnails.pictures.shape
    middle = np.array([width / 2, height / 2, 1])
    moves = np.array([thumbnails.motion(frame, frame + 1) @ middle - middle for frame in range(count - 1)])
    pushed = np.zeros(count, bool)
    for steps in np.abs(moves.reshape(-1, 3)[:, :2] / (width, height)).T:
        for run in runs(steps * thumbnails.fps > _PUSHING):
            # The camera may have been panning as the push began.
            fast = run.start + np.flatnonzero(steps[run] > 0.7 * np.median(steps[run]))
            first, stop = fast[0], fast[-1] + 1
            inside, outside = steps[first:stop], np.r_[steps[:first][-3:], steps[stop:][:3]]
            is_abrupt = len(outside) and np.median(inside) > _ABRUPT * outside.mean()
            if is_abrupt and 0.7 < inside.sum() < 1.3 and np.quantile(inside, 0.9) < 2 * np.median(inside):
                pushed[first : stop + 1] = True
    return pushed


def _mark_mixtures(thumbnails: Thumbnails, piece: range, mixed: Mask) -> None:
    """The shortest reach that notices a transition places it best, so the longer ones leave it alone."""

    def mark(found: _Comparison, half: float) -> None:
        if not mixed[found.frame - found.reach : found.frame + found.reach + 1].any():
            first, stop = round(found.frame - half), round(found.frame + half) + 1
            mixed[max(first, piece.start) : min(stop, piece.stop)] = True

    wipes = []
    for seconds, least_loss in _REACHES.items():
        reach = thumbnails.frames_in(seconds)
        comparisons = [
            _compare(thumbnails, frame, reach)
            for frame in range(piece.start + reach, piece.stop - reach, min(max(reach // 3, 1), 8))
            if not mixed[frame - reach : frame + reach + 1].any()
        ]
        for each in sorted(comparisons, key=lambda each: -each.lost_contrast):
            if each.lost_contrast > least_loss:
                # A dissolve of n frames takes 2 * reach / n of the contrast.
                mark(each, reach / np.clip(each.lost_contrast, 0.45, 1) + reach / 2 + 1)
        wipes += sorted(comparisons, key=lambda each: each.common_share)
    # Last, because a slow dissolve can look like a short wipe.
    for each in wipes:
        if each.common_share < _WIPED:
            mark(each, each.reach + 7)


def _compare(thumbnails: Thumbnails, frame: int, reach: int) -> _Comparison:
    corners = _changing_corners(thumbnails.pictures, frame, reach)
    if len(corners) < FEWEST_CORNERS:
        return _Comparison(frame, reach)
    sides = before, after = [thumbnails.matches(frame, corners, frame + way * reach) for way in (-1, 1)]
    gains = [side.gain[side.likeness > _SIMILAR] for side in sides]
    lost = 2 - sum(map(np.median, gains)) if min(map(len, gains)) >= FEWEST_CORNERS else 0.0
    in_view = before.in_view & after.in_view
    earlier, later = (side.likeness[in_view] > _SAME for side in sides)
    fewer = min(earlier.sum(), later.sum())
    common = (earlier & later).sum() / fewer if fewer >= max(FEWEST_CORNERS, in_view.sum() / 7) else 1.0
    return _Comparison(frame, reach, float(lost), float(common))


def _changing_corners(pictures: Array, frame: int, reach: int) -> Array:
    """Without those of the graphics, which stay through a transition. None if most stay: it is one view."""
    corners = spread_corners(pictures[frame])
    if not len(corners):
        return corners
    stays = likeness(pictures[frame - reach], corners, pictures[frame + reach], corners) > _SIMILAR
    return corners[~stays] if stays.mean() <= 0.5 else corners[:0]
