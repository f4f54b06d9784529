"""Two baseline generators, which show what a score is worth."""

from collections.abc import Iterator

import cv2
import numpy as np

from counterplay.core.arrays import Array, Boxes, Image, Mask
from counterplay.core.boxes import window
from counterplay.core.pictures import blended, closed, joined_to, largest_channel, size_of
from counterplay.simulate.base import Request

#: Differences from the background, out of 255: the least that is surely a thing, and that may be part of it.
_STRONG, _FAINT = 36, 20
#: A figure that fills less of its box than this has not been found.
_LEAST_SHARE = 0.05


class Frozen:
    """Holds the first frame."""

    needs = frozenset({"first_frame", "background"})

    def generate(self, request: Request) -> Iterator[Image]:
        return (request.first_frame.copy() for _ in request.background)


class Cutout:
    """Slides the players of the first frame along their boxes. Whoever enters later is never drawn."""

    needs = frozenset({"first_frame", "background", "tracks"})

    def generate(self, request: Request) -> Iterator[Image]:
        first, size = request.first_frame, size_of(request.first_frame)
        difference = largest_channel(cv2.absdiff(first, request.background[0]))
        start = request.tracks.at(0)
        pieces = {
            player: _Piece(first, difference, box)
            for player, box in zip(start.id, start.pixels(size), strict=True)
            if difference[window(box, size)].size
        }
        yield first.copy()
        for frame in range(1, len(request.background)):
            picture, present = np.array(request.background[frame]), request.tracks.at(frame)
            far_to_near = present[np.lexsort((present.id, present.box[:, 3]))]
            for player, box in zip(far_to_near.id, far_to_near.pixels(size), strict=True):
                if player in pieces:
                    pieces[player].paste(picture, box)
            yield picture


class _Piece:
    def __init__(self, picture: Image, difference: Array, box: Boxes) -> None:
        rows, columns = place = window(box, size_of(picture))
        self.colours, self.alpha = picture[place].copy(), _figure(difference[place]).astype(np.float32)
        #: The player's box in the piece's own pixels. It reaches beyond them where the first frame cut it.
        self.box = box - [columns.start, rows.start] * 2

    def paste(self, picture: Image, box: Boxes) -> None:
        """Stretch it to fill `box`."""
        rows, columns = place = window(box, size_of(picture))
        under = picture[place]
        if not under.size:
            return
        scale = (box[2:] - box[:2]) / (self.box[2:] - self.box[:2])
        # Boxes measure from pixels' corners, and OpenCV from their centres.
        shift = box[:2] - [columns.start, rows.start] + scale * (0.5 - self.box[:2]) - 0.5
        placement, size = np.column_stack([np.diag(scale), shift]), size_of(under)
        colours = cv2.warpAffine(
            self.colours, placement, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
        )
        picture[place] = blended(under, colours, cv2.warpAffine(self.alpha, placement, size))


def _figure(difference: Array) -> Mask:
    """What differs from the background in one box, or else all of the box."""
    found = closed(joined_to(difference >= _FAINT, difference >= _STRONG), len(difference) / 50)
    return found if found.mean() >= _LEAST_SHARE else np.ones_like(found)
