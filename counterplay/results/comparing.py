"""Comparing two runs, clip by clip."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from textwrap import shorten

from counterplay.core.errors import StoreError
from counterplay.core.showing import Shown
from counterplay.results.catalogue import FRECHET, REALISM_PARTS
from counterplay.results.conditions import UNSTATED, conditions, differing, lower_is_better
from counterplay.results.figures import clip_metrics
from counterplay.results.intervals import Estimate, difference, is_beyond_chance, measured
from counterplay.results.runs import Run

#: A verdict needs this many clips that were evaluated in both runs.
FEWEST_CLIPS = 3


@dataclass(frozen=True)
class Difference:
    """How two runs differ in one metric."""

    metric: str
    estimate: Estimate
    """First minus second, over the clips where both have a value."""
    left_out: int
    """The clips of either run that have no such pair."""
    by_rule: int
    """The pairs in which a clip failed or is missing, and has the value that its protocol gives it."""
    mismatches: list[str]
    """Why the difference may not be the generators' doing. Empty if the runs are comparable."""
    better: str | None
    """`first` or `second`, if the runs are comparable and there are clips enough to tell."""
    too_few: bool
    """Whether there are under three clips, or the interval excludes 0 only for lack of them."""


@dataclass(frozen=True)
class Gap:
    """Clips of which one run has no measurement."""

    run: str
    """`first` or `second`."""
    cause: str
    """`missing`, `failed`, `absent` if it does not list them, or `unmeasured` if they lack some metrics."""
    clips: list[str]
    counted_in: list[str]
    """The compared metrics that count them all the same, and those that leave them out."""
    left_out_of: list[str]


class RunComparison(list[Difference], Shown):
    """A difference for each metric, between the runs `first` and `second`.

    `gaps` has the clips that each run lacks, and `unshared` the metrics that only one has. `flags`
    says of `first` or `second` why real footage clearly outscores it.

    Example:
        `Store().compare("wan", "frozen").cautions`
    """

    def __init__(self, first: str, second: str, task: str) -> None:
        self.first, self.second, self.task = first, second, task
        self.gaps: list[Gap] = []
        self.unshared: dict[str, list[str]] = {}
        self.flags: dict[str, str] = {}

    @property
    def cautions(self) -> list[str]:
        """In sentences: why the runs are not comparable, what only one of them has, and which is flagged."""
        reasons = dict.fromkeys(reason for one in self for reason in one.mismatches)
        return [
            *(f"Not comparable: {reason}." for reason in reasons),
            *map(self._in_words, self.gaps),
            *(f"Only {getattr(self, run)} has {', '.join(only)}." for run, only in self.unshared.items()),
            *(f"{getattr(self, run)} is flagged. {flag}" for run, flag in self.flags.items()),
        ]

    def _in_words(self, gap: Gap) -> str:
        clips = shorten(", ".join(gap.clips), 120, placeholder=" ...")
        sentences = [f"{getattr(self, gap.run)} lacks {clips} ({len(gap.clips)} {gap.cause})."]
        if gap.counted_in:
            sentences.append(f"Scored by the protocol's rule, not measured: {', '.join(gap.counted_in)}.")
        if gap.left_out_of:
            sentences.append(f"Left out of {', '.join(gap.left_out_of)}.")
        return " ".join(sentences)


def compare(first: Run, second: Run, metrics: Sequence[str] = ()) -> RunComparison:
    """The paired differences of these metrics, or of all that the runs share."""
    pair = f"{first.name!r} and {second.name!r}"
    if first.task.upper() != second.task.upper():
        raise StoreError(f"{pair} are runs of {first.task} and {second.task}. Compare two runs of one task.")
    if FRECHET in metrics:
        raise StoreError(
            f"{FRECHET} is one figure for all clips, so it cannot be compared clip by clip. "
            f"`counterplay results list` with `metric={FRECHET!r}` shows each run's, with its interval."
        )
    found = {name: difference_of(first, second, name) for name in metrics or _main_metrics(first)}
    if absent := [name for name in metrics if not found[name]] or ["a metric"] * (not any(found.values())):
        raise StoreError(
            f"{pair} have no clip with {absent[0]} in common. "
            "Compare runs that have per-clip values on one split."
        )
    comparison = RunComparison(first.name, second.name, first.task)
    comparison += filter(None, found.values())
    compared = [one.metric for one in comparison]
    for side, run, other in (("first", first, second), ("second", second, first)):
        comparison.gaps += _gaps(side, run, other, compared)
        if not metrics and (only := [name for name in _main_metrics(run) if name not in compared]):
            comparison.unshared[side] = only
    return comparison


def _main_metrics(run: Run) -> list[str]:
    return [name for name in clip_metrics(run) if name not in REALISM_PARTS]


def difference_of(first: Run, second: Run, metric: str) -> Difference | None:
    """None if they have no clip with that metric in common."""
    if (found := difference(first.clips, second.clips, metric)) is None:
        return None
    paired = measured(first.clips, metric) & measured(second.clips, metric)
    evaluated = sum(first.clips[name].status == second.clips[name].status == "evaluated" for name in paired)
    excludes_zero = found.low is not None and found.high is not None and not found.low <= 0 <= found.high
    too_few = evaluated < FEWEST_CLIPS or (
        excludes_zero and not is_beyond_chance(first.clips, second.clips, metric)
    )
    mismatches, better = _mismatches(first, second, metric), None
    if excludes_zero and not too_few and not mismatches:
        better = "first" if (found.mean > 0) != lower_is_better(first, metric) else "second"
    left_out = len(first.clips.keys() | second.clips.keys()) - found.count
    return Difference(metric, found, left_out, found.count - evaluated, mismatches, better, too_few)


def _mismatches(first: Run, second: Run, metric: str) -> list[str]:
    ours, theirs = conditions(first, metric), conditions(second, metric)
    found = [
        f"{key}: {ours.get(key, UNSTATED)} against {theirs.get(key, UNSTATED)}"
        for key in differing([ours, theirs])
    ]
    for kind, words in (("sees_real_clip", "saw the real clip"), ("quoted", "is quoted")):
        if (first.kind == kind) != (second.kind == kind):
            found.append(f"only the {'first' if first.kind == kind else 'second'} {words}")
    return found


def _gaps(side: str, run: Run, other: Run, metrics: Sequence[str]) -> Iterator[Gap]:
    ours, theirs = ({metric: measured(each.clips, metric) for metric in metrics} for each in (run, other))
    lacking = defaultdict[str, list[str]](list)
    for name in run.clips | other.clips:
        status = run.clips[name].status if name in run.clips else "absent"
        if status != "evaluated":
            lacking[status].append(name)
        elif any(name in theirs[metric] and name not in ours[metric] for metric in metrics):
            lacking["unmeasured"].append(name)
    for cause, names in lacking.items():
        counted = [metric for metric in metrics if ours[metric] & theirs[metric] & {*names}]
        left_out = [metric for metric in metrics if (theirs[metric] - ours[metric]) & {*names}]
        yield Gap(side, cause, names, [] if cause == "unmeasured" else counted, left_out)
