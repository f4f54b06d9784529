"""Deciding which pixels are whose body, and fitting boxes to that."""

from collections.abc import Iterator

import numpy as np

from counterplay.core.arrays import Array, Boxes, Image, Mask
from counterplay.core.boxes import areas, grown, heights, iou, window
from counterplay.core.pictures import (
    bounds,
    boxes_mask,
    dilated,
    joined_to,
    large_regions,
    opened,
    roughness,
    size_of,
)
from counterplay.scene.mattes import Window
from counterplay.trackers.matting.crop_network import close_ups
from counterplay.trackers.matting.foreground import STRONG, PlateComparison, shading

#: What a detector's box usually leaves out, in its height: sides, above, below.
_LIMBS = (0.04, 0.01, 0.01)
#: How far a body may reach past its box, in its height: sides, above, below.
_BODY_REACH = (0.25, 0.14, 0.1)
#: How far a matte may move each side of a box, in its height. A box between key frames misses the stride.
_FIT_SEEN = np.array([0.14, 0.09, 0.14, 0.065])
_FIT_FILLED = np.array([0.22, 0.11, 0.22, 0.09])
#: The opacities, out of 255, between which the network is unsure, and the empty scene decides.
_UNSURE, _HALF = (60, 190), 127
#: The share of a box that a matte must fill for the network to have found its person.
_LEAST_SHOWN = 0.15
#: Whoever stands a body height lower in the picture is in front, and has a claim stronger by this logarithm.
_NEARNESS = 0.8
#: A difference from the empty scene, out of 255, that is no more than noise.
_NOISE = 7
#: The `roughness` of plain ground, and the area of a forearm or a shin in squared body heights.
_PLAIN, _LARGEST_LIMB = 20, 0.025


class Bodies:
    """The crop network's mattes of the people in one frame. Where two claim a pixel, one gets it."""

    def __init__(self, frame: Image, boxes: Boxes) -> None:
        self._boxes, self._size = boxes, size_of(frame)
        self._places = [window(box, self._size) for box in grown(boxes, *_BODY_REACH)]
        rows, best = np.full(frame.shape[:2], -1, np.int16), np.zeros(frame.shape[:2], np.float32)
        opacities = [
            view.matte_in(place)
            for view, place in zip(close_ups(frame, grown(boxes, *_LIMBS)), self._places, strict=True)
        ]
        for row, (opacity, place) in enumerate(zip(opacities, self._places, strict=True)):
            if opacity.size:
                # The box of someone hidden gets the matte of the one in front, which fits it less well.
                extent = bounds(opacity > 0.5) + (place[1].start, place[0].start) * 2
                nearness = np.exp(
                    _NEARNESS * (boxes[row, 3] - boxes[:, 3].max()) / heights(boxes).max().clip(1)
                )
                claim = opacity**2 * np.float32((0.5 + iou(extent, boxes[row])) * nearness)
                rows[place][claim > best[place]] = row
                np.maximum(best[place], claim, out=best[place])
        #: Each person's opacity in their place, out of 255, where no other's claim is better.
        self._opacities = [
            (255 * opacity * _without_slivers(rows[place] == row, opacity > 0.5)).astype(np.uint8)
            for row, (opacity, place) in enumerate(zip(opacities, self._places, strict=True))
        ]

    def covered(self) -> Mask:
        """What the people may hide, with the shade at their feet. It is all of a box that shows nobody."""
        covered = boxes_mask(grown(self._boxes, 0.05, -0.9, 0.07), self._size)
        for box, place, opacity in self._each():
            covered[place] |= dilated(opacity > _UNSURE[0], 2 + 0.035 * float(heights(box)))
            if (opacity > _HALF).sum() < _LEAST_SHOWN * areas(box):
                covered[window(grown(box, 0.05, 0.03, 0), self._size)] = True
        return covered

    def owners(self, seen: PlateComparison, numbers: Array, on_grass: bool) -> Array:
        """For each pixel, the number of the person whose body it shows, or -1."""
        owners, things = np.full(self._size[::-1], -1, np.int16), {}
        for number, place, opacity in zip(numbers, self._places, self._opacities, strict=True):
            if opacity.size:
                light, same_hue = shading(seen.frame[place], seen.empty[place])
                things[number] = is_thing = (seen.surplus[place] > STRONG) & ~(same_hue & (light < 1))
                is_body = (opacity > _UNSURE[1]) | ((opacity > _HALF) & (seen.difference[place] > _NOISE))
                owners[place][joined_to(is_body | (is_thing & (opacity > _UNSURE[0])), is_body)] = number
        for number, box, place in zip(numbers, self._boxes, self._places, strict=True):
            if on_grass and number in things:  # on a painted court, a marking would pass for a limb
                loose = things[number] & (owners[place] < 0) & (roughness(seen.empty[place]) < _PLAIN)
                # Outside their box it is as likely a piece of someone whom the tracker has lost.
                loose &= boxes_mask(box[None] - (place[1].start, place[0].start) * 2, size_of(loose))
                owners[place][_limbs(loose, owners[place], number, float(heights(box)))] = number
        return owners

    def _each(self) -> Iterator[tuple[Boxes, Window, Array]]:
        return (each for each in zip(self._boxes, self._places, self._opacities, strict=True) if each[2].size)

    def fitted_boxes(self, detected: Mask) -> Boxes:
        """Each side of a box moved onto the matte, where the two nearly agree."""
        fitted, everybody = self._boxes.copy(), np.zeros(self._size[::-1], bool)
        for _, place, opacity in self._each():
            everybody[place] |= opacity > _HALF
        for row, (box, place) in enumerate(zip(self._boxes, self._places, strict=True)):
            height, own, anybody = heights(box), self._opacities[row] > _HALF, everybody[place]
            if min(own.shape) < 3:
                continue
            if not (solid := large_regions(own, 0.002 * height**2)).any():
                continue
            sides = bounds(solid) + (place[1].start, place[0].start) * 2
            # Where a body ends against another, it may go on behind that.
            cut = _sides_touching(solid, anybody & ~own, max(2, int(0.04 * height)))
            shrinks = (sides - box) * [1, 1, -1, -1] > 0
            limits = np.where(cut, _FIT_SEEN / (1 + shrinks), _FIT_SEEN if detected[row] else _FIT_FILLED)
            candidate = np.where(np.abs(sides - box) < height * limits, sides, box)
            if (candidate[2:] > candidate[:2]).all():
                fitted[row] = candidate
        return fitted


def _limbs(loose: Mask, owners: Array, number: int, height: float) -> Mask:
    """Small things on plain ground that hang on this person alone: a limb that the network missed."""
    own = owners == number
    limbs = joined_to(loose, dilated(own, 1)) & ~large_regions(loose, _LARGEST_LIMB * height**2)
    return limbs & ~joined_to(limbs, dilated((owners >= 0) & ~own, 1))


def _without_slivers(won: Mask, claimed: Mask) -> Mask:
    """What is left beside another's matte of a claim to the same body is that body's rim."""
    if (lost := claimed & ~won).sum() < 0.2 * claimed.sum() or not lost.any():
        return won
    return won & (opened(won & claimed, 2) | ~dilated(lost, 3))


def _sides_touching(body: Mask, others: Mask, depth: int) -> list[bool]:
    """Whether the body's outermost `depth` pixels touch the others: left, top, right and bottom."""
    contact = (body & dilated(others, 2))[window(bounds(body), size_of(body))]
    rims = contact[:, :depth], contact[:depth], contact[:, -depth:], contact[-depth:]
    return [bool(rim.any()) for rim in rims]
