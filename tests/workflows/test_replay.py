import json

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from counterplay import CounterplayError, Play, read_recording, replay_recording, simulate_play
from counterplay.cli import app
from counterplay.conditioning import script
from counterplay.core.boxes import at_border, feet
from counterplay.io.video import read_clip
from tests.support.replay import RECORDING, distances

PITCH = np.array([56, 25])


def table_of(paths, teams, fps=15):
    rows = [
        (frame / fps, name, teams.get(name), x, y)
        for name, path in paths.items()
        for frame, (x, y) in enumerate(path)
    ]
    return pd.DataFrame(rows, columns=["time", "player", "team", "x", "y"])


def recorded(paths, teams):
    return read_recording(table_of(paths, teams), court="drawn")


@pytest.fixture(scope="module")
def truth(match):
    return {f"p{player}": match.court_positions(player)[:, :2] for player in match.teams}


@pytest.fixture(scope="module")
def sides(match):
    return {f"p{player}": ("west", "east")[team] for player, team in match.teams.items()}


@pytest.fixture(scope="module")
def middle(match):
    """The ground in the middle of the picture, half way through."""
    return match.calibration.locate(22, np.divide(match.size, 2))


@pytest.mark.parametrize(("flip", "axes"), [("both", [True, True]), ("y", [False, True])])
def test_the_match_flipped_is_flipped_back_and_all_play_themselves(
    calibrated_scene, truth, sides, flip, axes
):
    paths = {name: np.where(axes, PITCH - path, path) for name, path in reversed(truth.items())}
    replay = replay_recording(calibrated_scene, recorded(paths, sides))
    assert (replay.flip, replay.start) == (flip, 0)
    assert replay.pairs == {f"p{player}": player for player in calibrated_scene.players}
    assert replay.teams["west"] == calibrated_scene.teams[1]
    assert sum(len(edit.path) for edit in replay.play.players.values()) < 6 * len(truth)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_other_runs_are_followed_from_the_first_frame(calibrated_scene, match, middle, seed, tmp_path):
    rng, times = np.random.default_rng(seed), np.arange(45)[:, None] / 15
    paths = {
        f"n{index}": middle + rng.uniform(-2, 2, 2) + 1.5 * np.sin(rng.uniform(1, 2, 2) * times + index)
        for index in range(7)
    }
    recording = recorded(paths, dict.fromkeys(paths, "all"))
    replay = replay_recording(
        calibrated_scene, recording, tmp_path / "play.yaml", flip="none", teams={"all": 1}
    )
    assert {calibrated_scene.teams[actor] for actor in replay.pairs.values()} == {1}
    tracks = script(calibrated_scene, tmp_path / "play.yaml")
    assert set(tracks.ids) == set(replay.ids.values())
    for name, player in replay.ids.items():
        track = tracks.of(player)
        assert track.frame[0] == 0
        track = track[~at_border(track.pixels(match.size), match.size)]
        places = match.calibration.locate(track.frame, feet(track.pixels(match.size)))
        assert np.linalg.norm(places - paths[name][track.frame], axis=1).max() < 0.21


def test_a_long_recording_is_cut_to_what_is_in_view(calibrated_scene, middle, caplog):
    corner = np.array([0.5, 0.5])
    walk = np.vstack([np.tile(corner, (60, 1)), np.linspace(corner, middle, 90), np.tile(middle, (60, 1))])
    recording = recorded({"walker": walk, "idler": np.tile(corner, (210, 1))}, {})
    replay = replay_recording(calibrated_scene, recording, flip="none")
    assert replay.start > 6
    assert (replay.left_out, replay.in_view, replay.ball_in_view) == (["idler"], 0.5, None)
    assert "is cut to" in caplog.text
    with pytest.raises(CounterplayError, match="no recorded player comes into the picture"):
        replay_recording(calibrated_scene, recording, flip="none", start=0)


def test_a_late_player_waits_and_a_short_recording_is_noticed(calibrated_scene, middle, caplog):
    late = np.vstack([np.full((10, 2), np.nan), middle + np.linspace([0, 2], [2, 2], 10)])
    replay = replay_recording(
        calibrated_scene, recorded({"early": np.tile(middle, (20, 1)), "late": late}, {}), flip="none"
    )
    assert replay.play.copies[replay.ids["late"]].at == pytest.approx(late[10], abs=0.01)
    assert replay.end == pytest.approx(19 / 15)
    assert "runs out after 1.3 s" in caplog.text


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ({"start": 99}, "`start=` is 99"),
        ({"start": float("nan")}, "`start=` is nan"),
        ({"flip": "over"}, "`flip=` is 'over'"),
        ({"pairs": {"nobody": 1}}, "the recording has no nobody. It has p1"),
        ({"pairs": {"p1": 77}}, "the scene has no 77"),
        ({"teams": {"north": 0}}, "It has west, east"),
        ({"teams": {"west": 0, "east": 0}}, "both recorded teams one kit"),
    ],
)
def test_a_choice_that_cannot_be_met_is_named(calibrated_scene, truth, sides, choice, message):
    with pytest.raises(CounterplayError, match=message):
        replay_recording(calibrated_scene, recorded(truth, sides), **choice)


@pytest.mark.slow
def test_the_command(calibrated_scene, scene, truth, sides, tmp_path):
    table, play = tmp_path / "move.csv", tmp_path / "play.yaml"
    table_of({name: 100 * path for name, path in truth.items()}, sides).to_csv(table, index=False)

    def run(folder, *flags, output=play):
        return CliRunner().invoke(app, ["replay", str(folder), str(table), "-o", str(output), *flags])

    for result, message in (
        (run(scene.folder), "is not calibrated"),
        (run(calibrated_scene.folder), "--units centimetres"),
        (run(calibrated_scene.folder, "--units", "cm", "--pair", "p1"), "NAME=1"),
        (run(calibrated_scene.folder, "--units", "cm", output=table), "which is an input"),
    ):
        assert (result.exit_code, message in result.stderr, play.exists()) == (2, True, False)
    answer = json.loads(run(calibrated_scene.folder, "--units", "cm", "--pair", "p1=2", "--json").stdout)
    assert (answer["flip"], answer["pairs"]["p1"]) == ("none", 2)
    assert Play.load(play).copies[answer["ids"]["p1"]].of == 2


@pytest.mark.slow
@pytest.mark.skipif(not RECORDING.exists(), reason="needs the third-party tracking data")
def test_a_real_goal_replays_as_a_video(calibrated_scene, tmp_path):
    scene, recording = calibrated_scene, read_recording(RECORDING)
    replay = replay_recording(scene, recording)
    tracks = script(scene, replay.play)
    assert distances(scene, tracks, recording, replay).max() < 0.21
    frames = read_clip(simulate_play(scene, replay.play, tmp_path / "out").video).frames
    changes = np.abs(frames[20].astype(int) - scene.background[20]).max(axis=2)
    boxes = tracks.at(20).pixels(scene.size).round().astype(int)
    assert len(boxes) >= 8
    assert all(changes[top:bottom, left:right].max() > 60 for left, top, right, bottom in boxes)


def test_only_an_unedited_replay_is_replaced(calibrated_scene, middle, tmp_path):
    recording, file = recorded({"idler": np.tile(middle, (9, 1))}, {}), tmp_path / "play.yaml"
    for _ in range(2):
        replay = replay_recording(calibrated_scene, recording, file, flip="none")
    assert Play.load(file).copies == replay.play.copies
    for text in (file.read_text() + "instruction: mine\n", "players: {}"):
        file.write_text(text)
        with pytest.raises(CounterplayError, match="has been changed since"):
            replay_recording(calibrated_scene, recording, file)
        assert file.read_text() == text


@pytest.mark.parametrize(("given", "cure"), [({}, r"\. Use a scene"), ({"start": 0}, "without `start=`, or")])
def test_only_flags_that_were_given_are_blamed(calibrated_scene, given, cure):
    with pytest.raises(CounterplayError, match=cure):
        replay_recording(calibrated_scene, recorded({"idler": np.tile([2.0, 2.0], (9, 1))}, {}), **given)
