"""From rows of one sample each to a checked recording."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import pandas as pd

from counterplay.core.arrays import Array
from counterplay.core.wording import counted
from counterplay.recordings.axes import METRES_IN, OWN_AXES, WHOLE_SIDE, Axes, seems_centred
from counterplay.recordings.recording import Recording, RecordingError, Trace
from counterplay.recordings.roles import BALL, KEEPER, REFEREE

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class SampleConfig:
    run_off_m: float = 7.0  # a tennis player stands well behind the lines
    most_outside_share: float = 0.05
    least_reach_m: float = 1.2  # from the origin
    # Beyond either of these, a unit is wrong.
    absurd_speed_m_s: float = 25.0
    absurd_step_s: float = 9.0


_CONFIG = SampleConfig()


def assemble(
    name: str, read_as: str, samples: pd.DataFrame, axes: Axes, error: Callable[[str, int], Exception]
) -> Recording:
    """`samples` has time, player, team, role, x, y and z. `error` takes a problem and a row's index."""
    samples = samples.loc[samples.role != REFEREE, ["time", "player", "team", "role", "x", "y", "z"]]
    # The ball has no name here, whatever its ids were, so that a player can be called Ball.
    is_ball = samples.role == BALL
    samples = samples.assign(player=samples.player.mask(is_ball, ""), team=samples.team.mask(is_ball, ""))
    samples = samples.dropna(subset=["x", "y"]).drop_duplicates(["time", "player", "team", "x", "y"])
    people = samples[samples.role != BALL]
    if people.empty:
        raise RecordingError(f"{name} holds no player's position. Give rows of time, player, x and y.")
    if people[people.team != ""].groupby("player").team.nunique().max() > 1:  # shirt numbers
        named = samples.player.where(samples.team == "", samples.team + "_" + samples.player)
        samples = samples.assign(player=named)
    _refuse_two_places(samples, error)
    _check_extent(name, people[["x", "y"]].to_numpy(), axes)

    places = axes.in_metres(samples[["x", "y"]].to_numpy())
    samples = samples.assign(x=places[:, 0], y=places[:, 1], time=samples.time - people.time.min())
    if strays := int((far := _beyond(places, axes, 2 * _CONFIG.run_off_m)).sum()):
        are = "is" if strays == 1 else "are"
        log.warning("%s: %s far off the court %s left out.", name, counted(strays, "position"), are)
    groups = dict(list(samples[~far].sort_values("time", kind="stable").groupby("player", sort=False)))
    ball = groups.pop("", None)
    players = {str(player): _trace(rows, ["x", "y"]) for player, rows in groups.items()}
    _check_pace(name, list(players.values()), axes)
    return Recording(
        name=name,
        read_as=read_as,
        size=axes.size,
        players=players,
        teams={str(player): rows.team.max() or None for player, rows in groups.items()},
        ball=None if ball is None else _trace(ball.fillna({"z": 0}), ["x", "y", "z"]),
        keepers=frozenset(str(player) for player, rows in groups.items() if (rows.role == KEEPER).any()),
    )


def _trace(rows: pd.DataFrame, columns: list[str]) -> Trace:
    return Trace(rows.time.to_numpy(float), rows[columns].to_numpy(float))


def _refuse_two_places(samples: pd.DataFrame, error: Callable[[str, int], Exception]) -> None:
    again = samples[samples.duplicated(["player", "time"])]
    if len(again):
        raise error(
            f"{again.player.iloc[0] or 'the ball'} is in two places at one time. Keep one play in a table, "
            "add a column for the period, and give each player a name of their own.",
            again.index[0],
        )


def _beyond(places: Array, axes: Axes, margin: float) -> Array:
    if axes.size is None:
        return np.zeros(len(places), bool)
    half = np.array(axes.size) / 2
    return (np.abs(places - half) > half + margin).any(axis=1)


def _fits(raw: Array, axes: Axes) -> bool:
    """Whether the players are on the court, and not all within a step of its origin."""
    places = axes.in_metres(raw)
    is_tiny = np.abs(places - axes.in_metres(np.zeros((1, 2)))).max() < _CONFIG.least_reach_m
    return not is_tiny and _beyond(places, axes, _CONFIG.run_off_m).mean() < _CONFIG.most_outside_share


def _check_extent(name: str, raw: Array, axes: Axes) -> None:
    if axes.size is None:
        if axes.units in WHOLE_SIDE or (axes.origin, axes.y) != (OWN_AXES.origin, OWN_AXES.y):
            raise RecordingError(f"{name}: {axes} needs the court's size. Give `court`, such as 'soccer'.")
    elif not _fits(raw, axes):
        fitting = [
            f"`units={units!r}, origin={origin!r}`"
            for origin, units in product(["corner", "centre"], [*METRES_IN, *WHOLE_SIDE])
            if _fits(raw, replace(axes, units=units, origin=origin))
            and (origin == "centre") == seems_centred(raw)
        ]
        (left, low), (right, high) = raw.min(axis=0), raw.max(axis=0)
        extent = f"x runs from {left:g} to {right:g} and y from {low:g} to {high:g}"
        cure = "Check the court, and that x runs along its length"
        cure = f"Say which it is: {'; '.join(fitting)}" if fitting else cure
        raise RecordingError(f"{name}: {extent}, which does not fit {axes}. {cure}.")


def _check_pace(name: str, traces: list[Trace], axes: Axes) -> None:
    steps = np.concatenate([np.diff(trace.times) for trace in traces])
    if not len(steps):
        raise RecordingError(f"{name} has no player at two times, so nothing moves. Give a longer recording.")
    ways = np.concatenate([np.linalg.norm(np.diff(trace.places, axis=0), axis=1) for trace in traces])
    cure = "Check `fps=`" if axes.fps else "Times must be seconds, or milliseconds in a column named time_ms"
    if (step := np.quantile(steps, 0.5, method="lower")) > _CONFIG.absurd_step_s:
        raise RecordingError(f"{name}: its samples are {step:g} s apart. {cure}.")
    if (speed := np.median(ways / steps)) > _CONFIG.absurd_speed_m_s:
        raise RecordingError(
            f"{name}: read as {axes}, players run at {speed:.0f} m/s. {cure}; check `units=`."
        )
