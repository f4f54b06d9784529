"""Where things go in the report's drawings. Positions are per cent of the plot's width or height."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from counterplay.results.ranking import RankedTable

#: More lines than this cannot be told apart. Floors and ceilings come on top.
_MOST_ENTRIES = 6


@dataclass(frozen=True)
class ChartAxis:
    ticks: list[float]

    @classmethod
    def covering(cls, values: Iterable[float]) -> "ChartAxis":
        """Round numbers, from 0 so that small gaps look small."""
        values = [0.0, *values]
        rough = max(max(values) - min(values), 1e-3) / 5
        unit = 10.0 ** math.floor(math.log10(rough))
        step = next(unit * size for size in (1, 2, 5, 10) if unit * size >= rough)
        first = math.floor(min(values) / step)
        last = max(first + 1, math.ceil(max(values) / step - 1e-9))
        return cls([round(index * step, 10) for index in range(first, last + 1)])

    def at(self, value: float) -> float:
        return round(100 * (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]), 2)


@dataclass(frozen=True)
class Line:
    name: str
    #: A class of the style sheet.
    look: str
    #: By frame. None leaves a gap.
    values: Sequence[float | None]
    #: Of the stored run that it stands for.
    id: int | None = None


@dataclass(frozen=True)
class Chart:
    frames: ChartAxis
    iou: ChartAxis
    lines: list[Line]
    left_out: int

    def stretches(self, line: Line) -> list[str]:
        """The points of each unbroken part. A lone one is doubled, which draws it as a dot."""
        points = (
            "" if value is None else f"{self.frames.at(frame)},{100 - self.iou.at(value):.2f}"
            for frame, value in enumerate(line.values)
        )
        parts = (list(part) for is_drawn, part in groupby(points, bool) if is_drawn)
        return [" ".join(part if len(part) > 1 else part * 2) for part in parts]


def axis_of(tables: Sequence[RankedTable]) -> ChartAxis:
    """One scale for all tables of a metric, so that a bar's place always means the same."""
    figures = [row.figure for table in tables for row in table.rows]
    ends = (end for figure in figures for end in (figure.mean, figure.low, figure.high))
    return ChartAxis.covering(end for end in ends if end is not None)


def chart_of(table: RankedTable) -> Chart | None:
    """IoU over time for the table's best entries, its floors and its ceilings."""
    rows = [row for row in table.rows if len(row.listing.run.iou_over_time) > 1]
    if not rows:
        return None
    entries = [row for row in rows if row.rank]
    looks = {id(row): f"entry{index}" for index, row in enumerate(entries[:_MOST_ENTRIES])}
    floors = [row for row in rows if row.listing.run.kind == "floor"]
    looks |= {id(row): f"floor floor{index % 2}" for index, row in enumerate(floors)}
    drawn = [row for row in rows if id(row) in looks or not row.rank]
    lines = [
        Line(
            row.listing.run.name, looks.get(id(row), "ceiling"), row.listing.run.iou_over_time, row.listing.id
        )
        for row in drawn
    ]
    return plot(lines, left_out=len(rows) - len(drawn))


def plot(lines: Sequence[Line], left_out: int = 0) -> Chart:
    frames = ChartAxis.covering([max(5, *(len(line.values) - 1 for line in lines))])
    return Chart(frames, ChartAxis.covering([1.0]), list(lines), left_out)
