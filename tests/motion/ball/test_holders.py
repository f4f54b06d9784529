"""Players who stand still, and a ball in the picture. Everyone is 1 tall, and y grows downwards."""

import numpy as np
import pytest

from counterplay.courts import court_named
from counterplay.motion.ball.holders import NOBODY, likeliest_holders
from counterplay.motion.sides import defenders

FPS = 30


def holders_of(feet, ball, teams, *, defends=False, in_hands=True):
    offsets = ball - np.array(feet, float)[:, None]
    return likeliest_holders(offsets, ball, np.array(teams), defends, FPS, in_hands=in_hands)


def through(*stops):
    """The ball's path from each (second, x, y) to the next."""
    seconds, *axes = np.transpose(stops)
    return np.column_stack([np.interp(np.arange(0, seconds[-1], 1 / FPS), seconds, axis) for axis in axes])


def test_a_ball_held_out_towards_the_marker_stays_the_attackers():
    feet, ball = [(0, 0), (0.5, 0.1)], through((0, 0.28, -0.5), (3, 0.28, -0.5))
    assert set(holders_of(feet, ball, [0, 1], defends=np.array([[False], [True]]))) == {0}


def test_a_pass_goes_to_the_team_mate_and_not_to_the_marker_before_him():
    feet, ball = (
        [(0, 0), (3, 0), (3.4, 0.1)],
        through((0, 0, -0.6), (1, 0, -0.6), (1.4, 3.23, -0.6), (2.4, 3.23, -0.6)),
    )
    assert holders_of(feet, ball, [0, 0, 1])[[15, 36, 60]].tolist() == [0, NOBODY, 1]


def test_a_ball_above_a_nearer_head_is_the_further_players():
    feet, ball = [(0.25, -0.5), (0, 0)], through((0, 0, -1.1), (2, 0, -1.1))
    assert set(holders_of(feet, ball, [0, 0])) == {0}


def test_a_steal_is_still_seen():
    feet, ball = [(0, 0), (1.2, 0)], through((0, 0, -0.6), (1, 0, -0.6), (1.2, 1.2, -0.6), (2, 1.2, -0.6))
    assert holders_of(feet, ball, [0, 1], defends=np.array([[False], [True]]))[[15, 50]].tolist() == [0, 1]


@pytest.mark.parametrize(("in_hands", "top", "holder"), [(False, 0, NOBODY), (True, -0.6, 0)])
def test_the_top_of_a_flight_is_nobodys_but_that_of_a_dribble_is_held(in_hands, top, holder):
    seconds = np.arange(-14, 15) / FPS
    ball = np.column_stack([0 * seconds, top + 9.81 / 1.8 / 2 * seconds**2])
    assert holders_of([(0.1, 0)], ball, [0], in_hands=in_hands)[14] == holder


def test_the_defenders_change_with_the_end():
    near_left = np.array([(7, 5), (7, 10), (5, 6), (5, 9)], float)
    near_right = np.array([(23, 6), (23, 9), (21, 5), (21, 10)], float)
    found = defenders(court_named("nba"), np.array([near_left, near_right]), np.array([0, 0, 1, 1]))
    assert found.tolist() == [[False, False, True, True], [True, True, False, False]]
    assert not defenders(None, near_left[None], np.array([0, 0, 1, 1])).any()
