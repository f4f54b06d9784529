"""Fine-tuning the detector on a user's own labels, as the guide has it."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from counterplay.core.boxes import iou, middles
from counterplay.io.pictures import write_png
from counterplay.trackers import ObjectClass, load_detector

CHECKOUT = Path(__file__).parents[2]
pytestmark = pytest.mark.training


@pytest.mark.thorough
def test_a_league_whose_players_are_all_officials_is_learnt_and_the_training_resumes(match, tmp_path):
    for part in ("images", "labels"):
        (tmp_path / "league" / part).mkdir(parents=True)
    for frame in range(0, 40, 5):
        boxes = match.tracks.players.at(frame).box
        write_png(tmp_path / f"league/images/{frame}.png", match.frame(frame))
        rows = np.column_stack([np.zeros(len(boxes)), middles(boxes), boxes[:, 2:] - boxes[:, :2]])
        np.savetxt(tmp_path / f"league/labels/{frame}.txt", rows)

    def run(*arguments):
        environment = os.environ | {"COUNTERPLAY_DATA": "none", "COUNTERPLAY_TRAINING": str(tmp_path)}
        command = [sys.executable, "-m", *map(str, arguments)]
        return subprocess.run(
            command, cwd=CHECKOUT, env=environment, check=True, capture_output=True, text=True
        )

    train = [
        "training.frame_network",
        "--start",
        "training/weights/frame_network.safetensors",
        "--rate",
        "3e-3",
    ]
    train += ["--data", tmp_path / "league", "--classes", "official", "--steps", "60"]
    assert "step 60" in run(*train).stdout
    assert run(*train).stdout == ""
    run(
        "training.export",
        "frame_network",
        tmp_path / "frame_network.safetensors",
        "-o",
        tmp_path / "league.onnx",
    )
    true = match.tracks.players.at(44).pixels(match.size)
    for detector, kind in ((None, ObjectClass.PLAYER), (tmp_path / "league.onnx", ObjectClass.OFFICIAL)):
        found = load_detector(detector).detect(match.frame(44))
        assert (
            iou(true[:, None], found.boxes[found.classes == kind]).max(axis=1, initial=0) > 0.5
        ).mean() > 0.6
