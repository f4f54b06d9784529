import json
import re
import shutil
from dataclasses import replace

import numpy as np
import pytest
from typer.testing import CliRunner

from counterplay import CounterplayError, Play, make_commentary, make_talk, simulate_play, track_clip
from counterplay.cli import app
from counterplay.commentary.events import events_of
from counterplay.commentary.writing import lines_about, load_writer
from counterplay.courts.storage import CALIBRATION, write_calibration
from counterplay.drawn import DrawnMatch
from counterplay.motion.resolve import passages_of, resolve_play
from counterplay.tactics.sports import Sport
from counterplay.tactics.verdict import first_change
from tests.commentary.oracle import disagreements, figures_of
from tests.judge_server import KEY, completion, server, waits  # noqa: F401
from tests.support.ball import true_ball
from tests.support.straight_runs import passage

#: From player 1 to player 2, between 1 s and 2 s.
TOUCHES = ((1, 0, 10), (2, 20, 40))
KEEPER = (103, 34)
PLAIN = "Player 1 passes 15.0 m to player 2, who has 5.0 m of room."


@pytest.fixture(scope="module")
def played():
    return passage([(70, 34), (85, 34)], [(88, 38), (88, 55)], TOUCHES, keeper=KEEPER)


def lines_of(played, writer=None):
    return lines_about(events_of(played), "player {}".format, Sport(), writer)


def test_a_pass_and_where_it_leads(played):
    assert [line.text for line in lines_of(played)] == [
        PLAIN,
        "Player 2 has the ball 20.0 m from goal, with 5.0 m of room.",
    ]


def test_a_ball_that_stays_metres_from_someone_is_no_pass_to_them(played):
    ball = played.ball.copy()
    ball[20:, 1] += 2.5
    assert "pass" not in [each.kind for each in events_of(replace(played, ball=ball))]


@pytest.mark.parametrize(("metres", "frames", "is_pass"), [(22, 1, False), (22, 7, True), (3, 1, True)])
def test_a_ball_that_jumps_to_someone_is_no_pass_to_them(metres, frames, is_pass):
    touches = ((1, 0, 10), (2, 10 + frames, 40))
    played = passage([(60, 34), (60 + metres, 34)], [(88, 38), (88, 55)], touches, keeper=KEEPER)
    assert ("pass" in [each.kind for each in events_of(played)]) == is_pass


@pytest.mark.parametrize(
    ("metres", "speed", "kind"), [(30, 15, "chance"), (30, 25, "shot"), (12, 15, "shot")]
)
def test_a_through_ball_that_nobody_is_seen_to_reach_is_no_shot(metres, speed, kind):
    played = passage([(105 - metres, 34)], [(98, 10), (98, 58)], ((1, 0, 10),), keeper=KEEPER)
    played.ball[10:, 0] = np.minimum(105 - metres + speed * np.arange(31) / played.fps, 105)
    assert [each.kind for each in events_of(played)] == [kind]


def test_having_the_ball_far_from_goal_is_not_told():
    deep = passage([(10, 34), (25, 34)], [(28, 38), (28, 55)], TOUCHES, keeper=KEEPER)
    assert [each.kind for each in events_of(deep)] == ["pass"]


def test_others_runs_are_told_where_the_moved_player_has_none():
    running = passage([(70, 34), ((70, 20), (86, 20))], [(88, 38)], keeper=KEEPER)
    assert [each.player for each in events_of(running, runners=[1]) if each.kind == "run"] == [2]


def test_offside_is_said_only_where_it_is_clear():
    texts = [
        lines_of(passage([(80, 34), (x, 34)], [(88, 15), (88, 55)], TOUCHES, keeper=KEEPER))[0].text
        for x in (90, 88.3)
    ]
    assert texts == [
        "Player 1 passes 10.0 m to player 2, who is 2.0 m offside.",
        "Player 1 passes 8.3 m to player 2.",
    ]


def test_a_run_is_measured_along_its_path_and_a_jump_of_the_track_is_none(played):
    places = played.places.copy()
    # 1 s at 4 m/s along the pitch, and then 1 s at 6 m/s across it.
    strides = np.repeat([(0, 0), (0.4, 0), (0, 0.6), (0, 0)], [10, 10, 10, len(places) - 30], axis=0)
    places[:, played.columns[1]] += strides.cumsum(axis=0)
    (run,) = (each for each in events_of(replace(played, places=places)) if each.kind == "run")
    assert (run.player, run.start, run.end) == (1, 0.9, 2.9)
    assert run.figures == pytest.approx({"run": 10, "duration": 2, "speed": 6})
    places[15:, played.columns[1]] += 5
    assert "run" not in [each.kind for each in events_of(replace(played, places=places))]


def test_false_words_are_asked_for_again_and_then_replaced(played, server, caplog):  # noqa: F811
    swapped, true = "Player 1 passes 5 m to player 2.", "Player 1 threads a fifteen-metre pass to player 2!"
    wrapped = f'<think>20 m?</think>Here it is:\n\n"{true}"'
    server.script += [completion(swapped), 503, completion(wrapped), completion("", "length")]
    server.usual = completion("Player 2 is 30 m from goal.")
    first, second = lines_of(played, load_writer(server.url, "teller"))
    assert (first.text, first.source) == (true, "model")
    assert first.rejected == [(swapped, 'the length of the pass is 15.0 m, not "5 m"')]
    assert (second.text, second.source) == (lines_of(played)[1].text, "template")
    assert ["cut off" in why for _, why in second.rejected] == [True, False]
    assert "1 of 2 lines are the template's, since the words of teller failed" in caplog.text
    prompts = [body["messages"][-1]["content"] for *_, body in server.requests]
    assert prompts[0] != prompts[1] and PLAIN in prompts[0] and PLAIN in prompts[1]


@pytest.mark.slow
def test_the_figures_agree_with_the_drawn_truth(match, calibrated_scene):
    """To 0.5 m and 0.5 m/s, since the scene knows only boxes."""
    told = make_commentary(calibrated_scene)
    paths = {each: match.court_positions(each)[:, :2] for each in match.teams}
    court = match.calibration.court
    ends = [(0, court.width / 2), (court.length, court.width / 2)]
    assert "run" in {line.event.kind for line in told.lines}
    assert told.notes == ["The attack is taken to be blue's, towards the goal on the left."]
    for line in told.lines:
        truth = figures_of(line.event, paths, match.teams, (), ends[::-1], match.fps)
        assert line.event.figures == pytest.approx(
            {name: truth[name] for name in line.event.figures}, abs=0.5
        )
        names = re.findall(r"(?i)(?:player|id|red|blue|white|yellow) \d+", line.text)
        assert disagreements(line, names, truth, slack=0.5) == (len(line.event.figures), [])


@pytest.mark.slow
def test_what_was_not_filmed_is_not_told(tmp_path, monkeypatch):
    match = DrawnMatch(size=(416, 240), fps=8, frames=24)
    true = match.tracks.players
    # Player 7 is out of view for 2 s, and player 2 only for a moment.
    is_gone = ((true.id == 7) & (true.frame >= 4) & (true.frame < 20)) | ((true.id == 2) & (true.frame == 9))
    scene = track_clip(
        match.save(tmp_path / "clip.mp4"), tmp_path / "scene", boxes=true[~is_gone], court="none"
    )
    write_calibration(scene.folder / CALIBRATION, match.calibration)
    ball = true_ball(match)
    monkeypatch.setattr("counterplay.motion.resolve.ball_of", lambda _: ball[ball.frame < 18])

    play = Play(units="metres").offset(3, (0, -3), start=1).reacting()
    real, what_ifs = passages_of(resolve_play(scene, play))
    for each in (real, *what_ifs):
        unseen = [np.flatnonzero(np.isnan(each.places[:, each.columns[who], 0])).tolist() for who in (7, 2)]
        assert unseen == [[*range(4, 20)], []]
    assert first_change(real, what_ifs[0]) >= 8
    assert make_commentary(scene).warnings == [
        "The ball is not seen from 2.2 to 2.9 s, so a real pass or shot may have been missed."
    ]


@pytest.fixture(scope="module")
def run(calibrated_scene, tmp_path_factory):
    home = tmp_path_factory.mktemp("commentary")
    scene = shutil.copytree(calibrated_scene.folder, home / "scene")
    simulate_play(scene, Play(units="metres").offset(3, (0, -3), start=1), home / "run", generator="frozen")
    return home / "run"


@pytest.mark.slow
def test_a_run_is_told_as_its_play_is(run, server):  # noqa: F811
    result = CliRunner().invoke(
        app, ["commentary", str(run), "--json", "--writer", server.url, "--writer-model", "m"]
    )
    told, played = json.loads(result.stdout), make_commentary(run.parent / "scene", play=run / "run.json")
    assert (told["text"], told["is_what_if"], told["writer"]) == (played.text, True, "m")
    assert [each["event"]["player"] for each in told["lines"] if each["event"]["kind"] == "run"] == [3]
    assert {each["source"] for each in told["lines"]} == {"template"}
    assert KEY not in result.output


@pytest.mark.slow
def test_what_cannot_be_played_is_in_the_result(run):
    told = make_commentary(run.parent / "scene", play=Play(units="metres").move(3, [(0.5, (2, 2))]))
    assert any("a sprint is" in each for each in told.warnings)


@pytest.mark.slow
def test_a_talk_stops_at_each_event(run, tmp_path):
    board = tmp_path / "talk.yaml"
    board.write_text("parts: [{show: real, until: 0.2, caption: Watch}, {show: real, speed: 8}]")
    talk = make_talk(run, tmp_path / "talk.mp4", storyboard=board, width=320, commentary=True)
    stops = [each.caption for each in talk.chapters if each.show == "freeze"]
    figures = [re.findall(r"\d+\.\d", line.text) for line in make_commentary(run.parent / "scene").lines]
    assert [re.findall(r"\d+\.\d", each) for each in stops] == figures != []
    assert [each.caption for each in talk.chapters[:2]] == ["Watch", "What happened"]


@pytest.mark.slow
def test_mistakes_are_named(scene, run):
    for source, options, named in [
        (scene, {}, "is not calibrated, and commentary needs that"),
        (run, {"play": Play()}, "is a run, which has its play"),
        (run, {"writer_model": "m"}, "only for a `writer=` that is a URL"),
    ]:
        with pytest.raises(CounterplayError, match=named):
            make_commentary(source, **options)


@pytest.mark.network
@pytest.mark.thorough
def test_a_real_model_gets_no_false_number_through(played):
    lines = lines_of(played, load_writer("HuggingFaceTB/SmolLM2-135M-Instruct"))
    assert any(line.source == "model" or any(text for text, _ in line.rejected) for line in lines)
    for line, truth in zip(lines, ({"pass": 15, "room": 5}, {"goal": 20, "room": 5}), strict=True):
        assert disagreements(line, ["player 1", "player 2"], truth)[1] == []
