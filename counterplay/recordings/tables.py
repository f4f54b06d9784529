"""From a table to samples: long, with a row for each player, or wide, with columns for each."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from counterplay.io.tables import listed
from counterplay.io.tables.headings import Column
from counterplay.recordings.axes import UNIT_SPELLINGS, Axes
from counterplay.recordings.clocks import TimeColumn
from counterplay.recordings.roles import BALL, KEEPER, PLAYER, role_named, roles_in
from counterplay.recordings.sheet import Sheet

#: As `home_7_x`, `Ball X (m)` or `x_home_7`.
_OF_A_PLAYER = re.compile(
    r"(?:(?P<name>.+?)[ _.-](?P<axis>[xyz])|(?P<axis_first>[xyz])_(?P<name_last>.+?))"
    r"(?: ?[(\[](?P<unit>[^)\]]*)[)\]])?",
    re.IGNORECASE,
)
#: What else has an x and a y.
_MEASURES = re.compile(r"(.*[ _.-])?(v|vel|velocity|speed|acc|accel|acceleration)", re.IGNORECASE)
_TEAM_FIRST = re.compile(r"(home|away)[ _.-].+|(?!player|track|id)([^\W\d_]+)[ _.-]\d+", re.IGNORECASE)


class Tracked(NamedTuple):
    """One player's, or the ball's, columns in a wide table."""

    name: str
    team: str
    #: Of x and y, and of z if there is one.
    columns: list[Column]

    @classmethod
    def at(cls, place: int, name: str, team: str, label: str) -> "Tracked":
        return cls(name, team, [Column(place, f"{label} x"), Column(place + 1, f"{label} y")])


def tracked_in(headings: list[str]) -> list[Tracked]:
    """The players that have an x and a y among these headings. `home_7` and `red_7` also name a team."""
    axes: dict[str, dict[str, Column]] = {}
    for place, heading in enumerate(headings):
        if found := _OF_A_PLAYER.fullmatch(heading[:200]):
            name, axis = found["name"] or found["name_last"], (found["axis"] or found["axis_first"]).lower()
            axes.setdefault(name, {})[axis] = Column(place, heading, (found["unit"] or "").lower())
    names = [name for name, own in axes.items() if {"x", "y"} <= own.keys() and not _MEASURES.fullmatch(name)]
    prefixes = {name: _TEAM_FIRST.fullmatch(name) for name in names if role_named(name) in ("", KEEPER)}
    teams = {name: found[1] or found[2] for name, found in prefixes.items() if found}
    teams = teams if len(set(teams.values())) <= 2 else {}
    return [
        Tracked(name, teams.get(name, ""), [axes[name][axis] for axis in "xyz" if axis in axes[name]])
        for name in names
    ]


def stated_axes(sheet: Sheet, columns: Iterable[Column]) -> Axes:
    """With the unit that the headings of these columns end in."""
    columns = list(columns)
    for column in columns:
        if column.unit and column.unit not in UNIT_SPELLINGS:
            raise sheet.table.error(
                f"{column.label} is in no unit of a court. Give places on the court, in m, cm, mm, ft or yd.",
                sheet.header.line,
            )
    units = {UNIT_SPELLINGS.get(column.unit) for column in columns}
    if len(units) > 1:
        labels = listed([column.label for column in columns])
        raise sheet.table.error(f"{labels} have different units. Give all in one.", sheet.header.line)
    return Axes(units=units.pop())


def long_samples(sheet: Sheet, fps: float | None, ball: str | None = None) -> pd.DataFrame:
    """`ball` is the id that the table's kind gives to the ball."""
    if "player" not in sheet.columns:
        problem = f"no column is named player; it has {listed(sheet.header.cells)}. Add one."
        raise sheet.table.error(problem, sheet.header.line)
    clock, places = TimeColumn(sheet, fps), [sheet.columns[axis] for axis in "xyz" if axis in sheet.columns]
    # Some tables give the ball beside each player, and not in a row of its own.
    beside = [each for each in tracked_in(sheet.header.cells) if role_named(each.name) == BALL]
    numbers = sheet.numbers([*clock.numeric_columns, *places, *(c for each in beside for c in each.columns)])
    times = clock.readings(numbers)

    player, team = (sheet.labels(sheet.columns.get(meaning)) for meaning in ("player", "team"))
    role = roles_in(sheet, player, team).mask(player == ball, BALL)
    team = team.mask(team.isin([name for name in team.unique() if role_named(name)]), "")
    who = pd.DataFrame({"player": player, "team": team, "role": role})
    samples = _placed(sheet, clock, times, numbers, places).join(who)
    is_player = samples.role.isin([PLAYER, KEEPER])
    sheet.refuse(sheet.columns["player"], is_player & (samples.player == ""), "a player's name")
    samples = samples.assign(role=_usual_roles(samples))
    if beside and not (samples.role == BALL).any():
        own = _placed(sheet, clock, times, numbers, beside[0].columns).drop_duplicates()
        samples = pd.concat([samples, own.assign(player=BALL, team="", role=BALL)]).sort_index(kind="stable")
    return clock.elapsed(samples)


def wide_samples(sheet: Sheet, tracked: list[Tracked], fps: float | None) -> pd.DataFrame:
    clock = TimeColumn(sheet, fps)
    numbers = sheet.numbers([*clock.numeric_columns, *(own for each in tracked for own in each.columns)])
    times = clock.readings(numbers)
    samples = pd.concat(
        _placed(sheet, clock, times, numbers, each.columns).assign(
            player=each.name, team=each.team, role=role_named(each.name) or PLAYER
        )
        for each in tracked
    )
    return clock.elapsed(samples.sort_index(kind="stable"))


def _placed(
    sheet: Sheet, clock: TimeColumn, times: pd.Series, numbers: pd.DataFrame, columns: list[Column]
) -> pd.DataFrame:
    """Time, x, y and z of the lines on which these columns hold a place."""
    axes = {axis: numbers[column.place] for axis, column in zip("xyz", columns, strict=False)}
    samples = pd.DataFrame({"time": times, "z": np.nan} | axes).dropna(subset=["x", "y"], how="all")
    sheet.refuse(clock.column, samples.time.isna(), "a time")
    for axis, column in zip("xy", columns, strict=False):
        sheet.refuse(column, samples[axis].isna(), "a number")
    return samples


def _usual_roles(samples: pd.DataFrame) -> pd.Series:
    """A detector's class flickers along a track. But an id that is used twice at once is no track."""
    tracks = samples.groupby(["team", "player"])
    is_track = tracks.time.transform("nunique") == tracks.time.transform("size")
    usual = tracks.role.transform(lambda roles: roles.mode().iloc[0])
    return samples.role.mask(is_track & ~samples.player.isin(["", "-1"]), usual)
