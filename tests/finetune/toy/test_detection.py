import numpy as np
import pytest

from counterplay.core.boxes import window
from counterplay.finetune.toy.evaluation import detect_players, last_frame_miou, whole_clip_miou
from counterplay.finetune.toy.world import FRAMES, KITS, SIZE, toy_plays

PLAY = next(toy_plays(1, seed=0))


def test_the_true_video_scores_one():
    for play in toy_plays(5, seed=1):
        assert whole_clip_miou(play, play.video) == pytest.approx(1)
        assert last_frame_miou(play, play.video) == pytest.approx(1)


def test_an_empty_pitch_scores_nothing():
    assert len(detect_players(PLAY.background)) == 0
    assert whole_clip_miou(PLAY, PLAY.background) == last_frame_miou(PLAY, PLAY.background) == 0


def test_players_who_vanish_score_the_frames_that_they_were_in():
    video = np.concatenate([PLAY.video[:3], PLAY.background[3:]])
    assert whole_clip_miou(PLAY, video) == pytest.approx(3 / FRAMES)
    assert last_frame_miou(PLAY, video) == 0


def test_players_who_change_kit_count_as_missing_and_as_strangers():
    video = PLAY.video.copy()
    for frame, box in zip(PLAY.tracks.frame, PLAY.tracks.pixels(SIZE), strict=True):
        if frame:
            patch = video[frame][window(box, SIZE)]
            patch[:] = KITS[KITS.tolist().index(patch[0, 0].tolist()) - 1]
    assert whole_clip_miou(PLAY, video) == pytest.approx(1 / (1 + 2 * (FRAMES - 1)))


def test_a_double_is_a_second_box_and_a_speck_is_none():
    video = PLAY.background[:1].copy()
    video[0, 5:25, 5:20] = video[0, 30:40, 50:60] = video[0, 50:54, 80:84] = KITS[0]
    found = detect_players(video)
    assert np.allclose(found.pixels(SIZE), [(5, 5, 20, 25), (50, 30, 60, 40)])
    assert len(found.ids) == 2
