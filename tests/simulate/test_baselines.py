"""The baselines, on the drawn match and on plain shapes whose places are known."""

import json
import subprocess
import sys

import numpy as np
import pytest

from counterplay import Tracks
from counterplay.core.pictures import bounds, boxes_mask, eroded
from counterplay.io.video import read_clip
from counterplay.simulate import Request, load_generator

SIZE = (80, 60)
GREY, RED, BLUE = (90, 90, 90), (250, 0, 0), (0, 0, 250)


def generated(name, first_frame, background, tracks):
    request = Request(first_frame=first_frame, background=background, fps=15, tracks=tracks)
    return np.array(list(load_generator(name).generate(request)))


def second_frame(rows, *blocks, ground=GREY):
    """Of a cutout whose first frame is grey with blocks of (box, colour). Rows are (frame, id, *box)."""
    background = np.empty((2, *SIZE[::-1], 3), np.uint8)
    background[0], background[1] = GREY, ground
    first = background[0].copy()
    for (left, top, right, bottom), colour in blocks:
        first[top:bottom, left:right] = colour
    background.flags.writeable = first.flags.writeable = False
    table = np.reshape(rows, (-1, 6))
    video = generated("cutout", first, background, Tracks.from_pixels(*table.T[:2], table[:, 2:], SIZE))
    assert np.array_equal(video[0], first)
    return video[1]


def where(picture, colour):
    return np.abs(picture.astype(int) - colour).max(axis=2) < 60


@pytest.mark.parametrize("name", ["frozen", "cutout"])
def test_a_floor_never_asks_for_the_real_clip(name):
    assert load_generator(name).needs <= {"first_frame", "background", "tracks", "fps"}


def test_frozen_holds_the_first_frame():
    first, *background = np.random.default_rng(0).integers(0, 256, (4, 6, 8, 3), np.uint8)
    assert np.array_equal(generated("frozen", first, np.array(background), Tracks([], [], [])), [first] * 3)


def test_the_figure_moves_and_the_ground_in_its_box_stays_behind():
    picture = second_frame(
        [(0, 1, 10, 10, 30, 40), (1, 1, 45, 20, 65, 50)], ((15, 12, 25, 38), RED), ground=BLUE
    )
    expected = np.full_like(picture, BLUE)
    expected[22:48, 50:60] = RED
    assert np.array_equal(picture, expected)


def test_the_figure_is_scaled_with_its_box():
    picture = second_frame([(0, 1, 10, 10, 20, 30), (1, 1, 30, 10, 60, 50)], ((12, 12, 18, 28), RED))
    assert bounds(where(picture, RED)).tolist() == pytest.approx([36, 14, 54, 46], abs=1)


def test_a_figure_that_cannot_be_told_from_the_ground_is_moved_as_its_box():
    picture = second_frame([(0, 1, 10, 10, 30, 40), (1, 1, 45, 20, 65, 50)], ground=BLUE)
    assert np.array_equal(where(picture, GREY), boxes_mask(np.array([[45, 20, 65, 50]]), SIZE))


@pytest.mark.parametrize(("red_top", "in_front"), [(22, RED), (18, BLUE)])
def test_the_nearer_player_is_in_front(red_top, in_front):
    red, blue = (0, 0, 10, 20), (20, 0, 30, 20)
    rows = [(0, 1, *red), (0, 2, *blue), (1, 1, 40, red_top, 50, red_top + 20), (1, 2, 40, 20, 50, 40)]
    assert tuple(second_frame(rows, (red, RED), (blue, BLUE))[30, 45]) == in_front


def test_a_box_that_hung_out_of_the_first_frame_keeps_its_proportions():
    picture = second_frame([(0, 1, -10, 10, 10, 40), (1, 1, 40, 10, 60, 40)], ((0, 10, 10, 40), RED))
    assert bounds(where(picture, RED)).tolist() == [50, 10, 60, 40]


@pytest.mark.parametrize("rows", [[], [(1, 1, 10, 10, 30, 40)], [(0, 1, 10, 10, 30, 40)]])
def test_only_players_in_both_the_first_frame_and_this_one_are_drawn(rows):
    assert (second_frame(rows, ((10, 10, 30, 40), RED)) == GREY).all()


@pytest.mark.slow
def test_no_box_however_odd_changes_anything_outside_itself():
    rng = np.random.default_rng(0)
    for _ in range(300):
        corners = rng.uniform(-20, 85, (2, 2))
        boxes = np.hstack([corners, corners + rng.choice([-5, 0, 0.01, 0.7, 3, 40, 1e5], (2, 2))])
        picture = second_frame([(0, 1, *boxes[0]), (1, 1, *boxes[1])], ((0, 0, 50, 60), RED), ground=BLUE)
        assert (picture[~boxes_mask(boxes[1:], SIZE)] == BLUE).all()


def test_cut_outs_of_the_drawn_match_have_the_true_outlines(match):
    start, first = match.tracks.players.at(0), match.frame(0)
    black = np.zeros_like(first)
    tracks = Tracks.concatenate([start, start.replace(frame=1)])
    picture = generated("cutout", first, np.array([match.background(0), black]), tracks)[1]
    shown, truth = picture.any(axis=2), np.isin(match.mattes(0), start.id)
    assert shown[truth].mean() > 0.95
    assert shown.sum() < 0.8 * boxes_mask(start.pixels(match.size), match.size).sum()
    assert np.abs(picture.astype(int) - first)[eroded(truth, 1)].mean() < 1


@pytest.mark.slow
@pytest.mark.parametrize("name", ["frozen", "cutout"])
def test_the_floors_run_from_the_command_line(name, scene, tmp_path):
    player = scene.tracks.players.at(0).ids[0]
    (tmp_path / "play.yaml").write_text(f"players:\n  {player}: {{delay: 0.5}}\n")
    command = ["simulate", scene.folder, "--play", "play.yaml", "--generator", name, "-o", "out", "--json"]
    done = subprocess.run(
        [sys.executable, "-m", "counterplay", *command], cwd=tmp_path, capture_output=True, check=True
    )
    video = read_clip(tmp_path / json.loads(done.stdout)["video"]).frames
    assert len(video) == scene.frame_count
    last = scene.frames[0] if name == "frozen" else scene.background[-1]
    assert np.abs(video[-1].astype(int) - last).mean() < 4
