"""Which picture a box file's coordinates may refer to."""

from dataclasses import dataclass, replace

import numpy as np

from counterplay.core.arrays import Boxes, Size
from counterplay.io.boxes.base import BoxFile
from counterplay.io.video.geometry import Geometry, Orientation, cropped_boxes

#: Shapes this alike are one, with its sides rounded for a codec.
_SAME_SHAPE = 0.0125
#: The shorter sides of the copies that trackers are commonly run on.
_COPIES = (360, 480, 540, 576, 720, 1080, 1440, 2160)


@dataclass(frozen=True)
class Picture:
    #: What the file's pixels count.
    size: Size
    #: From this picture to the upright one, and then from that, of the size `whole`, to the `clip`'s.
    orientation: Orientation
    whole: Size
    clip: Size
    is_usual: bool = True
    #: Whether only the clip's pictures could vouch for it.
    is_guess: bool = False

    @property
    def is_upright(self) -> bool:
        return self.orientation == Orientation()

    def on_clip(self, box: Boxes, in_pixels: bool) -> Boxes:
        fractions = box / np.tile(self.size, 2) if in_pixels else box
        return cropped_boxes(self.orientation.boxes(fractions), self.whole, self.clip)


def pictures(boxes: BoxFile, geometry: Geometry, clip: Size) -> list[Picture]:
    """The video's pictures, the clip's if it is cropped, and guesses at copies if the file names no size."""
    shown, turn, upright = geometry.shown, geometry.orientation, Orientation()
    # Decoders and annotation tools turn a picture upright, but leave its pixels as narrow as they are stored.
    decoded = shown if turn.size(geometry.stored) == geometry.padded else turn.size(geometry.stored)
    found = [Picture(decoded, upright, shown, clip)]
    if decoded != shown:
        found.append(Picture(shown, upright, shown, clip, is_usual=False))
    if turn != upright:
        found += [replace(one, size=turn.size(one.size), orientation=turn, is_usual=False) for one in found]
    if clip != shown:
        found.append(Picture(clip, upright, clip, clip))
    if boxes.in_pixels and boxes.size is None:
        width, height = shown
        copies = ((round(width * side / min(shown)), round(height * side / min(shown))) for side in _COPIES)
        found += [Picture(size, upright, shown, clip, is_usual=False, is_guess=True) for size in copies]
    return found


def of_size(found: list[Picture], size: Size, geometry: Geometry) -> list[Picture]:
    """Those that have this size; or else its shape, as a larger or smaller copy does."""
    size = geometry.shown if size == geometry.padded else size
    alike = (each for each in found if abs(each.size[0] / each.size[1] * size[1] / size[0] - 1) < _SAME_SHAPE)
    fitting = [each for each in found if each.size == size] or alike
    return [replace(each, size=size) for each in fitting]
