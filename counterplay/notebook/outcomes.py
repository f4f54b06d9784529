"""What one job gives back: a calibration, a video with its scores, a sweep or the toy."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from counterplay.notebook.media import film, jpeg
from counterplay.notebook.pages import page
from counterplay.results.charts import Chart, Line, plot
from counterplay.sweeps.grid import written
from counterplay.sweeps.tables import records_of

if TYPE_CHECKING:
    from counterplay.evaluate.what_if import Scores
    from counterplay.finetune.toy.job import ToyScores
    from counterplay.sweeps import Sweep
    from counterplay.workflows.calibrating import Calibrated
    from counterplay.workflows.simulation import Simulation

_MOST_ROWS = 64
#: The columns of a sweep that hold sentences.
_REMARKS = ["warnings", "error"]


def calibration_html(done: Calibrated) -> str:
    width, height = done.calibration.size
    frames = max(1, round(len(done.overlay) / done.overlay.shape[1] * width / height))
    overlays = [jpeg(panel) for panel in np.array_split(done.overlay, frames)]
    return page("calibration", done=done, overlays=overlays)


def simulation_html(simulation: Simulation) -> str:
    return page(
        "simulation",
        film=film(simulation.comparison),
        cautions=[problem.text for problem in simulation.problems],
        scores=simulation.scores,
        chart=simulation.scores and _chart(simulation.scores),
    )


def scores_html(scores: Scores) -> str:
    return page("scores", scores=scores, chart=_chart(scores))


def sweep_html(sweep: Sweep) -> str:
    table = sweep.table.head(_MOST_ROWS)
    columns = [name for name in table if name not in (*_REMARKS, "problems", "units")]
    rows = [
        (index, [_cell(row[name]) for name in columns], " ".join(row.get(name) or "" for name in _REMARKS))
        for index, row in zip(table.index, records_of(table), strict=True)
    ]
    units = next(iter(table["units"].dropna()), None) if "units" in table else None
    grid = sweep.grid and film(sweep.grid)
    return page("sweep", sweep=sweep, film=grid, columns=columns, rows=rows, units=units)


def toy_html(toy: ToyScores) -> str:
    return page("toy", toy=toy, film=toy.video and film(toy.video))


def _cell(value: Any) -> str:
    """A round number, as one that was varied, stands as it is."""
    if isinstance(value, float) and value != round(value, 4):
        return f"{value:.2f}" if abs(value) >= 0.1 else f"{value:.2g}"
    return "" if value is None else written(value)


def _chart(scores: Scores) -> Chart | None:
    lines = [
        Line("Everyone", "entry1", scores.iou_over_time),
        Line("Moved players", "entry2", scores.edited_iou_over_time),
    ]
    return plot([line for line in lines if line.values]) if scores.iou_over_time else None
