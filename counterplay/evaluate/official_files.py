"""The benchmark's result folders, with its keys and columns."""

import json
from collections.abc import Mapping
from typing import Any

from counterplay.results.catalogue import FEATURE_SIM, FEATURES, GOALS, MIOU, TASKS, TaskFacts
from counterplay.results.exporting import to_csv
from counterplay.results.figures import row_spreads, spreads
from counterplay.results.runs import ClipResult

_Rows = Mapping[str, Mapping[str, float]]

#: By the metric that they report, in the order in which its report gives their texts.
FILES = {
    "boxes": (f"{MIOU}/per_video_metrics.csv", f"{MIOU}/summary.json"),
    "features": (f"{FEATURES}/per_clip_metrics.csv", f"{FEATURES}/summary.json"),
    "goals": (f"{GOALS}/summary.json",),
}
#: Both reports have these columns, by different rules. A clip keeps feature similarity's under a prefix.
_IN_BOTH = ("num_frames", "last_frame_miou", "num_gt_players", "num_matched")
_GOAL_KEYS = ("micro_accuracy", "macro_accuracy", "total_correct", "total_count", "num_question_types")


def official_files(
    task: str, summary: Mapping[str, Any], clips: Mapping[str, ClipResult]
) -> dict[str, bytes]:
    """The files of each of the benchmark's result folders that there are values for, by name."""
    reports = {
        "boxes": _box_report(TASKS[task], summary, clips),
        "features": _similarity_report(TASKS[task], clips),
        "goals": _goal_report(summary),
    }
    named = (each for metric, texts in reports.items() for each in zip(FILES[metric], texts, strict=False))
    return {name: text.encode(errors="backslashreplace") for name, text in named}


def similarity_values(columns: Mapping[str, float]) -> dict[str, float]:
    """One clip's feature-similarity columns, named so that they can join its box metrics."""
    return {FEATURE_SIM + name if name in _IN_BOTH else name: value for name, value in columns.items()}


def similarity_summary(task: str, clips: Mapping[str, ClipResult]) -> dict[str, float]:
    """`X_mean`, `X_std` and `X_median` of feature similarity, less the keys that the box metrics have too."""
    names = {key: name for key, name in TASKS[task].similarity_metrics.items() if key not in _IN_BOTH}
    return row_spreads(_similarity_rows(clips), names)


def _box_report(task: TaskFacts, summary: Mapping[str, Any], clips: Mapping[str, ClipResult]) -> list[str]:
    rows = {clip: result.values for clip, result in clips.items() if task.box_metrics[0] in result.values}
    if not rows:
        return []
    total, evaluated = summary["total_videos"], summary["evaluated"]
    # The file has no key for missing clips, so those that count in the total are among the failed.
    keys = {"total_videos": total, "evaluated": evaluated, "failed": total - evaluated}
    keys |= spreads(clips, task.box_metrics) | {key: summary[key] for key in summary.keys() & {"last_frame"}}
    return [_table("name", task.box_metrics, task.box_counts, rows), _json(keys)]


def _similarity_report(task: TaskFacts, clips: Mapping[str, ClipResult]) -> list[str]:
    if not (rows := _similarity_rows(clips)):
        return []
    keys: dict[str, Any] = {"evaluated": len(rows)}
    if "gt_box_siglip_mean" in task.similarity_metrics:
        gated = any("iou_gated_num_pairs" in row or "iou_gated_siglip_mean" in row for row in rows.values())
        in_place = any("gt_box_siglip_mean" in row for row in rows.values())
        keys["mode"] = "iou_gated" if not in_place else "both" if gated else "gt_box"
    keys |= row_spreads(rows, task.similarity_metrics)
    return [_table("clip", tuple(task.similarity_metrics), task.similarity_counts, rows), _json(keys)]


def _goal_report(summary: Mapping[str, Any]) -> list[str]:
    if "micro_accuracy" not in summary:
        return []
    per_type = {
        kind: {key: tally[key] for key in ("accuracy", "correct", "total")}
        for kind, tally in summary["per_type"].items()
    }
    return [_json({"per_type": per_type} | {key: summary[key] for key in _GOAL_KEYS})]


def _similarity_rows(clips: Mapping[str, ClipResult]) -> _Rows:
    signs = {"iou_gated_siglip_mean", "gt_box_siglip_mean", "siglip_sim", "detection_rate"}
    return {
        clip: values | {name: values[FEATURE_SIM + name] for name in _IN_BOTH if FEATURE_SIM + name in values}
        for clip, result in clips.items()
        if signs & (values := result.values).keys()
    }


def _json(keys: Mapping[str, Any]) -> str:
    return json.dumps(keys, indent=2) + "\n"


def _table(key: str, metrics: tuple[str, ...], counts: tuple[str, ...], rows: _Rows) -> str:
    kinds = dict.fromkeys(metrics, float) | dict.fromkeys(counts, int)
    lines: list[list[Any]] = [
        [clip, *(kind(row[column]) if column in row else "" for column, kind in kinds.items())]
        for clip, row in sorted(rows.items())
    ]
    return to_csv([key, *kinds], lines)
