"""A table of tracking data as columns of pandas, and what its headers may be called."""

from collections.abc import Iterable

import pandas as pd

from counterplay.core.errors import CounterplayError
from counterplay.io.tables import Header, Row, Table
from counterplay.io.tables.headings import Column
from counterplay.io.tables.numerals import BLANKS
from counterplay.recordings.recording import RecordingError

LONGEST_TITLE = 60
#: Of two spellings in one header, the one listed first counts.
NAMES = {
    "time": "time t timestamp seconds secs sec elapsed elapsedtime unixtime wallclock zeit temps tiempo",
    "clock": "gameclock matchclock periodclock quarterclock clock gametime matchtime periodtime",
    "countdown": "timeremaining remainingtime secondsremaining remaining timeleft secondsleft countdown",
    "shot_clock": "shotclock",
    "period": "period periodid periodnumber quarter qtr half",
    "event": "eventid event eventnum eventnumber",
    "frame": "frame frameid frameindex frameidx framenumber framenum frameno",
    "player": "player playerid trackid trackerid objectid nflid id playername name jersey jerseynumber "
    "jerseyno shirt shirtnumber number spieler joueur jugador",
    "team": "team teamid teamname side club homeaway mannschaft equipe equipo",
    "x": "x posx xpos positionx xposition xloc locx courtx pitchx",
    "y": "y posy ypos positiony yposition yloc locy courty pitchy",
    "z": "z posz zpos positionz zposition zloc locz",
}


class DataFrameTable(Table):
    """A data frame is read as its CSV, so that the two cannot give different results."""

    def __init__(self, frame: pd.DataFrame) -> None:
        has_own_index = frame.columns.nlevels > 1 or bool(set(frame.index.names) - {None, *frame.columns})
        text = frame.to_csv(index=has_own_index, lineterminator="\n")
        super().__init__(text, "The data frame", NAMES, error=RecordingError, separators=",")

    def error(self, problem: str, line: int | None = None) -> CounterplayError:
        if line and line > 1:
            return RecordingError(f"{self.name}, row {line - 2}: {problem}")
        return super().error(problem)


class Sheet:
    """The rows under a header. Every column that it gives is indexed by line."""

    def __init__(self, table: Table, header: Header, rows: list[Row]) -> None:
        self.table, self.header, self._rows = table, header, rows
        self.columns = header.columns
        self.lines = pd.Index([row.line for row in rows], dtype=int)

    def text(self, column: Column | None) -> pd.Series:
        """Empty where a cell is blank or NA, and throughout for no column."""
        cells = pd.Series([row.cell(column.place) for row in self._rows] if column else "", self.lines, str)
        return cells.mask(cells.str.lower().isin(BLANKS), "")

    def labels(self, column: Column | None) -> pd.Series:
        """One spelling for each: `Red` and `red.` are one team, and a column of floats turns 7 into 7.0."""
        text = self.text(column).str.normalize("NFKC").str.replace(r"^(-?\d+)[.,]0+$", r"\1", regex=True)
        return text.groupby(text.str.casefold().str.rstrip(".").to_numpy()).transform("first")

    def numbers(self, columns: Iterable[Column]) -> pd.DataFrame:
        """With each column under its place in the row. NaN where a cell is blank."""
        columns = list(columns)
        values = self.table.numbers(self._rows, columns)
        return pd.DataFrame(values, self.lines, [column.place for column in columns])

    def refuse(self, column: Column, wrong: pd.Series, expected: str) -> None:
        if wrong.any():
            row = self._rows[self.lines.get_loc(wrong.idxmax())]
            problem = f"{column.label} is {row.cell(column.place)[:40]!r}, not {expected}. Mend or delete it."
            raise self.table.error(problem, row.line)
