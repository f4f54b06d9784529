"""What a person wears, as bands of colour along the trunk and the limbs, and the shape that it gives."""

from dataclasses import dataclass, replace
from functools import cache

import cv2
import numpy as np

from counterplay.bodies import skeleton
from counterplay.bodies.mesh import CHART_ROWS, CHARTS, Chart, at_vertices, texel_points
from counterplay.bodies.skeleton import ANKLES, HEAD, HIPS, SHOULDERS, WRISTS
from counterplay.core.arrays import Array, Mask


@dataclass(frozen=True)
class Cut:
    """Lengths are metres on the body at rest: heights on the trunk, and distances from a limb's root."""

    crotch: float = 0.9
    waist: float = 1.02
    chest: tuple[float, float] = (1.12, 1.4)  # surely shirt
    collar: float = 1.52
    sleeve: tuple[float, float] = (0.02, 0.1)  # what is there tells a vest from a shirt
    forearm: tuple[float, float] = (0.2, 0.48)
    strap: float = 0.135  # a vest's outer edge, from the middle
    seat: tuple[float, float] = (0.04, 0.2)  # surely shorts
    least_shorts: float = 0.27
    most_shorts: float = 0.44
    alike: float = 0.42  # two colours within this distance, as a share of their brightness, are one cloth


CUT = Cut()
_STARTS = np.cumsum([0, *CHART_ROWS])


@dataclass(frozen=True, eq=False)
class Outfit:
    #: (rows, 3): the colour of each row of the texture, which is a ring round one part.
    rings: Array
    skin: Array
    hair: Array
    shoes: Array
    gloves: bool = False

    @classmethod
    def plain(
        cls, shirt: Array, shorts: Array, socks: Array, skin: Array, hair: Array, shoes: Array
    ) -> "Outfit":
        """A footballer's: short sleeves, shorts to the middle of the thigh, and long socks."""
        along, rings = ring_places(), np.tile(np.asarray(skin, float), (len(CHARTS), 1))
        rings[TRUNK] = np.where(along[TRUNK, None] > CUT.waist - 0.03, shirt, shorts)
        rings[ARMS & (along < 0.15)], rings[LEGS & (along < 0.29)], rings[LEGS & (along > 0.53)] = (
            shirt,
            shorts,
            socks,
        )
        return cls(rings, np.asarray(skin, float), np.asarray(hair, float), np.asarray(shoes, float))

    @property
    def shirt(self) -> Array:
        return _between(self.rings, TRUNK, CUT.chest)

    @property
    def shorts(self) -> Array:
        return _between(self.rings, LEGS, CUT.seat)

    def in_kit_of(self, mate: "Outfit") -> "Outfit":
        """A team-mate's clothes, on this person's skin and with their hair and shoes."""
        is_bare = _alike(mate.rings, mate.skin) & ~TRUNK
        return replace(self, rings=np.where(is_bare[:, None], self.skin, mate.rings))

    def texture(self) -> Array:
        parts, shirt = body_parts(), self.shirt
        texture = np.repeat(self.rings[:, None], texel_points().shape[1], axis=1).astype(np.float32)
        # The legs' charts reach up to the hips along a ragged edge.
        trunk, heights = TRUNK, texel_points()[..., 2]
        on_hips = LEGS[:, None] & (heights > CUT.crotch)
        texture[on_hips] = self.rings[trunk][
            np.abs(heights[on_hips, None] - ring_places()[trunk]).argmin(axis=1)
        ]
        if not _alike(shoulder := _between(self.rings, ARMS, CUT.sleeve), shirt):
            texture[parts.beside_vest] = shoulder
        texture[parts.skin], texture[parts.shoes] = self.skin, self.shoes
        texture[parts.soles] = 0.55 * self.shoes + (100 if self.shoes.mean() < 110 else 0)
        # A hand has the colour of a bare forearm, and never that of the shirt.
        wrist = _between(self.rings, ARMS, (0.4, 0.5))
        texture[parts.hands] = self.skin if _alike(wrist, shirt) else wrist
        if self.gloves:
            texture[parts.hands] = 0.7 * self.shorts
        texture[parts.eyes] = 0.55 * self.skin + 0.15 * self.hair
        texture[parts.hair] = self.hair
        return cv2.blur(
            texture * _folds(self.cloth() * np.minimum(2.5 - texture.mean(axis=2) / 100, 1).clip(0.2)), (3, 1)
        )

    def cloth(self) -> Mask:
        """The texels of the shirt and the shorts."""
        parts, along = body_parts(), ring_places()
        rows = TRUNK | (LEGS & (along < self._hem()))
        cloth = (rows | (ARMS & (along < 0.2) & _alike(self.rings, self.shirt)))[:, None] & ~parts.skin
        return (
            cloth
            if _alike(_between(self.rings, ARMS, CUT.sleeve), self.shirt)
            else cloth & ~parts.beside_vest
        )

    def thickness(self, girths: Array | float) -> Array:
        """For each vertex, from those of the `regions`. A shirt hangs straight, and shorts flare."""
        heights, cloth = texel_points()[..., 2], self.cloth()
        hanging = np.interp(heights, [0.84, 0.98, 1.1, 1.3, 1.5], [0.006, 0.024, 0.042, 0.018, 0.004])
        flare = np.where(LEGS, np.interp(ring_places(), [0.1, 0.44], [0.006, 0.036]), 0.014)[:, None]
        loose = at_vertices(
            cloth * np.where(TRUNK[:, None], hanging, flare)
            + 0.016 * body_parts().hair
            + 0.014 * body_parts().shoes
        )
        measured = regions() @ np.broadcast_to(girths, 5)
        return np.where(loose > 0.008, np.maximum(loose, measured), measured + loose)

    def _hem(self) -> float:
        along = ring_places()[rows_of(Chart.LEFT_LEG)]
        is_other = ~_alike(self.rings[rows_of(Chart.LEFT_LEG)], self.shorts) & (along > CUT.least_shorts)
        return float(along[is_other].min(initial=CUT.most_shorts))


@dataclass(frozen=True, eq=False)
class BodyParts:
    """The texels that no ring can colour."""

    skin: Mask
    face: Mask
    eyes: Mask
    hair: Mask
    hands: Mask
    shoes: Mask
    soles: Mask
    beside_vest: Mask


@cache
def body_parts() -> BodyParts:
    rest, points = skeleton.rest_pose(), texel_points()
    ahead, aside, up = np.moveaxis(points - rest[HEAD], -1, 0)
    on_head, on_trunk = rows_of(Chart.HEAD)[:, None], TRUNK[:, None]
    hairline = np.interp(ahead, [-0.06, -0.01, 0.03, 0.07], [-0.04, 0.03, 0.075, 0.105])
    throat = points[..., 2] > CUT.collar - 0.06 * (ahead > 0) * (1 - np.abs(aside) / 0.08).clip(0)
    armhole = CUT.strap + 0.5 * np.maximum(CUT.chest[1] - points[..., 2], 0)
    arm = np.linalg.norm(rest[WRISTS[0]] - rest[SHOULDERS[0]])
    return BodyParts(
        skin=on_head | (on_trunk & throat & (np.abs(aside) < 0.09)),
        face=on_head & (up < hairline - 0.04) & (up > -0.09) & (ahead > 0),
        eyes=on_head & (np.abs(up - 0.045) < 0.014) & (ahead > 0.07) & (np.abs(aside) > 0.012),
        hair=on_head & (up > hairline),
        hands=np.broadcast_to((ARMS & (ring_places() > arm))[:, None], up.shape),
        shoes=LEGS[:, None] & (points[..., 2] < rest[ANKLES[0], 2] + 0.03),
        soles=LEGS[:, None] & (points[..., 2] < 0.02),
        beside_vest=on_trunk & (np.abs(aside) > armhole),
    )


@cache
def regions() -> Array:
    """(vertices, 5): how much each belongs to the chest, the waist, a thigh, a shin and an arm."""
    weights = skeleton.asset("mesh")["weights"]
    parts = [weights[:, bones].sum(axis=1) for bones in ([1], [0], [7, 8], [9, 10], [3, 4, 5, 6])]
    parts[0] = parts[0] * np.interp(skeleton.asset("mesh")["vertices"][:, 2], [1.35, 1.52], [1, 0.1])
    return np.column_stack(parts)


def rows_of(*charts: Chart) -> Mask:
    return np.isin(CHARTS, charts)


TRUNK = rows_of(Chart.TRUNK)
ARMS, LEGS = rows_of(Chart.LEFT_ARM, Chart.RIGHT_ARM), rows_of(Chart.LEFT_LEG, Chart.RIGHT_LEG)


@cache
def ring_places() -> Array:
    """For each row: its height, or on a limb how far along that it lies."""
    rest, points = skeleton.rest_pose(), texel_points()
    places = np.median(points[..., 2], axis=1)
    limbs = zip(list(Chart)[2:], rest[[*SHOULDERS, *HIPS]], rest[[*WRISTS, *ANKLES]], strict=True)
    for chart, root, end in limbs:
        rows = slice(*_STARTS[chart : chart + 2])
        places[rows] = np.median((points[rows] - root) @ (end - root), axis=1) / np.linalg.norm(end - root)
    return places


def rows_between(rows: Mask, span: tuple[float, float]) -> Mask:
    return rows & (ring_places() > span[0]) & (ring_places() < span[1])


def colour_distance(first: Array, second: Array) -> Array:
    """As a share of their brightness. Hue counts for more, since shade changes brightness alone."""
    difference = first - second
    light = difference.mean(axis=-1, keepdims=True)
    spread = np.linalg.norm(0.6 * light + 2 * (difference - light), axis=-1)
    return spread / ((first + second).mean(axis=-1) / 2 + 40)


def _alike(first: Array, second: Array) -> Mask:
    return colour_distance(first, second) < CUT.alike


def _between(rings: Array, rows: Mask, span: tuple[float, float]) -> Array:
    return np.median(rings[rows_between(rows, span)], axis=0)


def _folds(cloth: Array) -> Array:
    """Cloth that is one flat colour looks painted on, unless it is too white to show folds."""
    noise = cv2.GaussianBlur(
        np.random.default_rng(0).standard_normal(cloth.shape, np.float32), (0, 0), 2.2, sigmaY=5
    )
    return (1 + 0.07 * cloth * noise / noise.std())[..., None].astype(np.float32)
