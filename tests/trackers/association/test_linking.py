from dataclasses import replace

import numpy as np
import pytest

from counterplay import Tracks
from counterplay.core.boxes import standing_at
from counterplay.core.camera import Camera
from counterplay.trackers import join_tracks
from counterplay.trackers.association.linking import join_tracklets
from counterplay.trackers.association.matching import split_at_kit_changes
from counterplay.trackers.association.smoothing import fill_and_smooth
from counterplay.trackers.tracklet import Tracklet
from tests.support import joining
from tests.support.data import DATA, hota

SIZE, FPS = (800, 450), 15
CAMERA = Camera.fixed(SIZE, 60)
RED, BLUE = [0.9, 0.1, 0], [0, 0.1, 0.9]


def tracklet(frames, x, kit=RED, height=80.0, score=0.99):
    frames = np.array(frames)
    ones = np.ones(len(frames))
    boxes = standing_at(np.column_stack([x * ones, 300 * ones]), 32 * ones, height * ones)
    return replace(Tracklet.of_boxes(frames, boxes, score * ones), kits=np.outer(ones, kit))


@pytest.mark.parametrize("seed", range(4))
def test_shattered_tracks_are_made_whole(match, seed):
    rng, truth = np.random.default_rng(seed), match.tracks.players
    breaks = rng.integers(8, 34, 11)[truth.id]
    pieces = truth.replace(id=truth.id + 100 * (truth.frame > breaks))[
        (truth.frame <= breaks) | (truth.frame > breaks + 3)
    ]
    joined = join_tracks(pieces, match.size, match.fps)
    assert len(joined.ids) == 10
    assert hota(truth, joined) > hota(truth, pieces) + 10


def test_nothing_joins_to_nothing():
    assert len(join_tracks(Tracks([], [], []), SIZE, FPS)) == 0


def test_kit_decides_between_two_who_meet_and_turn_back():
    early, late = np.arange(28), np.arange(32, 60)
    tracklets = [
        tracklet(early, 340 + 2 * early, RED),
        tracklet(early, 460 - 2 * early, BLUE),
        tracklet(late, 460 - 2 * late, RED),
        tracklet(late, 340 + 2 * late, BLUE),
    ]
    tracks = join_tracklets(tracklets, CAMERA, FPS, stride=1)
    assert [(len(track), len(np.unique(track.kits, axis=0))) for track in tracks] == [(56, 1), (56, 1)]


def test_a_box_that_slides_onto_an_opponent_is_cut_there():
    slid = Tracklet.concatenate([tracklet(range(12), 300, RED), tracklet(range(12, 30), 300, BLUE)])
    assert [part.frames[0] for part in split_at_kit_changes(slid)] == [0, 12]


def test_a_flicker_and_a_second_box_on_one_player_are_dropped():
    echo = tracklet(range(20, 34), 302, height=60, score=0.85)
    tracks = join_tracklets(
        [tracklet(range(60), 300), tracklet([30], 600, score=0.6), echo], CAMERA, FPS, stride=1
    )
    assert [len(track) for track in tracks] == [60]


def test_half_a_player_behind_a_graphic_is_still_that_player():
    half = tracklet(range(20, 45), 300, kit=[0.1, 0.9, 0], height=45)
    half.boxes[:, [1, 3]] -= 35
    tracks = join_tracklets(
        [tracklet(range(20), 300), half, tracklet(range(45, 60), 300)], CAMERA, FPS, stride=1
    )
    assert [len(track) for track in tracks] == [60]


def test_a_track_that_takes_over_from_another_is_the_same_player():
    first, second = np.arange(36), np.arange(24, 60)
    passing = [tracklet(first, 200 + 3 * first), tracklet(second, np.maximum(200 + 3 * second, 300))]
    assert [len(track) for track in join_tracklets(passing, CAMERA, FPS, stride=1)] == [60]


def test_a_gap_is_filled_in_the_picture_but_not_outside_it():
    frames = np.r_[0:20, 40:60]
    assert len(fill_and_smooth(tracklet(frames, 300), CAMERA, FPS, stride=1)) == 60
    assert len(fill_and_smooth(tracklet(frames, 16), CAMERA, FPS, stride=1)) == 40


def test_a_box_that_loses_its_legs_for_a_moment_keeps_its_feet():
    track = tracklet(range(30), 300)
    track.boxes[14:17, 3] -= 25
    assert fill_and_smooth(track, CAMERA, FPS, stride=1).pixels(SIZE)[:, 3] == pytest.approx(300, abs=1)


@pytest.mark.skipif(not (DATA / "mot").exists(), reason="the third-party box files are not here")
@pytest.mark.slow
def test_joining_raises_hota_against_human_ground_truth():
    before, after = np.array(list(joining.measure().values())).T
    assert before == pytest.approx(
        [43.978, 45.915, 55.546, 46.814, 39.140, 65.432], abs=0.01
    )  # from TrackEval
    assert after.mean() > before.mean() + 1


def test_a_clip_of_three_frames_keeps_its_players():
    tracklets = [tracklet(range(3), 200), tracklet(range(3), 500, BLUE)]
    assert len(join_tracklets(tracklets, Camera.fixed(SIZE, 3), 30, stride=1)) == 2


def test_a_sure_box_on_a_players_legs_is_no_second_player():
    legs = tracklet(range(60), 300, BLUE, height=40, score=0.97)
    assert len(join_tracklets([tracklet(range(60), 300), legs], CAMERA, FPS, stride=1)) == 1
