"""Sprites: a person as they look in one frame, cut out and ready to be placed somewhere else."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from counterplay.core.arrays import Array, Boxes, Image, Mask, Size
from counterplay.core.boxes import at_border, enclosing, grown, intersections, share_inside, window
from counterplay.core.pictures import bounds, dilated, opened, regions, size_of
from counterplay.simulate.composite import cutout
from counterplay.simulate.composite.source_clip import FrameLayers, corner_of

#: A pose is a small picture, this many pixels wide and tall, with the person this tall in it.
_POSE_SIZE, _POSE_HEIGHT = (32, 32), 26
#: A sprite this flawed is used only when there is nothing better.
UNFIT = 1.0
#: Pixels round a body that cutting it out must look at.
_MARGIN = np.array([-7, -7, 7, 7])


@dataclass(frozen=True)
class FlawConfig:
    """What each fault adds to a sprite's flaw. Lengths are in body heights."""

    at_border: float = 3
    overlap: float = 6  # for the squared share of the box that others cover
    shadow_overlap: float = 0.3
    shadow_margins: tuple[float, float, float] = (0.6, -0.7, 0.1)  # a box's sides, top and bottom
    touching: float = 25  # for the share of the outline that meets another person or the graphic
    busy: float = 1.5  # for the share of the outline on patterned ground, beyond `busy_slack`
    busy_slack: float = 0.1
    busy_gradient: int = 24  # out of 255
    gap: float = 6  # for empty rows between head and feet
    short: float = 4  # for what the outline lacks of `least_height`
    least_height: float = 0.8
    off_ground: float = 6  # for feet that are cut off or in the air, beyond `off_ground_slack`
    off_ground_slack: float = 0.09


_FLAW = FlawConfig()


@dataclass(frozen=True, eq=False)
class Shadow:
    """A person's shadow and reflection. They are measured only if the sprite is shown, as few are."""

    picture: Image
    empty: Image
    usable: Mask
    solid: Mask
    box: Boxes
    #: Where it begins, in the sprite's pixels.
    corner: Array

    @cached_property
    def shade(self) -> Array:
        """(H, W, 3): the share of the light that is taken from the ground."""
        return cutout.shade_layer(self.picture, self.empty, self.usable, self.solid, self.box)


@dataclass(frozen=True, eq=False)
class Sprite:
    player: int
    frame: int
    #: (H, W, 4): colour already multiplied by opacity, with the old ground's share taken out; then opacity.
    body: Array
    shadow: Shadow
    #: (H, W, 3): the ground that it was cut from.
    ground: Image
    #: The point of the ground under the player, in the sprite's pixels. It does not jump with their stride.
    anchor: Array
    #: A typical standing height for them at this spot, in pixels.
    height: float
    velocity: Array
    #: 0 when they are whole, alone and against plain ground.
    flaw: float

    def placement(self, anchor: Array, height: float, mirrored: bool) -> Array:
        """The 2x3 map that stands the sprite at `anchor`, `height` pixels tall."""
        scale = height / self.height * np.array([-1 if mirrored else 1, 1])
        return np.column_stack([np.diag(scale), anchor - self.anchor * scale])

    @cached_property
    def pose(self) -> Array:
        """The outline and colours at a standard size, for comparing one sprite with another."""
        smooth = cv2.GaussianBlur(self.body, (0, 0), 0.5 * self.height / _POSE_HEIGHT)
        anchor = np.array([(_POSE_SIZE[0] - 1) / 2, _POSE_SIZE[1] - 3])
        small = cv2.warpAffine(smooth, self.placement(anchor, _POSE_HEIGHT, False), _POSE_SIZE)
        return small * np.array([1 / 400, 1 / 400, 1 / 400, 1], np.float32)

    @cached_property
    def colours(self) -> Array:
        """The share of the body in each of 64 coarse colours."""
        opaque = self.body[self.body[..., 3] > 0.99][:, :3].astype(int) >> 6
        return np.bincount(opaque @ [16, 4, 1], minlength=64) / max(len(opaque), 1)

    @cached_property
    def crown(self) -> float:
        """The width at the very top, in body heights."""
        across = (self.body[..., 3] > 0.5).sum(axis=1)
        return float(across[across > 0][: max(1, round(0.11 * self.height))].mean() / self.height)

    @cached_property
    def loose(self) -> float:
        """The area that does not hang on the body, in squared body heights."""
        pieces = regions(self.body[..., 3] > 0.3)[1][1:, cv2.CC_STAT_AREA]
        return float(pieces.sum() - pieces.max(initial=0)) / self.height**2

    @cached_property
    def facing(self) -> float:
        """Positive when facing right. Seen from the side, head and knees are ahead of hips and heels."""
        whole = self.body[..., 3] > 0.5
        outline = opened(whole, max(1, 0.025 * self.height)) if self.height > 30 else whole  # less a stick
        rows = np.flatnonzero(outline.any(axis=1))
        if len(rows) == 0:
            return 0.0

        def middle(top: float, bottom: float) -> float:
            first, last = rows[0] + np.rint(np.ptp(rows) * np.array([top, bottom])).astype(int)
            columns = np.nonzero(outline[first : last + 1])[1]
            return float(columns.mean()) if len(columns) else float(self.anchor[0])

        head, hips, knees, heels = middle(0, 0.2), middle(0.42, 0.56), middle(0.64, 0.76), middle(0.84, 0.94)
        return (1.5 * (head - hips) + 0.75 * (2 * knees - hips - heels)) / self.height


@dataclass(frozen=True, eq=False)
class Stance:
    """Where someone is in one frame, in pixels, and the boxes of the others."""

    player: int
    frame: int
    box: Boxes
    others: Boxes
    foot: Array
    height: float
    velocity: Array


def crowding(boxes: Boxes, others: Boxes) -> Array:
    """The share of a box that another overlaps, and a little if their shadows may mix."""
    shadows = share_inside(grown(boxes, *_FLAW.shadow_margins), grown(others, *_FLAW.shadow_margins))
    return share_inside(boxes, others) + _FLAW.shadow_overlap * shadows


def evident_flaw(stance: Stance, size: Size) -> float:
    """The part of a sprite's flaw that the boxes alone show."""
    box, others = stance.box, stance.others
    overlap = (intersections(box, others) / intersections(box, box)).sum()
    cut_off = _FLAW.at_border * at_border(box, size)
    return float(cut_off + _FLAW.overlap * overlap**2 + crowding(box, others).sum())


def cut_sprite(stance: Stance, layers: FrameLayers, graphics: Mask) -> Sprite | None:
    player, box, matte, size = stance.player, stance.box, layers.matte, size_of(layers.picture)
    reach = window(grown(box, 4.0, 0.25, 0.8), size)
    body, start = matte.body(player, reach), np.tile(corner_of(reach), 2)
    if stance.height < 4 or not body.any():
        return None
    traced = window(bounds(matte.trace(player, reach)) + start + [-2, -2, 2, 2], size)
    picture, empty = layers.picture[traced].copy(), layers.background[traced].copy()
    matte, graphics, origin = matte.within(traced), graphics[traced], np.tile(corner_of(traced), 2)
    # The shadow makes the trace several times as large as the body.
    close = window(enclosing(np.array([bounds(body) + start, box])) - origin + _MARGIN, size_of(picture))
    shift = origin + np.tile(corner_of(close), 2)

    body, views = matte.body(player, close), (picture[close], empty[close])
    solid = cutout.silhouette(body, stance.height)
    if not solid.any():
        return None

    rim = dilated(solid, 2) & ~solid
    busy = cutout.gradient(empty, 3) > _FLAW.busy_gradient
    touching = (matte.bodies(close) & ~body) | graphics[close]
    flaw = (
        evident_flaw(stance, size)
        + _FLAW.touching * float(touching[rim].mean())
        + _FLAW.busy * max(float(busy[close][rim].mean()) - _FLAW.busy_slack, 0)
        + _incompleteness(solid, stance.foot[1] - shift[1], stance.height)
    )
    usable, standing = matte.trace(player) & ~busy, np.zeros_like(busy)
    usable[close] &= ~body | solid
    standing[close] = solid
    return Sprite(
        player,
        stance.frame,
        body=cutout.body_layer(*views, solid),
        shadow=Shadow(picture, empty, usable, standing, box - origin, -corner_of(close)),
        ground=empty[close],
        anchor=stance.foot - shift[:2],
        height=stance.height,
        velocity=stance.velocity,
        flaw=flaw,
    )


def _incompleteness(solid: Mask, ground_row: float, height: float) -> float:
    rows = np.flatnonzero(solid.any(axis=1))
    missing = (np.ptp(rows) + 1 - len(rows)) / height
    short = max(_FLAW.least_height - np.ptp(rows) / height, 0)
    off_ground = max(abs(rows[-1] - ground_row) / height - _FLAW.off_ground_slack, 0)
    return float(_FLAW.gap * missing + _FLAW.short * short + _FLAW.off_ground * off_ground)
