import json
from pathlib import Path

import pytest

from counterplay.courts.storage import read_calibration
from counterplay.io.pictures import write_png
from tests.support.calibration import clicks


@pytest.fixture(autouse=True)
def marked(cli, short_match):
    write_png(Path("pictures/frame.png"), short_match.frame(0))
    Path("points.json").write_text(json.dumps({"court": "drawn", "points": clicks(short_match, 0, noise=0)}))


def test_a_pictures_results_go_into_the_working_folder(cli, short_match):
    answer = cli.answer("calibrate", "pictures/frame.png", "--points", "points.json")
    assert answer["rms_px"] < 0.3
    assert answer["focal_px"] == pytest.approx(short_match.calibration.focals[0], rel=0.03)
    assert answer["camera_centre"] == pytest.approx(short_match.calibration.centres[0], abs=0.7)
    assert read_calibration(Path("frame.calibration.camera.json")).focals == [answer["focal_px"]]
    assert Path("frame.calibration.png").is_file()
    assert len(list(Path("pictures").iterdir())) == 1


def test_a_read_only_folder_is_left_alone(cli, monkeypatch):
    monkeypatch.chdir("pictures")
    Path().chmod(0o555)
    result = cli.run("calibrate", "frame.png", "--points", "../points.json")
    Path().chmod(0o755)
    assert "Nothing was written" in result.stdout
    assert list(Path().iterdir()) == [Path("frame.png")]


@pytest.mark.slow
def test_a_scene_is_calibrated_from_a_later_frame(cli, short_match):
    Path("late.json").write_text(json.dumps(clicks(short_match, 0, noise=0.5, frame=7)))
    answer = cli.answer(
        "calibrate", "scene", "--points", "late.json", "--court", "drawn", "--at", 0.7, "-o", "out"
    )
    assert Path(answer["overlay"]) == Path("out/calibration.png")
    focals = read_calibration(Path("scene/calibration.json")).focals
    assert focals == pytest.approx(short_match.calibration.focals, rel=0.02)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("pictures/frame.png", "--points"),
        ("pictures/frame.png --points none.json", "Cannot read the points none.json"),
        ("pictures/frame.png --points points.json --at 1", "Leave --at out"),
        ("pictures/frame.png --points points.json -o pictures/frame.png", "is an input"),
        ("pictures/frame.png --points points.json -o out.jpg", "ending .png"),
        ("none.png --points points.json", "does not exist"),
        ("clip.mp4 --points points.json", "counterplay track clip.mp4"),
        ("scene --points points.json --at 9", "no moment at 9 s"),
        ("scene --points points.json --court moon", "no court named"),
    ],
)
def test_mistakes_are_named_and_change_nothing(cli, arguments, cause):
    assert cause in cli.refusal("calibrate", *arguments.split())


def miss_the_paint(match, by=14):
    moved = {name: [x + by, y + by] for name, (x, y) in clicks(match, 0, noise=0).items()}
    Path("moved.json").write_text(json.dumps({"court": "drawn", "points": moved}))


def test_points_that_miss_the_paint_replace_a_good_calibration_only_by_force(cli, short_match):
    command, camera = ("calibrate", "pictures/frame.png", "--points"), Path("frame.calibration.camera.json")
    first, good = cli.answer(*command, "points.json"), camera.read_bytes()
    assert (first["doubt"], first["replaced"], first["rejected"]) == (None, None, False)
    overlay = Path(first["overlay"]).read_bytes()
    miss_the_paint(short_match)
    bad = cli.answer(*command, "moved.json")
    assert "Few of the drawn lines" in bad["doubt"]
    assert (bad["rejected"], bad["calibration"], bad["lines_px"]) == (True, None, None)
    assert (camera.read_bytes(), Path(first["overlay"]).read_bytes()) == (good, overlay)
    assert Path(bad["overlay"]).read_bytes() != overlay

    said = cli.run(*command, "moved.json", "--force").stdout
    assert "doubtful" in said
    assert "median" not in said
    assert "kept as frame.calibration.camera.old.json" in said
    assert cli.answer(*command, "moved.json")["replaced"] is None
    assert Path("frame.calibration.camera.old.json").read_bytes() == good != camera.read_bytes()


@pytest.mark.slow
def test_a_doubt_is_told_once_by_every_command_that_uses_the_calibration(cli, short_match):
    miss_the_paint(short_match, by=30)  # through a shot, the lines would pull a smaller slip into place
    assert "no earlier calibration" in cli.refusal("calibrate", "scene", "--undo")
    cli.answer("calibrate", "scene", "--points", "points.json")
    good = Path("scene/calibration.json").read_bytes()
    assert cli.answer("calibrate", "scene", "--points", "moved.json", "--force")["doubt"]
    for command in (
        "positions scene -o positions.csv",
        "preview scene -o preview.png",
        "simulate scene --play play.yaml -o out",
        "sweep scene --player 3 --vary delay=0.1,0.2 --no-videos -o swept",
    ):
        assert cli.run(*command.split()).stderr.count("The calibration of scene is doubtful") == 1, command
    assert cli.answer("calibrate", "scene", "--undo") == {"court": "drawn", "doubt": None}
    assert Path("scene/calibration.json").read_bytes() == good
    assert "doubtful" not in cli.run("preview", "scene", "-o", "preview.png").stderr


@pytest.mark.parametrize("name", ["out.png", "out.camera.json"])
@pytest.mark.parametrize("was_ours", [False, True])
def test_a_foreign_or_changed_file_is_not_replaced(cli, name, was_ours):
    command = ["calibrate", "pictures/frame.png", "--points", "points.json", "-o", "out.png"]
    if was_ours:
        cli.answer(*command)
    Path(name).write_text("mine")
    assert name in cli.refusal(*command)
