"""What runs must agree on for their figures to be comparable."""

from collections.abc import Sequence

from counterplay.results.catalogue import describe
from counterplay.results.figures import protocol_label
from counterplay.results.runs import Run

UNSTATED = "not stated"
_OWN_CONDITIONS = ("task", "split", "reference", "protocol")


def conditions(run: Run, metric: str) -> dict[str, str]:
    """What two runs must agree on for their figures of `metric` to be comparable."""
    bearing = describe(metric).instruments
    # The label speaks of the tracker, so it has no place where the tracker plays no part.
    protocol = protocol_label(run) if bearing is None or "tracker" in bearing else run.protocol
    own = zip(_OWN_CONDITIONS, (run.task.upper(), run.split, run.reference, protocol), strict=True)
    found = {key: value for key, value in own if value is not None}
    for name in sorted(run.instruments):
        if bearing is None or name in bearing:
            found[f"{name} instrument" if name in _OWN_CONDITIONS else name] = run.instruments[name]
    if metric in run.lower_is_better and not describe(metric).lower_is_better:
        found["direction"] = "lower is better"
    return found


def differing(several: Sequence[dict[str, str]]) -> list[str]:
    keys = dict.fromkeys(key for one in several for key in one)
    return [key for key in keys if len({one.get(key) for one in several}) > 1]


def lower_is_better(run: Run, metric: str) -> bool:
    return describe(metric).lower_is_better or metric in run.lower_is_better
