"""Cutting one person and their shadow out of a picture. Boxes are in the pixels of the crop."""

from dataclasses import dataclass

import cv2
import numpy as np

from counterplay.core.arrays import Array, Boxes, Image, Mask
from counterplay.core.boxes import feet, grown, heights, widths, window
from counterplay.core.pictures import (
    boxes_mask,
    closed,
    dilated,
    eroded,
    filled,
    joined_to,
    largest_channel,
    opened,
    regions,
    size_of,
)

_LUMA = np.array([0.2126, 0.7152, 0.0722], np.float32)[:, None, None]


@dataclass(frozen=True)
class SilhouetteConfig:
    """Lengths are in body heights, from the top of the box. Levels are differences out of 255."""

    detail_level: int = 30  # the gradient at which the ground counts as patterned
    wrong_ground_level: int = 25  # from the background, where a pixel may continue the ground
    same_ground_level: int = 22  # from the ground to its left or right
    whisker: float = 0.05  # anything lower than this is dropped on patterned ground
    graph_cut_share: float = 0.25  # of the body on patterned ground, from which colours decide
    contested_margins: tuple[float, float, float] = (0.15, 0.05, 0.18)  # round a neighbour's box
    contested_down_to: float = 0.7
    trunk_level: int = 40
    trunk_reach: float = 0.05
    skin_level: int = 8
    shoulders: float = 0.26
    shins_from: float = 0.55
    shin_width: float = 0.07
    shin_length: float = 0.25
    pinhole_area: float = 0.004
    gap: float = 0.025  # the radius of what joins two pieces
    speck_share: float = 0.012  # of the largest piece


_SHAPE = SilhouetteConfig()
#: Video stores colour at half resolution, so the ground's colour seeps about this many pixels into a body.
_COLOUR_BLEED = 1.3


@dataclass(frozen=True)
class LayerConfig:
    """How a body's outline and its shadow are measured."""

    least_tint: float = 0.55  # the least share of a pixel's hue that is taken for the body's
    solid_contrast: float = 0.85  # the share of its neighbours' difference at which a pixel is opaque
    noise_level: float = 3.0  # the difference, out of 255, that is only noise
    deepest_shade: float = 0.8  # the most light that a shadow takes
    shade_tint: float = 1.3  # how many times more it takes from one channel than from another
    sharp_shade: float = 0.07  # shade deeper than this keeps its edges
    shade_noise: float = 0.015  # shade fainter than this is dropped
    waist: float = 0.4  # how far down the box shade begins
    waist_fade: float = 0.15  # the further share over which it fades in


_LAYER = LayerConfig()


def silhouette(picture: Image, empty: Image, body: Mask, box: Boxes, others: Boxes) -> Mask:
    """The matte's body, cut loose from boards, crowd and neighbours, without specks or pinholes."""
    height, difference = float(heights(box)), largest_channel(cv2.absdiff(picture, empty))
    detail = gradient(empty, 5) > _SHAPE.detail_level
    body = body & ~(_continues_the_ground(picture, body) & (difference > _SHAPE.wrong_ground_level))
    # A painted line that the background has slightly out of place shows as a thin whisker.
    body &= ~detail | _in_columns(body, cv2.MORPH_OPEN, _SHAPE.whisker * height)
    if (detail & body).sum() > _SHAPE.graph_cut_share * body.sum():
        place = window(grown(box, 0.3, 0.15, 0.1), size_of(body))
        local = box - np.tile([place[1].start, place[0].start], 2)
        body[place] = _graph_cut(picture[place], body[place], dilated(detail, 2)[place], local)
    # Close to a neighbour, a shoe or a hand may be either's: keep only what hugs the player's own trunk.
    contested = boxes_mask(grown(others, *_SHAPE.contested_margins), size_of(body))
    if (contested & body).any():
        contested[max(0, round(box[1] + _SHAPE.contested_down_to * height)) :] = False
        labels, stats = regions(opened(body & (difference > _SHAPE.trunk_level), _SHAPE.gap * height))
        if len(stats) > 1:
            trunk = labels == stats[1:, cv2.CC_STAT_AREA].argmax() + 1
            body &= ~contested | dilated(trunk, _SHAPE.trunk_reach * height)
    # Bare skin hardly differs from a wooden floor. But the face is over the shoulders...
    skin = cv2.blur(difference, (3, 3)) > _SHAPE.skin_level
    crown = np.nonzero(body[max(0, round(box[1])) : max(0, round(box[1] + _SHAPE.shoulders * height))])[1]
    rows, columns = np.ogrid[: body.shape[0], : body.shape[1]]
    if len(crown):
        head = np.hypot((columns - crown.mean()) / 0.06, (rows - box[1] - 0.11 * height) / 0.1) < height
        body |= head & closed(skin, 1)
    # ...and the shins lie between shorts and shoes.
    is_thin = body.sum(axis=1, keepdims=True) < _SHAPE.shin_width * height
    legs = (rows > box[1] + _SHAPE.shins_from * height) & is_thin
    body |= opened(legs & _in_columns(body, cv2.MORPH_CLOSE, _SHAPE.shin_length * height) & skin, 1)
    labels, stats = regions(filled(body) & ~body)
    body = body | ((stats[:, cv2.CC_STAT_AREA] < _SHAPE.pinhole_area * height**2)[labels] & (labels > 0))
    labels, stats = regions(dilated(body, _SHAPE.gap * height))
    sizes = np.bincount(labels[body], minlength=len(stats))
    # A loose piece low down is a shoe or a blade; high up and to one side it is lettering on the boards.
    left, top, width, extent = stats[:, :4].T
    beside = (left + width / 2 < box[0]) | (left + width / 2 > box[2])
    stray = beside & (top + extent < box[1] + 0.5 * height) & (sizes < sizes.max())
    return body & ((sizes > _SHAPE.speck_share * sizes.max()) & ~stray)[labels]


def gradient(picture: Image, side: int) -> Array:
    return largest_channel(cv2.morphologyEx(picture, cv2.MORPH_GRADIENT, np.ones((side, side), np.uint8)))


def body_layer(picture: Image, empty: Image, solid: Mask) -> Array:
    """Colour times opacity, and opacity. The old ground's share is taken out, so there is no halo."""
    opacity = _opacity(solid, largest_channel(cv2.absdiff(picture, empty)))
    tint = np.clip(cv2.GaussianBlur(opacity, (0, 0), _COLOUR_BLEED), _LAYER.least_tint, 1)
    colours, ground = _planes(picture), _planes(empty)
    light, ground_light = ((_LUMA * planes).sum(axis=0) for planes in (colours, ground))
    own_light = light - (1 - opacity) * ground_light
    own_hue = (colours - light - (1 - tint) * (ground - ground_light)) / tint
    return cv2.merge([*np.clip(own_light + opacity * own_hue, 0, 255 * opacity), opacity])


def shade_layer(picture: Image, empty: Image, usable: Mask, solid: Mask, box: Boxes) -> Array:
    """The share of the light that a person takes from the ground, measured where that is `usable`."""
    taken = np.clip(1 - (_planes(picture) + 8) / (_planes(empty) + 8), 0, _LAYER.deepest_shade)
    # Compression smears the body's colours onto the ground; a shadow takes from every channel.
    taken = np.minimum(taken, _LAYER.shade_tint * taken.min(axis=0) + 0.01)
    known = (usable & ~dilated(solid, 1)).astype(np.float32)
    close, wide = (
        np.array([cv2.GaussianBlur(plane, (0, 0), sigma) for plane in (*(taken * known), known)])
        for sigma in (1.0, 2.5)
    )
    nearby = np.where(close[3] > 0.28, close[:3] / (close[3] + 0.02), wide[:3] / (wide[3] + 0.02))
    # Faint shade is smoothed, since much of it is noise; a stick or a sunlit shadow keeps its edges.
    shade = np.where((known > 0) & (nearby > _LAYER.sharp_shade), taken, nearby)
    shade = np.maximum(shade - _LAYER.shade_noise, 0)
    down = (np.arange(len(picture)) - box[1]) / heights(box)
    below_waist = np.clip((down - _LAYER.waist) / _LAYER.waist_fade, 0, 1)[:, None]
    shade *= below_waist * cv2.blur((usable | solid).astype(np.float32), (3, 3))
    return cv2.merge(list(shade))


def _planes(picture: Image) -> Array:
    """(3, H, W). NumPy is several times slower where the last axis is as short as three colours."""
    return np.array(cv2.split(picture), np.float32)


def _in_columns(mask: Mask, operation: int, length: float) -> Mask:
    reach = round(length / 2)
    # Without room below, closing would join the shoes to the edge of the crop.
    padded = cv2.copyMakeBorder(mask.astype(np.uint8), reach, reach, 0, 0, cv2.BORDER_CONSTANT, value=0)
    changed = cv2.morphologyEx(padded, operation, np.ones((2 * reach + 1, 1), np.uint8))
    return changed[reach : reach + len(mask)].view(bool)


def _continues_the_ground(picture: Image, body: Mask) -> Mask:
    """Pixels with the colour of the ground to their left or right. The background is wrong there."""
    rows, columns = np.ogrid[: body.shape[0], : body.shape[1]]
    clear, last = ~dilated(body, 2), body.shape[1] - 1
    left = np.maximum.accumulate(np.where(clear, columns, 0), axis=1)
    right = np.minimum.accumulate(np.where(clear, columns, last)[:, ::-1], axis=1)[:, ::-1]
    sides = (picture.reshape(-1, 3).take(rows * (last + 1) + side, axis=0) for side in (left, right))
    alike = [largest_channel(cv2.absdiff(picture, side)) < _SHAPE.same_ground_level for side in sides]
    return joined_to(closed(alike[0] | alike[1], 1), clear)


def _graph_cut(picture: Image, body: Mask, doubtful: Mask, box: Boxes) -> Mask:
    """Boards scroll and crowds stir, so a difference there proves little; colours and outline decide."""
    rows, columns = np.ogrid[: body.shape[0], : body.shape[1]]
    across = np.abs(columns - feet(box)[0]) / (widths(box) / 2)
    inside = (across < 1.05) & (rows > box[1] - 0.03 * heights(box))
    marks = np.full(body.shape, cv2.GC_BGD, np.uint8)
    marks[dilated(body, 2) & inside] = cv2.GC_PR_BGD
    marks[body & inside] = cv2.GC_PR_FGD
    marks[(body & ~doubtful) | (eroded(body, 0.03 * float(heights(box))) & (across < 0.35))] = cv2.GC_FGD
    sample = marks[::2, ::2].copy()  # enough to learn the colours from
    if min((sample & 1 == 1).sum(), (sample & 1 == 0).sum()) < 8:
        return body
    cv2.setRNGSeed(0)
    _, *colours = cv2.grabCut(picture[::2, ::2].copy(), sample, None, None, None, 0, cv2.GC_INIT_WITH_MASK)
    cv2.grabCut(np.ascontiguousarray(picture), marks, None, *colours, 1, cv2.GC_EVAL_FREEZE_MODEL)
    return marks & 1 == 1


def _opacity(solid: Mask, difference: Array) -> Array:
    """At the outline, a pixel is as opaque as its difference from the ground is to its neighbours'."""
    contrast = cv2.dilate(difference * solid, np.ones((3, 3), np.uint8)).astype(np.float32)
    coverage = np.clip((difference - _LAYER.noise_level) / (_LAYER.solid_contrast * contrast + 1), 0, 1)
    outline = np.where(solid, np.maximum(coverage, 0.6), np.minimum(coverage, 0.4) * dilated(solid, 1))
    return np.where(eroded(solid, 1), 1, outline).astype(np.float32)
