import csv
import json
from pathlib import Path

import pytest

from counterplay.evaluate.official_files import (
    official_files,
    similarity_summary,
    similarity_values,
)
from counterplay.io.svi.splits import find_tracks, open_split
from counterplay.results.runs import ClipResult
from tests.support.box_scores import score_boxes

GOLDEN = Path(__file__).parents[1] / "golden"


def read(folder):
    [table] = folder.glob("*.csv")
    return (
        json.loads((folder / "summary.json").read_text()),
        table.name,
        list(csv.reader(table.read_text().splitlines())),
    )


def write_official_files(folder, *results):
    for name, content in official_files(*results).items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)
    return list(folder.iterdir())


def spread(name, mean, std):
    return {f"{name}_mean": mean, f"{name}_std": std, f"{name}_median": mean}


@pytest.mark.parametrize(
    ("task", "reference", "columns"),
    [
        ("t7", "gt", "holistic_video_miou avg_frame_miou total_pairs num_frames num_tracks_matched"),
        ("t8", "captions.json", "last_frame_miou num_gt_players num_matched"),
    ],
)
def test_box_results_are_the_published_ones(tmp_path, task, reference, columns):
    expected = json.loads((GOLDEN / task / "expected.json").read_text())
    split, tracks = open_split(task, GOLDEN / task / reference), find_tracks(GOLDEN / task / "pred")
    scores = score_boxes(split, tracks, "official")
    written = write_official_files(tmp_path, task, scores.summary, scores.clips)
    assert written == [tmp_path / "video_miou_results"]
    summary, name, (header, *rows) = read(tmp_path / "video_miou_results")
    assert list(summary) == list(expected["summary"])
    assert summary == pytest.approx(expected["summary"], abs=1e-9)
    assert (name, header) == ("per_video_metrics.csv", ["name", *columns.split()])
    evaluated = {clip: each for clip, each in expected["clips"].items() if each["status"] == "evaluated"}
    assert [row[0] for row in rows] == list(evaluated)
    for clip, *cells in rows:
        for column, cell in zip(header[1:], cells, strict=True):
            value = evaluated[clip][column]
            assert type(value)(cell) == pytest.approx(value, abs=1e-9)

    strict = score_boxes(split, tracks, "strict")
    write_official_files(tmp_path, task, strict.summary, strict.clips)
    summary, _, (header, *rows) = read(tmp_path / "video_miou_results")
    assert summary["evaluated"] + summary["failed"] == len(rows) == len(expected["clips"])
    assert sum(float(row[1]) for row in rows) / len(rows) == pytest.approx(summary[f"{header[1]}_mean"])


def test_t7_feature_similarity(tmp_path):
    def clip(gated, **more):
        values = {
            "iou_gated_siglip_mean": gated,
            "detection_rate": 1,
            "iou_gated_num_pairs": 6.0,
            "num_frames": 3,
        }
        return ClipResult("evaluated", {"num_frames": 81, **similarity_values(values | more)})

    clips = {"=1+1": clip(0.75), "007": clip(0.25), "008": ClipResult("failed")}
    figures = spread("iou_gated_siglip", 0.5, 0.25) | spread("detection_rate", 1, 0)
    assert similarity_summary("t7", clips) == figures
    write_official_files(tmp_path, "t7", {}, clips)
    summary, name, rows = read(tmp_path / "feature_sim")
    assert (summary, name) == ({"evaluated": 2, "mode": "iou_gated", **figures}, "per_clip_metrics.csv")
    assert [",".join(row) for row in rows] == [
        "clip,iou_gated_siglip_mean,detection_rate,gt_box_siglip_mean,iou_gated_num_pairs,gt_box_num_pairs,num_frames",
        "007,0.25,1.0,,6,,3",
        "'=1+1,0.75,1.0,,6,,3",
    ]
    write_official_files(tmp_path, "t7", {}, {"1": clip(0.5, gt_box_siglip_mean=0.125, gt_box_num_pairs=2)})
    summary = read(tmp_path / "feature_sim")[0]
    assert (summary["mode"], summary["gt_box_siglip_median"]) == ("both", 0.125)


def test_t8_reports_keep_their_own_last_frame_miou(tmp_path):
    boxes = {"last_frame_miou": 0.75, "num_gt_players": 2, "num_matched": 2}
    looks = {
        "siglip_sim": 0.4,
        "last_frame_miou": 0.25,
        "detection_rate": 0.5,
        "num_gt_players": 2,
        "num_matched": 1,
    }
    clips = {"1": ClipResult("evaluated", boxes | similarity_values(looks))}
    goals = {
        "per_type": {"Q3_play_type": {"accuracy": 0.5, "correct": 1, "total": 2}},
        "micro_accuracy": 0.5,
        "macro_accuracy": 0.5,
        "total_correct": 1,
        "total_count": 2,
        "num_question_types": 1,
    }
    summary = {"total_videos": 1, "evaluated": 1, "last_frame": 80, "chance": 0.2, **goals}
    write_official_files(tmp_path, "t8", summary, clips)
    assert read(tmp_path / "video_miou_results")[2][1] == ["1", "0.75", "2", "2"]
    figures = spread("siglip", 0.4, 0) | spread("detection_rate", 0.5, 0)
    assert similarity_summary("t8", clips) == figures
    written, _, rows = read(tmp_path / "feature_sim")
    assert written == {"evaluated": 1, **figures, **spread("last_frame_miou", 0.25, 0)}
    assert rows == [["clip", *looks], ["1", "0.4", "0.25", "0.5", "2", "1"]]
    assert json.loads((tmp_path / "goal_accuracy_results" / "summary.json").read_text()) == goals


def test_nothing_is_written_without_figures(tmp_path):
    assert write_official_files(tmp_path, "t7", {"total_videos": 1}, {"1": ClipResult("failed")}) == []
    assert not any(tmp_path.iterdir())
