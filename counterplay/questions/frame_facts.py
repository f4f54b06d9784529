"""What one frame of a calibrated scene says for certain."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from random import Random

import numpy as np

from counterplay.bodies.fitting import Fit
from counterplay.core.arrays import Array, Boxes, Mask
from counterplay.core.boxes import at_border, feet, share_inside
from counterplay.core.tracks import Tracks
from counterplay.courts.calibration.cameras import Calibration
from counterplay.courts.flight import point_above
from counterplay.questions.ball import ball_point
from counterplay.questions.players import Player, Standing, Subject

#: What a place may be off by: so many metres, and the ground that so many pixels cover.
_SLACK_METRES, _SLACK_PIXELS = 0.15, 1.5
#: A box whose top is lower or higher than this is not that of a whole, upright person.
_STATURES = (1.3, 2.5)
#: The share of a box that nearer people's boxes may cover.
_MOST_COVERED = 0.5


@dataclass(frozen=True, eq=False)
class FrameFacts:
    calibration: Calibration
    frame: int
    #: In pixels, of everyone who gets a number in the picture.
    boxes: dict[int, Boxes]
    #: Those of them whose places are known.
    standing: dict[int, Standing]
    ball: Subject | None
    #: Where the ball was seen, which may be known though its place is not.
    ball_pixel: Array | None
    #: The same people, after `with_bodies`.
    players: tuple[Player, ...] = ()

    @classmethod
    def at(
        cls,
        frame: int,
        calibration: Calibration,
        fps: float,
        players: Tracks,
        paths: Mapping[int, Array],
        ball: Tracks,
    ) -> "FrameFacts":
        """`paths` are the players' `ground_paths`."""
        present, ball = players.at(frame), ball[ball.seen].sorted()
        corners = present.pixels(calibration.size)
        boxes = dict(zip(present.id.tolist(), corners, strict=True))
        whole = present[present.seen & ~at_border(corners, calibration.size) & ~_is_hidden(corners)].ids
        placed = {each: _standing(calibration, frame, boxes[each], paths[each][frame]) for each in whole}
        standing = {number: each for number, each in placed.items() if each}
        pixels = ball.pixels(calibration.size).reshape(-1, 2, 2).mean(axis=1)
        subject = None
        if known := ball_point(calibration, frame, fps, ball.frame, pixels, corners):
            point, spread, flying = known
            height = float(point[2] - calibration.court.floor) if flying else None
            subject = Subject("the ball", point, spread + doubt_at(calibration, frame, point), height)
        seen_at = next(iter(pixels[ball.frame == frame]), None)
        return cls(calibration, frame, boxes, standing, subject, seen_at)

    def with_bodies(self, fit_of: Callable[[int], Fit], fps: float) -> "FrameFacts":
        players = (
            Player.fitted(number, standing, fit_of(number), self.frame, fps, self.calibration.court.floor)
            for number, standing in self.standing.items()
        )
        return replace(self, players=tuple(each for each in players if np.isfinite(each.point).all()))

    @property
    def subjects(self) -> list[Subject]:
        """The ball, and each player's pelvis and one other part. All parts would make too many pairs."""
        random = Random(self.frame)
        parts = [random.choice(each.parts) for each in self.players if each.parts]
        return [*(each.pelvis for each in self.players), *parts, *filter(None, [self.ball])]

    @property
    def camera(self) -> Array:
        return self.calibration.centres[self.frame]

    def shows(self, place: Array) -> bool:
        pixel = self.calibration.project(self.frame, place)
        return bool(((pixel >= 0) & (pixel < self.calibration.size)).all())


def doubt_at(calibration: Calibration, frame: int, point: Array) -> float:
    """How far off something that was found over this place may be, in metres."""
    farther = calibration.locate(frame, calibration.project(frame, point[:2]) - [0, _SLACK_PIXELS])
    return _SLACK_METRES + float(np.linalg.norm(farther - point[:2]))


def _is_hidden(boxes: Boxes) -> Mask:
    is_nearer = boxes[:, 3] > boxes[:, None, 3]
    return (share_inside(boxes[:, None], boxes) * is_nearer).sum(axis=1) > _MOST_COVERED


def _standing(calibration: Calibration, frame: int, box: Boxes, place: Array) -> Standing | None:
    if not np.isfinite(doubt := doubt_at(calibration, frame, place)):
        return None
    floor, top = calibration.court.floor, [feet(box)[0], box[1]]
    height = float(point_above(calibration, frame, top, calibration.project(frame, place))[2] - floor)
    if not _STATURES[0] < height < _STATURES[1]:
        return None
    return Standing(place, doubt, height)
