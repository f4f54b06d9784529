"""Telling what kind of table a file is. Public data sets' files name no axes, so those are stated here."""

import re
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import pandas as pd

from counterplay.io.tables import Header, Row, Table
from counterplay.io.tables.headings import Column, plain
from counterplay.recordings import kloppy_frames
from counterplay.recordings.axes import METRES_IN, OWN_AXES, UNIT_SPELLINGS, Axes
from counterplay.recordings.recording import Recording
from counterplay.recordings.roles import BALL
from counterplay.recordings.samples import assemble
from counterplay.recordings.sheet import LONGEST_TITLE, Sheet
from counterplay.recordings.tables import Tracked, long_samples, stated_axes, tracked_in, wide_samples

_LAST_ROW = Axes("percent", "corner", "up", fps=20, size=(105, 68))
_SOCCERTRACK = Axes("metres", "corner", "down", fps=25, size=(105, 68))
#: One half of a FIBA court, with the baseline at x = 0.
_TRACKID_3X3 = Axes("centimetres", "corner", "up", fps=20, size=(28, 15))
_SPORTVU = Axes("feet", "corner", "down", size=(28.6512, 15.24))
_TRACKID_COLUMNS = ["frame", "player", "x", "y", "team"]


class _TableSamples(NamedTuple):
    layout: str
    samples: pd.DataFrame
    axes: Axes
    #: The column of the ball's height.
    z: Column | None = None


def read_table(table: Table, given: Axes, court_size: tuple[float, float] | None) -> Recording:
    """What is `given` overrides the axes of any kind of table."""
    opening = list(islice(table.rows(), LONGEST_TITLE))
    usual = replace(OWN_AXES, size=court_size)
    read = _soccertrack(table, opening, given) or _trackid(table, opening, given)
    if read is None and not table.find_header("x", "y"):
        read = _wide(table, opening, given, usual)
    layout, samples, axes, z = read or _long(table, given, usual)
    z_unit = UNIT_SPELLINGS.get(z.unit if z else "") or axes.units or ""
    samples = samples.assign(z=samples.z * METRES_IN.get(z_unit, 1))
    return assemble(str(table.name), f"{layout}, in {axes}", samples, axes, table.error)


def _long(table: Table, given: Axes, usual: Axes) -> _TableSamples:
    header = table.header("x", "y")
    headings = {plain(cell): Column(place, cell) for place, cell in enumerate(header.cells)}
    layout, ball = "a plain table", None
    if {"player", "frame", "playernum", "bgcolor"} <= headings.keys():
        layout, ball, usual = "Last Row", "0", _LAST_ROW
    elif {"xloc", "yloc"} <= headings.keys() and headings.keys() & {"radius", "gameclock", "shotclock"}:
        layout, ball, usual = "SportVU", "-1", _SPORTVU
        header = _as_sportvu(header, headings)
    sheet = Sheet(table, header, table.below(header))
    axes = given.over(stated_axes(sheet, [header.columns["x"], header.columns["y"]])).over(usual)
    return _TableSamples(layout, long_samples(sheet, axes.fps, ball), axes, header.columns.get("z"))


def _as_sportvu(header: Header, headings: dict[str, Column]) -> Header:
    """Its radius is the ball's height, and its game clock counts down however the rows are sorted."""
    columns = dict(header.columns)
    if "radius" in headings:
        columns.setdefault("z", headings["radius"])
    if "clock" in columns:
        columns["countdown"] = columns.pop("clock")
    return header._replace(columns=columns)


def _wide(table: Table, opening: list[Row], given: Axes, usual: Axes) -> _TableSamples | None:
    row = next((row for row in opening if tracked_in(row.cells)), None)
    if row is None:
        return None
    header, tracked = table.as_header(row), tracked_in(row.cells)
    table.refuse_namesakes(row, (each.columns[0] for each in tracked))
    sheet = Sheet(table, header, table.below(header))
    given = given.over(stated_axes(sheet, (column for each in tracked for column in each.columns[:2])))
    samples = wide_samples(sheet, tracked, given.fps)
    if kloppy_frames.is_kloppys(sheet):
        axes = kloppy_frames.axes_of(sheet, samples, given, usual)
        return _TableSamples("kloppy's data frame", kloppy_frames.one_way_round(sheet, samples, axes), axes)
    return _TableSamples("a wide table", samples, given.over(usual))


def _soccertrack(table: Table, opening: list[Row], given: Axes) -> _TableSamples | None:
    """A row for each frame, under three rows that give each column's team, player and axis."""
    named = {plain(row.cells[0]): row for row in reversed(opening)}
    if not {"teamid", "playerid", "attributes"} <= named.keys():
        return None
    teams, players, axes = (named[name].cells for name in ("teamid", "playerid", "attributes"))
    if not len(teams) == len(players) == len(axes) or axes[1:] != ["x", "y"] * max(len(axes) // 2, 1):
        raise table.error("the header does not give each player an x and a y. Give places on the pitch.")
    tracked = []
    for place in range(1, len(axes), 2):
        name = BALL if teams[place] == "3" else f"{teams[place]}_{players[place]}"
        tracked.append(Tracked.at(place, name, teams[place], name))
    last = named["attributes"]
    headings = ("teamid", "playerid", "attributes", "frame")
    rows = [row for row in table.below(last) if plain(row.cells[0]) not in headings]
    sheet = Sheet(table, Header(last.line, axes, {"frame": Column(0, "frame")}), rows)
    given = given.over(_SOCCERTRACK)
    return _TableSamples("SoccerTrack", wide_samples(sheet, tracked, given.fps), given)


def _trackid(table: Table, opening: list[Row], given: Axes) -> _TableSamples | None:
    """No header, and a role such as O_top whose first letter is the team."""
    cells = opening[0].cells if opening else []
    fits = len(cells) == len(_TRACKID_COLUMNS) and cells[0].isdigit() and re.fullmatch(r"[OD]_\w+", cells[-1])
    if not fits:
        return None
    header = table.as_header(Row(0, _TRACKID_COLUMNS))
    given = given.over(_TRACKID_3X3)
    samples = long_samples(Sheet(table, header, table.below(header)), given.fps)
    return _TableSamples("TrackID3x3", samples.assign(team=samples.team.str[:1]), given)
