"""Where a play changes the picture, so that the source's pixels can be kept everywhere else."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from counterplay.core.arrays import Array, Boxes, Image, Mask, Size
from counterplay.core.boxes import grown, heights, intersections
from counterplay.core.pictures import blended, bounds, boxes_mask, shrunk, size_of, softened, spread
from counterplay.motion.changes import changed_frames
from counterplay.scene.folder import Scene
from counterplay.simulate.base import Request


@dataclass(frozen=True)
class ChangesConfig:
    """Lengths are in body heights."""

    reach: tuple[float, float, float] = (0.6, 0.25, 0.3)  # sides, above, below: room for arms and a shadow
    linger_seconds: float = 0.2  # a place stays open, so that nobody is swapped for their double at once
    feather: float = 0.1  # the width of the fade
    ball_feathers: int = 4  # the margin around the ball, in such widths
    kept_below: float = 0.01  # a pixel with less of the generated video in it shows the tint
    tint_pixels: int = 64  # the width of the pictures in which tint is compared
    largest_tint: int = 24  # out of 255


_CHANGES = ChangesConfig()


class Changes:
    def __init__(self, scene: Scene, request: Request) -> None:
        self._scene, self._script, self._ball = scene, request.tracks, request.ball
        self._away = changed_frames(scene, request.tracks) if request.changes is None else request.changes
        self._feather = _CHANGES.feather * float(np.median(heights(scene.tracks.pixels(scene.size))))
        self._boxes = [self._changed_boxes(frame) for frame in range(scene.frame_count)]

    def mask(self, frame: int, size: Size) -> Mask:
        """All that the model must be free to draw around that moment, in a picture of that size."""
        boxes = np.concatenate([self._boxes[near] for near in self._around(frame)])
        return boxes_mask(boxes * np.tile(np.divide(size, self._scene.size), 2), size)

    def over_source(self, generated: Iterator[Image]) -> Iterator[Image]:
        for frame, picture in enumerate(generated):
            source, weights = self._scene.frames[frame], self._weights(frame)
            yield blended(source, _tinted_like(source, picture, weights), weights)

    def _around(self, frame: int) -> range:
        reach = round(_CHANGES.linger_seconds * self._scene.fps)
        return range(max(frame - reach, 0), min(frame + reach + 1, self._scene.frame_count))

    def _weights(self, frame: int) -> Array:
        scene = self._scene
        weights = np.zeros(scene.size[::-1], np.float32)
        for near in self._around(frame):
            strength = np.float32(1 - abs(near - frame) / (_CHANGES.linger_seconds * scene.fps + 1))
            np.maximum(weights, strength * boxes_mask(self._boxes[near], scene.size), out=weights)
        return softened(weights, self._feather) * ~scene.graphics

    def _ball_boxes(self, frame: int) -> Boxes:
        """Where it was and where it is, down to its shadow, if those differ."""
        if (ball := self._ball) is None or not ball.changed[frame]:
            return np.zeros((0, 4))
        new = np.append(ball.centres[frame] - ball.radii[frame], ball.below[frame] + ball.radii[frame])
        boxes = np.vstack([ball.real.at(frame).pixels(self._scene.size), new])
        margin = _CHANGES.ball_feathers * self._feather
        return boxes[np.isfinite(boxes).all(axis=1)] + margin * np.array([-1, -1, 1, 1])

    def _changed_boxes(self, frame: int) -> Boxes:
        """In pixels: the old and new places of whoever is away, and the whole of anyone whom those cut."""
        scene, asked = self._scene, self._script.at(frame)
        away = [player for player, frames in self._away.items() if frames[frame]]
        balls = self._ball_boxes(frame)
        if not away and not len(balls):
            return balls
        real, matte = scene.tracks.at(frame), scene.mattes[frame]
        people = np.concatenate([asked.pixels(scene.size), real.pixels(scene.size)])
        moved = grown(people[np.isin(np.append(asked.id, real.id), away)], *_CHANGES.reach)
        traces = [bounds(trace) for player in away if (trace := matte.traces_of([player])).any()]
        margins = [2 * _CHANGES.feather] * 3
        changed = np.vstack([moved, balls, *(grown(trace, *margins) for trace in traces)])
        is_cut = intersections(people[:, None], changed).any(axis=1)
        return np.vstack([changed, grown(people[is_cut], *margins)])


def _tinted_like(source: Image, generated: Image, weights: Array) -> Image:
    """A VAE shifts colours a little, which would show as a patch. The kept pixels tell by how much."""
    shift = shrunk(cv2.subtract(source, generated, dtype=cv2.CV_32F), _CHANGES.tint_pixels)
    is_kept = shrunk(weights, _CHANGES.tint_pixels) < _CHANGES.kept_below
    telling = is_kept & (np.abs(shift).max(axis=2) < _CHANGES.largest_tint)
    if not telling.any():
        return generated
    shift = spread(shift, telling.astype(np.float32))
    return cv2.add(generated, cv2.resize(shift, size_of(source)), dtype=cv2.CV_8U)
