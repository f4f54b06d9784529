"""`score t8` with a judge behind an endpoint."""

import json
import shutil
from pathlib import Path

import pytest

from counterplay.io.boxes import read_boxes
from counterplay.results import Store
from tests.judge_server import completion, server, serving, waits  # noqa: F401

# ruff: noqa: F811


@pytest.fixture
def score(cli, tmp_path, monkeypatch):
    """Scores one clip with two questions, whose answer is B."""
    monkeypatch.setenv("COUNTERPLAY_CACHE", str(tmp_path / "cache"))
    for folder, file in (("videos", "clip.mp4"), ("tracks", "true.txt")):
        Path(folder).mkdir()
        shutil.copy(file, f"{folder}/01{Path(file).suffix}")
    path = read_boxes("true.txt").of(7).box
    start, end = (dict(zip(("x1", "y1", "x2", "y2"), path[at], strict=True)) for at in (0, -1))
    caption = {"player_specifications": [{"start_bbox": start, "end_bbox": end}]}
    Path("captions.json").write_text(json.dumps({"01": caption}))
    turns = [[{"value": f"{text}\nA: This\nB: That"}, {"value": "B"}] for text in ("Which?", "And then?")]
    Path("Q1.json").write_text(json.dumps([{"id": "01_player0", "conversations": each} for each in turns]))
    line = "score t8 --reference captions.json --videos videos --tracks tracks --questions Q1.json"
    return lambda server, *flags: cli.answer(
        *line.split(), "--judge", server.url, "--judge-model", "seer", *flags
    )


def test_empty_replies_give_no_figure_and_a_mended_server_gives_one(score, server):
    server.script += [completion("", "length")] * 3
    first = score(server)
    assert "micro_accuracy" not in first["summary"]
    assert any("more tokens" in note for note in first["notes"])
    second = score(server)
    assert (second["summary"]["total_count"], second["summary"]["questions_failed"]) == (1, 1)
    third = score(server)
    assert (third["summary"]["total_correct"], len(server.requests)) == (2, 5)
    assert first["id"] == third["id"]
    assert Store().get(third["id"]).summary["total_correct"] == 2


def test_the_same_model_on_another_port_is_the_same_judge(score, server):
    server.script += map(completion, replies := ["<think>A? No.</think> B", "He does that. Answer: B"])
    first = score(server, "-o", "scored")
    assert (first["summary"]["micro_accuracy"], first["instruments"]["judge"]) == (1, "seer")
    assert first["clips"]["01"]["replies"] == {"Q1 01_player0": replies[0], "Q1 01_player0 (2)": replies[1]}
    assert replies[1] in Path("scored/run.json").read_text()
    with serving() as elsewhere:
        assert score(elsewhere) == first
    assert elsewhere.requests == []


def test_replies_that_cannot_be_read_are_kept_and_give_no_figure(score, server):
    server.script += [completion("!!!!")] * 2
    stored = Store().get(score(server)["id"])
    assert "micro_accuracy" not in stored.summary and "goal_accuracy" not in stored.clips["01"].values
    assert list(stored.clips["01"].replies.values()) == ["!!!!"] * 2
    assert score(server)["summary"]["micro_accuracy"] == 1
