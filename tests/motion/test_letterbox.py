"""Black bars, padded round the drawn match."""

from fractions import Fraction

import numpy as np
import pytest

from counterplay import Play, Tracks, check_play, track_clip
from counterplay.io.video import write_video
from counterplay.motion.letterbox import find_picture
from counterplay.workflows.render_session import RenderSession

BAR = 32


def padded(frames, sides, ends):
    return np.pad(frames, ((0, 0), (ends, ends), (sides, sides), (0, 0)))


@pytest.mark.parametrize(("sides", "ends"), [(0, 0), (0, BAR), (BAR, 0), (20, BAR)])
def test_the_picture_is_found_between_its_bars(scene, sides, ends):
    assert find_picture(padded(scene.frames[::9], sides, ends)).tolist() == [
        sides,
        ends,
        416 + sides,
        240 + ends,
    ]


def test_a_picture_that_fades_into_darkness_has_no_bars(scene):
    light = np.linspace(-0.2, 1, 240).clip(0)[:, None, None]
    assert find_picture((scene.frames[::9] * light).astype(np.uint8)).tolist() == [0, 0, 416, 240]


@pytest.mark.slow
def test_a_bar_hides_a_player_who_is_sent_into_it_and_the_play_is_warned(match, scene, tmp_path):
    write_video(tmp_path / "bars.mp4", padded(scene.frames[:20], 0, BAR), Fraction(15))
    true, edge = match.tracks.players[match.tracks.players.frame < 20], BAR + 240
    boxes = Tracks.from_pixels(true.frame, true.id, true.pixels(match.size) + [0, BAR] * 2, (416, edge + BAR))
    barred = track_clip(tmp_path / "bars.mp4", tmp_path / "scene", boxes=boxes)

    def outcome(y):
        play = Play().move(3, [(1, (200, y))])
        warned = [problem for problem in check_play(barred, play) if problem.kind == "picture"]
        return warned, list(RenderSession(barred).frames(play))

    (problem,), video = outcome(edge + 14)
    assert problem.player == 3
    assert problem.start <= 1 <= problem.end
    assert "black bars" in problem.text
    # Compression tints the bar's first row, which so passes for picture.
    assert np.array_equal(np.array(video)[:, edge + 1 :], barred.frames[:, edge + 1 :])
    above = np.abs(video[15].astype(int) - barred.frames[15])[edge - 15 : edge, 185:215]
    assert (above.max(axis=2) > 40).sum() > 50
    assert outcome(edge - 90)[0] == []
