"""What moves in a finished scene, at a fraction of its size, and which of that may be a ball in flight."""

from dataclasses import replace
from functools import lru_cache

import cv2
import numpy as np

from counterplay.core.arrays import Array, Boxes, Image, Mask
from counterplay.core.boxes import feet, grown, heights, middles, window
from counterplay.core.pictures import (
    boxes_mask,
    dilated,
    largest_channel,
    reprojected,
    rescaling,
    resized,
    size_of,
    translation,
)
from counterplay.scene.folder import Scene
from counterplay.trackers.matting.foreground import STRONG
from counterplay.trackers.matting.free_ball import RADII, BallSpot, spots_among

#: A frame is compared with two others about this many seconds away, by when the ball has moved on.
_SECONDS_AWAY = 0.8
#: People are at least this many pixels tall in the small pictures, unless they are smaller in the clip.
_LEAST_HEIGHT = 28
#: How far the ground behind a ball may be from that under somebody's feet, out of 255.
_LIKE_GROUND = 40
#: Hue counts double, since shade changes it little.
_LIGHT_AND_HUES = np.array([[0, 2, 0], [1, -2, -2], [0, 0, 2]])
#: And how far the ball must be from the ground behind it.
_UNLIKE_GROUND = 60
#: Where that ground is sampled, in body heights. One sample may fall on a line or a shadow.
_BESIDE_FEET = np.array([[-0.5, 0], [0.5, 0.05], [-0.25, 0.15], [0.25, 0.25], [0, 0.1]])
_AROUND = np.ones((3, 3), np.uint8)


class MovingBlobs:
    """A pixel moves if it is lighter than the background both before and after, or darker than both."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        tall = float(np.median(heights(scene.tracks.pixels(scene.size))))
        step = 2 ** int(np.clip(np.log2(max(tall, 1) / _LEAST_HEIGHT), 0, 2))
        self.size = (max(scene.size[0] // step, 1), max(scene.size[1] // step, 1))
        self.to_small = rescaling(scene.size, self.size)
        self._free = resized(scene.graphics.view(np.uint8) * 255, self.size) == 0
        self._small_background = lru_cache(16)(lambda frame: resized(scene.background[frame], self.size))

    def look_at(self, frame: int, people: Boxes) -> tuple[Mask, list[BallSpot]]:
        """What moves in the small picture, and the free spots in the clip's own pixels."""
        picture, to_large = resized(self._scene.frames[frame], self.size), np.linalg.inv(self.to_small)
        views = [
            reprojected(self._small_background(other), self.to_small @ homography @ to_large, self.size)
            for other, homography in self._others(frame)
        ]
        surplus = _beyond(picture, views, neighbours=True) * self._free
        moving = (_beyond(picture, views, neighbours=False) > STRONG) & dilated(surplus > STRONG, 1)
        if len(people) == 0:
            return moving, []
        boxes = self._blobs(surplus > STRONG, people)
        behind = np.stack([self._colours(view, middles(boxes)) for view in views])
        beside = feet(people) + _BESIDE_FEET[:, None] * heights(people)[:, None]
        trodden = np.median(np.vstack([self._colours(view, beside) for view in views]), axis=0)
        # The stands are full of small round things that move.
        unlike = np.abs((behind[:, :, None] - trodden) @ _LIGHT_AND_HUES).max(axis=3).min(axis=2)
        on_people = boxes_mask(grown(people, 0.2, 0.1, 0.15) * self.to_small[0, 0], self.size)
        strays = (surplus > STRONG) & ~on_people
        return moving, [
            spot
            for row in np.flatnonzero(unlike.min(axis=0) < _LIKE_GROUND)
            if self._is_alone(strays, middles(boxes[row]), float(np.median(heights(people))))
            for spot in self._close_look(frame, boxes[row], people)
            # A gleam on a polished floor moves too.
            if np.abs(spot.colour - behind[unlike[:, row].argmin(), row]).max() > _UNLIKE_GROUND
        ]

    def _is_alone(self, strays: Mask, centre: Array, scale: float) -> bool:
        """Not the shoe of someone who has no box."""
        above = (np.tile(centre, 2) + scale * np.array([-0.4, -0.9, 0.4, -0.15])) * self.to_small[0, 0]
        return np.count_nonzero(strays[window(above, self.size)]) < 0.05 * (scale * self.to_small[0, 0]) ** 2

    def _others(self, frame: int) -> list[tuple[int, Array]]:
        """Two frames to compare with, and the way from each to this one. Neighbours share them."""
        last, away = self._scene.frame_count - 1, max(round(_SECONDS_AWAY * self._scene.fps), 1)
        stride = max(away // 3, 1)
        near = round(frame / stride) * stride
        before, after = max(near - away, 0), min(near + away, last)
        if frame - before < away / 3:
            before = min(near + away // 2, last)
        elif after - frame < away / 3:
            after = max(near - away // 2, 0)
        return [(other, self._scene.ground.camera.between(other, frame)) for other in (before, after)]

    def _blobs(self, mask: Mask, people: Boxes) -> Boxes:
        """In the clip's own pixels, those of about a ball's size and shape that are clear of everybody."""
        outlines, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        boxes = np.array([cv2.boundingRect(outline) for outline in outlines], float).reshape(-1, 4)
        boxes /= self.to_small[0, 0]
        longer, shorter = boxes[:, 2:].max(axis=1), boxes[:, 2:].min(axis=1)
        scale = np.median(heights(people))
        centres = (boxes[:, :2] + boxes[:, 2:] / 2)[:, None]
        clear = ((centres < people[:, :2]) | (centres > people[:, 2:])).any(axis=2).all(axis=1)
        is_ball_sized = (shorter > 1.2 * RADII[0] * scale) & (longer < 5 * RADII[1] * scale)
        boxes[:, 2:] += boxes[:, :2]
        return boxes[clear & is_ball_sized & (longer < 3.5 * shorter)]

    def _colours(self, small: Image, points: Array) -> Array:
        pixels = np.clip(points * self.to_small[0, 0], 0, np.subtract(self.size, 1)).astype(int)
        return small[pixels[..., 1], pixels[..., 0]].astype(int)

    def _close_look(self, frame: int, box: Boxes, people: Boxes) -> list[BallSpot]:
        """A blob's outline and colours are measured at full size."""
        scene = self._scene
        place = window(grown(box, 0.3, 0.3, 0.3) + np.array([-3, -3, 3, 3]), scene.size)
        picture, corner = scene.frames[frame][place], np.array([place[1].start, place[0].start])
        if picture.max() <= 130:  # too dark for any ball
            return []
        views = [
            reprojected(scene.background[other], translation(*-corner) @ homography, size_of(picture))
            for other, homography in self._others(frame)
        ]
        distinct = _beyond(picture, views, neighbours=True) > 1.5 * STRONG
        spots = spots_among(picture, distinct, people - np.tile(corner, 2))
        spots = [replace(spot, centre=spot.centre + corner) for spot in spots]
        return [spot for spot in spots if ((box[:2] <= spot.centre + 0.5) & (spot.centre < box[2:])).all()]


def _beyond(picture: Image, views: list[Image], *, neighbours: bool) -> Array:
    """How far each pixel is lighter or darker than both views: there, or at its `neighbours` too."""
    low, high = cv2.min(*views), cv2.max(*views)
    if neighbours:
        low, high = cv2.erode(low, _AROUND), cv2.dilate(high, _AROUND)
    return largest_channel(cv2.max(cv2.subtract(picture, high), cv2.subtract(low, picture)))
