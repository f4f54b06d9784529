"""Where plays put the drawn match's true ball."""

from dataclasses import replace

import numpy as np
import pytest

from counterplay import CounterplayError, Play
from counterplay.core.pictures import projected
from counterplay.motion.ball.holders import NOBODY
from counterplay.motion.ball.possession import Possession
from counterplay.motion.field import Field
from counterplay.motion.resolve import resolve_players, with_ball
from tests.support.ball import true_ball
from tests.support.shirts import said


@pytest.fixture
def scripted(match, calibrated_scene):
    def run(play, ball=None):
        asked = resolve_players(calibrated_scene, play)
        return with_ball(asked, true_ball(match) if ball is None else ball).ball

    return run


@pytest.fixture(scope="module")
def pair(match):
    """The passer and the receiver of the match's first pass."""
    ball = match.positions(12)
    return [
        min(match.teams, key=lambda id: np.linalg.norm(match.positions(id)[at] - ball[at])) for at in (3, 30)
    ]


def gaps(ball, places):
    return np.linalg.norm(ball.places - places[..., :2], axis=1)


def run_of(scene, play, player):
    return (
        Field.of(scene)
        .course(resolve_players(scene, play).tracks.of(player))
        .place(np.arange(scene.frame_count))
    )


def test_the_carriers_are_those_of_the_match(match, scene, pair):
    real = Possession.of(Field.of(scene), true_ball(match), None)
    assert real.holders[[3, 16, 30]].tolist() == [pair[0], NOBODY, pair[1]]
    assert not real.in_hands


def test_a_play_about_others_leaves_the_ball(match, scripted, pair):
    ball = scripted(Play().delay(min(set(match.teams) - set(pair)), 1))
    assert not ball.changed.any()
    assert np.median(gaps(ball, match.court_positions(12))) < 0.2


def test_a_real_pass_leaves_a_delayed_passer_and_reaches_its_receiver(
    match, calibrated_scene, scripted, pair
):
    play = Play().delay(pair[0], 1.5)
    ball = scripted(play)
    assert gaps(ball, run_of(calibrated_scene, play, pair[0]))[:10].max() < 1.3
    assert gaps(ball, match.court_positions(12))[9] > 1
    assert not ball.changed[30:].any()


def test_a_real_pass_goes_to_a_moved_receiver_and_stays(match, calibrated_scene, scripted, pair):
    spot = match.court_positions(pair[1])[0, :2] + [-4, -3]
    play = Play(units="metres").move(pair[1], [(2, spot)])
    ball = scripted(play)
    assert not ball.changed[:10].any()
    assert gaps(ball, run_of(calibrated_scene, play, pair[1]))[28:40].max() < 1.3
    assert np.linalg.norm(np.diff(ball.places, axis=0), axis=1).max() * match.fps < 30


def test_it_rolls_past_a_removed_carrier(scene, scripted, pair):
    ball = scripted(Play().remove(pair[0]))
    steps = np.diff(ball.places[:16], axis=0)
    assert np.allclose(steps, steps[0])
    assert not ball.changed[30:].any()
    assert said(scene, f"Player {pair[0]} is removed while carrying the ball") in ball.problems[0].text


@pytest.mark.parametrize("player", [1, 4, 7])
def test_a_pass_arrives_on_time_and_stays(match, scripted, player):
    ball = scripted(Play().pass_to(player, 0.4, flight=0.8, height=2))
    assert ball.changed.tolist() == [frame > 6 for frame in range(45)]
    assert gaps(ball, match.court_positions(player))[18:].max() < 1
    top = match.calibration.project(12, np.append(ball.places[12], 2.125))
    assert ball.centres[12] == pytest.approx(top, abs=4)


def test_in_basketball_it_arrives_in_the_hands(match, scene):
    ball = with_ball(
        resolve_players(scene, Play(sport="basketball").pass_to(1, 0.4, flight=0.8)), true_ball(match)
    ).ball
    _, top, _, bottom = match.tracks.of(1).at(18).pixels(match.size)[0]
    assert 0.4 < (bottom - ball.centres[18, 1]) / (bottom - top) < 0.8


def test_a_shot_rests_on_its_spot_while_the_camera_pans(match, scene, scripted):
    ball = with_ball(resolve_players(scene, Play().shoot((150, 170), 0.4, flight=0.6)), true_ball(match)).ball
    spot = match.calibration.project(np.arange(15, 45), match.calibration.locate(6, [150, 170]))
    assert ball.below[15:] == pytest.approx(spot, abs=2)
    assert scripted(Play().shoot("centre", 0.4)).places[-1] == pytest.approx([28, 12.5])


def test_a_shot_at_a_raised_landmark_reaches_its_height(match, scripted, monkeypatch):
    point, court = np.array([28, 12.5, 3.05]), match.calibration.court
    raised = replace(match.calibration, court=replace(court, landmarks=court.landmarks | {"rim": point}))
    monkeypatch.setattr("counterplay.motion.field.calibration_of", lambda _: raised)
    ball = scripted(Play().shoot("rim", 0.4, flight=1))
    assert ball.centres[21] == pytest.approx(match.calibration.project(21, point), abs=1)


def test_in_basketball_a_pixel_above_the_players_is_a_rim_to_shoot_at_from_overhead(match, scene):
    play = Play(sport="basketball").shoot((300, 30), 0.8, flight=1)
    ball = with_ball(resolve_players(scene, play), true_ball(match)).ball
    assert ball.points[[12, 27], 2] == pytest.approx([2.3, 3.05], abs=0.1)
    assert ball.points[12:27, 2].max() > 3.5
    assert ball.centres[27] == pytest.approx(
        projected(scene.ground.camera.between(12, 27), np.array([300.0, 30])), abs=3
    )


def test_frames_without_the_real_ball_are_named(match, scripted):
    ball = scripted(Play().pass_to(10, 0.4), true_ball(match)[:30])
    assert np.isfinite(ball.centres).all()
    assert "not found from 2.00 to 2.93 s" in ball.problems[0].text


@pytest.mark.parametrize(
    ("play", "frames", "words"),
    [
        (Play().pass_to(99, 1), 45, "no player 99"),
        (Play().pass_to(1, 9), 45, "past the end"),
        (Play().remove(1, start=1).pass_to(1, 1), 45, "not there when the ball arrives"),
        (Play().shoot("centr", 1), 45, "centre"),
        (Play().pass_to(1, 2.5), 10, "not found at 2.5 s.*find_ball.*T, X, Y"),
        (Play().pass_to(1, 1), 0, "not found in this scene.*find_ball.*T, X, Y"),
    ],
)
def test_what_cannot_be_done_is_refused(match, scripted, play, frames, words):
    with pytest.raises(CounterplayError, match=words):
        scripted(play, true_ball(match)[:frames])


@pytest.mark.parametrize(
    ("events", "words"),
    [
        ("[{t: 1}]", "either a player"),
        ("[{t: 1, pass: 2, shoot: [5, 5]}]", "either a player"),
        ("[{t: 1, shoot: [5]}]", "takes a spot"),
        ("[{t: 2, pass: 2}, {t: 1, pass: 3}]", "Times must rise"),
    ],
)
def test_bad_events_name_their_file(tmp_path, events, words):
    (tmp_path / "play.yaml").write_text(f"ball: {events}\n")
    with pytest.raises(CounterplayError, match=f"play.yaml.*{words}"):
        Play.load(tmp_path / "play.yaml")


def test_events_are_kept_in_order_and_saved(tmp_path):
    play = Play().shoot(np.array([5, 6]), 2, height=1).pass_to(3, 1).pass_to(4, 1)
    assert [(event.t, event.receiver) for event in play.ball] == [(1, 4), (2, None)]
    play.save(tmp_path / "play.yaml")
    assert Play.load(tmp_path / "play.yaml") == play


def test_a_pass_that_no_kick_could_make_is_a_problem(match, scripted):
    far = max(match.teams, key=lambda id: np.linalg.norm(match.positions(id)[15] - match.positions(12)[15]))
    assert scripted(Play().pass_to(far, 1, flight=1.5, height=0)).problems == []
    (problem,) = scripted(Play().pass_to(far, 1, flight=0.07, height=0)).problems
    assert (problem.kind, problem.player, problem.start) == ("ball", far, 1)


def test_a_ball_that_is_put_somewhere_at_once_is_there_from_the_first_frame(match, scripted):
    ball = scripted(Play().pass_to(9, 0, flight=0.05))
    assert np.linalg.norm(ball.places[0] - match.court_positions(9)[0, :2]) < 0.7
    assert ball.problems == []
