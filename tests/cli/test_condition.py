import json
from pathlib import Path

import numpy as np
import PIL.Image
import pytest

from counterplay import Scene
from counterplay.io.video import read_clip

GOLDEN = Path(__file__).parents[1] / "golden" / "conditioning"
SMALL = ["--size", "160x96", "--frames", 5]
GOALS = 'instruction: Go.\ngoals:\n  7: {box: [200, 120, 220, 170], jersey: "#4"}\n'


def pictures(folder):
    return np.array([PIL.Image.open(path) for path in sorted(Path(folder).glob("*.png"))], int)


def names(folder):
    return sorted(path.name for path in Path(folder).glob("[!.]*"))


@pytest.mark.parametrize("name", ["t7_edges", "t7_palette_crop", "t8_first_last"])
@pytest.mark.slow
def test_boxes_give_the_official_control_video_and_prompt(cli, name):
    case = json.loads((GOLDEN / name / "case.json").read_text())
    file = GOLDEN / name / ("boxes.txt" if case["mode"] == "t7" else "captions.json")
    shape = ["--size", "{width}x{height}".format(**case), "--frames", case["num_frames"]]
    if case["source_size"]:
        shape += ["--source-size", "{}x{}".format(*case["source_size"])]
    answer = cli.answer("condition", "--boxes", file, *shape, "-o", "in")
    assert names("in/control") == names(GOLDEN / name / "control")
    assert np.abs(pictures("in/control") - pictures(GOLDEN / name / "control")).max() <= 1
    assert (answer["method"], answer["prompt"]) == (case["mode"], case.get("prompt"))
    assert ("as the benchmark reads it" in cli.notices) == (name == "t7_edges")
    if name == "t8_first_last":
        assert Path("in/prompt.txt").read_text(encoding="utf-8") == case["prompt"]
        assert "1 of 6 boxes are not drawn" in cli.notices


@pytest.mark.slow
def test_boxes_in_pixels_refer_to_the_source_size(cli):
    Path("mot.txt").write_text("1,5,64,32,64,96,1,-1,-1,-1\n2,5,128,64,64,96,1,-1,-1,-1\n")
    cli.answer("condition", "--boxes", "mot.txt", *SMALL, "--source-size", "320x192", "-o", "in")
    rows, columns = np.nonzero((pictures("in/control")[4] != 128).any(axis=2))
    assert [columns.min(), rows.min(), columns.max(), rows.max()] == pytest.approx([64, 32, 95, 79], abs=1)


@pytest.mark.slow
def test_a_scene_with_paths(cli, short_match):
    Path("play.yaml").write_text("sport: soccer\nplayers:\n  7: {remove: true}\n")
    answer, scene = cli.answer("condition", "scene", "--play", "play.yaml", "-o", "in"), Scene("scene")
    assert Path("in/prompt.txt").read_text() == "a realistic soccer game video"
    assert answer["players"] == [player for player in scene.players if player != 7]
    [first], owners = pictures("in"), short_match.mattes(0)
    assert np.abs(first - short_match.background(0))[owners == 7].mean() < 25
    assert np.abs(first - scene.frames[0])[owners == 7].mean() > 40
    assert (first == scene.frames[0])[owners == 3].all()
    np.testing.assert_array_equal(pictures("in/context"), [first, *scene.background[1:]])
    assert np.abs(read_clip(Path("in/control.mp4")).frames - pictures("in/control")).mean() < 2
    cli.answer("condition", "--boxes", "in/boxes.txt", "--size", "416x240", "--frames", 8, "-o", "again")
    assert (pictures("again/control") != pictures("in/control")).mean() < 0.002


@pytest.mark.slow
def test_goals_are_written_as_captions_that_run_again(cli):
    Path("goals.yaml").write_text(GOALS)
    first = cli.answer("condition", "scene", "--play", "goals.yaml", "-o", "in")
    drawn = (pictures("in/control") != 128).any(axis=3)
    assert drawn.any(axis=(1, 2)).tolist() == [True, *[False] * 6, True]
    assert drawn[7, 120:170, 200:220].mean() > 0.9
    assert first["prompt"].startswith('Instructions: Go. Player_specifications: [{"jersey_number": "#4"')
    second = cli.answer("condition", "scene", "--play", "in/captions.json#scene", "-o", "again")
    assert second | {"output": "in"} == first
    np.testing.assert_array_equal(pictures("again/control"), pictures("in/control"))
    assert "itself" in cli.refusal("condition", "scene", "--play", "in/captions.json", "-o", "in")
    cli.answer("simulate", "scene", "--play", "in/captions.json", "-o", "out")
    np.testing.assert_allclose(
        *(np.loadtxt(f"{run}/boxes.txt", delimiter=",") for run in ("in", "out")), atol=1e-5
    )


@pytest.mark.slow
def test_a_second_run_leaves_nothing_of_the_first_and_all_of_the_users(cli):
    cli.answer("condition", "scene", "--play", "play.yaml", "-o", "in")
    assert "names no sport" in cli.notices
    Path("in/control/notes.txt").write_text("mine")
    Path("in/prompt.txt").write_text("mine")
    cli.answer("condition", "--boxes", "true.txt", *SMALL, "-o", "in")
    assert names("in") == ["conditioning.json", "control", "control.mp4", "prompt.txt"]
    assert names("in/control") == [*(f"00{frame}.png" for frame in range(5)), "notes.txt"]
    assert "prompt.txt has been changed" in cli.refusal(
        "condition", "scene", "--play", "play.yaml", "-o", "in"
    )


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("", "Give a scene with --play, or --boxes"),
        ("scene", "Give a scene with --play"),
        ("--boxes true.txt --size 64x64", "--frames"),
        ("scene --play play.yaml --boxes true.txt", "Give a scene with --play"),
        ("scene --play play.yaml --frames 5", "its own size"),
        ("scene --play play.yaml --for sora", "ati, magicmotion, wan-move, vace"),
        ("scene --play none.json#1", "none.json"),
        ("scene --play play.yaml --for wan-move -o scene", "already holds boxes.txt"),
        ("--boxes true.txt --size 64x64 --frames 5 --for ati", "needs a first frame"),
        ("--boxes true.txt --size 64x64 --frames 0", "--frames is 0"),
        ("--boxes true.txt --size 99999x64 --frames 5", "--size is 99999x64"),
        ("--boxes true.txt --size 64x64 --frames 5 --source-size big", "--source-size is 'big'"),
        ("--boxes play.yaml --size 64x64 --frames 5", "play.yaml, line 1"),
        ("--boxes none.txt --size 64x64 --frames 5", "none.txt"),
        ("--boxes true.txt --size 64x64 --frames 5 -o clip.mp4", "is a file"),
    ],
)
def test_a_mistake_changes_nothing(cli, arguments, words):
    assert words in cli.refusal("condition", "-o", "in", *arguments.split())
