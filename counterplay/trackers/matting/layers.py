"""Taking a clip apart, frame by frame, into its people and the player-free background."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from counterplay.core.arrays import Array, Boxes, Image, Mask
from counterplay.core.boxes import grown, heights, window
from counterplay.core.parallel import in_parallel
from counterplay.core.pictures import bounds, dilated, large_regions, opened, polygon_mask, size_of
from counterplay.core.progress import steps
from counterplay.core.tracks import Tracks
from counterplay.io.video import Clip
from counterplay.io.video.clip import stack_frames
from counterplay.scene.mattes import Matte, Mattes
from counterplay.trackers.analysis import Analysis
from counterplay.trackers.matting.attachments import find_equipment, find_traces
from counterplay.trackers.matting.bodies import Appearances, find_bodies
from counterplay.trackers.matting.clean_plates import CleanPlates
from counterplay.trackers.matting.foreground import PlateComparison
from counterplay.trackers.matting.free_ball import BallSpot, follow_ball, free_spots
from counterplay.trackers.matting.shadows import find_long_shadow, shadow_boxes

_FRAMES_TO_LEARN_FROM = 9
#: How far a matte may move each side of a box, in its height. A box between key frames misses the stride.
_FIT_SEEN = np.array([0.14, 0.09, 0.14, 0.065])
_FIT_FILLED = np.array([0.22, 0.11, 0.22, 0.09])


@dataclass(frozen=True)
class Separation:
    #: (frames, height, width, 3).
    background: Array
    mattes: Mattes
    #: The tracks, with their boxes fitted to the mattes.
    fitted: Tracks


def separate(clip: Clip, analysis: Analysis) -> Separation:
    separator = _Separator(clip, analysis)
    mattes, fitted, spots = Mattes(separator.ids), [], []

    def backgrounds() -> Iterator[Image]:
        results = in_parallel(separator.separate_frame, range(len(clip)))
        reported = steps(results, "Painting out players", len(clip))
        for frame, (background, matte, present, found) in enumerate(reported):
            mattes[frame] = matte
            fitted.append(present)
            spots.append(found)
            yield background

    background = stack_frames(backgrounds(), len(clip))
    balls = follow_ball(spots, clip.frames, background, analysis.ground.camera, float(clip.fps))
    for frame, ball in balls.items():
        mattes[frame] = _give_back(ball, clip.frames[frame], background[frame], mattes[frame])
    return Separation(background, mattes, Tracks.concatenate(fitted))


class _Separator:
    def __init__(self, clip: Clip, analysis: Analysis) -> None:
        self._clip, self._analysis = clip, analysis
        self._people = Tracks.concatenate([analysis.tracks, analysis.onlookers])
        self.ids = self._people.ids
        self._players = self._people.players.ids
        self._is_player = np.isin(self.ids, self._players)

        self._shadow: Boxes | None = None
        samples = self._gather_ground()
        self._shadow = find_long_shadow((seen, boxes) for seen, _, boxes in samples)
        if self._shadow is not None:
            samples = self._gather_ground()
        self._appearances = Appearances(samples, len(self.ids))

    def separate_frame(self, frame: int) -> tuple[Image, Matte, Tracks, list[BallSpot]]:
        size = self._clip.size
        seen, numbers, boxes = self._look_at(frame)
        on_surface = polygon_mask(self._analysis.surface.outlines[frame], size)
        bodies = find_bodies(seen, numbers, boxes, self._appearances, self._is_player[numbers])
        shadows, deepest_shade = shadow_boxes(boxes, self._shadow), self._appearances.deepest_shade
        owners, strays = find_traces(seen, bodies, numbers, boxes, shadows, on_surface)
        solid = (bodies >= 0) | find_equipment(seen, owners, bodies, boxes, deepest_shade, on_surface)
        owners[self._analysis.graphics] = -1

        background = seen.frame.copy()
        matte = Matte.from_owners(self.ids, owners, solid)
        removed = matte.traces_of(self._players) | (dilated(strays, 3) & (owners < 0))
        cv2.copyTo(seen.empty, removed.view(np.uint8), background)
        present = self._people.at(frame)
        present = present.replace(box=_fitted_boxes(bodies, numbers, boxes, present.seen) / np.tile(size, 2))
        return background, matte, present[present.id >= 0], free_spots(seen, boxes, on_surface)

    def _gather_ground(self) -> list[tuple[PlateComparison, Array, Boxes]]:
        """Make the plates, and compare a few frames with them."""
        clip, camera, graphics = self._clip, self._analysis.ground.camera, self._analysis.graphics
        self._plates = CleanPlates(clip.frames, float(clip.fps), camera, self._people, graphics, self._shadow)
        sampled = np.unique(np.linspace(0, len(clip) - 1, _FRAMES_TO_LEARN_FROM).astype(int))
        return list(in_parallel(self._look_at, sampled))

    def _look_at(self, frame: int) -> tuple[PlateComparison, Array, Boxes]:
        present = self._people.at(frame)
        boxes = present.pixels(self._clip.size)
        covered = np.vstack([boxes, shadow_boxes(boxes, self._shadow)])
        plate = self._plates.view(frame)
        seen = PlateComparison(self._clip.frames[frame], plate, covered, self._analysis.graphics)
        return seen, np.searchsorted(self.ids, present.id), boxes


def _give_back(ball: BallSpot, frame: Image, background: Image, matte: Matte) -> Matte:
    """Return the ball to the background, and take it from whoever's matte it had joined."""
    disc = np.zeros(matte.labels.shape, np.uint8)
    cv2.circle(disc, ball.centre.round().astype(int).tolist(), round(1.15 * ball.radius + 1), 1, cv2.FILLED)
    cv2.copyTo(frame, disc, background)
    return Matte(matte.ids, np.where(disc, 0, matte.labels))


def _fitted_boxes(bodies: Array, numbers: Array, boxes: Boxes, detected: Mask) -> Boxes:
    """Move each side of a box onto the matte, where the two nearly agree."""
    fitted = boxes.copy()
    for row, (number, box) in enumerate(zip(numbers, boxes, strict=True)):
        height = heights(box)
        place = window(grown(box, 0.2, 0.1, 0.07), size_of(bodies))
        if min(bodies[place].shape) < 3:
            continue
        own = bodies[place] == number
        solid = large_regions(opened(own, int(0.014 * height)), 0.002 * height**2)  # without stick or racket
        if not solid.any():
            continue
        sides = bounds(solid) + (place[1].start, place[0].start) * 2
        # Where a body ends against another, it may go on behind that.
        cut = _sides_touching(solid, (bodies[place] >= 0) & ~own, max(2, int(0.04 * height)))
        shrinks = (sides - box) * [1, 1, -1, -1] > 0
        limits = np.where(cut, _FIT_SEEN / (1 + shrinks), _FIT_SEEN if detected[row] else _FIT_FILLED)
        candidate = np.where(np.abs(sides - box) < height * limits, sides, box)
        if (candidate[2:] > candidate[:2]).all():
            fitted[row] = candidate
    return fitted


def _sides_touching(body: Mask, others: Mask, depth: int) -> list[bool]:
    """Whether the body's outermost `depth` pixels touch the others: left, top, right and bottom."""
    contact = (body & dilated(others, 2))[window(bounds(body), size_of(body))]
    rims = contact[:, :depth], contact[:depth], contact[:, -depth:], contact[-depth:]
    return [bool(rim.any()) for rim in rims]
