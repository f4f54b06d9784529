"""What one person looks like, learnt from the frames in which they stand clearest."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.ndimage import gaussian_filter

from counterplay.core.arrays import Array, Image
from counterplay.core.boxes import at_border, grown, heights, share_inside, widths, window
from counterplay.core.tracks import Tracks
from counterplay.scene.folder import Scene

#: A difference from the empty ground, out of 255, that is surely a thing.
PLAIN = 24
_SAMPLES = 16
_LEVELS = 16
#: Keeps the odds of a colour that was never seen finite.
_RAREST = 0.05


@dataclass(frozen=True, eq=False)
class Colours:
    #: The share of the person's pixels that has each colour.
    shares: Array
    #: The pixels that they cover, over their height squared; and their box's width, over its height.
    bulk: float
    aspect: float

    @classmethod
    def learn(cls, scene: Scene, track: Tracks) -> Self:
        """From rows all along `track`, so from all sides, that others overlap least."""
        boxes, pixels, bulks = track.pixels(scene.size), [np.zeros((0, 3), np.uint8)], []
        flaws = _crowding(scene, track) + at_border(boxes, scene.size)
        clear = np.flatnonzero(flaws <= np.percentile(flaws, 25) + 0.1)
        rows = clear[:: -(-len(clear) // _SAMPLES)]
        for frame, person, box in zip(track.frame[rows], track.id[rows].tolist(), boxes[rows], strict=True):
            place = window(box, scene.size)
            picture = scene.frames[frame][place]
            differs = np.abs(picture.astype(int) - scene.background[frame][place]).max(axis=2) > PLAIN
            pixels.append(picture[scene.mattes[frame].within(place).bodies_of([person]) & differs])
            bulks.append(len(pixels[-1]) / heights(box) ** 2)
        aspect = np.median(widths(boxes[rows]) / heights(boxes[rows]))
        return cls(_shares(np.vstack(pixels)), float(np.median(bulks)), float(aspect))

    def odds(self, picture: Image) -> Array:
        return _odds(self.shares, picture)

    def likeness(self, other: Self) -> float:
        """From 0 for no colour in common to 1 for the same kit."""
        return float(np.minimum(self.shares, other.shares).sum())


def odds_among(examples: Image, picture: Image) -> Array:
    return _odds(_shares(examples), picture)


def _odds(shares: Array, picture: Image) -> Array:
    """The log of how much commoner each pixel's colour is than it would be if all colours were alike."""
    return np.log(shares * len(shares) + _RAREST).astype(np.float32)[_cells(picture)]


def _shares(pixels: Image) -> Array:
    counts = np.bincount(_cells(pixels).ravel(), minlength=_LEVELS**3).astype(float)
    return gaussian_filter(counts.reshape(_LEVELS, _LEVELS, _LEVELS), 0.6).ravel() / max(counts.sum(), 1)


def _crowding(scene: Scene, track: Tracks) -> Array:
    others = scene.tracks[~np.isin(scene.tracks.id, track.id) & np.isin(scene.tracks.frame, track.frame)]
    rows = np.searchsorted(track.frame, others.frame)
    around = grown(track.pixels(scene.size), 0.1, 0, 0)
    return np.bincount(rows, share_inside(around[rows], others.pixels(scene.size)), len(track))


def _cells(picture: Image) -> Array:
    red, green, blue = np.moveaxis(picture // (256 // _LEVELS), -1, 0).astype(np.intp)
    return (red * _LEVELS + green) * _LEVELS + blue
