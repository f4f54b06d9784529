"""Measuring a person's plain colours: a ring for each row of the texture, and skin, hair and shoes."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d

from counterplay.bodies.drawing import LUMA, brightness
from counterplay.bodies.hues import as_hair, as_skin, purified
from counterplay.bodies.mesh import ATLAS_WIDTH, Chart
from counterplay.bodies.outfit import (
    ARMS,
    CUT,
    LEGS,
    TRUNK,
    Outfit,
    body_parts,
    colour_distance,
    ring_places,
    rows_between,
    rows_of,
)
from counterplay.bodies.views import Samples, View
from counterplay.core.arrays import Array, Mask


@dataclass(frozen=True)
class ColourConfig:
    #: The heights, in metres, that are above the shorts and below the sleeves and the print.
    belly: tuple[float, float] = (1.03, 1.17)
    belly_say: float = 2  # in the shirt's colour, of a ring there against one of the chest
    covered: float = 0.35  # the weight that is left where print or an arm is likely
    edge: float = 0.15  # the `colour_distance` across a sample that halves its weight
    same: float = 0.25  # as `Cut.alike`, but too near for a blur of two cloths
    least_eighth: float = 0.04  # of the best-seen ring's weight, for an eighth of a ring to be seen
    band_share: float = 0.6  # of each such eighth, that a band must fill
    hoop: float = 0.8  # the least `colour_distance` from the shirt, which blurred lettering lacks
    skin_on_shirt: float = 0.8  # the weight that the skin's colour loses on the trunk
    shirt_on_arm: float = 0.8  # the weight that the shirt's colour loses on a forearm
    skin_shares: tuple[float, ...] = (0, 0.25, 0.5)  # in a blur with the shirt that tells nothing of the arm


_COLOURS = ColourConfig()

#: Medians are taken over every so many columns of texels.
_COLUMN_STEP = 3
#: Every so many rings offer their median as the shirt's colour.
_RING_STEP = 3
#: How much rings are sharpened, since the footage has blurred them once already.
_SHARPENING = 0.6
#: Levels, summed over the channels, within which neighbouring rings are evened out.
_ONE_COLOUR = 45
#: A ring that is seen less than this share of the well-seen ones takes its neighbour's colour.
_LEAST_SEEN = 0.08
#: What hair or shoes get if nothing of them shows, with next to no weight.
_UNSEEN = (60, 50, 45, 1e-6)
_SHOES = (35.0, 225.0)
#: Left and right are pooled, since the network mixes them up.
_POOLED = ([Chart.TRUNK], [Chart.LEFT_ARM, Chart.RIGHT_ARM], [Chart.LEFT_LEG, Chart.RIGHT_LEG])


@dataclass(frozen=True, eq=False)
class PooledViews:
    """The `Samples` of all views side by side, each weighted by its view's quality."""

    colours: Array
    weights: Array
    bearings: Array
    grounds: Array
    #: Colours and weights, as `View.ends` gives them.
    crown: Array
    feet: Array

    @classmethod
    def of(cls, views: list[View], samples: list[Samples], shares: Array) -> "PooledViews":
        some, scales = np.s_[:, ::_COLUMN_STEP], shares.tolist()
        crown, feet = (
            np.vstack([_UNSEEN, *(each * [1, 1, 1, share] for each, share in zip(end, scales, strict=True))])
            for end in zip(*map(View.ends, views), strict=True)
        )
        return cls(
            colours=np.hstack([each.colours[some] for each in samples]),
            weights=np.hstack(
                [each.weights[some] * share for each, share in zip(samples, scales, strict=True)]
            ),
            bearings=np.hstack([each.bearings[some] for each in samples]),
            grounds=np.average([each.grounds for each in samples], axis=0, weights=shares),
            crown=crown.clip(0, 255),
            feet=feet.clip(0, 255),
        )

    @property
    def columns(self) -> Array:
        """Each sample's column in the texture."""
        return np.arange(self.colours.shape[1]) * _COLUMN_STEP % ATLAS_WIDTH


def measure_outfit(views: PooledViews, light: Array, *, is_padded: bool) -> Outfit:
    colours = views.colours / brightness(views.bearings, light.astype(np.float32))[..., None]
    face, ground = body_parts().face[:, views.columns], views.grounds[-1]
    # Blur mixes a small part with what is round it, so the darkest hair and the boldest shoe count most.
    darkness = (views.crown[:, :3] @ LUMA + 20) ** (-1.0 if is_padded else -3.0)
    boldness = np.abs(views.feet[:, :3] - ground).mean(axis=1) ** 2 + 1
    skin = as_skin(median_colour(colours[face].clip(0, 255), views.weights[face] + 1e-6))
    outfit = Outfit(
        rings=_rings(*_uncovered(colours, views, skin, is_padded=is_padded)),
        skin=skin,
        hair=median_colour(views.crown[:, :3], views.crown[:, 3] * darkness),
        shoes=median_colour(views.feet[:, :3], views.feet[:, 3] * boldness),
        gloves=is_padded,
    )
    # Under a helmet and pads, nothing is hair or a bare limb.
    return outfit if is_padded else _with_true_hues(outfit, views.grounds)


def median_colour(colours: Array, weights: Array) -> Array:
    """Of (..., n, 3) colours, each channel's weighted median."""
    rows = colours.reshape(-1, *colours.shape[-2:])
    levels = np.rint(rows).clip(-255, 256).astype(np.int32) + 255 + 512 * np.arange(len(rows))[:, None, None]
    counts = [np.bincount(levels[..., each].ravel(), weights.ravel(), 512 * len(rows)) for each in range(3)]
    totals = np.reshape(counts, (3, len(rows), 512)).cumsum(axis=2)
    return ((totals >= totals[..., -1:] / 2).argmax(axis=2).T - 255.0).reshape(*colours.shape[:-2], 3)


def _uncovered(colours: Array, views: PooledViews, skin: Array, *, is_padded: bool) -> tuple[Array, Array]:
    """Colours and weights without what lies over the shirt, or the shirt that lies behind an arm."""
    places, colours, weights = ring_places(), colours.copy(), views.weights.copy()
    sleeve, shorts = (
        median_colour(colours[rows].reshape(-1, 3), weights[rows])
        for rows in (rows_between(ARMS, CUT.sleeve), rows_between(LEGS, CUT.seat))
    )
    rows = rows_between(TRUNK, (_COLOURS.belly[0], CUT.collar))
    trunk = _Trunk(colours[rows], weights[rows], places[rows], 2 * np.pi * views.columns / ATLAS_WIDTH)
    shirt = trunk.shirt(None if is_padded else skin)
    is_plain = ~trunk.bands(shirt, shorts) & (trunk.heights > CUT.chest[0])
    is_covered = is_plain[:, None] & (colour_distance(trunk.colours, shirt) > _COLOURS.same)
    colours[rows] = np.where(is_covered[..., None], shirt, trunk.colours)
    rows = ARMS & (places > CUT.forearm[0])
    forearms = colours[rows]
    weights[rows] *= 1 - _COLOURS.shirt_on_arm * _likeness(forearms, shirt, CUT.alike)
    if not is_padded and _stands_out(sleeve, shirt, skin):
        # Below such a sleeve, the shirt's colour is the trunk's. An arm that shows no other is bare.
        blends = shirt + np.outer(_COLOURS.skin_shares, skin - shirt)
        is_trunk = np.any([colour_distance(forearms, each) < _COLOURS.same for each in blends], axis=0)
        colours[rows] = np.where(is_trunk[..., None], skin, forearms)
    return colours, weights


@dataclass(frozen=True, eq=False)
class _Trunk:
    """The samples from the belly to the collar, with each row's height and each column's angle."""

    colours: Array
    weights: Array
    heights: Array
    turns: Array

    def shirt(self, skin: Array | None) -> Array:
        """The commonest colour, above all on the belly: on the chest, print and sleeves can outweigh it."""
        is_belly = (self.heights < _COLOURS.belly[1])[:, None]
        # Arms hang beside the belly, and print is in the middle of the chest.
        aside = np.sin(self.turns) ** 2
        says = np.where(
            is_belly, _COLOURS.belly_say * (_COLOURS.covered + 1 - aside), _COLOURS.covered + aside
        )
        # At an edge, two colours are blurred into one that nobody wears.
        padded = np.pad(self.colours, ((2, 2), (1, 1), (0, 0)), "edge")
        edges = np.maximum(
            colour_distance(padded[4:, 1:-1], padded[:-4, 1:-1]),
            colour_distance(padded[2:-2, 2:], padded[2:-2, :-2]),
        )
        weights = self.weights * says / (1 + (edges / _COLOURS.edge) ** 2)
        if skin is not None:  # of arms that may be bare, and hide most of the shirt from the side
            weights *= 1 - _COLOURS.skin_on_shirt * _likeness(self.colours, skin, CUT.alike)
        choices = median_colour(self.colours[::_RING_STEP], weights[::_RING_STEP])
        votes = max((weights * _likeness(self.colours, each, _COLOURS.same) for each in choices), key=np.sum)
        return median_colour(self.colours.reshape(-1, 3), votes)

    def bands(self, shirt: Array, shorts: Array) -> Mask:
        """The rings of another colour that is known to run round. From one side, a number can look so too."""
        rings = median_colour(self.colours, self.weights)
        eighths = np.eye(8)[np.rint(self.turns / (np.pi / 4)).astype(int) % 8]
        is_even = colour_distance(self.colours, rings[:, None]) < _COLOURS.same
        seen, even = self.weights @ eighths, (self.weights * is_even) @ eighths
        is_seen = seen > _COLOURS.least_eighth * seen.sum(axis=1).max()
        is_shirt = colour_distance(rings, shirt) < CUT.alike
        is_round = ((even > _COLOURS.band_share * seen) | ~is_seen).all(axis=1) & ~is_shirt
        # What runs round the belly is a hoop, unless it is the shorts, their blurred edge or an arm.
        is_low = is_round & (self.heights < _COLOURS.belly[1]) & is_seen[:, ::4].any(axis=1)
        is_low &= colour_distance(rings, np.roll(rings, 2, axis=0)) < _COLOURS.same
        is_low &= colour_distance(rings, shirt) > _COLOURS.hoop
        is_above_shirt = self.heights > self.heights[is_shirt].min(initial=np.inf)
        hoops = rings[is_low & (is_above_shirt | (colour_distance(rings, shorts) > CUT.alike))]
        is_hoop = (colour_distance(rings, hoops[:, None]) < CUT.alike).any(axis=0)
        return is_hoop | (is_round & is_seen[:, ::4].all(axis=1))


def _stands_out(sleeve: Array, shirt: Array, skin: Array) -> bool:
    """Hue alone does not tell, since a thin arm takes on the ground's."""
    greys = (np.full(3, each @ LUMA) for each in (sleeve, shirt))
    return bool(
        colour_distance(*greys) > _COLOURS.same
        and colour_distance(sleeve, np.array([shirt, skin])).min() > CUT.alike
    )


def _likeness(colours: Array, colour: Array, reach: float) -> Array:
    return np.exp(-((colour_distance(colours, colour.astype(np.float32)) / reach) ** 2))


def _rings(colours: Array, weights: Array) -> Array:
    rings = np.zeros((len(colours), 3))
    for charts in _POOLED:
        pooled, trust = (np.hstack([each[rows_of(chart)] for chart in charts]) for each in (colours, weights))
        totals = trust.sum(axis=1)
        known = np.flatnonzero(totals >= _LEAST_SEEN * np.percentile(totals, 80))
        nearest = known[np.abs(np.arange(len(totals))[:, None] - known).argmin(axis=1)]
        even = cv2.bilateralFilter(
            np.float32(median_colour(pooled, trust)[None, nearest]), 9, _ONE_COLOUR, 4
        )[0]
        sharp = even + _SHARPENING * (even - gaussian_filter1d(even, 2, axis=0))
        rings[rows_of(*charts)] = np.tile(sharp, (len(charts), 1))
    return rings.clip(0, 255)


def _with_true_hues(outfit: Outfit, grounds: Array) -> Outfit:
    rings, places, cloths = outfit.rings.copy(), ring_places(), [outfit.shirt, outfit.shorts]
    # Where a vest leaves the shoulders bare, or the legs were fitted too high, skin outvotes the cloth.
    for cloth, worn in zip(
        cloths, (TRUNK & (places > CUT.chest[0]), LEGS & (places < CUT.least_shorts)), strict=True
    ):
        rings[worn & (colour_distance(rings, outfit.skin) < colour_distance(rings, cloth))] = cloth
    is_thin = ~TRUNK & ~outfit.cloth().any(axis=1)
    rings[is_thin] = purified(rings[is_thin], outfit.skin, cloths, [*cloths, grounds[is_thin]])
    # An arm is too thin to show more than a sleeve, and one colour beyond it.
    forearms = rows_between(ARMS, CUT.forearm)
    beside = [outfit.shirt, grounds[forearms].mean(axis=0)]
    upper, lower = (np.median(rings[rows], axis=0) for rows in (rows_between(ARMS, CUT.sleeve), forearms))
    to_skin, to_shirt, to_lower = colour_distance(upper, np.array([outfit.skin, outfit.shirt, lower]))
    # Skin from the shoulder down must not take the hue of a vest that is near its own.
    is_bare = to_skin < to_shirt and to_lower < _COLOURS.same
    bare = purified(lower[None], outfit.skin, [] if is_bare else cloths[:1], beside, surely=True)[0]
    # A dark sleeve can pass for dark skin, but then it differs from the arm below it.
    is_own = to_shirt > CUT.alike and (to_skin > CUT.alike or to_lower > _COLOURS.same)
    sleeve = upper if is_own else outfit.shirt
    votes = np.where(colour_distance(rings, sleeve) < colour_distance(rings, bare), 1, -1)
    is_stray = np.minimum(colour_distance(rings, sleeve), colour_distance(rings, bare)) > CUT.alike
    rings[ARMS & (places > np.where(is_stray, CUT.sleeve[1], CUT.forearm[0]))] = sleeve
    for arm in (np.flatnonzero(rows_of(chart)) for chart in (Chart.LEFT_ARM, Chart.RIGHT_ARM)):
        rings[arm[np.append(0, votes[arm].cumsum()).argmax() :]] = bare
    shoes = purified(outfit.shoes[None], np.full(3, 255), cloths, [grounds[-1]])[0]
    if min(colour_distance(shoes, each) for each in (outfit.skin, grounds[-1])) < CUT.alike:
        # The ankle or the floor was measured. Most shoes are white or black.
        shoes = np.full(3, _SHOES[bool(shoes @ LUMA > _SHOES[1] / 2.5)] * min(outfit.rings.max() / 200, 1))
    return replace(outfit, rings=rings.clip(0, 255), hair=as_hair(outfit.hair), shoes=shoes)
