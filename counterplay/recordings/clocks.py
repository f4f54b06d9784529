"""From a table's frames, times or game clock to seconds that only go forwards."""

import numpy as np
import pandas as pd

from counterplay.io.tables import listed
from counterplay.io.tables.headings import Column
from counterplay.recordings.sheet import Sheet

#: Seconds put between periods, so that nobody is followed from one into the next.
_BREAK = 60.0
_SECONDS_IN = {
    **dict.fromkeys(("", "s", "sec", "secs", "second", "seconds", "utc"), 1.0),
    **dict.fromkeys(("ms", "millisecond", "milliseconds"), 0.001),
    **dict.fromkeys(("min", "mins", "minute", "minutes"), 60.0),
}
#: Any time since 1973 is this many milliseconds of Unix time, and no count of seconds is.
_UNIX_MILLISECONDS = 1e11
_CLOCK = r"^(?:0 days ?)?(?:(\d+):)?(\d+):(\d+(?:\.\d*)?)$"
#: The share of a player's steps through the rows that shows which way a clock runs.
_MOST = 0.8


def one_after_another(times: pd.Series, periods: pd.Series) -> pd.Series:
    """Each period may have a clock of its own. Periods that are numbers go in order, others as they come."""
    spans = times.groupby(periods.to_numpy(), sort=False).agg(["min", "max"]).dropna()
    numbers = pd.to_numeric(spans.index, errors="coerce")
    spans = spans if numbers.isna().any() else spans.iloc[numbers.argsort()]
    waits = (spans["max"].shift() + _BREAK - spans["min"]).fillna(0).clip(lower=0)
    return times + periods.map(waits.cumsum())


class TimeColumn:
    """The column that times a sheet's rows."""

    def __init__(self, sheet: Sheet, fps: float | None) -> None:
        self._sheet, self._fps, table = sheet, fps, sheet.table
        kinds = [kind for kind in ("time", "clock", "countdown") if kind in sheet.columns]
        if not kinds and "frame" not in sheet.columns:
            raise table.error(
                f"no column is named time or frame; it has {listed(sheet.header.cells)}. Add one."
            )
        if fps and "frame" not in sheet.columns:
            raise table.error("it has times and no column of frames. Leave `fps=` out.")
        if not fps and not kinds:
            raise table.error("it counts frames, not seconds. Give their rate, as in `fps=25`.")
        self._kind = "frame" if fps else kinds[0]
        self.column = sheet.columns[self._kind]
        self._is_text = not fps and bool(sheet.text(self.column).str.contains(":").any())

    @property
    def numeric_columns(self) -> list[Column]:
        return [] if self._is_text else [self.column]

    def readings(self, numbers: pd.DataFrame) -> pd.Series:
        """What it shows on each line, in seconds, given the sheet's `numeric_columns` among `numbers`."""
        if self._is_text:
            return _from_text(self._sheet.text(self.column))
        values = numbers[self.column.place]
        if self._fps:
            return values / self._fps
        if self.column.unit not in _SECONDS_IN:
            raise self._sheet.table.error(f"the unit of {self.column.label} is unknown. Give s, ms or min.")
        return values * (0.001 if values.min() > _UNIX_MILLISECONDS else _SECONDS_IN[self.column.unit])

    def elapsed(self, samples: pd.DataFrame) -> pd.DataFrame:
        """`samples`, whose times are `readings`, with times that rise and without repeated moments."""
        sheet = self._sheet
        period = sheet.labels(sheet.columns.get("period")).reindex(samples.index)
        samples = samples.assign(period=period.to_numpy())
        if counts_down := self._counts_down(samples):
            samples = samples.assign(time=-samples.time)
        if counts_down or self._kind == "clock":
            event = sheet.labels(sheet.columns.get("event")).reindex(samples.index)
            samples = _through_stoppages(samples.assign(event=event.to_numpy()))
        return samples.assign(time=one_after_another(samples.time, samples.period))

    def _counts_down(self, samples: pd.DataFrame) -> bool:
        """Rows in which time falls are a clock that counts down, or else a table sorted newest first."""
        sheet, name = self._sheet, self.column.label
        if self._kind in ("frame", "countdown"):
            return self._kind == "countdown"
        if self._is_text and sheet.text(self.column).str.match(r"\d{4}-").any():  # dates
            return False
        tracks = [samples[key].to_numpy() for key in ("period", "team", "player")]
        steps = samples.time.groupby(tracks).diff()
        # Frames rise and a shot clock falls, however the rows are sorted.
        for other, sign in (("frame", 1), ("shot_clock", -1)):
            values = pd.to_numeric(sheet.text(sheet.columns.get(other)), errors="coerce")
            if way := _way(sign * steps * values.reindex(samples.index).groupby(tracks).diff()):
                return way < 0
        way = _way(steps)
        if way < 0 and not (self._kind == "clock" or "shot_clock" in sheet.columns or _periods_rise(samples)):
            raise sheet.table.error(
                f"{name} falls from row to row. If it is a clock that counts down, name it time_remaining. "
                "If the newest rows are first, sort them the other way."
            )
        if not way and self._kind == "clock" and steps.abs().sum():
            raise sheet.table.error(
                f"the rows are in no order that shows which way {name} runs. Name it time if it counts up, "
                "and time_remaining if it counts down."
            )
        return way < 0


def _way(steps: pd.Series) -> int:
    """1 if most steps rise, -1 if most fall, and else 0."""
    rising, falling = int((steps > 0).sum()), int((steps < 0).sum())
    return (rising > _MOST * (rising + falling)) - (falling > _MOST * (rising + falling))


def _periods_rise(samples: pd.DataFrame) -> bool:
    periods = pd.to_numeric(samples.period, errors="coerce")
    return bool(periods.is_monotonic_increasing and periods.nunique() > 1)


def _from_text(text: pd.Series) -> pd.Series:
    """From a clock (12:03.4 or 0:12:03.4) or from ISO dates with times."""
    clock = text.str.replace(",", ".").str.extract(_CLOCK).astype(float)
    if clock[2].notna().any():
        return 3600 * clock[0].fillna(0) + 60 * clock[1] + clock[2]
    moments = pd.to_datetime(text, format="ISO8601", errors="coerce", utc=True)
    return (moments - moments.min()).dt.total_seconds()


def _through_stoppages(samples: pd.DataFrame) -> pd.DataFrame:
    """A game clock stops while the players go on, and SportVU repeats a moment in each event it is in.

    So a moment is known by its reading and by how often that has been read, and comes in the rows' order.
    """
    reading, place = ["period", "time"], ["team", "player", "x", "y"]
    if not samples.drop_duplicates([*reading, *place]).duplicated([*reading, "team", "player"]).any():
        return samples
    turn = samples.groupby(["event", *reading, "team", "player"]).cumcount()
    moment = samples.assign(turn=turn).groupby(["event", *reading, "turn"], sort=False).ngroup().to_numpy()
    moments = (
        samples.assign(content=pd.util.hash_pandas_object(samples[place], index=False))
        .groupby(moment)
        .agg(period=("period", "first"), time=("time", "first"), content=("content", "sum"))
        .drop_duplicates()
    )
    times = pd.concat(_moment_times(each.time) for _, each in moments.groupby("period"))
    return samples.assign(time=times.reindex(moment).to_numpy()).dropna(subset="time")


def _moment_times(readings: pd.Series) -> pd.Series:
    """Moments with one reading are spaced as usual. Where the clock goes back, another passage starts."""
    run = (readings.diff() != 0).cumsum()
    runs = readings.groupby(run).agg(["first", "size"])
    advance = -runs["first"].diff(-1)
    # With a clock that never runs, nothing tells the rate, and the moments stay at one time.
    step = np.nan_to_num((advance / runs["size"])[advance > 0].median())
    lengths = np.maximum(advance.mask(advance < 0, _BREAK), step * runs["size"])
    starts = readings.iloc[0] + lengths.cumsum().shift(fill_value=0)
    return run.map(starts) + step * readings.groupby(run).cumcount()
