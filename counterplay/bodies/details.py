"""Numbers, stripes and folds, each side's from one view. A view is never mirrored."""

from dataclasses import dataclass

import cv2
import numpy as np

from counterplay.bodies.colours import median_colour
from counterplay.bodies.drawing import LUMA, brightness
from counterplay.bodies.mesh import ATLAS_WIDTH, texel_points
from counterplay.bodies.outfit import ARMS, CUT, TRUNK, Outfit, colour_distance, ring_places
from counterplay.bodies.views import Samples
from counterplay.core.arrays import Array, Mask
from counterplay.core.pictures import eroded


@dataclass(frozen=True)
class DetailConfig:
    #: The back, the front and the flanks: degrees from the spine, and how far each reaches.
    sides: tuple[tuple[int, int], ...] = ((0, 80), (180, 80), (90, 42), (270, 42))
    least_quality: float = 0.25  # of a view, against the best
    least_coverage: float = 0.13  # of a side, for a view to show it
    least_weight: float = 0.12  # of a texel
    sharpening: float = 1.0  # since the footage has blurred them once already
    on_legs: float = 0.7  # the share that is taken where the fit is less sure
    on_skin: float = 0.5
    unstriped: float = 0.45  # the most of a striped shirt's detail that its columns leave unexplained
    print_height: float = 1.2  # metres, above which most of a number lies


_DETAILS = DetailConfig()


def with_details(outfit: Outfit, views: list[Samples], qualities: Array, light: Array) -> Array:
    """The outfit's texture, with what the views add."""
    plain, cloth = outfit.texture(), outfit.cloth() & ~ARMS[:, None]
    shirt = cloth & TRUNK[:, None] & (texel_points()[..., 2] > CUT.waist)
    details, known = np.zeros_like(plain), np.zeros(cloth.shape, np.float32)
    turns = 2 * np.pi * (np.arange(ATLAS_WIDTH) + 0.5) / ATLAS_WIDTH
    unused = np.flatnonzero(qualities >= _DETAILS.least_quality).tolist()
    for side, reach in np.radians(_DETAILS.sides):
        within = np.cos(turns - side) > np.cos(reach)
        wanted = shirt * within * np.cos(turns - side) ** 8
        lacking = wanted * (1 - known) / wanted.sum()
        merits = [np.sqrt(qualities[each]) * _coverage(views[each], lacking, plain) for each in unused]
        if max(merits, default=0) < _DETAILS.least_coverage:
            continue
        view = views[unused.pop(int(np.argmax(merits)))]
        colours = (view.colours / brightness(view.bearings, light)[..., None]).astype(np.float32)
        is_seen = view.weights > _DETAILS.least_weight
        # A forearm across the chest is no part of the shirt.
        is_arm = 2 * colour_distance(colours, outfit.skin) < np.minimum(colour_distance(colours, plain), 0.7)
        shares = _faded(cloth & within & is_seen & ~is_arm) * (1 - known)
        shares[~TRUNK] *= _DETAILS.on_legs
        colours += _DETAILS.sharpening * (colours - cv2.GaussianBlur(colours, (0, 0), 2.5))
        details += shares[..., None] * (colours - plain)
        known += shares
        # Elsewhere only the play of light is taken, which a misfit turns into nothing worse than other light.
        ratios = ((colours @ LUMA + 20) / (plain @ LUMA + 20)).clip(0.65, 1.35)
        shares = _DETAILS.on_skin * cv2.blur((~cloth & is_seen).astype(np.float32), (5, 3))
        details += (shares * (ratios - 1))[..., None] * plain
    return plain + details + ((1 - known) * shirt)[..., None] * _opposite_stripes(details, known * shirt)


def _coverage(view: Samples, wanted: Array, plain: Array) -> float:
    """How well a view shows these texels. A number that is squarely in view stands out most."""
    where = wanted > 0.05 * wanted.max()
    contrast = np.abs((view.colours[where] - plain[where]) @ LUMA)
    return float((view.boldness[where] * wanted[where]) @ (0.7 + np.minimum(contrast / 60, 1)))


def _faded(mask: Mask) -> Array:
    return cv2.blur(eroded(mask, 1).astype(np.float32), (5, 5)) * mask


def _opposite_stripes(details: Array, known: Array) -> Array:
    """For each column, what runs down the shirt's other side. That leaves out its number."""
    is_chest = ring_places() > _DETAILS.print_height
    above, below = (
        median_colour(np.swapaxes(details, 0, 1), known.T * rows + 1e-6) for rows in (is_chest, ~is_chest)
    )
    # A narrow number fills its columns too, but only on the chest.
    stripes = np.median([above, below, 0 * above], axis=0) * (known.sum(axis=0) > 8)[:, None]
    whole, left = ((known[..., None] * each**2).sum() for each in (details, details - stripes))
    return np.roll(stripes, ATLAS_WIDTH // 2, axis=0) * (left < _DETAILS.unstriped * whole)
