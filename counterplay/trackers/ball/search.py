"""Finding the ball in a finished scene.

Where it flies free, or where the user points at it, shows its size and colours. With those it is looked
for in every frame, among feet and hands too.
"""

from collections.abc import Mapping

import numpy as np
from scipy.interpolate import Akima1DInterpolator

from counterplay.core.arrays import Array
from counterplay.core.boxes import heights
from counterplay.core.parallel import in_parallel, together
from counterplay.core.pictures import projected, resized
from counterplay.core.progress import steps
from counterplay.core.tracks import Role, Tracks
from counterplay.scene.folder import Scene
from counterplay.trackers.ball import appearance
from counterplay.trackers.ball.appearance import BallColours, Lookalikes, colours_of, pixels_of
from counterplay.trackers.ball.moving_blobs import MovingBlobs
from counterplay.trackers.ball.viterbi import Candidates, best_chains, trusted
from counterplay.trackers.matting.free_ball import BallSpot, ball_in_flight

#: A football's or a basketball's radius, in body heights.
_USUAL_RADIUS = 0.065
#: How far a short flight must get from everybody, in body heights; and if none does.
_CLEAR = (0.45, 0.25)
_CANDIDATES = 24
#: The gain of a given point, which no other path can make up for.
_CERTAIN = 1e3


def search(scene: Scene, points: Mapping[int, Array]) -> Tracks:
    """The ball's boxes. `points` are its centre in some frames. Short gaps are filled, and not `seen`."""
    return _BallSearch(scene, points).ball()


class _BallSearch:
    def __init__(self, scene: Scene, points: Mapping[int, Array]) -> None:
        self._scene = scene
        # Inside, pixels count from the centre of the first, as in OpenCV.
        self._given = {frame: np.asarray(point, float) - 0.5 for frame, point in points.items()}
        self._people = [scene.tracks.at(frame).pixels(scene.size) for frame in range(scene.frame_count)]
        everyone = np.vstack(self._people)
        present = (them if len(them) else everyone for them in self._people)
        self._least_heights = [np.percentile(heights(them), 15) for them in present]
        together(lambda: (scene.frames, scene.mattes), lambda: scene.background)  # not by each thread
        self._motion = MovingBlobs(scene)
        looked = in_parallel(self._look_at, range(scene.frame_count))
        self._packed, spots = zip(*steps(looked, "Finding the ball", scene.frame_count), strict=True)
        flights = (ball_in_flight(list(spots), scene.ground.camera, scene.fps, clear) for clear in _CLEAR)
        self._flying: dict[int, BallSpot] = next(filter(None, flights), {})
        shared = self._flying.keys() & self._given.keys()
        if not all(self._near(frame, self._flying[frame].centre, self._given[frame]) for frame in shared):
            self._flying = {}  # a given point shows that what flies is something else
        sizes = [spot.radius / self._scale(frame, spot.centre) for frame, spot in self._flying.items()]
        self._size = float(np.median(sizes)) if sizes else _USUAL_RADIUS

    def ball(self) -> Tracks:
        sure = {frame: spot.centre for frame, spot in self._flying.items()} | self._given
        if not sure:
            return Tracks.concatenate([])
        colours = self._learn(sure)
        frames = range(self._scene.frame_count)
        seen = list(in_parallel(lambda frame: self._lookalikes(frame, colours), frames))
        paths = self._paths(self._weighed(seen, sure), sure)
        if not self._flying:
            # A few points show little of how it can look. The frames that lead on from them show more.
            known = {frame: centre for path in paths for frame, centre in path.items()}
            paths = self._paths(self._weighed(seen, known | sure), sure)
        return Tracks.concatenate(map(self._filled, paths))

    def _paths(self, found: list[Candidates], sure: dict[int, Array]) -> list[dict[int, Array]]:
        paths = []
        for chain in best_chains(found, self._scene.fps):
            path = {frame: found[frame].centres[choice] for frame, choice in chain.items()}
            agreed = {at for at in path.keys() & sure.keys() if self._near(at, path[at], sure[at])}
            paths += [{at: path[at] for at in run} for run in trusted(chain, found, agreed, self._scene.fps)]
        return paths

    def _look_at(self, frame: int) -> tuple[Array, list[BallSpot]]:
        moving, spots = self._motion.look_at(frame, self._people[frame])
        return np.packbits(moving, axis=1), spots

    def _near(self, frame: int, point: Array, other: Array) -> bool:
        return bool(np.linalg.norm(point - other) < 0.2 * self._scale(frame, point))

    def _scale(self, frame: int, points: Array) -> Array:
        """A body's height at the ball. In the air it is no further off than the furthest person."""
        return np.maximum(self._scene.ground.body_height(frame, points), self._least_heights[frame])

    def _radii(self, frame: int, points: Array) -> Array:
        return np.maximum(self._size * self._scale(frame, points), 1.5)

    def _learn(self, sure: dict[int, Array]) -> BallColours:
        frames = self._scene.frames
        balls = [colours_of(frames[at], place, float(self._radii(at, place))) for at, place in sure.items()]
        sampled = np.unique(np.linspace(0, len(frames) - 1, 9).astype(int))
        bodies = (pixels_of(frames[at], self._scene.mattes[at].bodies()) for at in sampled)
        return BallColours(np.vstack(balls), bodies)

    def _lookalikes(self, frame: int, colours: BallColours) -> Lookalikes:
        picture, to_small = self._scene.frames[frame], self._motion.to_small
        moving = np.unpackbits(self._packed[frame], axis=1, count=self._motion.size[0]).view(bool)
        likeness = colours.likeness(resized(picture, self._motion.size), moving)
        radius = to_small[0, 0] * float(self._radii(frame, np.divide(self._scene.size, 2)))
        centres = projected(np.linalg.inv(to_small), appearance.peaks(likeness, radius, _CANDIDATES))
        if frame in self._given:
            centres = np.vstack([self._given[frame], centres])
        return appearance.lookalikes(picture, moving, colours, centres, self._radii(frame, centres))

    def _weighed(self, found: list[Lookalikes], sure: dict[int, Array]) -> list[Candidates]:
        """There is one ball, so the frames where it is certain also show what it is not."""
        distances = {
            frame: np.linalg.norm(found[frame].centres - centre, axis=1) / self._radii(frame, centre)
            for frame, centre in sure.items()
        }
        balls = np.vstack([found[frame].descriptors[radii < 1] for frame, radii in distances.items()])
        others = np.vstack([found[frame].descriptors[radii > 3] for frame, radii in distances.items()])
        fits = np.concatenate([found[frame].fits[radii < 1] for frame, radii in distances.items()])
        clear_fit = max(float(np.median(fits)) if len(fits) else 0, 0.3)

        def weigh(frame: int, seen: Lookalikes) -> Candidates:
            if frame in self._given:
                return self._candidates(frame, self._given[frame][None], np.array([_CERTAIN]))
            gains = 1.5 * np.minimum(seen.fits / clear_fit, 1) - 0.75
            gains += 3 * appearance.resemblance(seen.descriptors, balls, others)
            return self._candidates(frame, seen.centres, gains)

        return [weigh(frame, seen) for frame, seen in enumerate(found)]

    def _candidates(self, frame: int, centres: Array, gains: Array) -> Candidates:
        to_reference, scales = self._scene.ground.camera.to_reference[frame], self._scale(frame, centres)
        steady = projected(to_reference, centres)
        zoom = np.linalg.norm(projected(to_reference, centres + np.array([0, 1])) - steady, axis=1)
        return Candidates(centres, steady, scales * zoom, gains)

    def _filled(self, path: dict[int, Array]) -> Tracks:
        camera, size = self._scene.ground.camera, self._scene.size
        seen = np.array(list(path))
        frames = np.arange(seen[0], seen[-1] + 1)
        steady = projected(camera.to_reference[seen], np.array(list(path.values())))
        if len(seen) > 2:  # Akima's curve turns sharply where a kick is hidden, and does not swing wide.
            between = Akima1DInterpolator(seen, steady)(frames)
        else:
            between = np.linspace(steady[0], steady[-1], len(frames))
        centres = projected(camera.from_reference[frames], between) + 0.5
        radii = np.array(list(map(self._radii, frames, centres)))[:, None]
        boxes = np.hstack([centres - radii, centres + radii])
        number = max(self._scene.manifest.people) + 1
        ball = Tracks.from_pixels(frames, number, boxes, size, role=Role.BALL, seen=np.isin(frames, seen))
        return ball[np.flatnonzero(((centres >= 0) & (centres <= size)).all(axis=1))]
