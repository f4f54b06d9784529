"""The empty ground ahead of a player who is being followed."""

import cv2
import numpy as np

from counterplay.core.arrays import Array, Boxes, Image, Mask
from counterplay.core.boxes import grown
from counterplay.core.pictures import boxes_mask, size_of, translation
from counterplay.scene.folder import Scene
from counterplay.scene.mattes import Window

#: Seconds back along the way at which the ground is looked at. The nearer, the better they line up.
_AGES = (0.15, 0.3, 0.5, 0.75, 1.1)
#: Margins round a box, in its height (sides, above, below), that hold the limbs and most of the shadow.
_MARGINS = (0.3, 0.1, 0.15)


class LocalBackground:
    """The stored background may show the player, or lack a line. The frames where they are known do not."""

    def __init__(self, scene: Scene, step: int) -> None:
        self._scene, self._step = scene, step
        #: By frame, the box in which the player has been found, and a window's background without them.
        self.followed: dict[int, tuple[Boxes, Window, Image]] = {}

    def view(self, frame: int, place: Window) -> Image:
        scene, stored = self._scene, self._scene.background[frame][place]
        ages = np.ceil(np.array(_AGES) * scene.fps).astype(int)
        views = []
        for source in np.clip(frame - self._step * ages, 0, scene.frame_count - 1).tolist():
            warp = translation(-place[1].start, -place[0].start) @ scene.ground.camera.between(source, frame)
            filmed, hidden = _warped(scene.frames[source], warp, stored), self._hidden(source, warp, stored)
            view = np.where(hidden[..., None], _warped(self._background(source), warp, stored), filmed)
            graphics = _warped(scene.graphics.view(np.uint8), warp, np.zeros(hidden.shape, np.uint8))
            views.append(np.where(graphics[..., None], stored, view))
        ground = np.sort(views, axis=0)[len(views) // 2]
        exposure = np.median(stored[::4, ::4].astype(int) - ground[::4, ::4], axis=(0, 1))
        return (ground + exposure).clip(0, 255).astype(np.uint8)

    def _hidden(self, source: int, warp: Array, like: Image) -> Mask:
        scene = self._scene
        boxes = scene.tracks.at(source).pixels(scene.size)
        if source in self.followed:
            boxes = np.vstack([boxes, self.followed[source][0]])
        people = boxes_mask(grown(boxes, *_MARGINS), scene.size)
        return _warped(people.view(np.uint8), warp, np.zeros(like.shape[:2], np.uint8)).view(bool)

    def _background(self, source: int) -> Image:
        background = self._scene.background[source]
        if source in self.followed:
            _, place, patch = self.followed[source]
            background = background.copy()
            background[place] = patch
        return background


def _warped(picture: Image, warp: Array, under: Image) -> Image:
    """`under` shows where the picture does not reach."""
    return cv2.warpPerspective(picture, warp, size_of(under), under.copy(), borderMode=cv2.BORDER_TRANSPARENT)
