"""Runs of Counterplay 0.1, from a store or from JSON, brought into line with today's."""

import re
from collections.abc import Collection
from dataclasses import replace

from counterplay.results.catalogue import GOAL_METRICS, METRICS
from counterplay.results.figures import count_in, spreads
from counterplay.results.runs import ClipResult, Run

_PICTURE_METRICS = [name for name, metric in METRICS.items() if metric.needs_pictures]
_GOAL_SUMMARY = ("micro_accuracy", "macro_accuracy", "per_type", "total_correct")
_UNREAD = ("unparsed", "questions_failed", "questions_missing")


def upgraded(run: Run) -> Run:
    """A run that is up to date comes back the same."""
    if judge := run.instruments.get("judge"):  # it was named "MODEL at URL"
        run = replace(run, instruments=run.instruments | {"judge": re.sub(r" at https?://\S+$", "", judge)})
    if run.fingerprints:
        return run
    if "footage" in run.instruments:
        run = _without_filled_in_pictures(run)
    return _without_unread_goals(run) if "questions" in run.instruments else run


def _without_filled_in_pictures(run: Run) -> Run:
    """A clip without a video was given 0 dB, and so was the strip that a video had cropped away."""
    if "crop" in str(run.settings.get("fit")) and "psnr_background_mean" in run.summary:
        run = replace(run, instruments=run.instruments | {"crop": "scored as the worst"})
    filled = [
        name
        for name, clip in run.clips.items()
        if clip.values.get("psnr_players") == clip.values.get("psnr_background") == 0
    ]
    if not filled:
        return run
    clips = run.clips | {name: _without(run.clips[name], _PICTURE_METRICS) for name in filled}
    others = {key: run.summary[key] for key in run.summary if key.rpartition("_")[0] not in _PICTURE_METRICS}
    return replace(run, clips=clips, summary=others | spreads(clips, _PICTURE_METRICS))


def _without_unread_goals(run: Run) -> Run:
    """A judge none of whose replies could be read was given an accuracy of 0."""
    unparsed, *unanswered = (count_in(run, key) for key in _UNREAD)
    counted = unparsed if run.protocol == "official" else unparsed + sum(unanswered)
    if not unparsed or counted != run.summary.get("total_count") or "micro_accuracy" not in run.summary:
        return run
    return replace(
        run,
        clips={name: _without(clip, GOAL_METRICS) for name, clip in run.clips.items()},
        summary={key: value for key, value in run.summary.items() if key not in _GOAL_SUMMARY},
        notes=[*run.notes, "No goal accuracy is reported, since none of the judge's replies could be read."],
    )


def _without(clip: ClipResult, metrics: Collection[str]) -> ClipResult:
    values, weights = (
        {metric: number for metric, number in numbers.items() if metric not in metrics}
        for numbers in (clip.values, clip.weights)
    )
    return replace(clip, values=values, weights=weights)
