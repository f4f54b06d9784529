import json

import pandas as pd
import PIL.Image
import pytest
from typer.testing import CliRunner

from counterplay.cli import app


def run(*arguments):
    return CliRunner().invoke(app, [str(argument) for argument in arguments])


def test_the_courts_are_listed():
    assert "23.77 x 10.97" in run("courts").stdout
    assert {"nba", "iihf", "pickleball"} < {
        court["name"] for court in json.loads(run("courts", "--json").stdout)["courts"]
    }


def test_a_court_is_described_and_drawn(tmp_path):
    result = run("courts", "table tennis", "-o", tmp_path / "table.png")
    assert "net_top_left" in result.stdout
    assert "near_left_half_court" in result.stdout
    with PIL.Image.open(tmp_path / "table.png") as picture:
        assert picture.size == (3000, 1700)  # the landmarks, and the zones beside them
    assert json.loads(run("courts", "fiba", "--json").stdout)["landmarks"]["left_rim"] == [1.575, 7.5, 3.05]


def test_positions_are_written(calibrated_scene, match, tmp_path):
    result = run("positions", calibrated_scene.folder, "-o", tmp_path / "p.csv", "--json")
    table = pd.read_csv(tmp_path / "p.csv")
    assert json.loads(result.stdout)["rows"] == len(table) == len(match.tracks.players)
    assert table.x[0] == pytest.approx(match.court_positions(table.id[0])[0, 0], abs=0.3)


@pytest.mark.parametrize("text", ["time,player,x,y\n0,7,1,2\n", "frame,time,id,team,role,x,y,speed,zone\n"])
def test_positions_replace_no_table_of_the_users(calibrated_scene, tmp_path, text):
    file = tmp_path / "p.csv"
    file.write_text(text)
    assert run("positions", calibrated_scene.folder, "-o", file).exit_code == 2
    assert file.read_text() == text


def test_mistakes_are_named_and_nothing_is_written(scene, tmp_path):
    for arguments, says in [
        (("courts", "curling", "-o", tmp_path / "c.png"), "no court named 'curling'"),
        (("courts", "-o", tmp_path / "c.png"), "Name the court"),
        (("courts", "nba", "-o", tmp_path / "c.jpg"), ".png"),
        (("positions", scene.folder, "-o", tmp_path / "p.csv"), "counterplay calibrate"),
        (("positions", scene.folder, "-o", tmp_path / "p.xlsx"), ".csv"),
    ]:
        result = run(*arguments)
        assert result.exit_code == 2
        assert says in result.stderr
    assert not list(tmp_path.iterdir())
