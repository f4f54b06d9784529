"""Whole runs on a data set of drawn clips, mostly with the blob detector, which merges players who touch."""

import json
import shutil

import cv2
import numpy as np
import pytest

from counterplay import CounterplayError, Play, score_method, simulate_play, track_clip
from counterplay.core.boxes import iou
from counterplay.drawn import DrawnMatch
from counterplay.evaluate import measures
from counterplay.io.boxes import read_boxes, write_boxes
from counterplay.io.video import read_clip, write_video
from counterplay.results import read_runs

pytestmark = pytest.mark.slow

MIOU = "holistic_video_miou"
FRAMES = 16


class Counting:
    name = "blobs"

    def __init__(self, detector):
        self.detector, self.looks = detector, 0

    def detect(self, image):
        self.looks += 1
        return self.detector.detect(image)


@pytest.fixture(scope="module")
def drawn():
    match = DrawnMatch(size=(416, 240), fps=10, frames=FRAMES)
    return match, np.array(list(match.frames()))


@pytest.fixture(scope="module")
def data(drawn, tmp_path_factory):
    """Both tasks, with the clips 01 and 02, which are alike. The split `one` has just the first."""
    (match, frames), root = drawn, tmp_path_factory.mktemp("data")
    home = root / "T7" / "soccer"
    for folder in ("clips", "backgrounds", "bboxes", "splits"):
        (home / folder).mkdir(parents=True)
    for clip in ("01", "02"):
        write_video(home / "clips" / f"{clip}.mp4", frames, 10, crf=10)
        write_video(home / "backgrounds" / f"{clip}.mp4", map(match.background, range(FRAMES)), 10)
        write_boxes(home / "bboxes" / f"{clip}.txt", match.tracks.players)
    for name, ids in (("test_100", "01\n02\n"), ("test_1000", "01\n02\n"), ("one", "01\n")):
        (home / "splits" / f"{name}.txt").write_text(ids)
    home = shutil.copytree(home, root / "T8" / "soccer")
    runner = max(map(match.tracks.of, match.tracks.players.ids), key=lambda t: -iou(t.box[0], t.box[-1]))
    start, end = (dict(zip(("x1", "y1", "x2", "y2"), runner.box[at], strict=True)) for at in (0, -1))
    caption = {"player_specifications": [{"start_bbox": start, "end_bbox": end}]}
    (home / "captions.json").write_text(json.dumps({"01": caption, "02": caption}))
    return root


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def score(data, cache, blob_detector, monkeypatch):
    monkeypatch.setenv("COUNTERPLAY_CACHE", str(cache))
    return lambda task="t7", **options: score_method(
        task, data, **{"exhibits": 0, "detector": None if "tracks" in options else blob_detector} | options
    )


@pytest.fixture
def videos(drawn, tmp_path):
    """Clip 01 alone, cropped."""
    (tmp_path / "videos").mkdir()
    write_video(tmp_path / "videos" / "01.mp4", drawn[1][:, :, 16:-16], 24)
    return tmp_path / "videos"


def test_a_cropped_video_is_scored_in_the_real_picture(score, videos):
    found, mistaken = score(videos=videos, split="one"), score(videos=videos, split="one", fit="stretch")
    assert (found.settings, mistaken.settings) == ({"fit": "crop"}, {"fit": "stretch"})
    assert found.clips["01"].values[MIOU] > 0.5
    assert found.clips["01"].values[MIOU] > mistaken.clips["01"].values[MIOU] + 0.15
    assert (found.split, found.protocol, found.kind) == ("soccer/one", "strict-1", "entry")
    assert found.instruments["tracker"].startswith("counterplay")


def test_only_strict_counts_a_missing_or_broken_video(score, videos):
    alone = score(videos=videos, split="one", metrics=["tracking"]).summary
    for status in ("missing", "failed"):
        strict = score(videos=videos, metrics=["tracking"])
        assert strict.clips["02"].status == status
        for key in (f"{MIOU}_mean", "hota_mean"):
            assert strict.summary[key] == pytest.approx(alone[key] / 2)
        official = score(videos=videos, protocol="official")
        assert official.summary[f"{MIOU}_mean"] == official.clips["01"].values[MIOU]
        assert official.summary["total_videos"] == {"missing": 1, "failed": 2}[status]
        (videos / "02.mp4").touch()


def test_tracks_are_remembered_by_content_not_by_name(score, drawn, videos, blob_detector):
    before, detector = score(videos=videos, split="one"), Counting(blob_detector)
    moved = videos.rename(videos.with_name("moved"))
    assert score(videos=moved, split="one", detector=detector).clips == before.clips
    assert detector.looks == 0
    write_video(moved / "01.mp4", drawn[1][:4, :, 16:-16], 24)
    short = score(videos=moved, split="one", detector=detector, exhibits=1)
    assert short.clips["01"].values[MIOU] < 0.3
    assert short.iou_over_time[0] == pytest.approx(1, abs=1e-3)  # the seeds
    assert short.iou_over_time[4:] == [0] * (FRAMES - 4)

    (moved / "exhibit.mp4").write_bytes(short.exhibits["01"])
    frames = read_clip(moved / "exhibit.mp4").frames.astype(int)
    yellow = (frames[..., 0] > 150) & (frames[..., 1] > 130) & (frames[..., 2] < 110)
    assert len(frames) == FRAMES
    assert yellow[-1].sum() > 100


@pytest.mark.parametrize(("task", "metric"), [("t7", MIOU), ("t8", "last_frame_miou")])
def test_the_ceiling_is_above_the_frozen_floor(score, task, metric):
    ceiling, frozen = (
        score(task, baseline=name, split="one", detector=None) for name in ("ceiling", "frozen")
    )
    assert (ceiling.kind, frozen.kind, frozen.name) == ("ceiling", "floor", "frozen")
    assert ceiling.clips["01"].values[metric] > frozen.clips["01"].values[metric] + 0.25


def test_the_cutout_floor_walks_to_its_goal(score):
    assert (
        score("t8", baseline="cutout", split="one", detector=None).clips["01"].values["last_frame_miou"] > 0.4
    )


def test_given_tracks_are_brought_back_from_the_crop_except_by_the_official_rules(
    score, drawn, videos, tmp_path
):
    true = drawn[0].tracks.players
    (tmp_path / "tracks").mkdir()
    in_crop = (true.pixels((416, 240)) - [16, 0, 16, 0]) / [384, 240, 384, 240]
    for clip in ("01", "02"):
        write_boxes(tmp_path / "tracks" / f"{clip}.txt", true.replace(box=in_crop))
    both = {"videos": videos, "tracks": tmp_path / "tracks", "tracker": "official"}
    strict, official = score(**both), score(**both, protocol="official")
    assert strict.clips["01"].values[MIOU] == pytest.approx(1, abs=1e-3)
    assert (strict.name, strict.clips["02"].status) == ("videos", "missing")
    assert strict.instruments["tracker"] == "SVI-Bench MixSort"
    assert official.clips["01"].values[MIOU] < 0.8
    assert "shows `fit='crop'`" in official.notes[0]
    (videos / "02.mp4").touch()
    assert score(**both).clips["02"].values[MIOU] == 0


@pytest.mark.thorough
def test_no_small_narrow_or_short_video_gains_in_picture_quality(score, data, drawn, videos):
    tracks = _true_tracks(data, videos)

    def ssim(frames, region):
        write_video(videos / "01.mp4", frames, 10, crf=10)
        run = score(videos=videos, tracks=tracks, split="one", lpips_weights=videos / "absent")
        return run.summary.get(f"ssim_{region}_mean")

    small = [cv2.resize(frame, (104, 60), interpolation=cv2.INTER_AREA) for frame in drawn[1]]
    enlarged = [cv2.resize(frame, (416, 240)) for frame in small]
    assert ssim(small, "players") <= ssim(enlarged, "players") < 0.7
    assert ssim(drawn[1][:, :, 104:-104], "background") is None
    assert ssim(drawn[1][:-1], "background") is None
    # A slight crop is measured on what it shows, which here is an all but exact copy.
    assert ssim(drawn[1][:, :, 16:-16], "background") > 0.97


def test_a_metric_whose_weights_are_absent_gives_a_note_and_no_number(score, videos, tmp_path):
    absent = tmp_path / "absent"
    run = score(videos=videos, lpips_weights=absent, embedder=tmp_path)
    assert [note.partition(".")[0] for note in run.notes[:2]] == [
        "No feature similarity is reported",
        "No LPIPS is reported",
    ]
    assert not any("lpips" in key or "siglip" in key for key in [*run.summary, *run.instruments])
    assert run.clips["01"].values["psnr_background"] > 30  # so the crop was lined up
    assert run.clips["02"].values[MIOU] == 0
    assert not any(name.startswith(("psnr", "ssim", "limb")) for name in run.clips["02"].values)
    assert run.summary["psnr_background_mean"] == run.clips["01"].values["psnr_background"]


@pytest.mark.thorough
def test_feature_similarity_in_a_run(score, videos, tmp_path):
    options = {"videos": videos, "embedder": "google/siglip2-base-patch16-224", "output": tmp_path / "out"}
    run = score("t8", **options, detector=None)
    assert run.clips["01"].values["siglip_sim"] > 0.7
    written = json.loads((tmp_path / "out" / "feature_sim" / "summary.json").read_text())
    assert written["siglip_mean"] == pytest.approx(run.clips["01"].values["siglip_sim"] / 2)


class MeanColour:
    name = "mean colour"

    def embed(self, crops):
        colours = np.array([crop.mean(axis=(0, 1)) for crop in crops])
        return colours / np.linalg.norm(colours, axis=1, keepdims=True)


def test_t7_features_have_both_modes(score, videos, tmp_path, monkeypatch):
    monkeypatch.setattr(measures, "Embedder", lambda name: MeanColour())
    run = score(videos=videos, metrics=["features_in_place"], output=tmp_path / "out")
    assert run.clips["01"].values["gt_box_siglip_mean"] > 0.9
    assert (
        run.clips["02"].values["gt_box_siglip_mean"] == run.clips["02"].values["iou_gated_siglip_mean"] == 0
    )
    assert json.loads((tmp_path / "out" / "feature_sim" / "summary.json").read_text())["mode"] == "both"


def test_goal_accuracy_in_a_run(score, videos, tmp_path):
    turns = [{"from": "human", "value": "<image>\nWhich?\nA: This\nB: That"}, {"from": "gpt", "value": "B"}]
    ids = ["01_player0", "01_player1", "02_player0"]
    (tmp_path / "Q1.json").write_text(json.dumps([{"id": each, "conversations": turns} for each in ids]))
    (tmp_path / "answers.csv").write_text(
        "type,id,answer\nQ1,01_player0,B.\nQ1,01_player1,B\nQ1,02_player0,B\n"
    )
    asking = {"videos": videos, "questions": tmp_path / "Q1.json", "judge": tmp_path / "answers.csv"}
    strict, official = (score("t8", protocol=protocol, **asking) for protocol in ("strict", "official"))
    assert (strict.summary["micro_accuracy"], official.summary["micro_accuracy"]) == (2 / 3, 1 / 2)
    assert (strict.summary["missing"], strict.summary["questions_missing"]) == (1, 1)
    assert strict.clips["01"].weights == {"goal_accuracy": 2}
    (tmp_path / "Q1.json").write_text((tmp_path / "Q1.json").read_text().replace("01_player0", "01_player2"))
    other = score("t8", protocol="official", **asking)
    assert other.instruments["questions"] != official.instruments["questions"]
    assert any(note.startswith("1 of 3 questions failed") for note in other.notes)
    assert any("No target has a box in frame 80" in note for note in other.notes)


def test_the_output_folder_has_the_official_files_and_imports_as_the_same_run(score, videos, tmp_path):
    run = score(videos=videos, output=tmp_path / "out", realism=False)
    summary = json.loads((tmp_path / "out" / "video_miou_results" / "summary.json").read_text())
    assert summary[f"{MIOU}_mean"] == run.summary[f"{MIOU}_mean"]
    assert read_boxes(tmp_path / "out" / "eval_results" / "01" / "01.txt").frame.max() == FRAMES - 1
    (tmp_path / "out" / "feature_sim").mkdir()
    (official := tmp_path / "out" / "feature_sim" / "notes.txt").write_text("another scorer's")
    again = score(tracks=tmp_path / "out", videos=videos, output=tmp_path / "out", realism=False)
    assert (again.summary, again.instruments) == (run.summary, run.instruments)
    assert official.read_text() == "another scorer's"
    assert read_runs(tmp_path / "out")[0].protocol == "strict-1"
    (tmp_path / "out" / "eval_results" / "01" / "01.txt").write_text("mine")
    with pytest.raises(CounterplayError, match=r"01\.txt has been changed"):
        score(videos=videos, output=tmp_path / "out")


def test_realism_is_measured_by_default_and_given_tracks_cannot_raise_it(score, data, tmp_path):
    (videos := tmp_path / "frozen").mkdir()
    real = read_clip(next(data.rglob("clips/01.mp4")))
    write_video(videos / "01.mp4", real.frames[[0] * len(real)], real.fps)
    (boxes := tmp_path / "boxes").mkdir()
    true = read_boxes(next(data.rglob("bboxes/01.txt")))
    write_boxes(boxes / "01.txt", true.replace(box=true.box + 0.001))
    own, given = score(videos=videos), score(videos=videos, tracks=boxes, tracker="true boxes")
    assert given.clips["01"].values[MIOU] > 0.8 > own.clips["01"].values[MIOU]
    assert max(own.summary["realism_mean"], given.summary["realism_mean"]) < 0.1
    assert "realism_mean" not in score(tracks=boxes, tracker="true boxes").summary


def test_the_real_clip_is_never_an_entry(score, data, videos):
    with pytest.raises(CounterplayError, match="against itself"):
        score(videos=data / "T7" / "soccer" / "clips")
    shutil.copy(data / "T7" / "soccer" / "clips" / "02.mp4", videos)
    assert score(videos=videos, tracks=_true_tracks(data, videos)).kind == "sees_real_clip"


@pytest.mark.thorough
def test_scenes_are_a_reference_and_composite_is_ranked_apart(data, drawn, tmp_path):
    scene = track_clip(
        data / "T7/soccer/clips/01.mp4", tmp_path / "scenes" / "01", boxes=drawn[0].tracks.players
    )
    simulate_play(scene, Play().remove(1), tmp_path / "made" / "01")
    tracks = _true_tracks(data, tmp_path / "made")
    for reference in (tmp_path / "scenes", scene.folder):
        run = score_method("t7", reference, videos=tmp_path / "made", tracks=tracks, exhibits=0)
        assert (run.generator, run.kind, list(run.clips)) == ("composite", "sees_real_clip", ["01"])


def _true_tracks(data, videos):
    return shutil.copytree(data / "T7" / "soccer" / "bboxes", videos.with_name("tracks"))
