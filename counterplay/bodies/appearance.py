"""Learning how a person looks from their best views.

Plain colours are medians over all views, which a badly fitted limb cannot spoil. Stripes and numbers would
wash out in those, so each side of the kit takes them from one view alone.
"""

from dataclasses import dataclass, replace

import numpy as np

from counterplay.bodies.colours import PooledViews, measure_outfit
from counterplay.bodies.details import with_details
from counterplay.bodies.drawing import LUMA
from counterplay.bodies.footage import Footage
from counterplay.bodies.lighting import fit_light, matched_to_footage
from counterplay.bodies.look import Look
from counterplay.bodies.outfit import Outfit, regions
from counterplay.bodies.views import VIEWS, View
from counterplay.core.arrays import Array, Image
from counterplay.core.parallel import in_parallel


@dataclass(frozen=True)
class AppearanceConfig:
    #: The most metres, for each of `outfit.regions`.
    girths: tuple[float, ...] = (0.045, 0.05, 0.028, 0.008, 0.006)
    padded_girths: tuple[float, ...] = (0.08, 0.08, 0.06, 0.04, 0.035)
    least_girth: float = -0.004
    shirt_levels: tuple[float, float] = (90, 200)
    reliefs: tuple[float, float] = (0.85, 0.3)  # at those
    well_seen: float = 0.12  # a ring's weight
    fair_quality: float = 0.01  # of the best view, below which the rings count for less
    enough_seen: float = 0.35  # the share of the rings that must be seen, or a team-mate lends the kit


_LOOKS = AppearanceConfig()


@dataclass(frozen=True, eq=False)
class Appearance:
    look: Look
    outfit: Outfit
    #: The share of the body's rings that was seen well.
    seen: float

    @property
    def is_known(self) -> bool:
        return self.seen >= _LOOKS.enough_seen

    def in_kit_of(self, mate: "Appearance") -> "Appearance":
        """Without the team-mate's number, and with what was seen of their own skin, hair and shoes."""
        outfit = self.outfit.in_kit_of(mate.outfit)
        return Appearance(replace(mate.look, texture=_bytes(outfit.texture())), outfit, self.seen)


def learn_appearance(footage: Footage, views: list[View], lamps: Array) -> Appearance:
    """`views` come best first."""
    samples, best = list(in_parallel(View.samples, views)), views[0].quality + 1e-9
    shares = np.array([view.quality + 1e-9 for view in views]) / best
    pooled = PooledViews.of(views, samples, shares)
    light = fit_light(pooled.colours, pooled.weights, pooled.bearings)
    outfit = measure_outfit(pooled, light, is_padded=footage.is_ice)
    girths = _girths(views, shares, _LOOKS.padded_girths if footage.is_ice else _LOOKS.girths)
    look = Look(
        texture=_bytes(with_details(outfit, samples, shares, light)),
        thickness=outfit.thickness(girths),
        light=light,
        shadows=lamps,
        relief=float(np.interp(outfit.shirt @ LUMA, _LOOKS.shirt_levels, _LOOKS.reliefs)),
        stick=footage.is_ice,
    )
    seen = (samples[0].boldness.max(axis=1) > _LOOKS.well_seen).mean() * min(best / _LOOKS.fair_quality, 1)
    return Appearance(matched_to_footage(look, footage, views), outfit, float(seen))


def _girths(views: list[View], shares: Array, most: tuple[float, ...]) -> Array:
    """The metres that each region is thicker than the bare body."""
    spare = np.array([view.spare() for view in views])
    weights = np.isfinite(spare) * shares[:, None]
    means = (weights * np.nan_to_num(spare)).sum(axis=0) @ regions() / (weights.sum(axis=0) @ regions() + 1)
    return np.clip(means + VIEWS.padding, _LOOKS.least_girth, most)


def _bytes(texture: Array) -> Image:
    return np.rint(texture).clip(0, 255).astype(np.uint8)
