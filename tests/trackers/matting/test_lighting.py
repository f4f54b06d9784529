"""A plate in a frame's light, against the drawn match's own ground in that light."""

import numpy as np
import pytest

from counterplay.core.boxes import grown
from counterplay.core.pictures import boxes_mask
from counterplay.trackers.matting.lighting import relit

ROWS, COLUMNS = np.mgrid[0:1:240j, 0:1:416j][..., None]
GAINS = {
    "none": 1,
    "flash": 1.6,
    "blue flash": np.array([1.3, 1.5, 1.9]),
    "flash from one side": 1 + COLUMNS,
    "flash in some rows": np.where(ROWS > 0.3, 1.6, 1),
    "dimming": 0.6,
}


@pytest.mark.parametrize("gain", GAINS.values(), ids=GAINS)
def test_the_ground_behind_players_takes_the_frames_light(match, gain):
    ground, boxes = match.background(10), match.tracks.players.at(10).pixels(match.size)
    frame, truth = (
        np.clip(each * np.float32(gain), 0, 255).astype(np.uint8) for each in (match.frame(10), ground)
    )
    errors = np.abs(
        relit(ground, frame, boxes_mask(grown(boxes, 0.35, 0.1, 0.3), match.size)) - truth.astype(int)
    )
    assert errors[boxes_mask(boxes, match.size)].mean() < 5


def test_a_board_that_changes_is_no_flash(match):
    ground = match.background(10)
    frame = ground.copy()
    frame[100:120, 50:300] = 255
    assert np.abs(relit(ground, frame, np.zeros((240, 416), bool)) - ground.astype(int)).max() <= 3


def test_a_frame_that_shows_no_ground_changes_nothing(match):
    ground = match.background(10)
    assert (relit(ground, match.frame(10), np.ones((240, 416), bool)) == ground).all()
