import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from counterplay.io.boxes import read_boxes, write_boxes

GOLDEN = Path(__file__).parents[1] / "golden"
REFERENCES = {"t7": GOLDEN / "t7" / "gt", "t8": GOLDEN / "t8" / "captions.json"}
T7 = ["score", "t7", "--reference", REFERENCES["t7"], "--no-store"]
TRACKS = ["--tracks", GOLDEN / "t7" / "pred"]


@pytest.mark.parametrize("task", ["t7", "t8"])
def test_the_official_figures_reach_the_answer_and_the_store(cli, task):
    expected = json.loads((GOLDEN / task / "expected.json").read_text())
    files = ["--reference", REFERENCES[task], "--tracks", GOLDEN / task / "pred"]
    answer = cli.answer(
        "score", task, *files, "--protocol", "official", "--name", "=1+1", "--setting", "steps=5"
    )
    assert {key: answer["summary"][key] for key in expected["summary"]} == pytest.approx(
        expected["summary"], abs=1e-9
    )
    assert {clip: one["status"] for clip, one in answer["clips"].items()} == {
        clip: one["status"] for clip, one in expected["clips"].items()
    }
    assert answer["settings"] == {"steps": "5"}
    assert [(run["id"], run["name"]) for run in cli.answer("results", "list")["runs"]] == [
        (answer["id"], "=1+1")
    ]


def test_scoring_again_adds_to_the_run_and_other_tracks_never_do(cli):
    Path("gt").mkdir(), Path("found").mkdir()
    shutil.copy("true.txt", "gt/1.txt"), shutil.copy("true.txt", "found/1.txt")
    scoring = ["score", "t7", "--reference", "gt", "--tracks", "found"]
    assert [cli.answer(*scoring, *more)["id"] for more in ([], ["--metrics", "tracking"], [])] == [1, 1, 1]
    assert cli.answer("results", "show", 1)["figures"]["hota"]["mean"] == pytest.approx(1)
    true = read_boxes("true.txt")
    write_boxes("found/1.txt", true.replace(id=true.id + 100))  # other tracks, with the very same score
    assert cli.answer(*scoring)["id"] == 2


def test_the_text_gives_the_interval_and_the_counts(cli):
    text = cli.run(*T7, *TRACKS, "--protocol", "official").stdout
    assert "Video mIoU           0.776 [" in text
    assert "10 evaluated, 3 failed" in text


@pytest.mark.slow
def test_scoring_box_files_loads_no_torch():
    code = "import sys; from counterplay.cli import app; app(sys.argv[1:], standalone_mode=False); "
    arguments = map(str, [*T7[:-1], *TRACKS])
    subprocess.run([sys.executable, "-c", code + "sys.exit('torch' in sys.modules)", *arguments], check=True)


@pytest.mark.parametrize(
    ("arguments", "cure"),
    [
        ([], "Give what to score"),
        ([*TRACKS, "--baseline", "frozen"], "Give what to score"),
        (["--baseline", "warm"], "ceiling, cutout, frozen"),
        (["--baseline", "frozen"], "needs a reference with the data set's clips/"),
        (["--tracks", REFERENCES["t7"]], "against itself"),
        ([*TRACKS, "--fit", "crop"], "needs --videos"),
        ([*TRACKS, "--metrics", "tracking,hotta"], "no metric 'hotta'"),
        ([*TRACKS, "--metrics", "features"], "needs --videos"),
        ([*TRACKS, "--judge", "x"], "t7 has no metric 'goals'"),
        ([*TRACKS, "--detector", "x"], "--detector is only for"),
        ([*TRACKS, "--setting", "steps"], "KEY=VALUE"),
        ([*TRACKS, "--setting", "steps=1", "--setting", "steps=2"], "gives steps two values"),
        ([*TRACKS, "--tracks", "other"], "--tracks is given 2 values"),
        (["--baseline", "frozen", "--baseline", "ceiling"], "--baseline is given 2 values"),
        ([*TRACKS, "-o", "out"], "already holds run.json"),
    ],
)
def test_mistakes(cli, arguments, cure):
    assert cure in cli.refusal(*T7, *arguments)


def test_a_mot_file_serves_as_tracks_and_as_boxes(cli):
    Path("gt").mkdir(), Path("found").mkdir()
    shutil.copy("true.txt", "gt/1.txt")
    write_boxes("found/1.txt", read_boxes("true.txt"), format="mot", size=(416, 240))
    scoring = ["score", "t7", "--reference", "gt", "--tracks", "found", "--no-store"]
    assert "--size" in cli.refusal(*scoring)
    assert cli.answer(*scoring, "--size", "416x240")["clips"]["1"]["holistic_video_miou"] > 0.99
    cli.answer("track", "clip.mp4", "--boxes", "found/1.txt", "-o", "new")
    assert read_boxes("new/boxes.txt").box == pytest.approx(read_boxes("true.txt").box, abs=1e-4)
