"""The conditioning equals what the official pipeline hands to its VAE."""

import json
from pathlib import Path

import numpy as np
import PIL.Image
import pytest

from counterplay.conditioning import control
from counterplay.io.svi.captions import Caption, Captions, Target, write_captions
from counterplay.io.svi.official_boxes import published_tracks

GOLDEN = Path(__file__).parents[1] / "golden" / "conditioning"
CASES = ["t7_edges", "t7_palette_crop", "t8_first_last"]


def pictures(folder):
    return np.array([PIL.Image.open(path).convert("RGB") for path in sorted(folder.glob("*.png"))])


def worst_difference(video, folder):
    return np.abs(np.floor((video + 1) * 127.5 + 0.5) - pictures(folder)).max()


def case_of(name):
    return json.loads((GOLDEN / name / "case.json").read_text())


@pytest.mark.parametrize("name", CASES)
def test_the_control_video_is_the_official_one(name):
    case, folder = case_of(name), GOLDEN / name
    count = case["num_frames"]
    if case["mode"] == "t7":
        slots = control.track_slots(control.held_to(published_tracks(folder / "boxes.txt"), count), count)
    else:
        slots = control.goal_slots(Captions(folder / "captions.json").get("0000001"), count)
    video = control.control_video(
        slots, (case["width"], case["height"]), count, source_size=case["source_size"]
    )
    assert worst_difference(video, folder / "control") <= 1


@pytest.mark.parametrize("name", CASES)
def test_the_context_video_is_the_official_one(name):
    folder = GOLDEN / name
    first = np.array(PIL.Image.open(folder / "first_frame.png").convert("RGB"))
    video = control.context_video(first, pictures(folder / "background"), case_of(name)["num_frames"])
    assert worst_difference(video, folder / "context") <= 1


def test_the_goal_prompt_is_the_official_one_also_for_goals_of_our_own(tmp_path):
    read = Captions(GOLDEN / "t8_first_last" / "captions.json").get("0000001")
    own = Caption(read.instruction, tuple(Target(t.start, t.end, t.jersey, t.action) for t in read.targets))
    write_captions(tmp_path / "captions.json", {"07": own})
    for goals in (read, own, Captions(tmp_path / "captions.json").get("07")):
        assert control.prompt_for_goals(goals) == case_of("t8_first_last")["prompt"]


def test_an_empty_instruction_becomes_the_plain_prompt():
    expected = "Instructions: a realistic basketball game video Player_specifications: []"
    assert control.prompt_for_goals(Caption("", ())) == expected
