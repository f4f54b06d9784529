"""Bodies made of rounded solids, each the convex hull of a few spheres, and how to paint them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import cv2
import numpy as np

from counterplay.core.arrays import Array, Boxes, Image, Size
from counterplay.drawn.lens import Lens

Colour: TypeAlias = tuple[int, int, int]
#: A centre for each frame, and a radius: one in all, or one for each frame.
Sphere: TypeAlias = tuple[Array, Array | float]
Solid: TypeAlias = tuple[Colour, Sequence[Sphere]]
#: Solids that are painted in the order given. Limbs are painted from far to near.
Limb: TypeAlias = Sequence[Solid]

#: OpenCV takes sub-pixel points as integers with this many fractional bits.
SHIFT = 4
_CIRCLE = np.array([(np.cos(angle), np.sin(angle)) for angle in np.arange(16) * np.pi / 8])
# From the shaded rim to the highlight: the share of the radius covered, and the brightness.
_TONES = ((1.0, 0.66), (0.76, 0.88), (0.45, 1.04))
_TOWARDS_LIGHT = np.array([-0.62, -0.62])
_SHADOW_PER_METRE = np.array([0.62, 0.34])
_SHADOW_DEPTH = 0.42
# Figures are painted at about this many samples to the metre, then averaged down.
_SAMPLES_PER_METRE = 150


@dataclass(frozen=True, eq=False)
class BodyLayer:
    """The part of a picture that one body covers. `colour` is already multiplied by `alpha`."""

    window: tuple[slice, slice]
    colour: Array
    alpha: Array

    def paint(self, picture: Image) -> None:
        blend = picture[self.window] * (1 - self.alpha[..., None]) + self.colour
        picture[self.window] = np.clip(blend + 0.5, 0, 255)


class Body:
    """A person or a ball through all the frames of a clip."""

    def __init__(self, limbs: Sequence[Limb]) -> None:
        spheres: list[Sphere] = []
        self._limbs: list[tuple[slice, list[tuple[Colour, slice]]]] = []
        for limb in limbs:
            first, solids = len(spheres), []
            for colour, members in limb:
                solids.append((colour, slice(len(spheres), len(spheres) + len(members))))
                spheres.extend(members)
            self._limbs.append((slice(first, len(spheres)), solids))
        self.centres = np.stack([centre for centre, _ in spheres], axis=1)
        self.radii = np.stack([np.broadcast_to(radius, len(centre)) for centre, radius in spheres], axis=1)

    def boxes(self, lenses: Lens) -> Boxes:
        """The tight pixel box in every frame."""
        centres = lenses.project(self.centres)
        radii = (self.radii * lenses.pixels_per_metre(self.centres))[..., None]
        return np.hstack([(centres - radii).min(axis=1), (centres + radii).max(axis=1)])

    def distance(self, frame: int, lens: Lens) -> float:
        """The depth of the ground under the body, which decides who hides whom."""
        return float(lens.depth(self.centres[frame] * [1, 1, 0]).mean())

    def sprite(self, frame: int, lens: Lens, size: Size) -> BodyLayer | None:
        """None if the body is out of the picture."""
        depths, scales = lens.depth(self.centres[frame]), lens.pixels_per_metre(self.centres[frame])
        if depths.min() < 1:
            return None
        centres, radii = lens.project(self.centres[frame]), (self.radii[frame] * scales)[:, None]
        left, top = np.clip(np.floor((centres - radii).min(axis=0)), 0, size).astype(int)
        right, bottom = np.clip(np.ceil((centres + radii).max(axis=0)), 0, size).astype(int)
        if left == right or top == bottom:
            return None
        samples = int(np.clip(round(_SAMPLES_PER_METRE / scales.mean()), 2, 8))
        centres = (centres - (left, top)) * samples
        # OpenCV fills every pixel that an outline touches, which would fatten each limb.
        radii = np.maximum(radii * samples - 0.4, 0)
        outlines = []
        for share, _ in _TONES:
            towards_light = centres + (1 - share) * radii * _TOWARDS_LIGHT
            outlines.append(fixed_point(towards_light[:, None] + share * radii[:, None] * _CIRCLE))
        canvas = np.zeros(((bottom - top) * samples, (right - left) * samples, 4), np.uint8)
        for _, solids in sorted(self._limbs, key=lambda limb: -depths[limb[0]].mean()):
            for colour, spheres in solids:
                if not radii[spheres].any():
                    continue
                for outline, (_, brightness) in zip(outlines, _TONES, strict=True):
                    tone = [*(channel * brightness for channel in colour), 255]
                    cv2.fillConvexPoly(canvas, _hull(outline[spheres]), tone, cv2.LINE_8, SHIFT)
        small = cv2.resize(canvas, (right - left, bottom - top), interpolation=cv2.INTER_AREA)
        return BodyLayer((slice(top, bottom), slice(left, right)), small[..., :3], small[..., 3] / 255)

    def shadow_outlines(self, frame: int, lens: Lens) -> list[Array]:
        centres, radii = self.centres[frame], self.radii[frame]
        middles = centres[:, :2] + centres[:, 2:] * _SHADOW_PER_METRE
        ground = np.zeros((len(centres), len(_CIRCLE), 3))
        ground[..., :2] = middles[:, None] + radii[:, None, None] * _CIRCLE
        if lens.depth(ground).min() < 1:
            return []
        points = fixed_point(lens.project(ground))
        return [_hull(points[spheres]) for spheres, _ in self._limbs]


def cast_shadows(picture: Image, bodies: Iterable[Body], frame: int, lens: Lens) -> Image:
    """Shadows share one mask, because the ground is no darker where two of them cross."""
    shade = np.zeros(picture.shape[:2], np.uint8)
    for body in bodies:
        for outline in body.shadow_outlines(frame, lens):
            cv2.fillConvexPoly(shade, outline, 255 * _SHADOW_DEPTH, cv2.LINE_8, SHIFT)
    light = 255 - cv2.GaussianBlur(shade, (0, 0), max(picture.shape[1] / 900, 0.6))
    return cv2.multiply(picture, cv2.cvtColor(light, cv2.COLOR_GRAY2RGB), scale=1 / 255)


def fixed_point(pixels: Array) -> Array:
    """Points as OpenCV draws them: it puts whole numbers at the middles of pixels."""
    return np.rint(np.clip(pixels - 0.5, -30_000, 30_000) * 2**SHIFT).astype(np.int32)


def _hull(points: Array) -> Array:
    return cv2.convexHull(points.reshape(-1, 2))
