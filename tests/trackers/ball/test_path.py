"""Which stretches of sightings are kept as the ball."""

import numpy as np
import pytest

from counterplay import Role, Tracks
from counterplay.trackers.ball.path import BallRuler, without_jumps

HERE, NEAR, FAR = (60, 200), (70, 200), (380, 120)


@pytest.mark.parametrize(
    ("stretches", "kept"),
    [
        ([(0, 5, FAR), (6, 40, HERE)], [6]),
        ([(0, 10, HERE), (11, 14, FAR), (15, 25, NEAR)], [0, 15]),
        ([(0, 7, HERE), (8, 18, FAR), (19, 25, NEAR)], [0, 19]),
        ([(0, 5, HERE), (6, 40, NEAR)], [0, 6]),
        ([(0, 5, FAR), (25, 40, HERE)], [0, 25]),  # there was time to get there
        ([(0, 20, FAR), (21, 40, HERE)], [0, 21]),  # neither is a mere glimpse
    ],
)
def test_a_glimpse_that_the_ball_cannot_have_come_from_is_dropped(scene, stretches, kept):
    paths = [
        Tracks.from_pixels(
            np.arange(first, last + 1),
            0,
            [[x, y, x + 4, y + 4]] * (last + 1 - first),
            scene.size,
            role=Role.BALL,
        )
        for first, last, (x, y) in stretches
    ]
    found = without_jumps(paths, BallRuler(scene.tracks, scene.ground), scene.fps)
    assert [path.frame[0] for path in found] == kept
