"""What one frame of a calibrated scene says for certain."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from counterplay.core.arrays import Array, Boxes
from counterplay.core.boxes import at_border, feet
from counterplay.core.tracks import Tracks
from counterplay.courts.calibration.cameras import Calibration
from counterplay.courts.flight import point_above
from counterplay.questions.ball import ball_point

#: Metres above the floor. Boxes do not show it, so it is assumed, and each question says so.
PELVIS_HEIGHT = 0.95
#: What a place may be off by: so many metres, and the ground that so many pixels cover.
_SLACK_METRES, _SLACK_PIXELS = 0.15, 1.5
#: A box whose top is lower or higher than this is not that of a whole, upright person.
_STATURES = (1.3, 2.5)


@dataclass(frozen=True, eq=False)
class Subject:
    name: str
    #: A player's pelvis, or the ball's centre.
    point: Array
    #: In metres.
    doubt: float
    #: Of a player's highest point, or of a ball in flight. None where it would only be an assumption.
    height: float | None
    is_ball: bool = False

    @property
    def point_name(self) -> str:
        return self.name if self.is_ball else f"the pelvis of {self.name}"


@dataclass(frozen=True, eq=False)
class FrameFacts:
    calibration: Calibration
    frame: int
    #: In pixels, of everyone who gets a number in the picture.
    boxes: dict[int, Boxes]
    #: Those of them whose places are known.
    players: list[Subject]
    ball: Subject | None
    #: Where the ball was seen, which may be known though its place is not.
    ball_pixel: Array | None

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
        whole = present[present.seen & ~at_border(corners, calibration.size)].ids
        placed = (
            _player(calibration, frame, number, boxes[number], paths[number][frame]) for number in whole
        )
        pixels = ball.pixels(calibration.size).reshape(-1, 2, 2).mean(axis=1)
        subject = None
        if known := ball_point(calibration, frame, fps, ball.frame, pixels, corners):
            point, spread, flying = known
            height = float(point[2] - calibration.court.floor) if flying else None
            subject = Subject("the ball", point, spread + doubt_at(calibration, frame, point), height, True)
        seen_at = next(iter(pixels[ball.frame == frame]), None)
        return cls(calibration, frame, boxes, list(filter(None, placed)), subject, seen_at)

    @property
    def subjects(self) -> list[Subject]:
        return [*self.players, *filter(None, [self.ball])]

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


def _player(calibration: Calibration, frame: int, number: int, box: Boxes, place: Array) -> Subject | None:
    if not np.isfinite(doubt := doubt_at(calibration, frame, place)):
        return None
    floor, top = calibration.court.floor, [feet(box)[0], box[1]]
    height = float(point_above(calibration, frame, top, calibration.project(frame, place))[2] - floor)
    if not _STATURES[0] < height < _STATURES[1]:
        return None
    return Subject(f"Player {number}", np.append(place, floor + PELVIS_HEIGHT), doubt, height)
