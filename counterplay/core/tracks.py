"""`Tracks`: the box of each tracked person in each frame."""

from __future__ import annotations

import hashlib
import logging
import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from counterplay.core.arrays import Array, Boxes, Size
from counterplay.core.wording import counted

if TYPE_CHECKING:
    from supervision import Detections

log = logging.getLogger(__name__)


class Role(IntEnum):
    """What a box holds, as in `tracks[tracks.role == Role.REFEREE]`."""

    PLAYER = 0
    REFEREE = 1
    BALL = 2


#: The first that matches a label's words counts, so that a "basketball player" is no ball.
_ROLE_WORDS = {
    Role.REFEREE: r"\b(referee|ref|umpire|official|lines(m[ae]n|wom[ae]n|person)|judge"
    r"|schiedsrichter|[aá]rbitr[eo])s?\b",
    Role.PLAYER: r"\b(player|person|people|pedestrian|athlete|team|(goal)?keeper|goalie|gk"
    r"|spieler|torwart|joueur|gardien|jugador|portero|giocatore|portiere|jogador|goleiro)s?\b|^$",
    Role.BALL: r"(ball|puck|shuttlecock|\b(ballon|balle|bal[oó]n|pelota|palla|pallone|bola))s?$",
}


def role_of(label: str) -> Role | None:
    words = " ".join(re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", label))).lower()
    return next((role for role, known in _ROLE_WORDS.items() if re.search(known, words)), None)


def roles_of(labels: ArrayLike, source: object) -> Array:
    """The role that each label stands for. A notice names the labels of `source` that stand for none."""
    names, rows = np.unique(np.asarray(labels, dtype=str), return_inverse=True)
    roles = {name: role_of(name) for name in names.tolist()}
    if unknown := [repr(name) for name, role in roles.items() if role is None]:
        notice = "%s: boxes labelled %s count as players. If they are not, delete them or label them referee."
        log.warning(notice, source, ", ".join(unknown[:10]))
    return np.array([role or Role.PLAYER for role in roles.values()], dtype=np.int8)[rows]


@dataclass(frozen=True, eq=False, init=False)
class Tracks:
    """Tracked boxes as parallel arrays, one row for each box. Index it with a mask, a slice or rows.

    Attributes:
        frame: Counted from 0.
        id: The track that the box belongs to.
        box: (rows, 4) corners x1, y1, x2, y2, as fractions of the picture's width and height.
        confidence: The detector's, or 1.
        role: A `Role`.
        seen: False where a box was filled in rather than observed.

    Example:
        ```python
        tracks = Tracks(frame=[0, 1], id=3, box=[[0.1, 0.2, 0.15, 0.4], [0.11, 0.2, 0.16, 0.4]])
        tracks[tracks.frame > 0].pixels((1280, 720))
        ```
    """

    frame: Array
    id: Array
    box: Boxes
    confidence: Array
    role: Array
    seen: Array

    def __init__(
        self,
        frame: ArrayLike,
        id: ArrayLike,
        box: ArrayLike,
        confidence: ArrayLike = 1.0,
        role: ArrayLike = Role.PLAYER,
        seen: ArrayLike = True,
    ) -> None:
        corners = np.array(box, dtype=np.float64)
        if corners.size == 0:
            corners = corners.reshape(0, 4)
        if corners.ndim != 2 or corners.shape[1] != 4:
            raise ValueError(f"box must have the shape (rows, 4), not {corners.shape}")
        if not np.isfinite(corners).all():
            raise ValueError("box holds a value that is not finite")
        object.__setattr__(self, "box", corners)
        for name, values, dtype in (
            ("frame", frame, np.int64),
            ("id", id, np.int64),
            ("confidence", confidence, np.float64),
            ("role", role, np.int8),
            ("seen", seen, np.bool_),
        ):
            column = np.asarray(values, dtype=dtype)
            if column.shape not in ((), (len(corners),)):
                raise ValueError(f"{name} has the shape {column.shape}, but there are {len(corners)} boxes")
            object.__setattr__(self, name, np.broadcast_to(column, len(corners)).copy())

    @classmethod
    def from_pixels(
        cls, frame: ArrayLike, id: ArrayLike, box: ArrayLike, size: Size, **columns: ArrayLike
    ) -> Tracks:
        """As `Tracks(...)`, with the corners in pixels of a picture of `size`."""
        return cls(frame, id, np.reshape(box, (-1, 4)) / np.tile(size, 2), **columns)

    @classmethod
    def from_detections(cls, frames: Iterable[Detections], size: Size) -> Tracks:
        """Read supervision's tracked detections, less those that the tracker has not confirmed (id -1).

        Args:
            frames: One `sv.Detections` for each frame from 0. Roles come from `data["class_name"]`.
            size: The picture's width and height in pixels.

        Returns:
            The tracks, sorted by frame and id.

        Example:
            ```python
            tracks = Tracks.from_detections(detections, (1280, 720))
            detections = tracks.to_detections((1280, 720))
            ```
        """
        parts: list[Tracks] = []
        labels: list[str] = []
        for index, found in enumerate(frames):
            if len(found) == 0:
                continue
            if found.tracker_id is None:
                raise ValueError(f"The detections of frame {index} have no tracker_id. Track them first.")
            confidence = 1.0 if found.confidence is None else found.confidence
            parts.append(cls.from_pixels(index, found.tracker_id, found.xyxy, size, confidence=confidence))
            labels.extend(found.data.get("class_name", [""] * len(found)))
        tracks = cls.concatenate(parts).replace(role=roles_of(labels, "The detections"))
        return tracks[tracks.id != -1].sorted()

    @classmethod
    def concatenate(cls, parts: Iterable[Tracks]) -> Tracks:
        """The rows of all parts, in order."""
        columns = [vars(part) for part in (cls([], [], []), *parts)]
        return cls(**{name: np.concatenate([part[name] for part in columns]) for name in columns[0]})

    def __len__(self) -> int:
        return len(self.frame)

    def __getitem__(self, rows: Array | slice) -> Tracks:
        chosen = object.__new__(Tracks)  # rows of checked columns need no new check
        vars(chosen).update({name: column[rows] for name, column in vars(self).items()})
        if chosen.box.ndim != 2:
            raise TypeError("Tracks are indexed by a slice, a mask or an array of rows")
        return chosen

    def __repr__(self) -> str:
        return f"Tracks({counted(len(self), 'box', 'boxes')}, {counted(len(self.ids), 'id')})"

    @property
    def ids(self) -> list[int]:
        """Each id once, in rising order."""
        return np.unique(self.id).tolist()

    @property
    def players(self) -> Tracks:
        """The rows of players, without referees and the ball."""
        return self[self.role == Role.PLAYER]

    def of(self, track_id: int) -> Tracks:
        """One track, in order of frame."""
        return self[self.id == track_id].sorted()

    def at(self, frame: int) -> Tracks:
        """The rows of one frame, as in `tracks.at(40).id`."""
        return self[self.frame == frame]

    def sorted(self) -> Tracks:
        """The rows in order of frame, and then of id."""
        return self[np.lexsort((self.id, self.frame))]

    def replace(self, **columns: ArrayLike) -> Tracks:
        """A copy with other columns, as in `tracks.replace(frame=tracks.frame + 1)`."""
        return Tracks(**(vars(self) | columns))

    def pixels(self, size: Size) -> Boxes:
        """The (rows, 4) corners in a picture of this width and height, as in `tracks.pixels(scene.size)`."""
        return self.box * np.tile(size, 2)

    def to_detections(self, size: Size) -> list[Detections]:
        """One of supervision's `Detections` for each frame from 0 to the last. The class is the role."""
        from supervision import Detections

        names = np.array([role.name.lower() for role in Role])
        return [
            Detections(
                xyxy=rows.pixels(size),
                confidence=rows.confidence,
                class_id=rows.role.astype(int),
                tracker_id=rows.id,
                data={"class_name": names[rows.role]},
            )
            for rows in map(self.at, range(self.frame.max(initial=-1) + 1))
        ]

    def fingerprint(self) -> str:
        """A short digest that changes when a box or an id does, but not with the order of rows."""
        rows = self.sorted()
        table = np.column_stack([rows.frame, rows.id, np.rint(rows.box * 1e6)]).astype("<i8")
        return hashlib.sha256(table.tobytes()).hexdigest()[:16]
