"""The ball's path through the places where the detector saw one."""

import numpy as np
from scipy.interpolate import Akima1DInterpolator
from scipy.spatial import KDTree

from counterplay.core.arrays import Array, Boxes, Mask
from counterplay.core.boxes import heights, middles, share_inside
from counterplay.core.camera import Camera, Ground
from counterplay.core.pictures import projected
from counterplay.core.tracks import Role, Tracks
from counterplay.trackers.ball.viterbi import Candidates, best_chains
from counterplay.trackers.detectors import Detections
from counterplay.trackers.scenery.surface import Surface

#: What a sighting of each score adds to a path, at the nominal rate.
_SCORES, _GAINS = (0.0, 0.15, 0.5, 1.0), (-0.25, 0.1, 1.0, 1.8)
#: A path needs one sure sighting, or a few likely ones in the open. A boot or a knee looks like a ball.
_SURE, _LIKELY, _FEWEST_IN_THE_OPEN = 0.85, 0.35, 3
#: From a person's box to where their head may be, in its width and height.
_HEAD = np.array([0.1, -0.03, -0.1, -0.82])
_BEYOND_SURFACE = 0.75
#: Shares of the key frames in which something is seen at one place, and the trust that is left in it.
_STAYING = (0.1, 0.3, 0.7), (1.0, 0.35, 0.1)


def ball_sightings(
    detections: dict[int, Detections], camera: Camera, surface: Surface, graphics: Mask
) -> Tracks:
    """The detected balls, with less trust in those beyond the surface, and in those that never move."""
    parts, size = [], camera.size
    for frame, found in detections.items():
        columns, rows = np.clip(middles(found.boxes).astype(int), 0, np.subtract(size, 1)).T
        balls = found[found.is_ball & ~graphics[rows, columns]]
        scores = balls.scores * np.where(surface.depth(frame, middles(balls.boxes)) < 0, _BEYOND_SURFACE, 1)
        parts.append(Tracks.from_pixels(frame, 0, balls.boxes, size, confidence=scores, role=Role.BALL))
    seen = Tracks.concatenate(parts)
    boxes = seen.pixels(size)
    steady = projected(camera.to_reference[seen.frame], middles(boxes))
    # A lamp or the penalty spot is seen in one place for seconds. So is a dead ball, but it then flies off.
    stays = KDTree(steady).query_ball_point(steady, 0.6 * heights(boxes), return_length=True) / len(
        detections
    )
    return seen.replace(confidence=seen.confidence * np.interp(stays, *_STAYING))


def follow_ball(sightings: Tracks, people: Tracks, ground: Ground, fps: float, stride: float) -> Tracks:
    """The ball's boxes. Short gaps are filled, and not `seen`."""
    ruler, size = BallRuler(people, ground), ground.camera.size
    by_frame = [
        _without_heads(sightings.at(frame), people.at(frame).box)
        for frame in range(len(ground.camera.to_reference))
    ]
    candidates = [
        ruler.candidates(
            frame, middles(found.pixels(size)), stride * np.interp(found.confidence, _SCORES, _GAINS)
        )
        for frame, found in enumerate(by_frame)
    ]
    paths = []
    for chain in best_chains(candidates, fps):
        seen = Tracks.concatenate(by_frame[frame][choice : choice + 1] for frame, choice in chain.items())
        is_free = _in_the_open(seen[seen.confidence > _LIKELY], people) >= _FEWEST_IN_THE_OPEN
        if is_free or seen.confidence.max() > _SURE:
            boxes = seen.pixels(size)
            radius = np.median(heights(boxes) / ruler.height(seen.frame, middles(boxes))) / 2
            paths.append(ruler.filled(seen.frame, middles(boxes), float(radius)))
    return Tracks.concatenate(paths)


def _without_heads(balls: Tracks, people: Boxes) -> Tracks:
    """A ball passes over a head only for a moment, and its path bridges that."""
    heads = people + np.tile(people[:, 2:] - people[:, :2], 2) * _HEAD
    return balls[share_inside(balls.box[:, None], heads).max(axis=1, initial=0) < 0.6]


def _in_the_open(balls: Tracks, people: Tracks) -> int:
    rows = zip(balls.frame, balls.box, strict=True)
    return sum(share_inside(box, people.at(frame).box).max(initial=0) < 0.2 for frame, box in rows)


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
