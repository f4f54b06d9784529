"""What the exports share: a play fitted to a method's picture and length."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from counterplay.conditioning.inputs import GeneratorInputs, plain_prompt
from counterplay.core.arrays import Array, Boxes, Image, Mask, Size
from counterplay.core.boxes import middles
from counterplay.core.pictures import resized, scaled_size
from counterplay.scene.folder import Scene

FIRST_FRAME = "first_frame.png"
#: Enough to take 16:9 to 3:2. A picture that would be squeezed further gets bars instead.
_MOST_STRETCH = 1.2
#: Thin lines and exact colours must survive the encoder.
CRISP = 6


@dataclass(frozen=True)
class ExportFormat:
    #: None if it takes a picture of any size.
    size: Size | None
    frames: int
    fps: int
    #: Writes its files into a draft folder. Job files name them as they will lie in the second, the real one.
    write: Callable[["Export", Path, Path], None]
    #: Most methods know a player only by their look in the first frame.
    takes_entrants: bool = False
    needs_torch: bool = False


@dataclass(frozen=True)
class Export:
    """The whole play, first frame to last, on the method's frames and in its pixels."""

    scene: Scene
    inputs: GeneratorInputs
    method: ExportFormat

    @property
    def size(self) -> Size:
        return self.method.size or self.scene.size

    @property
    def prompt(self) -> str:
        """In plain words. Its fixed start also keeps a spreadsheet from taking it for a formula."""
        return plain_prompt(self.inputs.trajectories.sport, self.inputs.trajectories.instruction)

    @cached_property
    def window(self) -> tuple[int, int, int, int]:
        """The corners of the scene's picture within the method's."""
        scales = np.divide(self.size, self.scene.size)
        stretched = scales.max() <= _MOST_STRETCH * scales.min()
        width, height = self.size if stretched else scaled_size(self.scene.size, scales.min())
        left, top = (self.size[0] - width) // 2, (self.size[1] - height) // 2
        return left, top, left + width, top + height

    @cached_property
    def players(self) -> list[int]:
        """Those whom the method can follow, in the order of their points or colours."""
        if self.method.takes_entrants:
            return self.inputs.players
        first = self.inputs.trajectories.tracks.at(0)
        centres = middles(first.box)
        inside = np.all((centres >= 0) & (centres < 1), axis=1)
        shown = set(first[inside].ids) & set(self.scene.tracks.at(0).ids)
        return [player for player in self.inputs.players if player in shown]

    @cached_property
    def first_frame(self) -> Image:
        return self.fitted(self.inputs.first_frame)

    def fitted(self, picture: Image, resize: Callable[[Image, Size], Image] = resized) -> Image:
        left, top, right, bottom = self.window
        canvas = np.zeros((*self.size[::-1], 3), np.uint8)
        canvas[top:bottom, left:right] = resize(picture, (right - left, bottom - top))
        return canvas

    def boxes(self, frames: Array) -> tuple[Boxes, Mask]:
        """(frames, players, 4) at the method's `frames`, which may be fractions, and who is in view."""
        moments = frames * (self.scene.frame_count - 1) / (self.method.frames - 1)
        tracks = [self.inputs.trajectories.tracks.of(player) for player in self.players]
        shares = np.array([[np.interp(moments, own.frame, side) for side in own.box.T] for own in tracks])
        origin, corner = np.reshape(self.window, (2, 2))
        boxes = shares.transpose(2, 0, 1) * np.tile(corner - origin, 2) + np.tile(origin, 2)
        return boxes, np.column_stack([np.isin(moments.round(), own.frame) for own in tracks])

    def points(self, frames: Array) -> tuple[Array, Mask]:
        """(frames, players, 2): the middle of each box, which lies on the body where the feet may not."""
        boxes, present = self.boxes(frames)
        points = middles(boxes)
        return points, present & ((points >= self.window[:2]) & (points < self.window[2:])).all(axis=-1)

    def outlines(self, ground: int, colours: Array, thickness: int) -> Iterator[Image]:
        """Every frame after the first: each player's box in their colour, on a grey level."""
        for boxes, present in zip(*self.boxes(np.arange(1, self.method.frames)), strict=True):
            canvas = np.full((*self.size[::-1], 3), ground, np.uint8)
            for box, colour in zip(boxes[present].round().astype(int), colours[present], strict=True):
                cv2.rectangle(canvas, box[:2].tolist(), box[2:].tolist(), colour.tolist(), thickness)
            yield canvas

    def notices(self) -> Iterator[str]:
        """What was changed to fit, and what the method cannot be told."""
        scene, method = self.scene, self.method
        real, made = (scene.frame_count - 1) / scene.fps, (method.frames - 1) / method.fps
        if abs(made / real - 1) > 0.01:
            yield (
                f"The play's {real:.2f} s are spread over {method.frames} frames, which last {made:.2f} s at "
                f"{method.fps} fps. Show the result at {(method.frames - 1) / real:.4g} fps for real speed."
            )
        if self.size != scene.size:
            fit = "resized to" if self.window == (0, 0, *self.size) else "set between black bars in"
            yield "The {}x{} picture is {} {}x{}.".format(*scene.size, fit, *self.size)
        if self.inputs.trajectories.has_kicks:
            yield "The play's passes and shots are left out, since this method is told only of players."
        if late := sorted(set(self.inputs.players) - set(self.players)):
            yield (
                "Left out, since this method follows only what the first frame shows: "
                f"player {', '.join(map(str, late))}."
            )
