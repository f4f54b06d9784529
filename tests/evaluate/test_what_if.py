"""Scores of cases small enough to work out on paper. Every box is 10 by 10 in a picture of 100 by 100."""

from dataclasses import replace

import numpy as np
import pytest

from counterplay import Play, Tracks
from counterplay.evaluate.what_if import score_play, score_tracks
from counterplay.motion.resolve import resolve_players


def tracks(lefts):
    """From each id's left edge in each frame; None where he is absent."""
    rows = [(frame, id, x) for id, xs in lefts.items() for frame, x in enumerate(xs) if x is not None]
    frame, id, x = np.reshape(rows, (-1, 3)).T
    return Tracks.from_pixels(frame, id, np.column_stack([x, 0 * x, x + 10, 0 * x + 10]), (100, 100))


STILL = [80, 80, 80, 80]
REAL = tracks({1: [0, 0, 0, 0], 2: STILL})
# In frame 1 he still overlaps his real box by 80/120, so only frames 2 and 3 are off his path.
SCRIPT = tracks({1: [0, 2, 20, 40], 2: STILL})


@pytest.mark.parametrize(
    ("found", "overall", "edited"),
    [
        pytest.param({7: [0, 2, 20, 40], 5: STILL}, 1, 1, id="followed, under other ids"),
        pytest.param({1: [0, 0, 0, 0], 2: STILL}, 580 / 1020, 0, id="the unedited clip"),
        pytest.param({1: [0, 2, 25, 40], 2: STILL}, 750 / 850, 150 / 250, id="half a box off, once"),
        pytest.param({1: [0, 2, 20, None], 2: STILL}, 700 / 800, 1 / 2, id="lost at the end"),
        pytest.param({1: [0, 2, 20, 40]}, 400 / 800, 1, id="an untouched player missed"),
        pytest.param({1: [0, 2], 3: [None, None, 20, 40], 2: STILL}, 600 / 1000, 0, id="a new id"),
        pytest.param({1: [0, 2, 20, 40], 2: STILL, 3: [None, None, 0, 0]}, 800 / 1000, 1, id="a ghost"),
        pytest.param({}, 0, 0, id="the empty background"),
    ],
)
def test_scores(found, overall, edited):
    scores = score_tracks(REAL, SCRIPT, tracks(found))
    assert (scores.video_miou, scores.edited_miou) == pytest.approx((overall, edited))


def test_each_frame_has_its_iou_and_the_moved_players_only_while_they_are_off_their_paths():
    scores = score_tracks(REAL, SCRIPT, tracks({1: [0, 2, 25, None], 2: STILL}))
    assert scores.iou_over_time == pytest.approx([1, 1, (50 / 150 + 1) / 2, 1 / 2])
    assert scores.edited_iou_over_time == pytest.approx([None, None, 50 / 150, 0])


def test_a_removed_player_who_stays_counts_against_the_video_but_nobody_was_moved():
    scores = score_tracks(REAL, tracks({2: STILL}), REAL)
    assert (scores.video_miou, scores.edited_miou) == (pytest.approx(0.5), None)


def test_only_the_benchmarks_figure_drops_latecomers():
    late = tracks({1: [None, None, 0, 0], 2: STILL})
    scores = score_tracks(late, late, late)
    assert (scores.video_miou, scores.benchmark_miou) == pytest.approx((1, 400 / 600))


def test_only_the_benchmarks_figure_stops_at_81_frames():
    script = tracks({1: [0] * 100})
    scores = score_tracks(script, script, tracks({1: [0] * 81}))
    assert (scores.video_miou, scores.benchmark_miou) == pytest.approx((0.81, 1))


def test_goals_are_measured_in_metres_on_whoever_starts_as_that_player(match, scene, calibrated_scene):
    ends = {player: match.court_positions(player)[-1, :2] for player in (3, 4, 7, 8)}
    play = Play(units="metres").goal(3, ends[3]).goal(4, ends[4] + [3, -4]).goal(7, ends[7]).goal(8, ends[8])
    real = scene.tracks.players
    resolved = replace(resolve_players(calibrated_scene, play), tracks=real)
    found = real[(real.id != 8) & ((real.id != 7) | (real.frame < 30)) & (real.frame > 0)]
    scores = score_play(real, resolved, found.replace(id=100 - found.id))
    assert scores.goal_distances == pytest.approx({3: 0, 4: 5, 7: None, 8: None}, abs=0.35)
    assert scores.possible_motion > 0.98
    assert score_play(real, resolve_players(scene, real), found).possible_motion is None
