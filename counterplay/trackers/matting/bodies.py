"""Deciding which changed pixels are body rather than shadow, and whose."""

from collections.abc import Iterable

import cv2
import numpy as np

from counterplay.core.arrays import Array, Boxes, Image, Mask
from counterplay.core.boxes import feet, grown, heights, intersections, widths, window
from counterplay.core.pictures import (
    boxes_mask,
    closed,
    dilated,
    eroded,
    filled,
    joined_to,
    large_regions,
    opened,
    size_of,
)
from counterplay.scene.mattes import Window
from counterplay.trackers.matting.foreground import FAINT, STRONG, PlateComparison, shading

#: How far a body may reach past its box, in its height: sides, above, below.
_BODY_REACH = (0.16, 0.1, 0.07)
#: Colours are counted in 8 levels a channel, apart for head and shirt, shorts, and legs.
_BANDS = (0.48, 0.7)
_COLOURS = 8**3


class Appearances:
    """What the clip's people and shadows look like."""

    def __init__(self, samples: Iterable[tuple[PlateComparison, Array, Boxes]], people: int) -> None:
        """Learn from a few frames, each with the numbers and boxes of the people in it."""
        counts = np.zeros((people, len(_BANDS) + 1, _COLOURS))
        shades = [np.full(20, 0.8, np.float32)]
        for seen, numbers, boxes in samples:
            overlaps = intersections(boxes[:, None], boxes).sum(axis=1) / intersections(boxes, boxes) - 1
            for number, box, overlap in zip(numbers, boxes, overlaps, strict=True):
                place = window(box, size_of(seen.frame))
                if seen.frame[place].size:
                    across, down = _within(box, place)
                    weights = (seen.surplus[place] > STRONG) * _body_prior(across, down) / (1 + 60 * overlap)
                    cells = _colour_cells(seen.frame[place], down)
                    shown = np.bincount(cells.ravel(), weights.ravel(), counts[0].size)
                    counts[number] += shown.reshape(-1, _COLOURS)
                    if overlap < 0.01:
                        shades.append(_shades_beside(seen, box))
        shares = counts / (counts.sum(axis=2, keepdims=True) + 1e-9)
        shares = 0.8 * shares + 0.2 * shares.mean(axis=1, keepdims=True)
        #: (people, bands, colours): negative log likelihoods.
        self.colour_costs = -np.log(shares + 2e-3).astype(np.float32)
        #: The share of the light left in the darkest shadows. Anything darker is body.
        self.deepest_shade = float(np.percentile(np.concatenate(shades), 12)) - 0.06


def find_bodies(
    seen: PlateComparison, numbers: Array, boxes: Boxes, appearances: Appearances, playing: Mask
) -> Array:
    """For each pixel, the number of the person whose body it shows, or -1."""
    owners = np.full(seen.difference.shape, -1, np.int16)
    places = [window(box, size_of(owners)) for box in grown(boxes, *_BODY_REACH)]
    claims = [
        (number, box, place, _body_pixels(seen, place, box, appearances.deepest_shade))
        for number, box, place in zip(numbers, boxes, places, strict=True)
        if min(owners[place].shape) >= 3
    ]
    claimants = np.zeros(owners.shape, np.uint16)
    for number, _, place, body in claims:
        claimants[place] += body
        owners[place][body] = number
    best = np.empty(owners.shape, np.float32)
    for place in places:
        best[place] = np.inf
    for number, box, place, body in claims:
        contested = body & (claimants[place] > 1)
        if contested.any():
            # Where colours cannot tell, the one whose feet are lower stands in front.
            cost = _unlikeness(seen.frame, place, box, body, appearances.colour_costs[number])
            cost -= 3 * box[3] / np.median(heights(boxes))
            wins = contested & (cost < best[place])
            best[place][wins], owners[place][wins] = cost[wins], number
    for number, box in zip(numbers, boxes, strict=True):
        # Not to a referee, with whom a doubtful scrap would stay in the background.
        nearer = playing & (boxes[:, 3] > box[3]) & (intersections(grown(box, *_BODY_REACH), boxes) > 0)
        for other, front in zip(numbers[nearer], boxes[nearer], strict=True):
            _reassign_scraps(owners, number, box, other, front)
    return owners


def _unlikeness(frame: Image, place: Window, box: Boxes, body: Mask, colour_costs: Array) -> Array:
    """How ill each pixel suits one person, by its place in their box and the colours round it."""
    across, down = _within(box, place)
    colour = colour_costs.take(_colour_cells(frame[place], down))
    side = (2 * round(0.025 * float(heights(box))) + 1,) * 2
    colour = cv2.blur(colour * body, side) / (cv2.blur(body.astype(np.float32), side) + 1e-6)
    return colour - np.log(_body_prior(across, down))


def _reassign_scraps(owners: Array, number: int, box: Boxes, other: int, front: Boxes) -> None:
    """A scrap that hangs on the person in front is theirs, though it has the colours of the one behind."""
    place = window(grown(box, *_BODY_REACH), size_of(owners))
    if min(owners[place].shape) < 3:
        return
    own, corner = owners[place] == number, (place[1].start, place[0].start)
    in_front = own & boxes_mask(grown(front, 0.06, 0, 0)[None] - corner * 2, size_of(own))
    at_other = dilated(owners[place] == other, 1)
    if not (in_front & at_other).any():
        return
    trunk = dilated(large_regions(opened(own, 1), 0.02 * heights(box) ** 2), 2)
    if trunk.any():
        owners[place][joined_to(in_front & ~trunk, at_other)] = other


def _body_pixels(seen: PlateComparison, place: Window, box: Boxes, deepest_shade: float) -> Mask:
    across, down = _within(box, place)
    height, surplus = float(heights(box)), seen.surplus[place]
    light, same_hue = shading(seen.frame[place], seen.empty[place])
    shadow = same_hue & (light > deepest_shade) & (light < 1)
    inside = (np.abs(across) < 1.05) & (down > -0.02) & (down < 1.02)

    # Skin on wood and white on ice differ from the ground no more than a shadow does. But shadows and
    # reflections lie wide and low, while trunk and limbs stand out from what is beside them.
    upright = inside & (down < 0.86) & (_narrower_than(surplus, 0.2 * height) > 9)
    trunk = inside & (down < 0.62) & (_narrower_than(surplus, 0.75 * height) > 13)
    plain = (surplus > STRONG) & ~shadow
    # Shade that runs on far past the box, above the knees, is the shadow of someone behind.
    high_shade = shadow & (surplus > STRONG) & (down < 0.7) & ~is_tan(seen.empty[place])
    behind = joined_to(high_shade, high_shade & (np.abs(across) > 1 + 0.26 * height / widths(box).clip(1)))
    body = opened((upright | trunk) & ~behind, 1 if height > 45 else 0) | plain

    # An edge pixel belongs to the body once it is about half covered.
    difference = seen.difference[place]
    contrast = cv2.dilate(difference, np.ones((5, 5) if height > 45 else (3, 3), np.uint8))
    edge = dilated(body, 1) & ~eroded(body, 2)
    covered = (difference > np.float32(0.3) * contrast) & (difference > 9) & (body | ~shadow)
    body = (edge & covered) | (body & ~edge)

    chest = (np.abs(across) < 0.75) & (down > 0.1) & (down < 0.5)
    body |= filled(closed(body, max(1, 0.025 * height))) & chest
    return joined_to(dilated(body, 1), body & inside & (surplus > STRONG)) & body


def is_tan(ground: Image) -> Mask:
    """Wood and clay, on which skin and brown hair look just like shade."""
    return ground[..., 0] > np.maximum(ground[..., 1], ground[..., 2])


def _narrower_than(values: Array, width: float) -> Array:
    """What is left of each row once all that is wider than `width` is taken away."""
    kernel = np.ones((1, 2 * round(width / 2) + 1), np.uint8)
    return cv2.subtract(values, cv2.morphologyEx(cv2.blur(values, (3, 3)), cv2.MORPH_OPEN, kernel))


def _shades_beside(seen: PlateComparison, box: Boxes) -> Array:
    """The light left in shadows at someone's feet, outside their box."""
    place = window(grown(box, 0.5, -0.75, 0.15), size_of(seen.frame))
    if seen.frame[place].size == 0:
        return np.zeros(0, np.float32)
    across, down = _within(box, place)
    light, same_hue = shading(seen.frame[place], seen.empty[place])
    outside = (np.abs(across) > 1.15) | (down > 1.03)
    return light[outside & same_hue & (light < 0.95) & (seen.surplus[place] > 2 * FAINT)]


def _within(box: Boxes, place: Window) -> tuple[Array, Array]:
    """A window's pixels in the box's terms: from -1 to 1 across, from 0 to 1 down."""
    rows, columns = (np.arange(axis.start, axis.stop, dtype=np.float32) + 0.5 for axis in place)
    across = (columns - float(feet(box)[0])) / max(float(widths(box)) / 2, 0.5)
    return across[None], (rows[:, None] - float(box[1])) / max(float(heights(box)), 1)


def _body_prior(across: Array, down: Array) -> Array:
    """How likely each part of a box is to show its own person."""
    breadth = np.interp(down, [0, 0.15, 0.3, 0.6, 1], [0.4, 0.5, 0.75, 0.7, 0.95]).astype(np.float32)
    beyond = np.maximum(np.maximum(-down, down - 1), 0) / 0.03
    return np.exp(-((across / breadth) ** 2) - beyond) + 1e-3


def _colour_cells(pixels: Image, down: Array) -> Array:
    red, green, blue = cv2.split(pixels >> 5)
    return np.digitize(down, _BANDS) * _COLOURS + (red * np.uint16(64) + (green * 8 + blue))
