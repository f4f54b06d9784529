"""No step in the editor damages a play or loses work, and Undo restores, also after a restart."""

import json

import numpy as np
import pytest

from counterplay import Play, Scene, carry_play, check_play, find_ball
from counterplay.courts.storage import calibration_of, write_calibration
from counterplay.trackers.ball.storage import given_points
from tests.editor.test_session import at
from tests.support.calibration import clicks
from tests.support.shirts import said


def marking(match, court="drawn", shift=0):
    points = {name: np.add(pixel, shift).tolist() for name, pixel in clicks(match, 0, noise=0).items()}
    return {"court": court, "at": 0.0, "points": points}


@pytest.mark.slow
@pytest.mark.parametrize("saves_meanwhile", [False, True])
def test_undoing_a_join_gives_the_run_back(call, short_folder, saves_meanwhile):
    caller = call(short_folder)
    drawn = caller.draw("run_to", player=20, at=at(0, (200, 160)))
    caller.do("save", name="play")
    caller.do("join", keep=6, other=20)
    assert list(caller.play.players) == [6]
    if saves_meanwhile:
        caller.do("save", name="play")
        caller = call(short_folder)
    caller.do("undo_mend")
    assert (caller.play, caller.state["saved"]) == (drawn, True)
    assert call(short_folder).play == carry_play(short_folder, short_folder / "play.yaml") == drawn


@pytest.mark.slow
@pytest.mark.parametrize("restarts_meanwhile", [False, True])
def test_a_play_opens_once_the_deletion_of_its_player_is_undone(call, short_folder, restarts_meanwhile):
    caller = call(short_folder)
    drawn = caller.draw("run_to", player=2, at=at(0, (200, 160)))
    caller.do("save", name="play")
    for player in (5, 2):
        caller.do("delete", player=player)
    caller = call(short_folder) if restarts_meanwhile else caller
    assert not caller.play.players
    caller.do("undo_mend")
    for each in (caller, call(short_folder)):
        assert (each.play.players, each.state["saved"]) == (drawn.players, True)
    check_play(short_folder, short_folder / "play.yaml")
    assert [path.name for path in short_folder.glob("*.yaml")] == ["play.yaml"]


@pytest.mark.slow
def test_a_run_stays_on_its_ground_under_another_pitch_size(call, short_folder, short_match):
    def pixel(play):
        (point,) = play.players[3].path
        return calibration_of(Scene(short_folder)).project(round(point.t * short_match.fps), point.to)

    write_calibration(short_folder / "calibration.json", short_match.calibration)
    caller = call(short_folder)
    drawn = caller.draw("run_to", player=3, at=at(0, (200, 160)))
    caller.do("save", name="play")
    ground, fitted = pixel(drawn), (short_folder / "calibration.json").read_bytes()
    caller.do("mark", marking=marking(short_match))
    caller.do("mark", marking=marking(short_match, "soccer:90x45"))
    caller.do("calibrate", court="soccer:90x45", force=True)
    assert np.linalg.norm(np.subtract(caller.play.players[3].path[0].to, drawn.players[3].path[0].to)) > 4
    saved = short_folder / "play.yaml"
    for play in (caller.play, call(short_folder).play, carry_play(short_folder, saved)):
        assert pixel(play) == pytest.approx(ground, abs=0.1)
    (stop,) = drawn.players[3].path
    later = drawn.hold(3, until=stop.t / 2).then().move(3, [(stop.t, stop.to)])
    (carried,) = carry_play(short_folder, later).players[3].moves[1].path
    assert carried == caller.play.players[3].path[0]
    typed = Play(units="metres").go_to(3, (30, 12))
    assert carry_play(short_folder, typed) == typed

    caller.do("undo_calibrating")
    assert (caller.play, caller.state["saved"]) == (drawn, True)
    assert (short_folder / "calibration.json").read_bytes() == fitted


def test_marks_outlast_the_choice_of_another_sport_and_a_restart(call, folder, match):
    marks = marking(match)
    caller = call(folder)
    caller.do("mark", marking=marks)
    caller.do("mark", marking=marks | {"court": "tennis"})
    assert len(caller.state["marking"]["points"]) + caller.state["spare_marks"] == len(marks["points"])
    assert caller.state["spare_marks"] > 0
    caller = call(folder)
    assert caller.state["marking"]["court"] == "tennis"
    caller.do("mark", marking=caller.state["marking"] | {"court": "drawn"})
    assert (caller.state["marking"], caller.state["spare_marks"]) == (marks, 0)
    assert json.loads((folder / "clicked-points.json").read_text())["points"] == marks["points"]
    assert [path.name for path in folder.glob("clicked*")] == ["clicked-points.json"]


@pytest.mark.slow
def test_a_bad_fit_is_not_used_unless_forced_and_then_is_doubted_until_it_is_undone(
    call, short_folder, short_match
):
    caller, stored = call(short_folder), short_folder / "calibration.json"
    caller.do("mark", marking=marking(short_match))
    caller.do("calibrate", court="drawn")
    good = stored.read_bytes()
    caller.do("mark", marking=marking(short_match, shift=25))
    assert caller.do("calibrate", court="drawn")["rejected"]
    assert (stored.read_bytes(), caller.known["scene"]["doubt"]) == (good, None)

    caller.do("calibrate", court="drawn", force=True)
    restarted = call(short_folder)
    assert "Few of the drawn lines" in restarted.known["scene"]["doubt"]
    assert restarted.do("draw", gesture="remove", details={"player": 3})["notices"] == []
    restarted.do("use_earlier_fit")
    assert (stored.read_bytes(), restarted.known["scene"]["doubt"]) == (good, None)

    for _ in range(4):
        caller.ask("look")
        caller.do("undo_calibrating")
    assert (calibration_of(Scene(short_folder)), caller.state["marking"]["points"]) == (None, {})


@pytest.mark.slow
def test_undo_withdraws_a_point_for_the_ball_and_leaves_the_last_edit(call, folder):
    ball, caller = find_ball(folder).tracks, call(folder)
    drawn = caller.draw("remove", player=3)
    caller.do("point_at_ball", frame=10, point=[60, 200])
    assert find_ball(folder).tracks.fingerprint() != ball.fingerprint()
    caller.do("undo")
    assert (caller.play, given_points(Scene(folder))) == (drawn, {})
    assert find_ball(folder).tracks.fingerprint() == ball.fingerprint()

    caller.do("redo")
    restarted = call(folder)
    assert restarted.known["scene"]["ball_points"] == [10]
    restarted.do("point_at_ball", frame=10, point=None)
    assert given_points(Scene(folder)) == {}


def test_dragging_a_player_who_has_a_run_says_that_it_is_replaced(call, folder):
    run = Play().move(3, [(0.5 * step, (140 + 10 * step, 140)) for step in range(1, 5)])
    caller, drag = call(folder, run), {"player": 3, "at": at(0, (200, 160)), "afresh": True}
    (notice,) = caller.do("draw", gesture="run_to", details=drag)["notices"]
    assert "replaces “makes a new run from 0 to 2 s”" in notice
    caller.do("undo")
    assert caller.play.players == run.players


def test_a_kick_in_the_last_frame_is_refused_and_one_that_replaces_another_says_so(
    call, folder, match, scene
):
    caller, last = call(folder, Play().pass_to(2, 1.0)), match.frame_count - 1
    for gesture, details in [
        ("pass_to", {"player": 3, "frame": last}),
        ("shoot", {"at": at(last, (200, 160))}),
        ("retime", {"handle": {"kind": "pass"}, "seconds": last / match.fps}),
    ]:
        assert "The clip ends before" in caller.ask("draw", gesture=gesture, details=details)["error"]
    (notice,) = caller.do("draw", gesture="pass_to", details={"player": 3, "frame": 15})["notices"]
    assert said(scene, "replaces the pass to player 2 at 1 s") in notice


def test_a_restart_opens_the_play_last_saved_unless_the_usual_one_was_edited_since(call, folder, tmp_path):
    caller = call(folder)
    for name, player in (("play", 2), ("right", 3), ("left", 4)):
        saved = caller.draw("remove", player=player)
        caller.do("save", name=name)
        restarted = call(folder)
        assert (restarted.play, restarted.state["file"]) == (saved, f"{name}.yaml")
    with caller.session.document() as document:
        document.save(tmp_path / "elsewhere.yaml")
    assert call(folder).state["file"] == "elsewhere.yaml"
    (folder / "play.yaml").write_text("players: {9: {remove: true}}")
    assert list(call(folder).play.players) == [9]


def test_save_asks_before_it_replaces_another_file_or_one_that_has_changed(call, folder):
    (folder / "config.yaml").write_text("mine: 1\n")
    caller = call(folder)
    caller.draw("remove", player=3)
    assert "config.yaml exists already" in caller.ask("save", name="config")["error"]
    assert "backups" in caller.ask("save", name="left-unsaved")["error"]
    caller.do("save", name="left")
    (folder / "left.yaml").write_text("mine: 2\n")
    assert "has been changed" in caller.ask("save", name="left.yaml")["error"]
    assert [(folder / name).read_text() for name in ("config.yaml", "left.yaml")] == [
        "mine: 1\n",
        "mine: 2\n",
    ]
    caller.do("save", name="left", replace=True)
    assert ((folder / "left-old.yaml").read_text(), Play.load(folder / "left.yaml")) == (
        "mine: 2\n",
        caller.play,
    )


def test_a_draft_or_a_points_file_that_the_user_changed_is_not_lost(call, folder, match):
    caller = call(folder)
    caller.draw("remove", player=3)
    caller.do("mark", marking=marking(match))
    for name in ("play-unsaved.yaml", "clicked-points.json"):
        (folder / name).write_text("mine")
    caller.draw("remove", player=4)
    caller.do("save", name="play")
    caller.do("mark", marking=marking(match) | {"points": {}})
    assert (
        (folder / "play-unsaved.yaml").read_text()
        == (folder / "clicked-points-old.json").read_text()
        == "mine"
    )
