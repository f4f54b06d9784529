"""Clean plates: the empty scene from a few of the camera's positions, gathered from many frames."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from counterplay.core.arrays import Array, Boxes, Image, Mask, Size
from counterplay.core.boxes import grown, window
from counterplay.core.camera import Camera
from counterplay.core.parallel import cached_once, in_parallel
from counterplay.core.pictures import (
    dilated,
    largest_channel,
    projected,
    regions,
    reprojected,
    shrunk,
    size_of,
    spread,
    translation,
)
from counterplay.core.tracks import Tracks
from counterplay.trackers.matting.shadows import shadow_boxes

#: A new plate is made after this many seconds, or when the camera has moved this share of the picture.
_PLATE_SECONDS = 3.0
_PLATE_TRAVEL = 0.22
#: Margins round a person that hold their shadow and reflection, in body heights: sides, above, below.
_WIDE = (0.35, 0.1, 0.3)
_ENOUGH_VIEWS = 3
#: How many frames are searched for ground that the nearby ones never show.
_FAR_SOURCES = 41


@dataclass(frozen=True)
class _Plate:
    picture: Image
    from_reference: Array


class CleanPlates:
    """The empty scene as any frame would show it."""

    def __init__(
        self,
        frames: Array,
        fps: float,
        camera: Camera,
        people: Tracks,
        bodies: Callable[[int], Mask],
        graphics: Mask,
        shadow: Boxes | None,
    ) -> None:
        """`bodies` gives what people surely hide in a frame. `shadow` is the box of a long shadow, measured
        from the feet in body heights.
        """
        self._frames, self._fps, self._camera, self._shadow = frames, fps, camera, shadow
        boxes = [people.at(index).pixels(camera.size) for index in range(len(frames))]
        self._outlines = [
            _corners(np.vstack([grown(each, *_WIDE), shadow_boxes(each, shadow)])) for each in boxes
        ]
        self._closely_hidden = cached_once(
            lambda frame: bodies(frame).view(np.uint8) | self._graphics, _FAR_SOURCES
        )
        self._graphics = dilated(graphics, 3).view(np.uint8)
        self._anchors = _choose_anchors(camera, fps)
        self._plates = list(in_parallel(self._build, range(len(self._anchors))))

    def view(self, frame: int) -> Image:
        """The plates before and after, cross-faded so that nothing jumps."""
        position = float(np.interp(frame, self._anchors, range(len(self._anchors))))
        before, fade = int(position), position % 1
        picture = self._seen_from(self._plates[before], frame)
        if fade:
            following = self._seen_from(self._plates[before + 1], frame)
            picture = cv2.addWeighted(picture, 1 - fade, following, fade, 0)
        return picture

    def _seen_from(self, plate: _Plate, frame: int) -> Image:
        homography = np.linalg.inv(plate.from_reference @ self._camera.to_reference[frame])
        return reprojected(plate.picture, homography, self._camera.size)

    def _build(self, number: int) -> _Plate:
        anchor, last = self._anchors[number], len(self._frames) - 1
        neighbours = self._anchors[max(number - 1, 0) : number + 2]
        first, final = neighbours[0], neighbours[-1]
        from_reference, size, needed = self._canvas(anchor, np.arange(first, final + 1))

        # Frames close in time match best in light and lens.
        earliest, latest = max(min(first, anchor - self._fps), 0), min(max(final, anchor + self._fps), last)
        sources = np.unique(np.linspace(earliest, latest, 9).round().astype(int))
        picture, counts = self._median(sources, from_reference, size)

        # The whole clip is searched only for ground that somebody covers in the frames this plate serves.
        trodden = np.zeros(size[::-1], np.uint8)
        for frame in range(first, final + 1):
            self._mark_people(trodden, frame, from_reference)
        needed &= trodden.view(bool)
        unseen = (counts == 0) | (needed & (counts < _ENOUGH_VIEWS))
        glimpsed = self._fill_from_whole_clip(picture, unseen, needed, from_reference)

        # A glimpse between two boxes is as often a stray limb as the ground. Keep it if it fits in.
        guess = _spread_into(picture, unseen)
        odd = dilated(unseen & glimpsed & (largest_channel(cv2.absdiff(picture, guess)) > 28), 2)
        return _Plate(_inpainted(picture, guess, unseen & (odd | ~glimpsed), needed), from_reference)

    def _fill_from_whole_clip(
        self, picture: Image, unseen: Mask, needed: Mask, from_reference: Array
    ) -> Mask:
        """Fill `picture` and clear `unseen` where enough frames agree. Returns where any frame had a view."""
        sources = np.unique(np.linspace(0, len(self._frames) - 1, _FAR_SOURCES).round().astype(int))
        glimpsed = np.zeros_like(unseen)
        for closely in (False, True):
            for left, top, width, height, _ in regions(dilated(unseen & needed, 10))[1][1:]:
                place = np.s_[top : top + height, left : left + width]
                to_patch = translation(-left, -top) @ from_reference
                if (unseen[place] & needed[place]).any():
                    patch, views = self._median(
                        sources, to_patch, (width, height), closely=closely, agreeing=True
                    )
                    usable = unseen[place] & (views > 0)
                    cv2.copyTo(patch, usable.view(np.uint8), picture[place])
                    glimpsed[place] |= usable
                    unseen[place] &= views < _ENOUGH_VIEWS
        return glimpsed

    def _canvas(self, anchor: int, served: Array) -> tuple[Array, Size, Mask]:
        """The anchor's view, widened to hold all the frames it serves; and the part that they use."""
        size = np.array(self._camera.size)
        corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * (size - 1)
        views = np.clip(projected(self._camera.between(served, anchor)[:, None], corners), -size, 2 * size)
        origin = np.floor(views.min(axis=(0, 1)) + 1e-6)
        width, height = (np.ceil(views.max(axis=(0, 1)) - 1e-6) - origin + 1).astype(int).tolist()
        needed = np.zeros((height, width), np.uint8)
        for view in views:
            cv2.fillConvexPoly(needed, (view - origin).round().astype(np.int32), 1)
        return translation(*-origin) @ self._camera.from_reference[anchor], (width, height), needed.view(bool)

    def _mark_people(self, canvas: Array, frame: int, from_reference: Array) -> None:
        outlines = (from_reference @ self._camera.to_reference[frame] @ self._outlines[frame]).T
        outlines = (outlines[:, :2] / outlines[:, 2:]).clip(-30_000, 30_000).round().astype(np.int32)
        for outline in np.ascontiguousarray(outlines).reshape(-1, 4, 2):
            cv2.fillConvexPoly(canvas, outline, 1)

    def _median(
        self,
        sources: Array,
        from_reference: Array,
        size: Size,
        *,
        closely: bool = False,
        agreeing: bool = False,
    ) -> tuple[Image, Array]:
        """Each pixel's median over the frames that show it free of people, and how many do.

        Ground in their shadows counts too if looked at `closely`.
        With `agreeing`, count those close to the median less the others: limbs vary, the ground does not.
        """
        stack: list[Image] = []
        counts = np.zeros(size[::-1], np.uint8)
        fill_high = np.zeros(size[::-1], bool)
        for source in sources:
            homography = from_reference @ self._camera.to_reference[source]
            covered = self._closely_hidden(source) if closely else self._graphics
            hidden = cv2.warpPerspective(covered, homography, size, flags=cv2.INTER_NEAREST, borderValue=1)
            if not closely:
                self._mark_people(hidden, source, from_reference)
            if hidden.all() and stack:
                continue
            layer = reprojected(self._frames[source], homography, size)
            # Hidden samples become black and white by turns, which leaves the median of the others in place.
            cv2.subtract(layer, (255, 255, 255, 0), dst=layer, mask=hidden)
            cv2.add(layer, (255, 255, 255, 0), dst=layer, mask=hidden & fill_high.view(np.uint8))
            fill_high ^= hidden.view(bool)
            counts += 1 - hidden
            stack.append(layer)
        if self._shadow is not None and closely and len(stack) > 8:
            # Ground that a shadow haunts throughout is seen truly in its brightest views.
            unhidden = [layer * (layer.min(axis=2, keepdims=True) < 255) for layer in stack]
            return _ranked(unhidden, len(stack) - 3), np.where(counts > 8, counts, 0)
        median = _ranked([layer.copy() for layer in stack] if agreeing else stack, len(stack) // 2)
        if agreeing:
            misses = (largest_channel(cv2.absdiff(layer, median)) for layer in stack)
            close = sum((miss < 20).astype(np.int16) for miss in misses)
            counts = np.where(counts > 0, np.clip(2 * close - counts, 1, counts), 0)
        return median, counts


def _corners(boxes: Boxes) -> Array:
    """(3, 4 * boxes): each box's corners in turn, ready for a homography."""
    x, y = boxes[:, [0, 2, 2, 0]].ravel(), boxes[:, [1, 1, 3, 3]].ravel()
    return np.vstack([x, y, np.ones(len(x))])


def _ranked(stack: list[Image], rank: int) -> Image:
    """Each pixel's value at `rank`, by a partial sort of strips that fit the cache. Spoils `stack`."""
    result, rows = np.empty_like(stack[0]), max(1, 150_000 // stack[0][0].size)
    for start in range(0, len(stack[0]), rows):
        strips = [layer[start : start + rows] for layer in stack]
        for top in range(len(stack) - 1, rank - 1, -1):
            for index in range(top):
                low = np.minimum(strips[index], strips[top])
                np.maximum(strips[index], strips[top], out=strips[top])
                strips[index] = low
        result[start : start + rows] = strips[rank]
    return result


def _choose_anchors(camera: Camera, fps: float) -> list[int]:
    anchors, last = [0], len(camera.to_reference) - 1
    for frame in range(1, last + 1):
        moved = camera.travel(anchors[-1], frame) > _PLATE_TRAVEL * max(camera.size)
        if frame == last or moved or frame - anchors[-1] >= _PLATE_SECONDS * fps:
            anchors.append(frame)
    return anchors


def _inpainted(picture: Image, guess: Image, unseen: Mask, needed: Mask) -> Image:
    """Invent what no frame showed, from the colours round it."""
    cv2.copyTo(guess, unseen.view(np.uint8), picture)
    size = size_of(picture)
    for left, top, width, height, area in regions(unseen & needed)[1][1:]:
        # Carrying lines inwards helps in small holes, and is slow in large ones.
        if area < 0.004 * unseen.size:
            place = window(np.array([left - 8, top - 8, left + width + 8, top + height + 8]), size)
            picture[place] = cv2.inpaint(picture[place], unseen[place].astype(np.uint8), 3, cv2.INPAINT_NS)
    return picture


def _spread_into(picture: Image, unseen: Mask) -> Image:
    """A smooth guess at the picture that draws on its seen parts alone."""
    weights = (shrunk(dilated(unseen, 2).view(np.uint8) * 255, 400) == 0).astype(np.float32)
    smooth = spread(shrunk(picture, 400).astype(np.float32), weights)
    return cv2.resize(smooth.clip(0, 255).astype(np.uint8), size_of(picture))
