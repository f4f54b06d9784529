"""Metrica's two CSV files: three rows of header, then a row for each frame with columns for each player."""

from itertools import islice

import pandas as pd

from counterplay.io.tables import Header, Row, Table
from counterplay.io.tables.headings import named_columns
from counterplay.recordings.axes import Axes
from counterplay.recordings.clocks import one_after_another
from counterplay.recordings.recording import Recording, RecordingError
from counterplay.recordings.roles import BALL
from counterplay.recordings.samples import assemble
from counterplay.recordings.sheet import LONGEST_TITLE, NAMES, Sheet
from counterplay.recordings.tables import Tracked, wide_samples

_AXES = Axes("fraction", "corner", "down", fps=25, size=(105, 68))
#: The two files' balls may differ by this share of the pitch.
_BALL_SLACK = 0.01


def side_of(table: Table) -> str | None:
    """Whether it is Metrica's "home" or "away" file, if either."""
    rows = _header_rows(table)
    return rows[0].cells[-1].lower() if rows else None


def read_metrica(name: str, home: Table, away: Table) -> Recording:
    ours, theirs = _samples(home), _samples(away)
    for table, samples in ((home, ours), (away, theirs)):
        if (samples.role == BALL).all():
            raise table.error("it holds no player's position. Give the whole file.")
    balls = (each.loc[each.role == BALL, ["time", "x", "y"]].set_index("time") for each in (ours, theirs))
    apart = next(balls).sub(next(balls)).abs().max(axis=None) > _BALL_SLACK
    if apart or not ours.time.isin(theirs.time).any():
        raise RecordingError(f"{name}: their frames or their ball differ. Give the two files of one match.")
    is_new = (theirs.role != BALL) | ~theirs.time.isin(ours.time[ours.role == BALL])
    samples = pd.concat([ours, theirs[is_new]])
    samples = samples.assign(time=one_after_another(samples.time, samples.period))
    return assemble(name, "Metrica, on a pitch of 105 x 68 m", samples, _AXES, home.error)


def _header_rows(table: Table) -> list[Row]:
    """Of teams, of shirt numbers and of names. None in any other table."""
    rows = list(islice(table.rows(), LONGEST_TITLE))
    for teams, shirts, names in zip(rows, rows[1:], rows[2:], strict=False):
        is_of_one_side = {cell.lower() for cell in teams.cells if cell} in ({"home"}, {"away"})
        if is_of_one_side and {"period", "frame"} <= named_columns(names.cells, NAMES).keys():
            return [teams, shirts, names]
    return []


def _samples(table: Table) -> pd.DataFrame:
    teams, shirts, names = _header_rows(table)
    side, tracked = teams.cells[-1].lower(), []
    for place, heading in enumerate(names.cells):
        if shirts.cell(place) or heading.lower() == BALL:
            name = f"{side}_{shirts.cell(place)}" if shirts.cell(place) else BALL
            tracked.append(Tracked.at(place, name, side, heading))
    repeats = (teams.cells, shirts.cells)
    rows = [row for row in table.below(names, width=len(names.cells) + 1) if row.cells not in repeats]
    columns = named_columns(names.cells, NAMES)
    sheet = Sheet(table, Header(names.line, names.cells, {"frame": columns["frame"]}), rows)
    samples = wide_samples(sheet, tracked, _AXES.fps)
    return samples.assign(period=sheet.labels(columns["period"]).reindex(samples.index).to_numpy())
