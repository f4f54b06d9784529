from dataclasses import replace

import numpy as np
import pytest

from counterplay.core.boxes import standing_at
from counterplay.trackers.identity.id_swaps import with_swaps_undone
from counterplay.trackers.tracklet import Tracklet

TIME = np.arange(60)
#: They cross in frames 15 and 45.
SWAY = 90 * np.cos(TIME * np.pi / 30)
PATHS = [
    standing_at(np.column_stack([160 + side * SWAY, np.full(60, foot)]), np.full(60, 30), np.full(60, 80))
    for side, foot in ((1, 110), (-1, 116))
]


def tracks(swapped, unlike):
    """Two team-mates whose appearances are `unlike` apart, and vary by as much from frame to frame."""
    noise = np.random.default_rng(0).normal(0, 0.06, (2, 60, 64))
    looks = noise + np.eye(64)[0] + unlike / 2 * np.array([1, -1])[:, None, None] * np.eye(64)[1]
    looks /= np.linalg.norm(looks, axis=2, keepdims=True)
    return [
        replace(
            Tracklet.of_boxes(TIME, np.where(swapped[:, None], PATHS[other], PATHS[own]), np.ones(60)),
            appearances=np.where(swapped[:, None], looks[other], looks[own]),
        )
        for own, other in ((0, 1), (1, 0))
    ]


@pytest.mark.parametrize(
    "swapped",
    [TIME < 0, TIME > 15, TIME > 45, (TIME > 15) & (TIME <= 45)],
    ids=["no", "early", "late", "twice"],
)
def test_appearance_undoes_swaps(swapped):
    mended = with_swaps_undone(tracks(swapped, unlike=0.7), [0, 0], fps=15)
    for track, path in zip(mended, PATHS, strict=True):
        assert np.array_equal(track.boxes, path)


def test_twins_are_left_as_their_motion_had_them():
    given = tracks(TIME > 15, unlike=0)
    mended = with_swaps_undone(given, [0, 0], fps=15)
    assert np.array_equal(mended[0].boxes, given[0].boxes)
