"""Clean plates: the empty scene from a few of the camera's positions, gathered from many frames."""

from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from counterplay.core.arrays import Array, Boxes, Image, Mask, Size
from counterplay.core.boxes import grown
from counterplay.core.camera import Camera
from counterplay.core.parallel import cached_once, in_parallel
from counterplay.core.pictures import (
    boxes_mask,
    dilated,
    largest_channel,
    projected,
    regions,
    reprojected,
    resized,
    shrunk,
    size_of,
    spread,
    translation,
)
from counterplay.core.tracks import Tracks
from counterplay.trackers.matting.alignment import aligned, working_size
from counterplay.trackers.matting.bodies import covered_by
from counterplay.trackers.matting.inpainting import inpainted
from counterplay.trackers.matting.lighting import relit
from counterplay.trackers.matting.medians import View, agreed, median
from counterplay.trackers.matting.shadows import Shadows

#: A plate serves for this many seconds, or until the camera has moved this share of the picture.
_PLATE_SECONDS, _PLATE_TRAVEL = 3.0, 0.22
#: Seconds on each side of a change of plates, in which the two are cross-faded.
_FADE = 0.2
#: Margins round a person that hold their shadow and reflection, in body heights: sides, above, below.
_WIDE = (0.35, 0.1, 0.3)
_ENOUGH_VIEWS = 3
#: How many frames make a plate, and how many of the whole clip are searched for ground that those never show.
_NEAR_SOURCES, _FAR_SOURCES = 9, 25


@dataclass(frozen=True)
class _Plate:
    picture: Image
    from_reference: Array


class CleanPlates:
    """The empty scene as any frame would show it."""

    def __init__(
        self, frames: Array, fps: float, camera: Camera, people: Tracks, graphics: Mask, shadows: Shadows
    ) -> None:
        self._frames, self._fps, self._camera, self._shadows = frames, fps, camera, shadows
        self._boxes = [people.at(index).pixels(camera.size) for index in range(len(frames))]
        self._graphics = dilated(graphics, 3).view(np.uint8)
        self._closely_hidden = cached_once(
            lambda at: covered_by(frames[at], self._boxes[at]).view(np.uint8) | self._graphics, _FAR_SOURCES
        )
        self._changes, self._fade = _plate_changes(camera, fps), _FADE * fps
        self._plates = list(in_parallel(self._build, pairwise([0, *self._changes, len(frames)])))

    def view(self, frame: int) -> Image:
        """In the frame's own light, and with its graphics."""
        picture, small = self._frames[frame], working_size(self._camera.size)
        target, graphics = resized(picture, small), resized(255 * self._graphics, small) > 0
        scale = np.tile(np.divide(small, self._camera.size), 2)
        bodies = boxes_mask(grown(self._boxes[frame], 0.05, 0.05, 0.08) * scale, small) | graphics

        def seen_from(plate: _Plate) -> Image:
            homography = np.linalg.inv(plate.from_reference @ self._camera.to_reference[frame])
            return aligned(plate.picture, homography, self._camera.size, target, bodies)

        position = float(np.clip((frame + 0.5 - self._changes) / (2 * self._fade) + 0.5, 0, 1).sum())
        empty, fade = seen_from(self._plates[int(position)]), position % 1
        if fade:
            empty = cv2.addWeighted(empty, 1 - fade, seen_from(self._plates[int(position) + 1]), fade, 0)
        empty = relit(empty, target, boxes_mask(self._surroundings(frame) * scale, small) | graphics)
        return cv2.copyTo(picture, self._graphics, empty)

    def _surroundings(self, frame: int) -> Boxes:
        boxes = self._boxes[frame]
        return np.vstack([grown(boxes, *_WIDE), *self._shadows.boxes(boxes)])

    def _build(self, span: tuple[int, int]) -> _Plate:
        anchor, last, fade = sum(span) // 2, len(self._frames) - 1, round(self._fade)
        served = np.arange(max(span[0] - fade, 0), min(span[1] + fade, last + 1))
        from_reference, size, needed = self._canvas(anchor, served)

        # Frames close in time match best in light and lens. All are bent onto the middle one.
        earliest, latest = np.clip(
            [min(served[0], anchor - self._fps), max(served[-1], anchor + self._fps)], 0, last
        )
        middle, hidden = self._seen_in(anchor, from_reference, size)
        target, views = resized(middle, working_size(size)), []
        for source in np.unique(np.linspace(earliest, latest, _NEAR_SOURCES).round().astype(int)):
            homography, own = (
                from_reference @ self._camera.to_reference[source],
                self._hidden(source, from_reference, size),
            )
            ignored = resized(255 * (hidden | own), size_of(target)) > 0
            views.append((aligned(self._frames[source], homography, size, target, ignored), own))
        picture, counts = median(views)

        # The whole clip is searched only for ground that somebody covers in the frames this plate serves.
        trodden = np.zeros(size[::-1], np.uint8)
        for frame in served.tolist():
            self._mark_people(trodden, frame, from_reference)
        needed &= trodden.view(bool)
        unseen = (counts == 0) | (needed & (counts < _ENOUGH_VIEWS))
        glimpsed = self._fill_from_whole_clip(picture, unseen, needed, from_reference)

        # A glimpse between two boxes is as often a stray limb as the ground. Keep it if it fits in.
        guess = _spread_into(picture, unseen)
        odd = dilated(unseen & glimpsed & (largest_channel(cv2.absdiff(picture, guess)) > 28), 2)
        unseen &= odd | ~glimpsed
        return _Plate(
            inpainted(cv2.copyTo(guess, unseen.view(np.uint8), picture), unseen, needed), from_reference
        )

    def _fill_from_whole_clip(
        self, picture: Image, unseen: Mask, needed: Mask, from_reference: Array
    ) -> Mask:
        """Fill `picture` and clear `unseen` where enough frames agree. Returns where any frame had a view."""
        sources = np.unique(np.linspace(0, len(self._frames) - 1, _FAR_SOURCES).round().astype(int))
        glimpsed = np.zeros_like(unseen)
        for closely in (False, True):
            for left, top, width, height, _ in regions(dilated(unseen & needed, 10))[1][1:]:
                place, to_patch = (
                    np.s_[top : top + height, left : left + width],
                    translation(-left, -top) @ from_reference,
                )
                views = [self._seen_in(source, to_patch, (width, height), closely) for source in sources]
                patch, counts = agreed(views, brightest=closely and len(self._shadows.reaches) > 0)
                usable = unseen[place] & (counts > 0)
                cv2.copyTo(patch, usable.view(np.uint8), picture[place])
                glimpsed[place] |= usable
                unseen[place] &= counts < _ENOUGH_VIEWS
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

    def _seen_in(self, frame: int, from_reference: Array, size: Size, closely: bool = False) -> View:
        picture = reprojected(self._frames[frame], from_reference @ self._camera.to_reference[frame], size)
        return picture, self._hidden(frame, from_reference, size, closely)

    def _hidden(self, frame: int, from_reference: Array, size: Size, closely: bool = False) -> Array:
        """1 where the frame does not show the ground. If looked at `closely`, ground in shadow counts."""
        homography = from_reference @ self._camera.to_reference[frame]
        covered = self._closely_hidden(frame) if closely else self._graphics
        hidden = cv2.warpPerspective(covered, homography, size, flags=cv2.INTER_NEAREST, borderValue=1)
        if not closely:
            self._mark_people(hidden, frame, from_reference)
        return hidden

    def _mark_people(self, canvas: Array, frame: int, from_reference: Array) -> None:
        corners = self._surroundings(frame)[:, [[0, 1], [2, 1], [2, 3], [0, 3]]]
        outlines = projected(from_reference @ self._camera.to_reference[frame], corners)
        for outline in outlines.clip(-30_000, 30_000).round().astype(np.int32, order="C"):
            cv2.fillConvexPoly(canvas, outline, 1)


def _plate_changes(camera: Camera, fps: float) -> Array:
    """The frames at which one plate gives way to the next, at equal steps of time or travel."""
    count = len(camera.to_reference)
    travels = [camera.travel(frame - 1, frame) / max(camera.size) for frame in range(1, count)]
    steps = np.clip(np.divide(travels, _PLATE_TRAVEL), 1 / (_PLATE_SECONDS * fps), 1 / (2 * _FADE * fps + 1))
    return np.searchsorted(steps.cumsum(), np.linspace(0, steps.sum(), int(steps.sum()) + 2)[1:-1]) + 1


def _spread_into(picture: Image, unseen: Mask) -> Image:
    """A smooth guess at the picture that draws on its seen parts alone."""
    weights = (shrunk(dilated(unseen, 2).view(np.uint8) * 255, 400) == 0).astype(np.float32)
    smooth = spread(shrunk(picture, 400).astype(np.float32), weights)
    return cv2.resize(smooth.clip(0, 255).astype(np.uint8), size_of(picture))
