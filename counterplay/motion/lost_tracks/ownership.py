"""Dividing the changed pixels round an untracked player between them and everyone else.

A colour that only one person has is surely theirs. Skin, hair, boots and blur go to whoever is nearest.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.ndimage import distance_transform_edt

from counterplay.core.arrays import Array, Boxes, Image, Mask
from counterplay.core.boxes import grown, heights
from counterplay.core.pictures import (
    boxes_mask,
    dilated,
    joined_to,
    large_regions,
    opened,
    pixels_of,
    regions,
    size_of,
)
from counterplay.motion.lost_tracks.colours import Colours, odds_among


@dataclass(frozen=True)
class OwnershipTuning:
    """Lengths are in body heights, and margins are those of a box's sides, top and bottom."""

    sure: float = 1.5  # the lead in log odds that makes a colour surely one person's
    telling: float = 2.5  # the most log odds that a colour counts for
    excess: float = 0.9  # log of how much more of a colour than the player wears must be another's
    reach: float = 0.06  # the distance across from what is surely someone's that costs one in log odds
    upright: float = 2.5  # how many times less a distance up or down counts
    limb: float = 0.12  # skin and hair this near to another's kit are no proof of the player
    speck: float = 0.002  # the area of a patch that is only noise
    head_area: float = 0.02  # the area of one that is more than a head
    solid: float = 0.04  # the radius of a trunk or a thigh, and of no painted line
    room: tuple[float, float, float] = (0.3, 0.15, 0.15)  # margins beyond which a solid thing is another's
    mate: tuple[float, float, float] = (0.16, 0.1, 0.15)  # margins within which a team-mate loses nothing
    head: tuple[float, float] = (0.13, 0.19)  # the radii of the oval that holds a head
    neck: float = 0.09  # from the shoulders up to its middle


TUNING = OwnershipTuning()


@dataclass(frozen=True, eq=False)
class Neighbour:
    """A tracked person nearby. The lost player may have been taken for a part of their trace."""

    box: Boxes
    trace: Mask
    #: None if they wear the same kit, so that colours cannot tell.
    colours: Colours | None


def divide(
    picture: Image,
    scenery: Image,
    things: Mask,
    box: Boxes,
    colours: Colours,
    neighbours: Sequence[Neighbour],
) -> tuple[Mask, Mask]:
    """The `things` that are the player's, and those that are another's. `scenery` are pixels of ground."""
    height, own, ground = float(heights(box)), colours.odds(picture), odds_among(scenery, picture).clip(0)

    def distance_to(sure: Mask) -> Array:
        if not sure.any():
            return np.full(sure.shape, np.inf)
        return distance_transform_edt(~sure, sampling=(1 / TUNING.upright, 1)) / height

    def claim(odds: Array | float, sure: Mask) -> Array:
        return np.minimum(odds, TUNING.telling) - distance_to(sure) / TUNING.reach

    def patches(mask: Mask) -> Mask:
        return large_regions(mask & things, TUNING.speck * height**2)

    def within(box: Boxes, *margins: float) -> Mask:
        return boxes_mask(grown(box, *margins)[None], size_of(picture))

    tracked, taken, limbs = np.zeros((3, *things.shape), bool)
    flesh, worn, claims = _is_skin_or_hair(picture), np.zeros_like(own), []
    for other in neighbours:
        tracked |= other.trace
        if other.colours is None:
            taken |= other.trace & within(other.box, *TUNING.mate)
            continue
        odds = other.colours.odds(picture)
        sure = patches(other.trace & (odds > np.maximum(own, ground) + TUNING.sure))
        head, above = _head_over(sure, float(heights(other.box)))
        taken |= head & (flesh | (odds > own)) & within(other.box, *TUNING.room)
        their_limbs = flesh & other.trace & (distance_to(sure & ~above) < TUNING.limb)
        limbs, worn = limbs | their_limbs, np.maximum(worn, odds)
        claims.append(claim(np.where(their_limbs, TUNING.telling, odds), sure & ~above))

    # Far more of a colour than the player has, as with dark hair and a referee's shirt, is someone else.
    boxed = boxes_mask(np.reshape([other.box for other in neighbours], (-1, 4)), size_of(picture))
    candidates, known = things & ~taken & (own > np.where(boxed, worn, 0)), np.maximum(worn, ground)
    amount = np.log(max(candidates.sum(), 1) / max(colours.bulk * height**2, 1))
    too_common = odds_among(picture[candidates], picture) + amount > own + TUNING.excess
    plenty = candidates & too_common & (amount > 0)
    plenty = large_regions(opened(plenty, 0.02 * height), TUNING.head_area * height**2)
    solid = opened(things & ~tracked, TUNING.solid * height)
    # Another person would stick out of the box. Without that, the player has only turned a broader side.
    plenty &= joined_to(solid, large_regions(solid & ~within(box, 0, 0, 0), TUNING.head_area * height**2))
    is_sure = (own > known + TUNING.sure) | (solid & (own > TUNING.sure) & within(box, 0, 0, 0))
    kept = patches(is_sure & ~taken & ~limbs & ~dilated(plenty, 0.1 * height))
    alien = opened(np.maximum(own, known) <= 0, 1)
    untracked = patches(alien | plenty | (solid & ~kept & ~within(box, *TUNING.room)))

    mine, theirs = claim(own, kept), np.max([claim(TUNING.telling, untracked), *claims], axis=0)
    ground = np.minimum(ground, TUNING.telling) - TUNING.sure
    owned = things & ~taken & ~untracked & (mine > np.maximum(theirs, ground))
    return owned, things & (taken | untracked | (theirs > np.maximum(mine, ground)))


def _head_over(kit: Mask, height: float) -> tuple[Mask, Mask]:
    """Where the head of someone with this kit is, and all that lies above the shoulders."""
    labels, stats = regions(opened(kit, 0.02 * height))
    if len(stats) < 2:
        return np.zeros_like(kit), np.zeros_like(kit)
    rows, columns = pixels_of(labels == 1 + stats[1:, cv2.CC_STAT_AREA].argmax())
    top = rows.min()
    shoulders, trunk = (columns[rows < top + depth * height].mean() for depth in (0.12, 0.4))
    down, across = np.ogrid[: kit.shape[0], : kit.shape[1]]
    # It is on the side to which the body leans.
    x, y = shoulders + (shoulders - trunk) / 2, top - TUNING.neck * height
    head = np.hypot((across - x) / TUNING.head[0], (down - y) / TUNING.head[1]) < height
    return head, np.broadcast_to(down < top, kit.shape)


def _is_skin_or_hair(picture: Image) -> Mask:
    """Dark without being blue, or of any brown from pale to deep."""
    red, green, blue = np.moveaxis(picture.astype(float), -1, 0)
    dark, brown = np.maximum(red, green) < 110, (green > 0.45 * red) & (green < 0.95 * red)
    return (blue < red + 12) & (dark | brown)
