"""The figures and counts that a leaderboard shows of a run."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from counterplay.results.catalogue import FRECHET, FRECHET_DETAILS, METRICS, TASKS, is_ranked, place
from counterplay.results.intervals import Estimate, estimate
from counterplay.results.runs import ClipResult, Run

METRIC_OF_SUMMARY_KEY = {
    **{f"{metric}_mean": metric for metric in METRICS},
    "siglip_mean": "siglip_sim",
    "micro_accuracy": "goal_accuracy",
}
_KINDS = {"floor": "floor", "ceiling": "ceiling", "sees_real_clip": "sees the real clip", "quoted": "quoted"}


@dataclass(frozen=True)
class Tally:
    """How many clips have each status. None is unknown."""

    evaluated: int | None = None
    failed: int | None = None
    missing: int | None = None


@dataclass(frozen=True)
class Listing:
    """A run's figures, as `Store.list` gives them.

    Example:
        `Store().list()[0].figures`
    """

    id: int | None
    """None for a published figure, which is in no store."""
    run: Run
    """Without its clips, traits and exhibits."""
    tally: Tally
    figures: dict[str, Estimate]
    """By metric, the headline first."""
    flag: str | None = None
    """Why real footage clearly outscores it in realism, with its weakest part. None if it does not."""

    @property
    def realism(self) -> Estimate | None:
        """None if it was not measured."""
        return self.figures.get("realism")

    @property
    def headline(self) -> str | None:
        """The metric that it is ranked by. None if it has no figure."""
        return next(iter(self.figures), None)

    @property
    def mark(self) -> str:
        """What sets it apart from an ordinary entry."""
        mark = _KINDS.get(self.run.kind, "")
        return f"{mark} from {self.run.source}" if self.run.kind == "quoted" and self.run.source else mark

    def as_json(self) -> dict[str, Any]:
        """The run as `results list --json` prints it."""
        by_clip = "clips", "traits", "exhibits"
        fields = {key: value for key, value in vars(self.run).items() if key not in by_clip}
        return {
            "id": self.id,
            **fields,
            "created": self.run.created and self.run.created.isoformat(),
            "label": protocol_label(self.run),
            **vars(self.tally),
            "figures": {metric: vars(figure) for metric, figure in self.figures.items()},
            "flag": self.flag,
        }


def has_our_tracker(run: Run) -> bool:
    return run.instruments.get("tracker", "").startswith("counterplay")


def protocol_label(run: Run) -> str:
    ours = has_our_tracker(run)
    return "official rules, our tracker" if run.protocol == "official" and ours else run.protocol


def clip_metrics(run: Run) -> list[str]:
    names = dict.fromkeys(metric for clip in run.clips.values() for metric in clip.values)
    return sorted(filter(is_ranked, names), key=place)


def figures_of(run: Run) -> dict[str, Estimate]:
    """Each metric from the clips, with its interval, or failing that from the summary."""
    figures = {metric: found for metric in clip_metrics(run) if (found := estimate(run.clips, metric))}
    for metric, value in stated_figures(run).items():
        figures.setdefault(metric, _distance(run, value) if metric == FRECHET else Estimate(value))
    return {metric: figures[metric] for metric in sorted(figures, key=place)}


def _distance(run: Run, value: float) -> Estimate:
    """An imported summary may lack the details, or hold anything."""
    match run.summary.get(FRECHET_DETAILS):
        case {"low": float(low), "high": float(high), "clips": int(count)} if 0 < count < 2**31:
            return Estimate(value, low, high, count)
    return Estimate(value)


def stated_figures(run: Run) -> dict[str, float]:
    """The scores in the summary, by metric."""
    figures: dict[str, float] = {}
    # Beside its clips, a summary of ours has numbers that are no scores, such as the chance level.
    known_only = bool(run.clips) and (
        run.task.lower() in ("t7", "t8", "spatial") or "predictions" in run.fingerprints
    )
    for key, value in run.summary.items():
        metric = METRIC_OF_SUMMARY_KEY.get(key, key)
        is_score = type(value) in (int, float) and is_ranked(key) and not key.endswith(("_std", "_median"))
        if is_score and (metric in METRICS or not known_only):
            figures.setdefault(metric, float(value))
    return figures


def spreads(clips: Mapping[str, ClipResult], metrics: Iterable[str]) -> dict[str, float]:
    """`X_mean`, `X_std` and `X_median` of each metric."""
    return row_spreads({name: clip.values for name, clip in clips.items()}, {name: name for name in metrics})


def row_spreads(rows: Mapping[str, Mapping[str, float]], names: Mapping[str, str]) -> dict[str, float]:
    """The same for columns of a table, each under its name in the summary."""
    figures = {}
    for column, name in names.items():
        if values := [row[column] for row in rows.values() if column in row]:
            for statistic in (np.mean, np.std, np.median):
                figures[f"{name}_{statistic.__name__}"] = float(statistic(values))
    return figures


def count_in(run: Run, key: str) -> int:
    """A count of the summary, or 0 if it has none by that name."""
    return count if type(count := run.summary.get(key)) is int else 0


def tally_of(run: Run) -> Tally:
    stated = {key: value for key, value in run.summary.items() if type(value) is int and value >= 0}
    if not run.clips:
        return Tally(stated.get("evaluated"), stated.get("failed"), stated.get("missing"))
    counts = Counter(clip.status for clip in run.clips.values())
    # The official scorer writes no row for a failed clip, and never learns of a missing one.
    unlisted = max(0, stated.get("total_videos", 0) - len(run.clips))
    blind = run.protocol == "official" and run.reference is None and not counts["missing"]
    return Tally(counts["evaluated"], counts["failed"] + unlisted, None if blind else counts["missing"])


def published() -> Iterator[Listing]:
    """The figures that the benchmark's authors published."""
    quoted = partial(Run, protocol="official", kind="quoted")
    for task, facts in TASKS.items():
        for split, name, source, summary in facts.published:
            run = quoted(name=name, task=task, split=split, source=source, summary=summary)
            yield Listing(None, run, Tally(), figures_of(run))
