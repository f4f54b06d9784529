"""Taking a clip apart, frame by frame, into its people and the player-free background."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np

from counterplay.core.arrays import Array, Boxes, Image
from counterplay.core.boxes import heights, middles
from counterplay.core.parallel import cached_once, in_parallel
from counterplay.core.pictures import polygon_mask
from counterplay.core.progress import steps
from counterplay.core.tracks import Tracks
from counterplay.io.video import Clip
from counterplay.io.video.clip import stack_frames
from counterplay.scene.mattes import Matte, Mattes
from counterplay.trackers.analysis import Analysis
from counterplay.trackers.matting.attachments import find_equipment, find_strays, find_traces
from counterplay.trackers.matting.bodies import Bodies
from counterplay.trackers.matting.clean_plates import CleanPlates
from counterplay.trackers.matting.foreground import PlateComparison
from counterplay.trackers.matting.markings import painted_out
from counterplay.trackers.matting.shadows import deepest_shade, find_long_shadow, shadow_boxes

_FRAMES_TO_LEARN_FROM = 9
_LOST_SECONDS = 0.7
_KEPT_FRAMES = 200
_MOST_WITH_RACKETS = 4


@dataclass(frozen=True)
class Separation:
    #: (frames, height, width, 3).
    background: Array
    mattes: Mattes
    #: The tracks, with their boxes fitted to the mattes.
    fitted: Tracks


def separate(clip: Clip, analysis: Analysis) -> Separation:
    separator = _Separator(clip, analysis)
    mattes, fitted = Mattes(separator.ids), []

    def backgrounds() -> Iterator[Image]:
        results = in_parallel(separator.separate_frame, range(len(clip)))
        for frame, (background, matte, present) in enumerate(
            steps(results, "Painting out players", len(clip))
        ):
            mattes[frame] = matte
            fitted.append(present)
            yield background

    background = stack_frames(backgrounds(), len(clip))
    return Separation(background, mattes, Tracks.concatenate(fitted))


def fitted_tracks(clip: Clip, analysis: Analysis) -> Tracks:
    """Those of `separate`, without the cost of a background."""
    people = Tracks.concatenate([analysis.tracks, analysis.onlookers])
    results = in_parallel(lambda frame: _bodies_in(clip, people, frame)[1], range(len(clip)))
    return Tracks.concatenate(steps(results, "Fitting the boxes", len(clip)))


def _bodies_in(clip: Clip, people: Tracks, frame: int) -> tuple[Bodies, Tracks]:
    present = people.at(frame)
    bodies = Bodies(clip.frames[frame], present.pixels(clip.size))
    fitted = present.replace(box=bodies.fitted_boxes(present.seen) / np.tile(clip.size, 2))
    return bodies, fitted[fitted.id >= 0]


class _Separator:
    def __init__(self, clip: Clip, analysis: Analysis) -> None:
        self._clip, self._analysis = clip, analysis
        self._people = Tracks.concatenate([analysis.tracks, analysis.onlookers])
        self.ids = self._people.ids
        self._players = self._people.players.ids

        # The plates look at many frames first, and their mattes need not be found again.
        self._bodies = cached_once(partial(_bodies_in, clip, self._people), _KEPT_FRAMES)
        self._carry_things = analysis.surface.is_ice or len(self._players) <= _MOST_WITH_RACKETS
        self._shadow: Boxes | None = None
        samples = self._gather_ground()
        self._deepest_shade, self._shadow = deepest_shade(samples), find_long_shadow(samples)
        if self._shadow is not None:
            self._gather_ground()

    def separate_frame(self, frame: int) -> tuple[Image, Matte, Tracks]:
        seen, boxes = self._look_at(frame)
        numbers = np.searchsorted(self.ids, self._people.at(frame).id)
        on_surface = polygon_mask(self._analysis.surface.outlines[frame], self._clip.size)
        found, fitted = self._bodies(frame)
        bodies, shadows = (
            found.owners(seen, numbers, self._analysis.surface.is_grass),
            shadow_boxes(boxes, self._shadow),
        )
        owners = find_traces(seen, bodies, numbers, boxes, shadows, on_surface)
        solid = bodies >= 0
        if self._carry_things:
            solid |= find_equipment(seen, owners, bodies, boxes, self._deepest_shade, on_surface)
        players = self._analysis.tracks.players
        lately = players[np.abs(players.frame - frame) < _LOST_SECONDS * float(self._clip.fps)].pixels(
            self._clip.size
        )
        strays = (find_strays(seen, (owners < 0) & on_surface, lately) & (owners < 0)).view(np.uint8)
        owners[self._analysis.graphics] = -1
        # The ball stays in the background, and is no part of whoever holds it.
        for ball in self._analysis.ball.at(frame).pixels(self._clip.size):
            disc = (
                (middles(ball) - 0.5).round().astype(int).tolist(),
                round(0.55 * float(heights(ball)) + 0.5),
            )
            cv2.circle(owners, *disc, -1, cv2.FILLED)
            cv2.circle(strays, *disc, 0, cv2.FILLED)

        matte = Matte.from_owners(self.ids, owners, solid)
        removed = matte.traces_of(self._players) | strays.view(bool)
        return painted_out(seen, removed, solid, boxes, on_surface), matte, fitted

    def _gather_ground(self) -> list[tuple[PlateComparison, Boxes]]:
        """Make the plates, and compare a few frames with them."""
        clip, camera, graphics = self._clip, self._analysis.ground.camera, self._analysis.graphics
        self._plates = CleanPlates(
            clip.frames,
            float(clip.fps),
            camera,
            self._people,
            lambda at: self._bodies(at)[0].covered(),
            graphics,
            self._shadow,
        )
        sampled = np.unique(np.linspace(0, len(clip) - 1, _FRAMES_TO_LEARN_FROM).astype(int))
        return list(in_parallel(self._look_at, sampled))

    def _look_at(self, frame: int) -> tuple[PlateComparison, Boxes]:
        boxes = self._people.at(frame).pixels(self._clip.size)
        covered = np.vstack([boxes, shadow_boxes(boxes, self._shadow)])
        plate = self._plates.view(frame)
        return PlateComparison(self._clip.frames[frame], plate, covered, self._analysis.graphics), boxes
