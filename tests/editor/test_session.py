"""The editor's Python half, asked as the page asks it."""

import os
import re

import numpy as np
import pytest

import counterplay
from counterplay import CounterplayError, Play, Scene
from counterplay.conditioning import script
from counterplay.mending import Swap, mend_tracks

WAYPOINT = {"kind": "waypoint", "player": 3, "index": 0}


def at(frame, point, view="frame"):
    return {"frame": frame, "view": view, "point": list(point)}


@pytest.mark.slow
@pytest.mark.parametrize("scene_folder", ["folder", "calibrated_folder"])
def test_a_drop_in_any_frame_is_the_same_ground_when_he_arrives(scene_folder, call, match, request):
    folder, random = request.getfixturevalue(scene_folder), np.random.default_rng(0)
    caller, scene = call(folder), Scene(folder)
    caller.draw("run_to", player=3, at=at(0, (200, 160)))
    for shown, arrival in random.integers(10, match.frame_count, (8, 2)).tolist():
        drop = random.uniform([140, 120], [280, 200])
        caller.draw("retime", handle=WAYPOINT, seconds=arrival / match.fps)
        play = caller.draw("drag", handle=WAYPOINT, at=at(shown, drop))
        expected = match.calibration.project(arrival, match.calibration.locate(shown, drop))
        left, _, right, bottom = script(scene, play).of(3).at(arrival).pixels(match.size)[0]
        assert np.linalg.norm([(left + right) / 2, bottom] - expected) < 2


@pytest.mark.slow
@pytest.mark.parametrize(
    "scene_folder", ["folder", pytest.param("calibrated_folder", marks=pytest.mark.thorough)]
)
def test_any_strokes_leave_a_backed_up_play_that_undo_takes_apart(scene_folder, call, request):
    folder, random = request.getfixturevalue(scene_folder), np.random.default_rng(1)
    caller = call(folder)
    plays = [caller.play]
    for _ in range(70):
        player, frame = int(random.choice([2, 3, 3, 99])), int(random.integers(48))
        spot, seconds = at(frame, random.uniform([-40, 40], [450, 260])), random.uniform(-0.2, 3.3)
        handles = [WAYPOINT, *(each["handle"] for each in caller.state["sketch"]["handles"])]
        handle = handles[random.integers(len(handles))]
        gestures = [
            *[(name, {"player": player, "at": spot}) for name in ("run_to", "run_to", "run_to", "goal")],
            *[(name, {"player": player, "seconds": seconds}) for name in ("delay", "set_off")],
            *[(name, {"player": player}) for name in ("remove", "clear", "pace_run")],
            ("bend", {"player": player, "frame": frame, "at": spot}),
            ("drag", {"handle": handle, "at": spot}),
            ("retime", {"handle": handle, "seconds": seconds}),
            ("erase", {"handle": handle}),
            ("rejoin", {"player": player, "rejoins": True}),
            ("pass_to", {"player": player, "frame": frame}),
            ("shoot", {"at": spot}),
        ]
        gesture, details = gestures[random.integers(len(gestures))]
        error = caller.ask("draw", gesture=gesture, details=details)["error"]
        assert not re.search("fault in Counterplay|[Ii]nput should", error or ""), (gesture, details)
        if caller.play != plays[-1]:
            assert error is None
            plays.append(caller.play)
            assert caller.state["saved"] or Play.load(folder / "play-unsaved.yaml") == caller.play
    assert len(plays) > 15
    for play in reversed(plays[:-1]):
        caller.do("undo")
        assert caller.play == play
    assert not (folder / "play-unsaved.yaml").exists()


def test_saving_keeps_what_the_file_held_unless_the_editor_wrote_it(call, folder):
    typed = "players:\n  7: {remove: true}  # he was offside\n"
    (folder / "play.yaml").write_text(typed)
    caller = call(folder)
    for player in (2, 3):
        caller.draw("remove", player=player)
        caller.do("save", name="play")
    assert list(Play.load(folder / "play.yaml").players) == [7, 2, 3]
    assert {path.name for path in folder.glob("*.yaml")} == {"play.yaml", "play-old.yaml"}
    assert (folder / "play-old.yaml").read_text() == typed


def test_a_broken_play_of_the_scene_is_reported_and_left_alone(call, folder):
    (folder / "play.yaml").write_text("players: [")
    caller = call(folder)
    assert "play.yaml" in caller.opening["notices"][0]
    assert caller.state["file"] == "play-2.yaml"


def test_names_from_the_page_stay_inside_the_scene(call, folder, tmp_path):
    Play().remove(7).save(outside := tmp_path / "outside.yaml")
    (folder / "link.yaml").symlink_to(outside)
    caller, before = call(folder), outside.read_text()
    for name in ("../outside.yaml", str(outside), "link.yaml", "..", "", "a\0b", "x" * 300):
        assert caller.ask("save", name=name)["error"]
        assert caller.ask("open", name=name)["error"]
    assert (outside.read_text(), caller.state["plays"], caller.play.players) == (before, [], {})


def test_opening_another_play_keeps_the_unsaved_one(call, folder):
    caller = call(folder)
    unsaved = caller.draw("remove", player=3)
    assert "play-unsaved.yaml" in caller.do("open", name=None)["notices"][0]
    caller.draw("remove", player=4)
    assert Play.load(folder / "play-unsaved.yaml") == unsaved


def test_a_move_that_replaces_one_of_another_kind_says_so(call, folder):
    caller, spot = call(folder), {"at": at(0, (200, 160))}
    for gesture, details, replaced in [
        ("run_to", spot, None),
        ("run_to", {"at": at(0, (210, 150))}, None),
        ("delay", {"seconds": 0.5}, "makes a new run"),
        ("delay", {"seconds": 0.8}, None),
        ("goal", spot, "is 0.8 s late"),
        ("remove", {}, "ends at the flag"),
        ("run_to", spot, "is painted out"),
        ("clear", {}, None),
    ]:
        notices = caller.do("draw", gesture=gesture, details={"player": 3, **details})["notices"]
        assert [f"replaces “{replaced}" in notice for notice in notices] == ([True] if replaced else [])


def test_the_draft_to_offer_is_the_newest(call, folder):
    names = ["play-unsaved.yaml", "play-unsaved-2.yaml", "left-unsaved.yaml"]
    for seconds, name in enumerate(names):
        Play().remove(3).save(folder / name)
        os.utime(folder / name, (seconds, seconds))
    assert call(folder).state["drafts"] == names


def test_a_page_that_is_out_of_date_changes_nothing(call, folder):
    caller = call(folder)
    stale = dict(caller.known)
    caller.draw("remove", player=3)
    caller.known = stale
    assert "changed elsewhere" in caller.ask("undo")["error"]
    assert "remove: true" in caller.state["yaml"]


def test_nonsense_is_answered_in_words(call, folder):
    caller = call(folder)
    answers = [caller.ask(action) for action in ("_drawn", "__init__", "calibrating", "save")]
    answers += [caller.ask("draw", gesture=name, details={}) for name in ("field", "_run", "delay")]
    answers += [caller.session.answer(message).content for message in (None, [], {"action": 3})]
    assert all(answer["error"] and "fault" not in answer["error"] for answer in answers)


@pytest.mark.slow
def test_deleting_a_player_of_the_play_loses_none_of_it(call, folder):
    caller = call(folder)
    caller.draw("remove", player=3)
    whole = caller.draw("delay", player=4, seconds=0.5)
    assert caller.do("delete", player=3)["notices"] == [
        "Player 3 has been deleted from the tracks. That part is taken out; play-unsaved.yaml still has it."
    ]
    assert list(caller.play.players) == [4]
    assert Play.load(folder / "play-unsaved.yaml") == whole
    caller.do("undo_mend")
    assert caller.play == whole
    assert [path.name for path in folder.glob("*unsaved*")] == ["play-unsaved.yaml"]


@pytest.mark.slow
def test_undoing_mends_gives_back_the_saved_play_and_keep_later_drawing(call, folder):
    Play().remove(3).remove(4).remove(5).save(folder / "play.yaml", Scene(folder))
    caller = call(folder)
    whole = caller.play
    for player in (3, 4):
        caller.do("delete", player=player)
    for players in ([4, 5], [3, 4, 5]):
        caller.do("undo_mend")
        assert list(caller.play.players) == players
    assert (caller.play, caller.state["saved"], caller.state["undoable"]) == (whole, True, False)
    assert [path.name for path in folder.glob("*.yaml")] == ["play.yaml"]

    caller.do("delete", player=3)
    caller.draw("remove", player=6)
    caller.do("undo_mend")
    assert sorted(caller.play.players) == [3, 4, 5, 6]


def test_drafts_can_be_discarded_and_brought_back_but_no_play_can(call, folder):
    for name in ("left-unsaved.yaml", "left.yaml"):
        Play().remove(3).save(folder / name)
    caller = call(folder)
    caller.draw("remove", player=4)
    files = {path: path.read_bytes() for path in folder.glob("*.yaml")}
    caller.do("discard", names=[path.name for path in files])
    assert files.keys() - set(folder.glob("*.yaml")) == {folder / "left-unsaved.yaml"}
    assert caller.state["drafts"] == []
    caller.do("bring_back")
    assert {path: path.read_bytes() for path in folder.glob("*.yaml")} == files


def test_a_file_that_changes_on_disk_is_reported_and_can_be_loaded(call, folder):
    Play().remove(3).save(folder / "play.yaml")
    caller = call(folder)
    assert not caller.opening["file_changed"]
    Play().remove(4).save(folder / "play.yaml")
    assert (caller.do("look")["file_changed"], list(caller.play.players)) == (True, [3])
    assert (caller.do("reopen")["file_changed"], list(caller.play.players)) == (False, [4])


def test_a_refused_value_is_named(call, folder):
    caller = call(folder)
    assert caller.ask("change_part", part=0, settings={"zoom": 0})["error"] == "The zoom must be 1 or more."
    assert caller.ask("pictures", first=0, count=99)["error"] == "The count must be 16 or less."


@pytest.mark.slow
def test_the_widget_is_live_both_ways_and_follows_a_mend_made_elsewhere(folder, tmp_path):
    editor = counterplay.edit_play(folder)
    editor.play = Play().remove(3)
    assert Play.load(editor.save(tmp_path / "mine.yaml")) == editor.play
    mend_tracks(folder, Swap(3, 4))
    assert list(editor.play.players) == [4]
    assert editor.scene.manifest == Scene(folder).manifest
    with pytest.raises(CounterplayError, match="must be a Play"):
        editor.play = "play.yaml"
    editor.close()
