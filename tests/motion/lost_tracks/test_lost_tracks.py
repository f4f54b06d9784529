"""Players whose tracks stop inside the picture, judged against the drawn match drawn without them."""

import copy

import numpy as np
import pytest

from counterplay import Play, check_play, track_clip
from counterplay.conditioning import script
from counterplay.core.boxes import feet
from counterplay.core.pictures import dilated, eroded
from counterplay.motion.resolve import resolve_players
from counterplay.workflows.render_session import RenderSession

pytestmark = pytest.mark.slow

#: One is tracked only until the frame `CUT`, one only from then, and one goes on under a new id.
ENDS, BEGINS, RENAMED, NEW_ID, WHOLE = 3, 8, 4, 24, 1
CUT = 24
EARLY, LATE = range(0, CUT, 3), range(CUT, 45, 3)


@pytest.fixture(scope="module")
def broken(match, clip, tmp_path_factory):
    true = match.tracks.players
    late = true.frame >= CUT
    missed = {ENDS: late, BEGINS: ~late, RENAMED: late & (true.frame < CUT + 3)}
    boxes = true.replace(id=np.where((true.id == RENAMED) & late, NEW_ID, true.id))
    boxes = boxes[~np.any([(true.id == player) & rows for player, rows in missed.items()], axis=0)]
    return track_clip(clip, tmp_path_factory.mktemp("broken"), boxes=boxes)


def differs(first, second):
    return np.abs(first.astype(int) - second).max(axis=2) > 40


def left_of(match, player, video, frames):
    """For each frame, the share of the real player that still shows."""
    without, shares = match.with_paths({player: None}), []
    for frame in frames:
        filmed, empty = match.frame(frame), without.frame(frame)
        body = (match.mattes(frame) == player) & differs(filmed, empty)
        shares.append((differs(video[frame], empty) & ~differs(video[frame], filmed))[body].mean())
    return np.array(shares)


def doubts(scene, play):
    return [problem for problem in check_play(scene, play) if problem.kind == "lost"]


@pytest.mark.parametrize(("player", "frames"), [(ENDS, LATE), (BEGINS, EARLY), (RENAMED, LATE)])
def test_a_removed_player_is_gone_beyond_the_track_and_the_others_stay(match, broken, player, frames):
    video = list(RenderSession(broken).frames(Play().remove(player)))
    assert left_of(match, player, broken.frames, frames).min() > 0.5
    assert left_of(match, player, video, frames).max() < 0.15
    for frame in frames:
        others = eroded(~np.isin(match.mattes(frame), [0, player]), 1)
        assert differs(video[frame], broken.frames[frame])[others].mean() < 0.03


@pytest.mark.parametrize("player", [ENDS, RENAMED])
def test_a_moved_player_is_there_once(match, broken, player):
    spot = match.calibration.project(20, match.court_positions(player)[0, :2] + [-3, -3])
    play = Play().move(player, [(20 / 15, spot)])
    video, tracks = list(RenderSession(broken).frames(play)), script(broken, play)
    assert left_of(match, player, video, LATE).max() < 0.15
    assert len(tracks.of(player)) == match.frame_count
    assert player == RENAMED or [problem.player for problem in doubts(broken, play)] == [ENDS]
    assert (NEW_ID in tracks.ids) == (player != RENAMED)
    left, top, right, bottom = tracks.of(player).pixels(broken.size)[-1].round().astype(int)
    assert differs(video[-1], match.background(-1))[top:bottom, left:right].mean() > 0.15


def test_a_delayed_player_runs_the_true_path_beyond_the_track(match, broken):
    box = script(broken, Play().delay(ENDS, 0.4)).of(ENDS).pixels(broken.size)[-1]
    assert np.linalg.norm(match.calibration.locate(44, feet(box)) - match.court_positions(ENDS)[38, :2]) < 0.7


def test_an_id_that_the_play_names_is_kept_and_warned_of(broken):
    play = Play().hold(RENAMED).hold(NEW_ID)
    assert NEW_ID in script(broken, play).ids
    (problem,) = [problem for problem in doubts(broken, play) if "mend join" in problem.text]
    assert (problem.player, problem.start) == (RENAMED, round((CUT + 3) / 15, 2))
    assert f"{RENAMED} {NEW_ID}`" in problem.text


def test_a_player_who_cannot_be_followed_is_warned_of(match, broken):
    """From the cut on the kit has other colours."""
    scene = copy.copy(broken)
    scene.frames = np.array(broken.frames)
    for frame in range(CUT, match.frame_count):
        scene.frames[frame][dilated(match.mattes(frame) == ENDS, 1)] = 250, 0, 250
    (problem,) = doubts(scene, Play().remove(ENDS))
    assert (problem.player, problem.start, problem.end) == (ENDS, CUT / 15, round(44 / 15, 2))
    assert "may also show" in problem.text


def test_a_play_about_whole_tracks_is_acted_out_in_the_stored_scene(broken):
    resolved = resolve_players(broken, Play().hold(WHOLE))
    assert resolved.scene is broken
    assert "lost" not in [problem.kind for problem in resolved.problems]
