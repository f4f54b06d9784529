"""Cutting out a player's upper body at one size, however tall they are in the picture."""

from dataclasses import dataclass

import numpy as np

from counterplay.core.arrays import Array, Boxes, Image, Size
from counterplay.core.boxes import heights, middles
from counterplay.core.pictures import zoomed


@dataclass(frozen=True, kw_only=True)
class ChestCrop:
    #: Pixels: everyone is scaled to this height, their upper body is this patch, and it is sought this far.
    height: int
    size: Size
    reach: int
    #: Of the patch's middle above the box's, as a share of the player's height.
    rise: float

    def patch(self, picture: Image, box: Boxes) -> Image:
        return self._cut(picture, box, np.array(self.size))

    def search_area(self, picture: Image, box: Boxes) -> Image:
        return self._cut(picture, box, np.array(self.size) + 2 * self.reach)

    def _cut(self, picture: Image, box: Boxes, size: Array) -> Image:
        scale, chest = self.height / float(heights(box)), middles(box) - (0, self.rise * heights(box))
        return zoomed(picture, scale, size / 2 - scale * chest, tuple(size))
