import numpy as np
import pytest

from counterplay.core.boxes import standing_at, window
from counterplay.trackers.identity.id_swaps import with_swaps_undone
from counterplay.trackers.scanning.filtering import KeyFrameView
from counterplay.trackers.tracklet import Tracklet

SIZE, TIME = (320, 140), np.arange(60)
FLOOR = np.full((*SIZE[::-1], 3), (200, 160, 110), np.uint8)
#: They cross in frames 15 and 45.
SWAY = 90 * np.cos(TIME * np.pi / 30)
PATHS = [
    standing_at(np.column_stack([160 + side * SWAY, np.full(60, foot)]), np.full(60, 30), np.full(60, 80))
    for side, foot in ((1, 110), (-1, 116))
]


def filmed(shoes_and_hair):
    frames = np.array([FLOOR] * 60)
    for path, colour in zip(PATHS, shoes_and_hair, strict=True):
        for frame, box in zip(frames, path, strict=True):
            body = frame[window(box + np.array([4, 0, -4, 0]), SIZE)]
            body[:], body[12:68] = colour, (20, 120, 40)
    frames = np.clip(frames + np.random.default_rng(0).normal(0, 3, frames.shape), 0, 255).astype(np.uint8)
    return frames, {
        index: KeyFrameView(frame, FLOOR, np.ones(4), None, None, None) for index, frame in enumerate(frames)
    }


def tracks(swapped):
    ones = np.ones(60)
    return [
        Tracklet(TIME, np.where(swapped[:, None], other, own), ones, np.ones((60, 1)), ones, ones)
        for own, other in (PATHS, PATHS[::-1])
    ]


@pytest.mark.parametrize(
    "swapped",
    [TIME < 0, TIME > 15, TIME > 45, (TIME > 15) & (TIME <= 45)],
    ids=["no", "early", "late", "twice"],
)
def test_hair_and_shoes_undo_swaps(swapped):
    mended = with_swaps_undone(tracks(swapped), [0, 0], *filmed([(30, 30, 30), (90, 160, 240)]), fps=15)
    for track, path in zip(mended, PATHS, strict=True):
        assert np.array_equal(track.boxes, path)


def test_twins_are_left_as_their_motion_had_them():
    given = tracks(TIME > 15)
    mended = with_swaps_undone(given, [0, 0], *filmed([(30, 30, 30)] * 2), fps=15)
    assert np.array_equal(mended[0].boxes, given[0].boxes)
