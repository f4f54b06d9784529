"""Taking the ground's colour out of a player.

Compression keeps little colour detail, so a bare leg filmed over a green sideline is itself green. The
colours that the player shows elsewhere tell what it should be.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.cluster.vq import kmeans2

from counterplay.core.arrays import Array, Image, Mask


@dataclass(frozen=True)
class DespillConfig:
    """Colours and hues are in YCrCb levels."""

    palette_size: int = 14
    most_views: int = 60
    samples: int = 3000  # pixels that the palette is learned from
    rarest_colour: int = 45  # of those
    vivid: float = 14  # how far a ground's hue must be from grey, and from the surface's, to leave a stain
    hue_noise: float = 6
    light_noise: float = 22
    usual_stain: float = 12


_SPILL = DespillConfig()
#: Hair is too small a part of a player to earn a colour, and must not take the kit's.
_DARKS = [[light, 0, 0] for light in (15, 35, 55, 75)]
_LUMA = np.array([0.299, 0.587, 0.114])
_TO_LUMA_CHROMA = np.array([_LUMA, 0.713 * ([1, 0, 0] - _LUMA), 0.564 * ([0, 0, 1] - _LUMA)])


def learn_palette(views: list[tuple[Array, Image]], surface: Image) -> Array:
    """A player's colours in YCrCb, from pairs of a body layer and the ground that it was cut from."""
    clean = [
        body[(body[..., 3] > 0.99) & ~_stains(_ground(empty), surface)][:, :3]
        for body, empty in views[:: len(views) // _SPILL.most_views + 1]
    ]
    colours = np.concatenate(clean)
    if len(colours) < 20 * _SPILL.palette_size:
        return np.zeros((0, 3), np.float32)
    rng, count = np.random.default_rng(0), _SPILL.samples
    sample = _luma_chroma(rng.choice(colours, (1, count)))[0] + rng.normal(0, 0.5, (count, 3))
    palette, members = kmeans2(sample, _SPILL.palette_size, 6, minit="++", seed=0)
    is_common = np.bincount(members, minlength=len(palette)) > _SPILL.rarest_colour
    return np.vstack([palette[is_common], _DARKS]).astype(np.float32)


def without_spill(body: Array, empty: Image, surface: Image, palette: Array) -> Array:
    """A pixel that is best explained as a palette colour mixed with the ground's loses the ground's."""
    ground = _ground(empty)
    suspect = (body[..., 3] > 0.1) & _stains(ground, surface)
    if len(palette) == 0 or not suspect.any():
        return body
    body, opacity = body.copy(), body[suspect][:, 3:]
    colours = _luma_chroma((body[suspect][:, :3] / opacity)[None])[0]
    # Hues are complex numbers here, with a row for each pixel and a column for each of the palette's.
    offsets, towards = (_hues(each)[:, None] - _hues(palette) for each in (colours, ground[suspect]))
    distances = np.abs(towards)
    share = np.clip((offsets * towards.conj()).real / (distances**2 + 1), 0, 1)
    lighter = (colours[:, :1] - palette[:, 0]) / _SPILL.light_noise
    costs = (np.abs(offsets - share * towards) / _SPILL.hue_noise) ** 2 + lighter**2
    costs += share * distances / _SPILL.usual_stain
    chances = np.exp(costs.min(axis=1, keepdims=True) - costs)
    excess = (chances * share * towards).sum(axis=1) / chances.sum(axis=1)
    # Small differences are the player's own shades, which the palette is too coarse to hold.
    excess *= np.clip(np.abs(excess) / _SPILL.hue_noise - 1, 0, 1)
    # OpenCV centres floats' chroma on 0.5, whatever their range.
    colours[:, 1:] += 0.5 - np.column_stack([excess.real, excess.imag])
    body[suspect, :3] = np.clip(cv2.cvtColor(colours[None], cv2.COLOR_YCrCb2RGB)[0], 0, 255) * opacity
    return body


def _stains(ground: Array, surface: Image) -> Mask:
    """The surface's own tint does no harm, since the player will stand on it again."""
    return np.minimum(_hue_distance(ground, surface), _hue_distance(ground, np.zeros(3))) > _SPILL.vivid


def _hue_distance(ground: Array, colour: Image) -> Array:
    return np.abs(_hues(ground) - _hues(_luma_chroma(colour.reshape(1, 1, 3))))


def _hues(colours: Array) -> Array:
    return colours[..., 1:].view(np.complex64)[..., 0]


def _ground(empty: Image) -> Array:
    return _luma_chroma(cv2.GaussianBlur(empty, (0, 0), 2))


def _luma_chroma(picture: Array) -> Array:
    """YCrCb from 0 to 255, with grey at 0."""
    return cv2.transform(picture.astype(np.float32), _TO_LUMA_CHROMA)
