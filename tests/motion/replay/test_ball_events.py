import numpy as np
import pytest

from counterplay.motion.replay.ball_events import ball_events

FPS, TIMES = 10, np.arange(51) / 10


def path(*waypoints):
    times, *axes = zip(*waypoints, strict=True)
    return np.column_stack([np.interp(TIMES, times, axis) for axis in axes])


def test_a_dribble_a_pass_past_an_opponent_and_a_lob():
    players = {1: path((0, 0, 0), (1, 3, 0)), 2: path((0, 23, 0)), 3: path((0, 13, 0.5))}
    ball = path(
        (0, 0.5, 0, 0), (1, 3.5, 0, 0), (2, 22.5, 0, 0), (3, 22.5, 0, 0), (3.5, 30, 5, 2), (4, 37.5, 10, 0)
    )
    first, passed, shot = ball_events(ball, players, FPS)
    assert (first["t"], first["pass"], first["flight"]) == (0, 1, 0.1)
    assert (passed["pass"], passed["height"]) == (2, 0)
    assert [passed["t"], passed["t"] + passed["flight"]] == pytest.approx([1, 2], abs=0.11)
    assert shot["shoot"] == [37.5, 10]
    assert [shot["t"], shot["t"] + shot["flight"], shot["height"]] == pytest.approx([3, 4, 2], abs=0.11)


def test_a_ball_that_was_not_recorded_has_no_events():
    assert ball_events(np.full((51, 3), np.nan), {1: path((0, 0, 0))}, FPS) == []


@pytest.mark.parametrize("seed", range(5))
def test_a_loose_ball_is_followed_to_within_a_metre_and_a_half(seed):
    corners = np.random.default_rng(seed).uniform(0, 30, (6, 2))
    ball = path(*((time, x, y, 0) for time, (x, y) in enumerate(corners)))
    events = ball_events(ball, {1: path((0, 90, 90))}, FPS)
    flown = path(*((event["t"] + event["flight"], *event["shoot"]) for event in events))
    assert len(events) <= 12
    assert np.linalg.norm(flown - ball[:, :2], axis=1)[1:].max() < 1.5
