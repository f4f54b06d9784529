"""Where a run did worst: the clips that it lost, and those with its lowest scores."""

from collections import defaultdict
from dataclasses import dataclass

from counterplay.results.conditions import lower_is_better
from counterplay.results.runs import ClipResult, Run

_WORST = 5
_UNEXPLAINED = {"failed": "No reason was recorded.", "missing": "Nothing was handed in for it."}


@dataclass(frozen=True)
class Loss:
    """The clips that failed, or are missing, for one reason."""

    status: str
    reason: str
    clips: list[str]


def losses(run: Run) -> list[Loss]:
    """Every clip that was not evaluated."""
    grouped = defaultdict[tuple[str, str], list[str]](list)
    for name, clip in run.clips.items():
        if clip.status != "evaluated":
            grouped[clip.status, clip.note or _UNEXPLAINED[clip.status]].append(name)
    return [Loss(status, reason, clips) for (status, reason), clips in sorted(grouped.items())]


def worst(run: Run, metric: str) -> list[tuple[str, ClipResult]]:
    """The clips that count towards the metric and lower it most, also those that are scored by rule."""
    sign = -1 if lower_is_better(run, metric) else 1
    counted = [(name, clip) for name, clip in run.clips.items() if metric in clip.values]
    return sorted(counted, key=lambda one: sign * one[1].values[metric])[:_WORST]
