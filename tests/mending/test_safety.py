"""A mend waits for other writers, survives a kill, and replaces nothing of the user's."""

import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from counterplay import (
    Delete,
    Play,
    Scene,
    SetTeam,
    Swap,
    find_ball,
    mend_tracks,
    mends_of,
    track_clip,
    undo_mend,
)
from counterplay.core.errors import SceneError
from counterplay.io.outputs import locked, updates
from counterplay.io.scene_files import FILES, PREVIEW, STARTER
from tests.kills import leftovers, states_at_each_rename

pytestmark = pytest.mark.slow


def contents(folder):
    Scene(folder)
    return {name: (folder / name).read_bytes() for name in [*FILES, PREVIEW, STARTER]}


@pytest.fixture
def short(match, clip, tmp_path):
    def track(boxes=match.tracks.players):
        return track_clip(clip, tmp_path / "scene", boxes=boxes[boxes.frame < 4], duration=4 / match.fps)

    return track


def test_a_mend_that_waited_for_tracking_is_not_applied_to_the_new_ids(short, match, monkeypatch):
    old, true, is_waiting = short(), match.tracks.players, threading.Event()
    monkeypatch.setattr(updates.log, "info", lambda *_: is_waiting.set())
    with ThreadPoolExecutor(1) as pool:
        with locked(old.folder):
            waiting = pool.submit(mend_tracks, old.folder, Delete(3))
            assert is_waiting.wait(120)
            tracked = contents(short(true.replace(id=11 - true.id)).folder)
        with pytest.raises(SceneError, match="nothing was mended"):
            waiting.result()
    with pytest.raises(SceneError, match="nothing was mended"):
        mend_tracks(old, Delete(3))
    assert contents(old.folder) == tracked


def test_a_kill_at_any_rename_leaves_the_old_scene_or_the_new(short, tmp_path):
    folder = short().folder
    for name, action in (
        ("mend", lambda: mend_tracks(folder, Delete(3))),
        ("undo", lambda: undo_mend(folder)),
    ):
        old = contents(folder)
        states, new = states_at_each_rename(folder, action, tmp_path / name), contents(folder)
        found = [contents(state) for state in states]
        assert old in found
        assert new in found
        for state, held in zip(states, found, strict=True):
            assert held in (old, new)
            if mends_of(state):
                undo_mend(state)
            else:
                with pytest.raises(SceneError, match="no mend to undo"):
                    undo_mend(state)
            assert (3 in Scene(state).players, leftovers(state)) == (True, [])


@pytest.mark.parametrize("has_a_ledger", [True, False])
def test_undo_restores_the_preview_the_starter_play_and_the_ball(short, has_a_ledger):
    folder = short().folder
    if not has_a_ledger:
        (folder / ".counterplay-outputs").unlink()
    before, ball = contents(folder), (folder / "ball.json").read_bytes()
    assert contents(mend_tracks(folder, Swap(1, 6)).folder)[PREVIEW] != before[PREVIEW]
    find_ball(folder)
    after = contents(undo_mend(folder).folder)
    assert (folder / "ball.json").read_bytes() == ball
    assert [name for name in before if after[name] != before[name]] == ["scene.json"]


def test_a_preview_and_a_play_that_the_user_changed_stay(short, tmp_path, caplog):
    folder = short().folder
    shutil.copy(folder / "boxes.txt", folder / PREVIEW)
    Play().remove(3).save(folder / STARTER)
    mine = [(folder / name).read_bytes() for name in (PREVIEW, STARTER)]
    for action in (lambda: mend_tracks(folder, SetTeam(1, None)), lambda: undo_mend(folder)):
        action()
        assert [(folder / name).read_bytes() for name in (PREVIEW, STARTER)] == mine
    assert "Kept your" in caplog.text
