"""A rehearsal keeps its work from play to play, and none of that may show in the pictures."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from counterplay import Play
from counterplay.simulate.composite import sprite_cache as wardrobe
from counterplay.simulate.composite.source_clip import SourceClip
from counterplay.workflows.render_session import RenderSession

pytestmark = pytest.mark.slow


@pytest.fixture
def cuts(monkeypatch):
    """The player of each sprite that is cut."""
    players, cut = [], wardrobe.cut_sprite
    monkeypatch.setattr(wardrobe, "cut_sprite", lambda at, *rest: players.append(at.player) or cut(at, *rest))
    return players


def test_earlier_plays_leave_no_mark_and_a_prepared_player_is_not_cut_again(scene, cuts):
    first, second = scene.players[:2]
    play, used = Play().delay(first, 0.5), RenderSession(scene)
    with ThreadPoolExecutor(1) as backstage:
        preparing = backstage.submit(used.prepare, [first])
        list(used.frames(Play().delay(first, 0.2).remove(second).shoot((60, 200), 0.2)))
        preparing.result()
    cuts.clear()
    again = list(used.frames(play))
    assert first not in cuts
    assert not np.array_equal(again[-1], scene.frames[-1])
    assert all(map(np.array_equal, again, RenderSession(scene).frames(play)))


def test_of_a_long_track_only_some_reels_are_cut_and_the_frames_asked_for(scene, cuts, monkeypatch):
    monkeypatch.setattr(wardrobe, "_SAMPLING", wardrobe.SamplingConfig(stretch_seconds=5 / scene.fps))
    player = max(scene.players, key=lambda player: len(scene.tracks.of(player)))
    clothes = wardrobe.SpriteCache(SourceClip(scene))
    frames = {sprite.frame for sprite in clothes.of(player)}
    assert 16 <= len(frames) <= len(cuts) <= 20
    assert all(frame - 1 in frames or frame + 1 in frames for frame in frames)
    other = min(set(scene.tracks.of(player).frame.tolist()) - frames)
    assert {sprite.frame for sprite in clothes.of(player, also=[other, -1])} == frames | {other}
