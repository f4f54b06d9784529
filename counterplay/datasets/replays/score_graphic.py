"""Replays, by the score graphic that a broadcaster takes off for them."""

from dataclasses import dataclass

import cv2
import numpy as np

from counterplay.core.arrays import Array, Mask
from counterplay.core.pictures import closed, dilated, large_regions
from counterplay.trackers.scenery.registration import Thumbnails

#: Seconds. A graphic that stays away for longer was not taken off for a replay.
_LONGEST_ABSENCE = 90
_SAMPLES = 9
#: Out of 255, the least detail that counts as an edge.
_EDGE = 12
#: Pixels: the smallest graphic, and how far the view must move for it to show as fixed to the screen.
_SMALLEST, _TRAVEL = 60, 4
#: The share of a graphic's edges below which it is gone. A broadcaster's logo often stays.
_GONE = 0.45


@dataclass(frozen=True)
class _Graphic:
    edges: Mask
    #: The detail at those pixels.
    values: Array

    def shows_in(self, details: Array) -> bool:
        matching = np.abs(details[:, self.edges] - self.values) < np.abs(self.values) / 2
        return bool(np.quantile(matching.mean(axis=1), 0.75) >= _GONE)


def find_absences(thumbnails: Thumbnails, shots: list[range]) -> Mask:
    """The shots that lack a graphic which is there before and after them, and have none in its place."""
    absent = np.zeros(len(thumbnails.pictures), bool)
    known: _Graphic | None = None
    lacking: list[range] = []
    for shot in shots:
        frames = np.linspace(shot.start, shot.stop - 1, _SAMPLES).astype(int)
        details = np.array([_detail(thumbnails.pictures[frame]) for frame in frames])
        own = _fixed_to_screen(thumbnails, frames, details)
        if lacking and shot.start - lacking[0].start > thumbnails.frames_in(_LONGEST_ABSENCE):
            known, lacking = None, []
        if known and known.shows_in(details):
            for each in lacking:
                absent[each.start : each.stop] = True
            lacking = []
        elif known and not (own and (own.edges & ~dilated(known.edges, 1)).sum() > known.edges.sum() / 2):
            lacking.append(shot)
            continue
        else:
            known, lacking = None, []
        if own and (known is None or own.edges.sum() > known.edges.sum() / 2):
            known = own
    return absent


def _detail(picture: Array) -> Array:
    return picture.astype(np.float32) - cv2.blur(picture, (5, 5))


def _fixed_to_screen(thumbnails: Thumbnails, frames: Array, details: Array) -> _Graphic | None:
    """None also for a camera at rest, whose whole view is."""
    middle = np.array([*np.divide(details.shape[:0:-1], 2), 1])
    places = np.array([thumbnails.motion(frame, frames[0]) @ middle for frame in frames])
    is_near = np.linalg.norm(places[:, None] - places, axis=2) < _TRAVEL
    if is_near.mean(axis=1).max() > 0.6:
        return None
    usual = np.median(details, axis=0)
    lasting = (np.abs(usual) > _EDGE) & ((np.abs(details - usual) < np.abs(usual) / 2).mean(axis=0) > 0.85)
    # A level line slides along itself in a pan, and so lasts too. Lettering also changes from side to side.
    lettering = lasting & (np.abs(cv2.Sobel(usual, -1, 1, 0, ksize=1)) > 2 * _EDGE)
    edges = lettering & large_regions(closed(lettering, 2), _SMALLEST)
    return _Graphic(edges, usual[edges]) if edges.sum() >= _SMALLEST / 2 else None
