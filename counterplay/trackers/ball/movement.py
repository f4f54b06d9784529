"""What moves in a finished scene, at a fraction of its size."""

from functools import lru_cache

import cv2
import numpy as np

from counterplay.core.arrays import Array, Mask
from counterplay.core.boxes import heights
from counterplay.core.pictures import dilated, largest_channel, reprojected, rescaling, resized
from counterplay.scene.folder import Scene
from counterplay.trackers.matting.foreground import STRONG

#: A frame is compared with two others about this many seconds away, by when the ball has moved on.
_SECONDS_AWAY = 0.8
#: People are at least this many pixels tall in the small pictures, unless they are smaller in the clip.
_LEAST_HEIGHT = 28
_AROUND = np.ones((3, 3), np.uint8)


class Movement:
    """A pixel moves if it is lighter than the background both before and after, or darker than both."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        tall = float(np.median(heights(scene.tracks.pixels(scene.size))))
        step = 2 ** int(np.clip(np.log2(max(tall, 1) / _LEAST_HEIGHT), 0, 2))
        self.size = (max(scene.size[0] // step, 1), max(scene.size[1] // step, 1))
        self.to_small = rescaling(scene.size, self.size)
        self._free = resized(scene.graphics.view(np.uint8) * 255, self.size) == 0
        self._small_background = lru_cache(16)(lambda frame: resized(scene.background[frame], self.size))

    def mask(self, frame: int) -> Mask:
        picture, to_large = resized(self._scene.frames[frame], self.size), np.linalg.inv(self.to_small)
        views = [
            reprojected(self._small_background(other), self.to_small @ homography @ to_large, self.size)
            for other, homography in self._others(frame)
        ]
        low, high = cv2.min(*views), cv2.max(*views)
        # What a shift of one pixel would explain does not count.
        beyond, surely = (
            largest_channel(cv2.max(cv2.subtract(picture, most), cv2.subtract(least, picture))) > STRONG
            for least, most in ((low, high), (cv2.erode(low, _AROUND), cv2.dilate(high, _AROUND)))
        )
        return beyond & dilated(surely & self._free, 1)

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
