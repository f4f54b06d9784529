"""The figures that the benchmark's authors published."""

from counterplay.results.catalogue import TASKS
from counterplay.results.figures import Listing, Tally, figures_of
from counterplay.results.runs import Run

_RUNS = (
    Run(name=name, task=task, split=split, protocol="official", kind="quoted", source=source, summary=summary)
    for task, facts in TASKS.items()
    for split, name, source, summary in facts.published
)
PUBLISHED = [Listing(None, run, Tally(), figures_of(run)) for run in _RUNS]
