"""Drawing the ball where a play has it."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from counterplay.core.arrays import Array, Image
from counterplay.core.boxes import at_border, grown, share_inside, widths, window
from counterplay.core.parallel import in_parallel
from counterplay.core.pictures import dilated, joined_to, largest_channel
from counterplay.io.video.clip import stack_frames
from counterplay.motion.ball.trajectory import BallScript
from counterplay.simulate.composite import cutout
from counterplay.simulate.composite.ball_erasing import WithoutBall, radii_from
from counterplay.simulate.composite.painting import Figure, paint_body, paint_shadow
from counterplay.simulate.composite.source_clip import corner_of
from counterplay.simulate.composite.sprites import Shadow, Sprite
from counterplay.trackers.matting.foreground import STRONG, shading

#: A sprite's height in radii, at which the pool of shade under a figure is as wide as the ball.
_HEIGHT = 5.5


@dataclass(frozen=True)
class BallSpriteConfig:
    """How the ball's sprites are chosen. A flaw of 1 is as bad as a ball that is e times smaller."""

    near_player: float = 0.6
    on_player: float = 30  # for the share of its surroundings that bodies cover
    speed: float = 0.1  # for each width that it moves in a frame, up to `top_speed`
    top_speed: float = 5
    unseen: float = 9
    no_shadow: float = 0.4
    above_best: float = 0.3  # sprites within this of the best are used
    most_sprites: int = 8
    roll_per_sprite: float = 0.15  # metres
    least_shade: float = 0.1  # the share of the light that its shadow must take, to count


_BALL = BallSpriteConfig()


class Ball:
    def __init__(self, footage: WithoutBall, script: BallScript) -> None:
        self.footage, self._real, self._script = footage, footage.scene, script
        self._sprites = self._cut_sprites()
        rolled = np.linalg.norm(np.diff(script.places, axis=0, prepend=np.nan), axis=1)
        # It turns as it travels, and is still when it rests.
        self._turns = np.minimum(np.nan_to_num(rolled) / _BALL.roll_per_sprite, 1).cumsum().astype(int)

    def is_changed(self, frame: int) -> bool:
        return bool(self._script.changed[frame])

    def figure(self, frame: int) -> Figure | None:
        """It stands on the ground under the ball. None where the ball is as filmed, or not to be seen."""
        script = self._script
        is_near = np.abs(script.below[frame] / self._real.size).max() < 3
        if not (self.is_changed(frame) and is_near and script.radii[frame] > 0):
            return None
        sprite = self._sprites[self._turns[frame] % len(self._sprites)]
        return Figure(sprite, script.below[frame] - 0.5, _HEIGHT * script.radii[frame])

    def lifted(self, frame: int, figure: Figure) -> Figure:
        return replace(figure, foot=self._script.centres[frame] + [-0.5, self._script.radii[frame] - 0.5])

    def background(self) -> Array:
        """The clip without its players, with the scripted ball in place of the real one."""
        count = self._real.frame_count
        return stack_frames(in_parallel(self._background, range(count)), count)

    def first_frame(self, picture: Image) -> Image:
        """`picture` is the real first frame, perhaps without some players."""
        if not self.is_changed(0):
            return picture
        untouched = (picture == self._real.frames[0]).all(axis=2, keepdims=True)
        return np.where(untouched, self._drawn(0, self.footage.layers(0).picture), self._background(0))

    def _background(self, frame: int) -> Image:
        if not self.is_changed(frame):
            return self._real.background[frame]
        return self._drawn(frame, self.footage.layers(frame).background)

    def _drawn(self, frame: int, picture: Image) -> Image:
        if figure := self.figure(frame):
            picture, graphics = picture.copy(), self._real.graphics.__getitem__
            paint_shadow(picture, figure, graphics)
            paint_body(picture, self.lifted(frame, figure), graphics)
        return picture

    def _cut_sprites(self) -> list[Sprite]:
        """From a run of frames in which it is alone, and as near and as slow, so as sharp, as may be."""
        scene, real = self._real, self._script.real
        boxes = real.pixels(scene.size)
        around = grown(boxes, 0.7, 0.4, 0.4)
        people = [scene.tracks.at(frame).pixels(scene.size) for frame in real.frame]
        inside = np.array([share_inside(box, them).sum() for box, them in zip(around, people, strict=True)])
        speeds = np.linalg.norm(np.diff(boxes, axis=0, append=boxes[-1:] + 9)[:, :2], axis=1) / widths(boxes)
        flaws = _BALL.near_player * (inside > 0) + _BALL.speed * np.minimum(speeds, _BALL.top_speed)
        flaws -= np.log(widths(boxes))
        flaws += _BALL.unseen * (~real.seen | at_border(around, scene.size))
        best = np.argsort(flaws + inside, kind="stable")[: 2 * _BALL.most_sprites]
        for row in best[inside[best] > 0]:
            bodies = self.footage.matte(real.frame[row]).bodies(window(around[row], scene.size))
            flaws[row] += _BALL.on_player * bodies.mean()
        cut = [self._cut(int(real.frame[row]), float(flaws[row])) for row in best]
        limit = min(sprite.flaw for sprite in cut) + _BALL.above_best
        good = sorted((sprite for sprite in cut if sprite.flaw < limit), key=lambda sprite: sprite.flaw)
        good = sorted(good[: _BALL.most_sprites], key=lambda sprite: sprite.frame)
        return good + good[-2:0:-1]

    def _cut(self, frame: int, flaw: float) -> Sprite:
        scene, box = self._real, self.footage.boxes[frame]
        place = window(grown(box, 1.6, 0.7, 0.9), scene.size)
        picture, empty = scene.frames[frame][place], self.footage.ground(frame, place)
        radii, radius = radii_from(box, place), float(widths(box)) / 2
        shadow = shading(picture, empty)[1] & (picture.sum(axis=2) < empty.sum(axis=2))
        differs = largest_channel(cv2.absdiff(picture, empty)) > STRONG
        solid = (radii < 0.8 + 0.4 / radius) | ((radii < 0.95 + 0.4 / radius) & differs & ~shadow)
        theirs = self.footage.matte(frame).labels[place] > 0
        usable = ~theirs & joined_to((shadow & differs) | dilated(solid, 2), solid)
        corner = corner_of(place)
        cast = Shadow(picture, empty, dilated(usable, 1), solid, box - np.tile(corner, 2), np.zeros(2))
        # A painted line under it comes along in its outline, and a ball in the air brings no shadow.
        pattern = float(np.ptp(empty[radii < 2], axis=0).max())
        flaw += pattern / 100 + _BALL.no_shadow * (cast.shade.max() < _BALL.least_shade)
        return Sprite(
            -1,
            frame,
            body=cutout.body_layer(picture, empty, solid),
            shadow=cast,
            ground=empty,
            anchor=np.array([(box[0] + box[2]) / 2, box[3]]) - 0.5 - corner,
            height=_HEIGHT * radius,
            velocity=np.zeros(2),
            flaw=flaw,
        )
