"""What the formats share: what a reader is told, what it returns, and the checks on every box."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path

import numpy as np

from counterplay.core.arrays import Array, Boxes, Size
from counterplay.core.errors import BoxFileError
from counterplay.core.limits import FARTHEST_PIXEL, LAST_FRAME, MOST_TRACKS, PICTURE_LIMIT, is_too_large
from counterplay.core.tracks import Tracks
from counterplay.core.wording import counted

log = logging.getLogger(__name__)

#: The id that trackers give to a box they have not confirmed.
UNTRACKED = -1
#: Letters of a label that are read. In an array, every label takes the room of the longest.
LONGEST_LABEL = 60


@dataclass(frozen=True)
class BoxSource:
    """A file, and what the user said about it."""

    path: Path
    format: str | None = None
    size: Size | None = None
    first_frame: int | None = None
    override_size: bool = False
    #: The video's, as a hint for what cannot be read without a size. It never becomes `BoxFile.size`.
    video_size: Size | None = None
    #: What the public function that reads it calls `format`, for messages.
    format_name: str = "format"

    def error(self, problem: str, place: str | None = None) -> BoxFileError:
        return BoxFileError(f"{self.path}, {place}: {problem}" if place else f"{self.path}: {problem}")

    def warn(self, notice: str) -> None:
        log.warning("%s: %s", self.path, notice)

    def check_count(self, count: int, most: int, what: str) -> None:
        if count > most:
            raise self.error(
                f"it has {count:,} {what}, over the limit of {most:,}. "
                "Split it, as into one file for each half or play."
            )

    def stated_size(self, width: int, height: int) -> Size | None:
        """None where the file leaves it at 0."""
        if min(width, height) <= 0:
            return None
        if is_too_large((width, height)):
            raise self.error(f"the picture's size that it states is over {PICTURE_LIMIT}. Mend it.")
        return width, height


@dataclass(frozen=True)
class BoxFile:
    """A file's boxes in its own unit, so that pixels can become other pixels where no size is known."""

    path: Path
    format: str
    #: Frames from 0, and corners: in pixels if `in_pixels`, otherwise in fractions.
    rows: Tracks
    in_pixels: bool = False
    size: Size | None = None
    #: Whether a confidence of 0 is MOTChallenge's mark for a box that scoring ignores.
    has_ignored: bool = False
    #: What the file states of the video that it was made on: its rate and its number of frames.
    fps: Fraction | None = None
    frame_count: int | None = None
    #: Only every `step`th frame was labelled.
    step: int = 1

    def scored(self) -> "BoxFile":
        """Without the boxes that are marked to be ignored."""
        if not self.has_ignored:
            return self
        ignored = self.rows.confidence == 0
        boxes = counted(ignored.sum(), "box that is", "boxes that are")
        BoxSource(self.path).warn(f"left out {boxes} marked to be ignored (0 in the seventh column).")
        return replace(self, rows=self.rows[~ignored], has_ignored=False)

    def fractions(self) -> Tracks:
        return self.rows.replace(box=self.rows.box / self._scale()) if self.in_pixels else self.rows

    def pixels(self) -> Tracks:
        return self.rows if self.in_pixels else self.rows.replace(box=self.rows.box * self._scale())

    def _scale(self) -> Array:
        if self.size is None and len(self.rows):
            raise BoxFileError(
                f"{self.path} holds {'pixels' if self.in_pixels else 'fractions'} ({self.format} format), "
                "and does not say how large the picture is. Give `size=(W, H)`, such as `size=(1280, 720)`."
            )
        return np.tile(self.size or (1, 1), 2)


@dataclass(frozen=True)
class BoxRows:
    """Boxes as a file has them, and where it has each, for the messages."""

    source: BoxSource
    place: Callable[[int], str]
    frame: Array
    id: Array
    box: Boxes

    def refuse(self, bad: Array, problem: Callable[[int], str]) -> None:
        if bad.any():
            row = int(bad.argmax())
            raise self.source.error(problem(row), self.place(row))

    def check(self, inverted: str) -> None:
        """Raise for the first row that is no box. `inverted` says that in the format's own terms."""
        frame, ids, box = self.frame, self.id, self.box
        whole = "Make it a whole number, 0 or more."
        self.refuse(~_is_count(frame), lambda row: f"frame is {frame[row]:g}. {whole}")
        self.refuse(~_is_count(ids) & (ids != UNTRACKED), lambda row: f"id is {ids[row]:g}. {whole}")
        late = f"over the limit of {LAST_FRAME:,}. Count frames from 0 or 1."
        self.refuse(frame > LAST_FRAME, lambda row: f"frame is {frame[row]:.0f}, {late}")
        is_far = np.abs(box).max(axis=1) > FARTHEST_PIXEL
        self.refuse(is_far, lambda _: "the box lies far outside any picture. Mend or delete it.")
        self.source.check_count(len(np.unique(ids)), MOST_TRACKS, "tracks")
        self.refuse(np.any(box[:, 2:] < box[:, :2], axis=1), lambda _: f"the box is inverted: {inverted}")
        order = np.lexsort((ids, frame))
        repeats = (np.diff(frame[order]) == 0) & (np.diff(ids[order]) == 0) & (ids[order[1:]] != UNTRACKED)
        earlier = np.full(len(order), -1)
        earlier[order[1:][repeats]] = order[:-1][repeats]
        self.refuse(
            earlier >= 0,
            lambda row: (
                f"id {ids[row]:.0f} is already in frame {frame[row]:.0f}, on {self.place(earlier[row])}. "
                "Keep one of the two."
            ),
        )

    def tracks(self, first_frame: int, confidence: Array | float = 1.0, role: Array | int = 0) -> Tracks:
        """The checked rows, sorted and counted from 0, without those that belong to no track."""
        tracks = Tracks(self.frame - first_frame, self.id, self.box, confidence, role)
        loose = tracks.id == UNTRACKED
        if loose.any():
            if loose.all():
                raise self.source.error(
                    "no box has a track id, so these are detections, not tracks. Run a tracker on them first."
                )
            boxes = counted(loose.sum(), "box that belongs", "boxes that belong")
            self.source.warn(f"left out {boxes} to no track (id -1, or none).")
            tracks = tracks[~loose]
        return tracks.sorted()


def corners(left_top_width_height: Array) -> Boxes:
    origin, extent = left_top_width_height[:, :2], left_top_width_height[:, 2:]
    with np.errstate(over="ignore"):  # `BoxRows.check` refuses such a box
        return np.hstack([origin, origin + extent])


def decimal(value: float, places: int = 3) -> str:
    """With no trailing zeros, so that numbers which were read come out as they went in."""
    return f"{value:z.{places}f}".rstrip("0").rstrip(".")


def _is_count(values: Array) -> Array:
    return (values >= 0) & (values < 2**53) & (values == np.floor(values))
