"""`read_recording`: choosing the reader for a source of tracking data."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from counterplay.courts.catalogue import court_named
from counterplay.courts.model import Court
from counterplay.io.inputs import why_unread
from counterplay.io.tables import Table
from counterplay.io.text import read_text
from counterplay.recordings.axes import Axes
from counterplay.recordings.layouts import read_table
from counterplay.recordings.metrica import read_metrica, side_of
from counterplay.recordings.providers import read_dataset, read_skillcorner, skillcorner_file
from counterplay.recordings.recording import Recording, RecordingError
from counterplay.recordings.sheet import NAMES, DataFrameTable

_TWO_FILES = "Give Metrica's home and away files, or SkillCorner's frames and match file"


def read_recording(
    *sources: Any,
    court: Court | str | None = None,
    units: str | None = None,
    origin: str | None = None,
    y: str | None = None,
    fps: float | None = None,
) -> Recording:
    """Read tracking data. Positions over 14 m off the court are left out, with a notice.

    Args:
        *sources: A table's local file, a provider's two files, a DataFrame or a kloppy TrackingDataset.
        court: The court that a table's positions are checked against.
        units: A table's: metres (by default), centimetres, millimetres, feet, yards, percent or fraction.
        origin: "corner" (by default) or "centre".
        y: Which way y runs, seen from above with x to the right: "up" (by default) or "down".
        fps: The rate of a table's frames.

    Returns:
        Each player's path and the ball's, in seconds and in metres from a corner with y up.

    Example:
        ```python
        read_recording("goal.csv", court="soccer").players["7"].places
        ```
    """
    given = Axes(units, origin, y, fps)
    court = court_named(court) if isinstance(court, str) else court
    size = (court.length, court.width) if court else None
    if sources and all(isinstance(source, str | os.PathLike) for source in sources):
        paths = tuple(map(Path, sources))
        return replace(_read_files(paths, given, size), files=paths)
    source = sources[0] if len(sources) == 1 else None
    if isinstance(source, pd.DataFrame):
        return read_table(DataFrameTable(source), given, size)
    if source is not None and hasattr(source, "frames") and hasattr(source, "metadata"):
        _refuse_axes("The data set", given)
        return read_dataset("The data set", source)
    raise RecordingError("Give a recording: one or two files, a DataFrame or a kloppy TrackingDataset.")


def _read_files(paths: tuple[Path, ...], given: Axes, size: tuple[float, float] | None) -> Recording:
    name = " and ".join(map(str, paths))
    tables = [Table(_text(path), path, NAMES, error=RecordingError) for path in paths]
    halves = {_half(table): table for table in tables}
    if len(tables) == 1:
        if None in halves:
            return read_table(tables[0], given, size)
        raise RecordingError(f"{name} is {next(iter(halves))}, which is half of a recording. {_TWO_FILES}.")
    _refuse_axes(name, given)
    home, away = (halves.get(f"Metrica's {side} file") for side in ("home", "away"))
    match, frames = (halves.get(f"SkillCorner's {kind}") for kind in ("match file", "frames"))
    if len(tables) == 2 and home and away:
        return read_metrica(name, home, away)
    if len(tables) == 2 and match and frames:
        return read_skillcorner(name, match.text, frames.text)
    kinds = " and ".join(_half(table) or "a file that is neither" for table in tables)
    raise RecordingError(f"{name}: these are not one recording, but {kinds}. {_TWO_FILES}, or one table.")


def _half(table: Table) -> str | None:
    """Which of a provider's two files it is, if any."""
    if kind := skillcorner_file(table.text):
        return f"SkillCorner's {kind}"
    return f"Metrica's {side} file" if (side := side_of(table)) else None


def _refuse_axes(name: str, given: Axes) -> None:
    if given != Axes():
        raise RecordingError(
            f"{name}: `units=`, `origin=`, `y=` and `fps=` are for one table. Leave them out."
        )


def _text(path: Path) -> str:
    try:
        return read_text(path)
    except FileNotFoundError as error:
        raise RecordingError(f"Cannot read {path}: {error.strerror}. Give a local file.") from error
    except OSError as error:
        cause = why_unread(error, "Cut it to one period or play")
        raise RecordingError(f"Cannot read {path}: {cause}.") from error
