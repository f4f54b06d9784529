"""Putting sprites into a frame."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from counterplay.core.arrays import Array, Image, Mask, Size
from counterplay.core.boxes import window
from counterplay.core.pictures import size_of, translation
from counterplay.scene.mattes import Window
from counterplay.simulate.composite.sprites import Sprite

#: The least that the ground darkens right under someone: without it they seem to float.
_CONTACT_SHADE = 0.14

#: The radii of that pool of shade, across and down, in body heights.
_POOL = (0.2, 0.05)
#: Gives the part of a window that must not be painted on.
Cover = Callable[[Window], Mask]


@dataclass(frozen=True)
class Figure:
    """A sprite at its place in a frame."""

    sprite: Sprite
    foot: Array
    height: float
    mirrored: bool = False
    #: A shadow that the sun throws to one side stays on that side when the body is mirrored.
    mirrored_shade: bool = False

    def body(self, size: Size, *, sharp: bool = True) -> tuple[Window, Array]:
        """Unless `sharp`, it is softer than the people beside it, and comes ten times as fast."""
        placement = self.sprite.placement(self.foot, self.height, self.mirrored)
        return _warped(self.sprite.body, placement, size, cv2.INTER_CUBIC if sharp else cv2.INTER_LINEAR)

    def shade(self, size: Size) -> tuple[Window, Array]:
        shadow = self.sprite.shadow
        placement = self.sprite.placement(self.foot, self.height, self.mirrored_shade)
        return _warped(shadow.shade, placement @ translation(*shadow.corner), size, cv2.INTER_LINEAR)


def paint_shadow(picture: Image, figure: Figure, covered: Cover, *, grounded: bool = True) -> None:
    """Its own shadow; and if that is too faint and it must look `grounded`, a soft pool at its feet."""
    size = size_of(picture)
    place, shade = figure.shade(size)
    _darken(picture, place, shade, covered)
    if not grounded or np.count_nonzero(shade > _CONTACT_SHADE) > 0.01 * shade.size:
        return
    radii = figure.height * np.array(_POOL)
    lacking = _CONTACT_SHADE - (np.percentile(shade[::2, ::2], 99) if shade.size else 0)
    place = window(np.hstack([figure.foot - 3 * radii, figure.foot + 3 * radii]), size)
    rows, columns = np.ogrid[place]
    across, down = (columns - figure.foot[0]) / radii[0], (rows - figure.foot[1]) / radii[1] + 0.5
    pool = np.exp(-(across**2) - down**2)
    _darken(picture, place, lacking * pool[..., None], covered)


def paint_body(picture: Image, figure: Figure, covered: Cover) -> tuple[Window, Array]:
    """`covered` is what stands in front of it. Returns its whole opacity, and where it lies."""
    place, body = figure.body(size_of(picture))
    opacity = body[..., 3]
    if body.size:
        if (hidden := covered(place)).any():
            body = body * (1 - cv2.GaussianBlur(hidden.astype(np.float32), (3, 3), 0.6)[..., None])
        ground = picture[place] * cv2.cvtColor(1 - body[..., 3], cv2.COLOR_GRAY2RGB)
        picture[place] = np.clip(cv2.cvtColor(body, cv2.COLOR_RGBA2RGB) + ground + 0.5, 0, 255)
    return place, opacity


def _darken(picture: Image, place: Window, shade: Array, covered: Cover) -> None:
    if shade.size:
        light = 1 - np.clip(shade, 0, 1)
        light[covered(place)] = 1
        picture[place] = picture[place] * light + 0.5


def _warped(layer: Array, placement: Array, size: Size, sampling: int) -> tuple[Window, Array]:
    corners = np.array([[0, 0], size_of(layer)]) @ placement[:, :2].T + placement[:, 2]
    place = window(np.hstack([corners.min(axis=0) - 2, corners.max(axis=0) + 2]), size)
    width, height = place[1].stop - place[1].start, place[0].stop - place[0].start
    if width == 0 or height == 0:
        return place, np.zeros((height, width, layer.shape[2]), np.float32)
    scale = placement[1, 1]
    if scale < 0.75:
        layer = cv2.GaussianBlur(layer, (0, 0), 0.35 / scale)
    local = placement - [[0, 0, place[1].start], [0, 0, place[0].start]]
    return place, cv2.warpAffine(layer, local, (width, height), flags=sampling)
