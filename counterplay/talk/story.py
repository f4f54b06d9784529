"""All that a talk knows of one play: its footage, where everyone is in it, and the verdict."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from counterplay.core.arrays import Array, Image
from counterplay.core.parallel import together
from counterplay.core.progress import steps
from counterplay.core.tracks import Role, Tracks
from counterplay.io.video.clip import stack_frames
from counterplay.motion.passage import Passage
from counterplay.motion.resolve import passages_of, with_ball
from counterplay.motion.trajectories import Trajectories
from counterplay.scene.sound import sound_of
from counterplay.tactics.verdict import first_change, moved_by, verdict_of
from counterplay.talk.names import Names
from counterplay.talk.steadying import Steadying
from counterplay.talk.storyboard import Footage
from counterplay.trackers.ball.storage import ball_of


@dataclass(frozen=True, eq=False)
class Version:
    """Who is where in one kind of footage."""

    passage: Passage
    #: Each id's (frames, 2) metres and their boxes, with the referees.
    paths: dict[int, Array]
    tracks: Tracks


class Story:
    """`render(ghost)` gives the what-if's frames, or the ghost's, and is called only once they are shown.

    Attributes:
        subjects: The players whom the play is about.
        choice: The frame in which the what-if parts from the real play.
        is_ghost: Whether the ghost stands in for the what-if.
    """

    def __init__(
        self,
        resolved: Trajectories,
        render: Callable[[bool], Iterable[Image]],
        *,
        is_ghost: bool = False,
    ) -> None:
        if resolved.ball is None:
            resolved = with_ball(resolved, ball_of(resolved.scene.stored))
        self.scene, self.field = resolved.scene, resolved.field
        self.ground = Steadying(self.field)
        self.is_ghost = is_ghost
        self.kicks = resolved.ball.kicks if resolved.ball else ()
        self.moved = [
            each for each in (*resolved.play.players, *resolved.changes) if each in moved_by(resolved)
        ]
        receivers = [kick.kicker if kick.receiver is None else kick.receiver for kick in self.kicks]
        self.moved = list(dict.fromkeys(self.moved))
        self.subjects = [each for each in dict.fromkeys([*self.moved, *receivers]) if each is not None]
        #: What the user calls the players, and what the talk does.
        self.lineup, self.names = resolved.lineup, Names(resolved.lineup, self.subjects)
        self.resolved = replace(resolved, lineup=self.names)
        self.verdict = verdict_of(self.resolved)
        real, (what_if, *_) = passages_of(resolved)
        self.choice = first_change(real, what_if) or 0
        self.versions = self._versions(real, what_if)
        self._render, self._frames = render, dict[Footage, Array]()

    @cached_property
    def sound(self) -> Array | None:
        return sound_of(self.scene)

    def load(self, footage: Footage) -> None:
        """Decode all that its pictures need, before several threads would each do so."""
        together(lambda: self.frames(footage), lambda: (self.scene.background, self.scene.mattes))

    def frames(self, footage: Footage) -> Array:
        if footage == "real":
            return self.scene.frames
        if footage not in self._frames:
            count = self.scene.frame_count
            pictures = steps(self._render(footage == "ghost"), "Making the what-if", count)
            self._frames[footage] = stack_frames(pictures, count)
        return self._frames[footage]

    def _versions(self, real: Passage, what_if: Passage) -> dict[Footage, Version]:
        resolved, filmed, paths = self.resolved, self.scene.tracks, self.field.real_paths
        scripted = Tracks.concatenate([resolved.tracks, filmed[filmed.role == Role.REFEREE]])
        # Beside a ghost everyone else is as filmed, and a drawing of its player is of the ghost.
        haunted = paths | {each: resolved.paths[each] for each in self.moved if each in resolved.paths}
        ghosts = Tracks.concatenate([filmed, resolved.tracks[np.isin(resolved.tracks.id, self.moved)]])
        absent = {each: when for each, when in self.field.long_absences.items() if each not in self.moved}
        beside = Passage.of(self.field, haunted, resolved.ball, resolved.copies).without(absent)
        return {
            "real": Version(real, paths, filmed),
            "what_if": Version(what_if, resolved.paths, scripted),
            "ghost": Version(beside, haunted, ghosts),
        }
