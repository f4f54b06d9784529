"""Plays from before a mend still move the same people."""

import random
import shutil

import numpy as np
import pytest

from counterplay import (
    Delete,
    Join,
    Play,
    Split,
    Swap,
    carry_play,
    check_play,
    draw_preview,
    mend_tracks,
    mends_of,
    simulate_play,
    undo_mend,
    write_conditioning,
)
from counterplay.conditioning import script
from counterplay.core.boxes import feet
from counterplay.core.errors import PlayError, SceneError

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def mended(scene, tmp_path_factory):
    """1 and 6 have each other's ids, and so have 2 and 7 from 2 s. 3 is 11 from 2 s, and 10 is gone."""
    folder = shutil.copytree(scene.folder, tmp_path_factory.mktemp("carrying") / "scene")
    return mend_tracks(folder, Swap(1, 6), Swap(2, 7, 30), Split(3, 30), Delete(10))


@pytest.fixture(scope="module")
def old(scene):
    return Play(fingerprint=scene.tracks.players.fingerprint())


@pytest.fixture(scope="module")
def new(mended):
    return Play(fingerprint=mended.tracks.players.fingerprint())


def typed(folder, text):
    (folder / "typed.yaml").write_text(text)
    return folder / "typed.yaml"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (lambda play: play.delay(1, 0.5).remove(6), lambda play: play.delay(6, 0.5).remove(1)),
        (lambda play: play.swap(4, 1).mark(5, 6), lambda play: play.swap(4, 6).mark(5, 1)),
        (
            lambda play: play.goal(6, (90, 150)).goal(1, (200, 150), jersey=1),
            lambda play: play.goal(1, (90, 150)).goal(6, (200, 150), jersey=1),
        ),
        (lambda play: play.hold(2, start=1.9), lambda play: play.hold(2, start=1.9)),
        (
            lambda play: play.hold(2, start=2).hold(3, start=2),
            lambda play: play.hold(7, start=2).hold(11, start=2),
        ),
        (
            lambda play: play.pass_to(1, 0.1).pass_to(2, 0.5).pass_to(2, 1.8, flight=0.4).pass_to(3, 2.5),
            lambda play: play.pass_to(6, 0.1).pass_to(2, 0.5).pass_to(7, 1.8, flight=0.4).pass_to(11, 2.5),
        ),
        # Once the play moves a player, that stays the one whom it moved.
        (lambda play: play.hold(2).pass_to(2, 2.5), lambda play: play.hold(2).pass_to(2, 2.5)),
        (
            lambda play: play.add_copy(11, 1, at=(90, 150)).mark(11, 6).mark(4, 11).pass_to(11, 1),
            lambda play: play.add_copy(12, 6, at=(90, 150)).mark(12, 1).mark(4, 12).pass_to(12, 1),
        ),
    ],
)
def test_every_mention_of_a_player_is_carried(mended, old, new, before, after):
    assert carry_play(mended, before(old)) == after(new)


@pytest.mark.parametrize(
    ("build", "words"),
    [
        (lambda play: play.hold(10), "player 10 has been deleted"),
        (lambda play: play.pass_to(10, 1), "player 10 has been deleted"),
        (lambda play: play.hold(11), "had no player 11"),
        (lambda play: play.pass_to(2, 1.8), r"player 2 is now 2 then 7 from 2\.00 s\. Either could be meant"),
        (lambda play: play.mark(4, 3).hold(3, start=2.5), "Either could be meant"),
        (lambda play: play.hold(2).hold(7, start=2.5), "players 2 and 7 are now one"),
    ],
)
def test_a_player_who_is_gone_or_in_doubt_is_an_error(mended, old, build, words):
    with pytest.raises(PlayError, match=words):
        check_play(mended, build(old))


def test_whatever_takes_a_play_carries_it(scene, mended, old, new, tmp_path, caplog):
    old.remove(1).save(file := tmp_path / "old.yaml")
    run = simulate_play(mended, file, tmp_path / "run")
    assert set(mended.players) - set(run.tracks.ids) == {6}
    assert np.array_equal(run.tracks.of(1).box, scene.tracks.of(6).box)
    assert (
        caplog.text.count("old.yaml: the tracks have been mended since it was written: player 1 is now 6")
        == 1
    )
    assert Play.load(tmp_path / "run" / "run.json") == new.remove(6)
    assert np.array_equal(draw_preview(mended, play=file), draw_preview(mended, play=new.remove(6)))
    for name, play in (("a", file), ("b", new.remove(6))):
        write_conditioning(mended, play, output=tmp_path / name)
    assert (tmp_path / "a" / "boxes.txt").read_text() == (tmp_path / "b" / "boxes.txt").read_text()


def test_an_error_in_a_carried_play_names_the_line_as_typed(mended, old, tmp_path):
    text = f'fingerprint: "{old.fingerprint}"\nplayers:\n  1: {{delay: 99}}\n  6: {{remove: true}}\n'
    with pytest.raises(PlayError, match=r"line 3, player 6: 99 s is past the end"):
        script(mended, typed(tmp_path, text))


@pytest.mark.parametrize(
    ("edits", "meant"),
    [("4: {hold: true}", [4]), ("2: {hold: true}", [2]), ("11: {hold: true}\n  1: {hold: true}", [11, 1])],
)
def test_a_typed_play_runs_if_its_age_makes_no_difference(mended, tmp_path, edits, meant):
    assert list(carry_play(mended, typed(tmp_path, f"players:\n  {edits}\n")).players) == meant


@pytest.mark.parametrize("edits", ["1: {hold: true}", "4: {mark: 6}", "3: {hold: true, from: 2.5}"])
def test_a_typed_play_of_unknown_age_is_refused_with_both_fingerprints(mended, new, tmp_path, edits):
    with pytest.raises(PlayError, match=f'no fingerprint.*"{new.fingerprint}".*before mend [13], give "'):
        script(mended, typed(tmp_path, f"players:\n  {edits}\n"))


def test_a_play_built_in_python_has_todays_ids_with_a_warning_where_that_matters(mended, new, caplog):
    assert carry_play(mended, Play().hold(4)) == new.hold(4)
    assert not caplog.text
    assert carry_play(mended, Play().hold(1)) == new.hold(1)
    assert "taken as today's" in caplog.text


def test_a_box_file_from_before_is_refused(scene, mended):
    with pytest.raises(PlayError, match="ids from before"):
        script(mended, scene.folder / "boxes.txt")
    assert len(script(mended, mended.folder / "boxes.txt")) == len(mended.tracks.players)


def test_a_move_of_the_later_track_of_a_join_starts_when_it_did(own, tmp_path):
    split = mend_tracks(own, Split(3, 20))
    bound = Play(fingerprint=split.tracks.players.fingerprint())
    play = bound.go_to(11, (200, 170), by=2.8)
    joined = mend_tracks(split, Join(3, 11))
    moved = script(joined, play).of(3)
    assert np.array_equal(moved.box[:20], own.tracks.of(3).box[:20])
    assert np.abs(feet(moved.at(42).pixels(own.size)) - (200, 170)).max() < 2
    assert list(carry_play(joined, typed(tmp_path, "players: {11: {remove: true}}")).players) == [3]
    with pytest.raises(PlayError, match="players 3 and 11 are now one"):
        carry_play(joined, bound.mark(3, 11))


def test_through_random_mends_and_undos_a_play_keeps_the_player_in_its_box(own):
    """The oracle knows nothing of mends: it looks for the id that has the same box in the same frame."""
    dice, scene, saved, carried = random.Random(3), own, [], 0
    for _ in range(12):
        for row in dice.sample(range(len(scene.tracks)), 12):
            box = scene.tracks[row : row + 1]
            play = Play(fingerprint=scene.tracks.players.fingerprint())
            saved.append((play.hold(int(box.id[0]), start=box.frame[0] / scene.fps), box))
        first, second = dice.sample([player for player in scene.players if not 4 < player < 11], 2)
        frame = dice.randrange(1, 44)
        mend = dice.choice([Swap(first, second, frame), Split(first, frame), None, Swap(first, second)])
        try:
            scene = mend_tracks(scene, mend) if mend else undo_mend(scene)
        except SceneError:
            continue
        for play, box in saved:
            present = scene.tracks.at(box.frame[0])
            (successor,) = present.id[(present.box == box.box).all(axis=1)]
            assert list(carry_play(scene, play).players) == [successor]
            carried += successor != box.id[0]
    assert carried > 50
    assert len(mends_of(scene)) < len(scene.manifest.revisions)


def test_the_record_of_a_run_made_during_a_join_goes_back_to_its_player(own, tmp_path):
    split = mend_tracks(own, Split(3, 20))
    play = Play(fingerprint=split.tracks.players.fingerprint()).remove(11)
    joined = mend_tracks(split, Join(3, 11), Delete(10))
    simulate_play(joined, play, tmp_path / "run")
    assert list(Play.load(tmp_path / "run" / "run.json").players) == [3]
    undo_mend(own.folder)
    assert carry_play(undo_mend(own.folder), tmp_path / "run" / "run.json") == play
    # An undo does not say that the earlier frames are that player's, as a join does.
    assert script(undo_mend(own.folder), play).of(3).frame.tolist() == list(range(20))
