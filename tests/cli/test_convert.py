import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from counterplay.cli.convert import convert
from counterplay.cli.terminal import Commands


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mot.txt").write_text("1,4,100,20,50,60\n2,4,100,20,50,60\n")
    Path("late.txt").write_text("17,4,100,20,50,60\n")
    Path("out.txt").write_text("earlier")
    app = Commands()
    app.command()(convert)
    return lambda line: CliRunner().invoke(app, [*line.split(), "--json"], catch_exceptions=False)


def test_the_answer_is_on_stdout_and_notices_on_stderr(run):
    result = run("mot.txt -o new.txt --size 200x100")
    expected = {"output": "new.txt", "from": "mot", "to": "svi", "rows": 2, "tracks": 1, "size": [200, 100]}
    assert json.loads(result.stdout) == expected
    assert "taken to count from 1" in result.stderr
    assert Path("new.txt").read_text().startswith("0,4,0.500000,0.200000,0.750000,0.800000,")


def test_the_flags_settle_it(run):
    assert run("late.txt -o new/out.dat --from mot --to mot --first-frame 0").stderr == ""
    assert Path("new/out.dat").read_text().startswith("18,4,100,20,50,60,")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("mot.txt -o out.txt", "--size WxH"),
        ("mot.txt -o out.txt --size 720p", "such as 1280x720"),
        ("late.txt -o out.txt --size 200x100", "--first-frame 0 or --first-frame 1"),
        ("mot.txt -o out.txt --to coco", "--to coco is not a format"),
        ("mot.txt -o out.dat", "Give --to"),
        ("mot.txt -o out.zip --to mot", "Only cvat"),
        ("mot.txt -o mot.txt --to mot", "mot.txt itself, which is an input"),
        ("absent.txt -o out.txt", "No such file"),
        (". -o out.txt", "or one box file"),
    ],
)
def test_a_mistake_exits_with_2_and_changes_nothing(run, line, words):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = run(line)
    assert (result.exit_code, result.stdout) == (2, "")
    assert words in result.stderr.splitlines()[-1]
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_label_studios_frames_are_renumbered_for_the_videos_rate(run):
    box = {"x": 10, "y": 10, "width": 10, "height": 20, "enabled": True}
    keys = [box | {"frame": 1, "time": 1 / 24}, box | {"frame": 48, "time": 2.0}]
    value = {"framesCount": 48, "duration": 2.0, "sequence": keys, "labels": ["player"]}
    task = {"id": 1, "annotations": [{"result": [{"id": "a", "type": "videorectangle", "value": value}]}]}
    Path("export.json").write_text(json.dumps([task]))
    as_it_is, retimed = run("export.json -o a.txt"), run("export.json -o b.txt --fps 30")
    assert [json.loads(result.stdout)["rows"] for result in (as_it_is, retimed)] == [48, 60]
    assert ["counts 24 frames a second" in result.stderr for result in (as_it_is, retimed)] == [True, False]
