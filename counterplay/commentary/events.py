"""What there is to say about a play: its passes, its runs and its end, each with what was measured."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from math import dist
from typing import Literal

import numpy as np

from counterplay.core.arrays import Array
from counterplay.core.curves import runs_of
from counterplay.motion.attack import attacking_team, teams_of
from counterplay.motion.passage import Passage
from counterplay.tactics.assessment import Assessment, Pass, assess
from counterplay.tactics.shots import nearest_gaps
from counterplay.tactics.sports import sport_of
from counterplay.tactics.teams import Sides

Measure = Literal["pass", "room", "offside", "goal", "run", "duration", "speed"]
UNITS: dict[Measure, str] = {"duration": "s", "speed": "m/s"}


@dataclass(frozen=True)
class CommentaryTuning:
    running: float = 0.5  # of the sport's usual pace towards a ball, from which a player runs
    shortest_run: float = 3.0  # metres
    sprint: float = 0.5  # seconds over which a top speed is measured
    fastest: float = 12.0  # m/s, beyond which a track has jumped to someone else
    most_runs: int = 2
    least: float = 0.05  # a figure below it would be said as nothing


TUNING = CommentaryTuning()


@dataclass(frozen=True)
class Event:
    """One thing that happens in a play.

    Attributes:
        kind: A "pass", a "run", a "shot", or the best "chance" of an attack that has no shot.
        start: In seconds.
        end: When the pass arrives or the run ends. A shot or a chance ends as it starts.
        player: The id of who receives, runs, shoots or has the ball.
        passer: An id. None if the ball was loose, and for all but a pass.
        figures: In metres, the length of the "pass" or the "run", the player's "room" to the nearest outfield
            opponent, how far they are "offside", and their distance from the "goal". A run also has its
            "duration" in seconds and its top "speed" in m/s.

    Example:
        `make_commentary("scene").lines[0].event.figures`
    """

    kind: Literal["pass", "run", "shot", "chance"]
    start: float
    end: float
    player: int
    passer: int | None
    figures: dict[Measure, float]

    @property
    def players(self) -> list[int]:
        """The passer, if there is one, and the player."""
        return [each for each in (self.passer, self.player) if each is not None]


def events_of(passage: Passage, start: int = 0, runners: Collection[int] = ()) -> list[Event]:
    """From the frame `start` on, in the order that they end. Runs are those of `runners`, if they run."""
    events, candidates = list[Event](), passage.ids
    if passage.goals is not None:
        team = attacking_team(passage, start)
        attack, sides = assess(passage, team, start), Sides.of(passage, team)
        events += [event for ball in attack.passes if (event := _pass(passage, sides, ball))]
        events += _finish(passage, attack)
        candidates = passage.ids[teams_of(passage) == team]
    longest = _longest_runs(passage, runners, start) or _longest_runs(passage, candidates.tolist(), start)
    # A run comes before the pass or the shot that ends with it.
    return sorted([*longest, *events], key=lambda event: event.end)


def _pass(passage: Passage, sides: Sides, ball: Pass) -> Event | None:
    """None if the receiver is not in view as it arrives."""
    kick, path = round(ball.t * passage.fps), passage.places[:, passage.columns[ball.receiver]]
    arrival = min(kick + round(ball.seconds * passage.fps), len(path) - 1)
    # A filmed pass's `seconds` are kept to what is likely, but its target is where it was received.
    met = kick + np.flatnonzero((path[kick:] == ball.target).all(axis=1))
    if len(met) and not ball.is_scripted:
        arrival = int(met[np.abs(met - arrival).argmin()])
    passer = ball.passer
    if passer is not None and np.isnan(passage.places[kick, passage.columns[passer]]).any():
        passer = None
    origin = ball.origin if passer is None else passage.places[kick, passage.columns[passer]]
    if not (metres := dist(origin, path[arrival])) >= TUNING.least:
        return None
    room = float(nearest_gaps(path[arrival], passage.places[arrival, sides.defence & ~sides.keepers]))
    figures: dict[Measure, float] = {"pass": metres, **_room(passage, room)}
    if (call := ball.offside) and call.is_offside and not call.is_close:
        figures = {"pass": metres, "offside": call.margin}
    return Event("pass", ball.t, arrival / passage.fps, ball.receiver, passer, figures)


def _finish(passage: Passage, attack: Assessment) -> Iterator[Event]:
    """Merely having the ball is worth a line only within range of the goal."""
    furthest = np.inf if attack.shot else sport_of(passage.court).shooting
    if (finish := attack.finish) and finish.player is not None and TUNING.least <= finish.distance < furthest:
        figures: dict[Measure, float] = {"goal": finish.distance, **_room(passage, finish.room)}
        yield Event("shot" if attack.shot else "chance", finish.t, finish.t, finish.player, None, figures)


def _room(passage: Passage, metres: float | None) -> dict[Measure, float]:
    """Nothing if it is so much that someone out of view may well be nearer."""
    is_known = metres is not None and TUNING.least <= metres <= sport_of(passage.court).nearby
    return {"room": metres} if metres and is_known else {}


def _longest_runs(passage: Passage, players: Collection[int], start: int) -> list[Event]:
    runs = filter(None, (_run(passage, player, start) for player in players))
    return sorted(runs, key=lambda run: -run.figures["run"])[: TUNING.most_runs]


def _run(passage: Passage, player: int, start: int) -> Event | None:
    """Their longest stretch without slowing to a walk or leaving the picture."""
    if player not in passage.columns:
        return None
    path, fps = passage.places[start:, passage.columns[player]], passage.fps
    strides = np.linalg.norm(np.diff(path, axis=0), axis=1)
    is_running = strides * fps >= TUNING.running * sport_of(passage.court).running
    steps = max(runs_of(is_running), key=lambda run: strides[run].sum(), default=np.arange(0))
    strides = strides[steps]
    if strides.sum() < TUNING.shortest_run or strides.max() * fps > TUNING.fastest:
        return None
    figures: dict[Measure, float] = {
        "run": float(strides.sum()),
        "duration": len(strides) / fps,
        "speed": _top_speed(strides, fps),
    }
    first = start + int(steps[0])
    return Event("run", first / fps, (first + len(steps)) / fps, player, None, figures)


def _top_speed(strides: Array, fps: float) -> float:
    span = min(max(round(TUNING.sprint * fps), 1), len(strides))
    return float(np.convolve(strides, np.ones(span), "valid").max() * fps / span)
