"""The five mends, each as a new id for every box."""

import re
from abc import ABC, abstractmethod
from dataclasses import asdict, dataclass
from numbers import Integral
from typing import Any

import numpy as np

from counterplay.core.arrays import Array, Mask
from counterplay.core.errors import SceneError
from counterplay.core.tracks import Tracks
from counterplay.mending.bridging import boxes_between
from counterplay.mending.overlap import Overlap, player_under
from counterplay.scene.folder import Scene
from counterplay.scene.revisions import GONE

#: Seconds for which two tracks of one player may be on two people, as one drifts onto another before it ends.
_LONGEST_APART = 0.4


@dataclass(frozen=True)
class Relabelling:
    """What a mend does. The arrays have an entry for each row of the scene's tracks."""

    #: Who is in that box, or `GONE`.
    ids: Array
    #: The team of each player for whom it is new.
    teams: dict[int, int | None]
    #: The boxes that go because the player has another in that frame.
    doubles: Mask | None = None
    #: Whose pixels those in the box are, where not simply `ids`'.
    owners: Array | None = None
    #: Boxes for frames in which the player had none.
    added: Tracks | None = None


@dataclass(frozen=True)
class Mend(ABC):
    """A correction of a scene's tracks, for `mend_tracks`. Ids are those of the scene's `preview.png`.

    Example:
        `mend_tracks(scene, Join(3, 12), Delete(9))`
    """

    def __post_init__(self) -> None:
        for name, value in asdict(self).items():
            if isinstance(value, Integral) and not isinstance(value, bool):
                object.__setattr__(self, name, int(value))
            elif (name, value) != ("team", None):
                raise SceneError(f"{type(self).__name__}: `{name}` is {value!r}. Give a whole number.")

    @abstractmethod
    def relabel(self, scene: Scene) -> Relabelling:
        """Raises a `SceneError` if the mend does not fit the scene."""

    def content(self) -> dict[str, Any]:
        """Its kind and arguments, as the scene stores them."""
        return {"kind": next(name for name, kind in KINDS.items() if isinstance(self, kind)), **asdict(self)}


@dataclass(frozen=True)
class Join(Mend):
    """The tracks `keep` and `other` are one player, who keeps the first id: `Join(3, 14)`.

    A gap of up to 3 s is filled with a straight run. Tracks that lie apart for over 0.4 s are refused.
    """

    keep: int
    other: int

    def __str__(self) -> str:
        return f"Joined {self.other} to {self.keep}"

    def relabel(self, scene: Scene) -> Relabelling:
        tracks, (kept, other) = scene.tracks, _pair(scene, self.keep, self.other)
        overlap = Overlap(scene, kept, other)
        apart = overlap.frames[overlap.on_two_people]
        if len(apart) > _LONGEST_APART * scene.fps:
            raise SceneError(
                f"Players {self.keep} and {self.other} are in different places from {_when(scene, apart[0])} "
                f"to {_when(scene, apart[-1])}, so they are two people. "
                "Split off the part that is one player."
            )
        ids, team = np.where(tracks.id == self.other, self.keep, tracks.id), scene.teams[self.keep]
        takes_second = np.isin(tracks.frame, overlap.frames[overlap.takes_second])
        dropped = np.where(takes_second, self.keep, self.other)
        doubles = np.isin(tracks.frame, overlap.frames) & (tracks.id == dropped)
        owners, strays = ids.copy(), doubles & np.isin(tracks.frame, overlap.frames[overlap.has_left])
        owners[strays] = player_under(scene, tracks[strays], [self.keep, self.other])
        teams = {self.keep: scene.teams[self.other] if team is None else team}
        return Relabelling(ids, teams, doubles, owners, added=boxes_between(scene, kept, other))


@dataclass(frozen=True)
class Split(Mend):
    """From `frame` on, the track of `player` follows someone else, who gets a new id: `Split(3, 50)`."""

    player: int
    frame: int

    def __str__(self) -> str:
        return f"Split {self.player} at frame {self.frame}"

    def relabel(self, scene: Scene) -> Relabelling:
        tracks, (first, last) = scene.tracks, _track(scene, self.player).frame[[0, -1]]
        if not first < self.frame <= last:
            raise SceneError(
                f"Player {self.player} is in view from {_when(scene, first)} to {_when(scene, last)}, so a "
                f"split at {_when(scene, self.frame)} leaves one part empty. Choose a moment between those."
            )
        earlier = [player for revision in scene.manifest.revisions for player in revision.players]
        new = max([*scene.manifest.people, *earlier]) + 1
        later = (tracks.id == self.player) & (tracks.frame >= self.frame)
        return Relabelling(np.where(later, new, tracks.id), {new: scene.teams[self.player]})


@dataclass(frozen=True)
class Swap(Mend):
    """From `frame` on, the tracks of `player` and `other` are mixed up: `Swap(3, 7, 50)`."""

    player: int
    other: int
    frame: int = 0

    def __str__(self) -> str:
        return f"Swapped {self.player} and {self.other} from frame {self.frame}"

    def relabel(self, scene: Scene) -> Relabelling:
        tracks, pair = scene.tracks, (self.player, self.other)
        last = max(track.frame[-1] for track in _pair(scene, *pair))
        if not 0 <= self.frame <= last:
            raise SceneError(
                f"Players {self.player} and {self.other} cannot be swapped at {_when(scene, self.frame)}. "
                f"Choose a moment from the scene's start to {_when(scene, last)}, when one is last in view."
            )
        swapped = np.isin(tracks.id, pair) & (tracks.frame >= self.frame)
        ids = np.where(swapped, sum(pair) - tracks.id, tracks.id)
        # A track was given the team that it showed for longest, so that goes with most of its boxes.
        teams = {}
        for player in set(pair) & set(ids.tolist()):
            stays = np.mean(tracks.id[ids == player] == player) >= 0.5
            teams[player] = scene.teams[player if stays else sum(pair) - player]
        return Relabelling(ids, teams)


@dataclass(frozen=True)
class Delete(Mend):
    """The track is no player: `Delete(12)`. Whatever it followed becomes part of the background."""

    player: int

    def __str__(self) -> str:
        return f"Deleted {self.player}"

    def relabel(self, scene: Scene) -> Relabelling:
        tracks, _ = scene.tracks, _track(scene, self.player)
        if tracks.players.ids == [self.player]:
            raise SceneError(f"Player {self.player} is the only one left, and a scene needs a player.")
        ids = np.where(tracks.id == self.player, GONE, tracks.id)
        owners = ids.copy()
        owners[ids == GONE] = player_under(scene, tracks[ids == GONE], [self.player])
        return Relabelling(ids, {}, owners=owners)


@dataclass(frozen=True)
class SetTeam(Mend):
    """Put `player` in `team` 0 or 1, or with None in a kit of their own: `SetTeam(3, 1)`."""

    player: int
    team: int | None

    def __str__(self) -> str:
        return f"Put {self.player} in {'no team' if self.team is None else f'team {self.team}'}"

    def relabel(self, scene: Scene) -> Relabelling:
        _track(scene, self.player)
        if self.team not in (0, 1, None):
            raise SceneError(f"There is no team {self.team}. Give 0 or 1, or none for a kit of their own.")
        return Relabelling(scene.tracks.id, {self.player: self.team})


KINDS: dict[str, type[Mend]] = {"join": Join, "split": Split, "swap": Swap, "delete": Delete, "team": SetTeam}


def _track(scene: Scene, player: int) -> Tracks:
    if player in scene.players and (track := scene.tracks.of(player)):
        return track
    cause = f"{player} is a referee" if player in scene.referees else f"{scene.folder} has no player {player}"
    raise SceneError(f"{cause}. The players are {', '.join(map(str, scene.players))}; see its preview.png.")


def _pair(scene: Scene, player: int, other: int) -> tuple[Tracks, Tracks]:
    if player == other:
        raise SceneError(f"Player {player} is given twice. Name two players.")
    return _track(scene, player), _track(scene, other)


def _when(scene: Scene, frame: int) -> str:
    return f"{frame / scene.fps:.2f} s (frame {frame})"


def in_seconds(mend: Mend, fps: float) -> str:
    """For those who gave its moment as a time."""
    return re.sub(r"frame (\d+)", lambda found: f"{int(found[1]) / fps:.2f} s", str(mend))
