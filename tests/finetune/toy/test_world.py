import numpy as np
import pytest

from counterplay.core.boxes import intersections
from counterplay.finetune.toy.world import FRAMES, KITS, SIZE, toy_plays
from counterplay.io.svi.tasks import GOALS_TASK, TRACKS_TASK

PLAYS = list(toy_plays(20, seed=0))


def corners(tracks):
    return tracks.pixels(SIZE).round().astype(int)


def test_a_seed_gives_the_same_plays_and_another_seed_others():
    assert np.array_equal(next(toy_plays(1, seed=0)).video, PLAYS[0].video)
    assert not np.array_equal(next(toy_plays(1, seed=1)).video, PLAYS[0].video)


def test_players_fill_their_boxes_and_nothing_else():
    for play in PLAYS:
        inside = np.zeros(play.video.shape[:3], bool)
        for frame, (left, top, right, bottom) in zip(play.tracks.frame, corners(play.tracks), strict=True):
            inside[frame, top:bottom, left:right] = True
        assert np.array_equal((play.video != play.background).any(axis=-1), inside)


def test_players_stay_apart_and_in_the_picture():
    for play in PLAYS:
        assert 0 <= play.tracks.box.min() <= play.tracks.box.max() <= 1
        assert not intersections(play.tracks.of(0).box, play.tracks.of(1).box).any()


def test_a_slot_wears_any_kit():
    worn = {tuple(play.video[0, top, left]) for play in PLAYS for left, top, *_ in corners(play.tracks)[:1]}
    assert worn == set(map(tuple, KITS))


@pytest.mark.parametrize(
    ("task", "drawn"), [(TRACKS_TASK, list(range(1, FRAMES))), (GOALS_TASK, [0, FRAMES - 1])]
)
def test_the_inputs_show_only_what_the_task_allows(task, drawn):
    play = PLAYS[0]
    control, context, _ = play.inputs(task)
    assert np.flatnonzero(control.any(axis=(1, 2, 3))).tolist() == drawn
    assert np.allclose((context + 1) * 127.5, [play.video[0], *play.background[1:]], atol=1e-3)
