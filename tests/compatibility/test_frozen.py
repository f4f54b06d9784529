"""Scenes, plays and runs of every format version still open, whole. A frozen store is in tests/results."""

import json
import shutil

import numpy as np
import pytest

from counterplay import Play, Scene, SetTeam, Swap, mends_of, simulate_play, undo_mend
from counterplay.courts import calibration_of
from counterplay.motion.resolve import resolve_players
from counterplay.plays import play
from counterplay.scene import folder as scene
from counterplay.trackers.ball.storage import ball_of
from tests.compatibility.freeze import FROZEN

#: The frozen scene was mended: these two have each other's ids.
SWAPPED = {3: 7, 7: 3}


@pytest.fixture(params=sorted(FROZEN.iterdir()), ids=lambda folder: folder.name)
def frozen(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "frozen")


@pytest.fixture
def truth(frozen):
    return json.loads((frozen / "truth.json").read_text())


def test_every_version_is_frozen():
    scenes = {json.loads(path.read_text())["version"] for path in FROZEN.glob("*/scene/scene.json")}
    plays = {path.read_text().split("\n")[0] for path in FROZEN.glob("*/pixels.yaml")}
    assert scenes == set(range(1, scene.FORMAT_VERSION + 1))
    assert plays == {f"version: {number}" for number in range(1, play.FORMAT_VERSION + 1)}


def test_a_scene_has_its_pictures_tracks_court_and_ball(frozen, truth):
    old = Scene(frozen / "scene")
    assert old.frames.shape == old.background.shape == (24, 144, 256, 3)
    changed = np.abs(old.frames[0].astype(int) - old.background[0]).max(axis=2)
    assert changed[old.mattes[0].bodies()].mean() > 10 * changed.mean()
    for name, box in truth["boxes"].items():
        row = old.tracks.of(SWAPPED.get(int(name), int(name))).at(0)
        assert row.box[0] == pytest.approx(box, abs=1e-5)
        left, _, right, bottom = row.pixels(old.size)[0]
        place = calibration_of(old).locate(0, np.array([(left + right) / 2, bottom]))
        assert place[:2] == pytest.approx(truth["places"][name], abs=0.5)
    ball = ball_of(old).at(0).pixels(old.size).reshape(2, 2).mean(axis=0)
    assert ball == pytest.approx(truth["ball"], abs=1)


def test_a_scene_keeps_its_mends_and_can_undo_them(frozen, truth):
    old = Scene(frozen / "scene")
    assert list(mends_of(old)) == [Swap(3, 7), SetTeam(5, None)]
    as_tracked = undo_mend(undo_mend(old))
    assert as_tracked.tracks.of(3).box[0] == pytest.approx(truth["boxes"]["3"], abs=1e-5)


@pytest.mark.parametrize("name", ["pixels.yaml", "run.json"])
def test_a_play_still_moves_the_same_man(frozen, truth, name):
    tracks = resolve_players(Scene(frozen / "scene"), frozen / name).tracks
    left, _, right, bottom = tracks.of(SWAPPED[3]).at(15).pixels((256, 144))[0]
    assert [(left + right) / 2, bottom] == pytest.approx(truth["spot"], abs=0.5)
    assert 8 not in tracks.ids


def test_a_play_keeps_all_that_it_said(frozen):
    old = Play.load(frozen / "metres.yaml")
    moves = {player: edit.move for player, edit in old.players.items()}
    assert moves == {3: "offset", 7: "mark", 1: "hold", 4: "swap"}
    assert (old.units, old.instruction) == ("metres", "#6 runs.")
    assert (old.copies[20].of, old.goals[6].to, old.ball[0].receiver) == (2, "centre", 3)


@pytest.mark.slow
def test_an_old_play_is_filmed_in_an_old_scene(frozen, tmp_path):
    assert simulate_play(frozen / "scene", frozen / "metres.yaml", tmp_path / "run").video.stat().st_size > 0
