"""The HTML with which an object shows itself in a notebook."""

from collections.abc import Callable
from typing import Any

from counterplay.core.errors import CounterplayError
from counterplay.core.showing import Shown
from counterplay.notebook import leaderboards, moments, outcomes
from counterplay.notebook.pages import page

#: By the name of the class, so that showing a scene does not load what the toy needs.
_VIEWS: dict[str, Callable[[Any], str]] = {
    "Scene": moments.scene_html,
    "Play": moments.play_html,
    "Moment": moments.moment_html,
    "Calibrated": outcomes.calibration_html,
    "Simulation": outcomes.simulation_html,
    "Scores": outcomes.scores_html,
    "Sweep": outcomes.sweep_html,
    "ToyScores": outcomes.toy_html,
    "Run": leaderboards.run_html,
    "RankedTable": lambda table: leaderboards.leaderboard_html([table]),
    "Leaderboard": leaderboards.leaderboard_html,
    "Store": leaderboards.store_html,
    "RunComparison": leaderboards.comparison_html,
}


def html_of(thing: Shown) -> str:
    """If its files have gone or are damaged, the view says so."""
    view = next((_VIEWS[kind.__name__] for kind in type(thing).__mro__ if kind.__name__ in _VIEWS), None)
    try:
        return view(thing) if view else page("plain", text=repr(thing), cautions=[])
    except CounterplayError as error:
        return page("plain", text=repr(thing), cautions=[str(error)])
