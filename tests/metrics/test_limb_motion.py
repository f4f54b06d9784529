"""Limb motion, on the drawn match, whose players do run, and on videos whose players cannot."""

import numpy as np
import pytest

from counterplay import Tracks
from counterplay.core.tracks import Role
from counterplay.drawn import DrawnMatch
from counterplay.metrics.limb_motion import limb_likeness, limb_motion
from tests.support import spoiled_videos as spoil

pytestmark = pytest.mark.slow


def filmed(match):
    frames = np.array(list(match.frames()))
    background = np.array([match.background(frame) for frame in range(match.frame_count)])
    return frames, background, match.tracks.players, match.fps


@pytest.fixture(scope="module")
def footage():
    return filmed(DrawnMatch(size=(624, 360), frames=24))


@pytest.fixture(scope="module")
def likeness(footage):
    frames, _, tracks, fps = footage
    real = limb_motion(frames, tracks, fps)
    return lambda frames, tracks, fps=fps: limb_likeness(real, limb_motion(frames, tracks, fps))


@pytest.fixture(scope="module")
def short_clip():
    return filmed(DrawnMatch(size=(416, 240), frames=10))


def test_the_floors_rank_far_below_real_footage(short_clip):
    frames, _, tracks, fps = short_clip
    real = limb_motion(frames, tracks, fps)
    assert limb_likeness(real, limb_motion(*spoil.floor("cutout", *short_clip), fps)) < 0.2
    assert limb_motion(*spoil.floor("frozen", *short_clip), fps) == 0


def test_ids_and_the_order_of_rows_do_not_matter(short_clip):
    frames, _, tracks, fps = short_clip
    other = tracks.replace(id=100 - tracks.id)[np.random.default_rng(0).permutation(len(tracks))]
    assert limb_motion(frames, other, fps) == limb_motion(frames, tracks, fps)


@pytest.mark.parametrize(
    "change",
    [
        lambda tracks: Tracks([], [], []),
        lambda tracks: tracks[tracks.frame % 4 == 0],
        lambda tracks: tracks.replace(frame=tracks.frame + 50),
        lambda tracks: tracks.replace(role=Role.REFEREE),
        lambda tracks: tracks.replace(box=tracks.box / 10 + 0.4),
        lambda tracks: tracks.replace(box=tracks.box + 1),
        lambda tracks: tracks.replace(box=tracks.box[:, [0, 1, 0, 3]]),
        lambda tracks: tracks.replace(box=tracks.box[:, [2, 1, 0, 3]]),
        lambda tracks: Tracks.concatenate([tracks, tracks.replace(id=tracks.id + 50)]),
    ],
    ids=["nobody", "gaps", "too late", "referees", "tiny", "outside", "no width", "inverted", "crowded"],
)
def test_without_players_in_clear_view_there_is_no_value(short_clip, change):
    frames, _, tracks, fps = short_clip
    assert limb_motion(frames, change(tracks), fps) is None


def test_blank_and_very_short_videos(short_clip):
    frames, _, tracks, fps = short_clip
    assert limb_motion(np.zeros_like(frames), tracks, fps) == 0
    assert [limb_motion(frames[:count], tracks, fps) for count in (0, 1, 6)] == [None] * 3


@pytest.mark.parametrize(
    ("real", "generated", "expected"),
    [
        (0.02, 0.02, 1),
        (0.02, 0.01, 0.5),
        (0.02, 0.04, 0.5),
        (0.02, 0, 0),
        (0.02, None, 0),
        (None, 0.02, None),
        (0, 0, None),
    ],
)
def test_too_much_motion_is_as_unlike_as_too_little(real, generated, expected):
    assert limb_likeness(real, generated) == expected


@pytest.mark.slow
@pytest.mark.parametrize("how", [spoil.reencoded, spoil.jittered, spoil.noisy, spoil.panned])
@pytest.mark.thorough
def test_real_footage_stays_near_the_top(footage, likeness, how):
    assert likeness(*how(footage[0], footage[2])) > 0.75


@pytest.mark.slow
@pytest.mark.parametrize(
    "how", [spoil.reencoded, spoil.jittered, spoil.noisy, spoil.flickering, spoil.panned]
)
@pytest.mark.thorough
def test_nothing_passes_a_cut_out_off_as_moving(footage, likeness, how):
    assert likeness(*how(*spoil.floor("cutout", *footage))) < 0.15


@pytest.mark.slow
@pytest.mark.thorough
def test_shuffled_frames_are_not_natural(footage, likeness):
    assert likeness(*spoil.shuffled(footage[0], footage[2])) < 0.15


@pytest.mark.slow
@pytest.mark.thorough
def test_the_same_play_at_another_size_and_rate_is_alike(likeness):
    match = DrawnMatch(size=(832, 480), fps=30, frames=47)
    assert likeness(np.array(list(match.frames())), match.tracks.players, 30) > 0.75
