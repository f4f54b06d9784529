"""The packaged detector, on drawn matches that it was not trained on."""

import shutil

import numpy as np
import pytest

from counterplay import Role
from counterplay.core.boxes import iou, middles
from counterplay.core.errors import DetectorError
from counterplay.drawn import DrawnMatch
from counterplay.models.onnx_graphs import PACKAGED
from counterplay.trackers import ObjectClass, load_detector
from counterplay.trackers.workers import tracking_instruments


@pytest.mark.slow
@pytest.mark.parametrize("size", [(416, 240), (833, 479), (2560, 1440)], ids=str)
def test_people_and_the_ball_are_found_at_any_size(size):
    match = DrawnMatch(seed=2, size=size, frames=1)
    true, found = match.tracks.at(0), load_detector().detect(match.frame(0))
    found, balls = found[found.scores > 0.5], found[found.is_ball]
    people = true[true.role != Role.BALL]
    overlaps = iou(people.pixels(size)[:, None], found.people.boxes)
    assert (overlaps.max(axis=1) > 0.5).mean() >= 0.9
    assert (overlaps.max(axis=0) > 0.5).mean() >= 0.9
    is_player = found.people.classes[overlaps.argmax(axis=1)] == ObjectClass.PLAYER
    assert is_player[people.role == Role.PLAYER].all()
    miss = middles(balls.boxes[balls.scores.argmax()]) - middles(true[true.role == Role.BALL].pixels(size))
    assert np.abs(miss).max() < size[0] / 200


@pytest.mark.parametrize("shape", [(1, 1), (7, 900), (300, 400)], ids=str)
@pytest.mark.parametrize("colour", [(0, 0, 0), (60, 140, 70), (255, 255, 255)], ids=str)
def test_a_plain_picture_has_nobody(shape, colour):
    assert not (load_detector().detect(np.full((*shape, 3), colour, np.uint8)).scores > 0.5).any()


def test_a_fine_tuned_file_is_loaded_and_known_by_its_content(match, tmp_path):
    own = load_detector(shutil.copy(PACKAGED / "frame_network.onnx", tmp_path / "league.onnx"))
    assert np.array_equal(own.detect(match.frame(0)).boxes, load_detector().detect(match.frame(0)).boxes)
    assert tracking_instruments(own)["detector"].startswith("league.onnx@")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (None, "does not exist"),
        (b"text", "not a frame network"),
        ("crop_network.onnx", "not a frame network"),
    ],
)
def test_another_file_is_refused(tmp_path, content, words):
    if content:
        (tmp_path / "x.onnx").write_bytes(
            content if isinstance(content, bytes) else (PACKAGED / content).read_bytes()
        )
    with pytest.raises(DetectorError, match=f"x.onnx .*{words}"):
        load_detector(tmp_path / "x.onnx")


def test_a_gpu_is_not_silently_ignored():
    with pytest.raises(DetectorError, match="runs on the CPU"):
        load_detector(device="cuda")
