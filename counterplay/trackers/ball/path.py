"""The ball's path through the places where the ball network saw one."""

from collections.abc import Mapping

import numpy as np
from scipy.interpolate import Akima1DInterpolator
from scipy.spatial import KDTree

from counterplay.core.arrays import Array, Mask, Size
from counterplay.core.boxes import heights, iou, middles, share_inside
from counterplay.core.camera import Camera, Ground
from counterplay.core.pictures import projected
from counterplay.core.tracks import Role, Tracks
from counterplay.trackers.ball.ball_network import frames_between_looks, look_for_ball
from counterplay.trackers.ball.viterbi import FASTEST, LONGEST_GAP, Candidates, best_chains
from counterplay.trackers.detectors import Detections

#: What a sighting of each score adds to a path, at the nominal rate.
_SCORES, _GAINS = (0.0, 0.35, 0.65, 1.15), (-0.6, 0.0, 1.0, 2.6)
#: A path needs one sighting with this score. A shoe can be followed for long, but is never so sure.
_SURE = 0.85
#: The same for a run, which ends at a gap of so many seconds.
_LIKELY, _RUN_GAP = 0.7, 0.3
#: From a person's box to where their head may be, in its width and height; and the trust that is left there.
_HEAD, _AT_HEAD = np.array([0.1, -0.03, -0.1, -0.82]), 0.5
_DETECTOR_WEIGHT = 0.5
#: Seconds. Two longer paths may each be the ball in all but a few frames, so a jump between them is let be.
_GLIMPSE = 1.0
#: Shares of the frames in which something is seen at one place, and the trust that is left in it.
_STAYING = (0.1, 0.3, 0.7), (1.0, 0.35, 0.1)


def find_ball(
    frames: Array, fps: float, people: Tracks, ground: Ground, graphics: Mask, hints: Mapping[int, Detections]
) -> Tracks:
    """The ball's boxes. Short gaps are filled, and not `seen`. `hints` are a detector's finds."""
    ruler, size, gap = BallRuler(people, ground), ground.camera.size, frames_between_looks(fps)
    sightings = _doubting_the_still(
        look_for_ball(frames, fps, ground.camera, people, hints), ground.camera, gap
    )
    columns, rows = np.clip(middles(sightings.pixels(size)).astype(int), 0, np.subtract(size, 1)).T
    sightings = sightings[~graphics[rows, columns]]
    by_frame = [_weighed(sightings.at(at), people.at(at), hints.get(at), size) for at in range(len(frames))]
    candidates = [
        ruler.candidates(
            frame, middles(found.pixels(size)), gap * np.interp(found.confidence, _SCORES, _GAINS)
        )
        for frame, found in enumerate(by_frame)
    ]
    paths = []
    for chain in best_chains(candidates, fps):
        seen = Tracks.concatenate(by_frame[frame][choice : choice + 1] for frame, choice in chain.items())
        # What is glimpsed after a gap may be anything, so each run needs a likely sighting of its own.
        runs = np.cumsum(np.diff(seen.frame, prepend=0) > _RUN_GAP * fps)
        seen = seen[np.isin(runs, runs[seen.confidence > _LIKELY])]
        if seen.confidence.max(initial=0) > _SURE:
            centres, diameters = middles(seen.pixels(size)), heights(seen.pixels(size))
            radius = float(np.median(diameters / ruler.height(seen.frame, centres))) / 2
            parts = np.split(
                np.arange(len(seen)), np.flatnonzero(np.diff(seen.frame) > LONGEST_GAP * fps + 1) + 1
            )
            paths += [ruler.filled(seen.frame[rows], centres[rows], radius) for rows in parts]
    return Tracks.concatenate(without_jumps(paths, ruler, fps))


def without_jumps(paths: list[Tracks], ruler: "BallRuler", fps: float) -> list[Tracks]:
    """The most frames that one ball could be in. A glimpse far from the rest is a boot, say, or a glove."""

    def can_follow(one: Tracks, other: Tracks) -> bool:
        are_long = min(len(one), len(other)) >= _GLIMPSE * fps
        return are_long or ruler.speed(one[-1:], other[:1]) * fps <= FASTEST

    def length(kept: list[Tracks]) -> int:
        return sum(map(len, kept))

    best_up_to: list[list[Tracks]] = []
    for path in filter(len, paths):
        before = (kept for kept in best_up_to if can_follow(kept[-1], path))
        best_up_to.append([*max(before, key=length, default=[]), path])
    return max(best_up_to, key=length, default=[])


def _weighed(balls: Tracks, people: Tracks, detected: Detections | None, size: Size) -> Tracks:
    """Less trust at a head, which a ball passes only for a moment; and more where the detector agrees."""
    heads = people.box + np.tile(people.box[:, 2:] - people.box[:, :2], 2) * _HEAD
    is_at_head = (share_inside(balls.box[:, None], heads) > 0.6).any(axis=1)
    trust = balls.confidence * np.where(is_at_head, _AT_HEAD, 1)
    if detected:
        agrees = (iou(balls.pixels(size)[:, None], detected.boxes) > 0.1) & detected.is_ball
        trust = trust + _DETECTOR_WEIGHT * (agrees * detected.scores).max(axis=1)
    return balls.replace(confidence=trust)


def _doubting_the_still(seen: Tracks, camera: Camera, gap: int) -> Tracks:
    """A lamp or the penalty spot is seen in one place for seconds. So is a dead ball, until it flies off."""
    boxes = seen.pixels(camera.size)
    steady = projected(camera.to_reference[seen.frame], middles(boxes))
    stays = KDTree(steady).query_ball_point(steady, heights(boxes), return_length=True)
    return seen.replace(
        confidence=seen.confidence * np.interp(stays * gap / len(camera.to_reference), *_STAYING)
    )


class BallRuler:
    """Measures a ball against the people round it. Positions are pixels."""

    def __init__(self, people: Tracks, ground: Ground) -> None:
        self._ground, self._camera = ground, ground.camera
        present = (people.at(frame) for frame in range(len(self._camera.to_reference)))
        tall = (heights((them if len(them) else people).pixels(self._camera.size)) for them in present)
        self._least_heights = np.array([np.percentile(each, 15) for each in tall])

    def height(self, frames: int | Array, points: Array) -> Array:
        """A body's height at the ball. In the air it is no further off than the furthest person."""
        return np.maximum(self._ground.body_height(frames, points), self._least_heights[frames])

    def candidates(self, frame: int, centres: Array, gains: Array) -> Candidates:
        to_reference = self._camera.to_reference[frame]
        steady = projected(to_reference, centres)
        zoom = np.linalg.norm(projected(to_reference, centres + np.array([0, 1])) - steady, axis=1)
        return Candidates(centres, steady, self.height(frame, centres) * zoom, gains)

    def speed(self, first: Tracks, second: Tracks) -> float:
        """From one box to a later one, in body heights a frame."""
        start, end = (
            self.candidates(int(box.frame[0]), middles(box.pixels(self._camera.size)), box.confidence)
            for box in (first, second)
        )
        way = np.linalg.norm(end.steady - start.steady) / max(*start.scales, *end.scales)
        return float(way / (second.frame[0] - first.frame[0]))

    def filled(self, seen: Array, centres: Array, radius: float) -> Tracks:
        """A box in every frame from the first `seen` to the last. `radius` is in body heights."""
        camera, frames = self._camera, np.arange(seen[0], seen[-1] + 1)
        steady = projected(camera.to_reference[seen], centres)
        if len(seen) > 2:  # Akima's curve turns sharply where a kick is hidden, and does not swing wide.
            between = Akima1DInterpolator(seen, steady)(frames)
        else:
            between = np.linspace(steady[0], steady[-1], len(frames))
        centres = projected(camera.from_reference[frames], between)
        radii = np.maximum(radius * self.height(frames, centres), 1.5)[:, None]
        boxes = np.hstack([centres - radii, centres + radii])
        ball = Tracks.from_pixels(frames, 0, boxes, camera.size, role=Role.BALL, seen=np.isin(frames, seen))
        return ball[np.flatnonzero(((centres >= 0) & (centres <= camera.size)).all(axis=1))]
