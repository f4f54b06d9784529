"""Names, roles, clocks and shapes of the tables that people have."""

import io

import numpy as np
import pandas as pd
import pytest

from counterplay.recordings import read_recording
from counterplay.recordings.recording import RecordingError

FOOT = 0.3048
SPORTVU = """team_id,player_id,x_loc,y_loc,radius,game_clock,shot_clock,quarter
-1,-1,47.0,25,4,600.00,20,1
10,101,45.0,26,0,600.00,20,1
-1,-1,47.5,25,4,599.96,20,1
10,101,45.4,26,0,599.96,20,1
-1,-1,48.0,25,4,599.92,20,1
10,101,45.8,26,0,599.92,20,1
"""


@pytest.fixture
def read(saved):
    return lambda text, encoding="utf-8", **flags: read_recording(
        saved(text, encoding=encoding), court="soccer", **flags
    )


def places(recording):
    return {name: trace.places.round(2).tolist() for name, trace in recording.players.items()}


def test_a_shirt_number_is_no_comment(read):
    text = "player,time,team,x,y\n#7,0,red,50,20\n#7,0.5,red,52,21\nKeeper,0,red,5,30\nKeeper,0.5,red,6,31\n"
    recording = read(f"# Tuesday\n{text}# the end\n")
    assert places(recording) == {"#7": [[50, 20], [52, 21]], "Keeper": [[5, 30], [6, 31]]}
    assert recording.keepers == {"Keeper"}


def test_a_thousands_separator_is_read_or_refused(read):
    text = "time\tplayer\tx (cm)\ty (cm)\n0\tA\t5,050\t2,000\n0.5\tA\t5,200\t2,100\n0\tB\t950\t800\n"
    with pytest.raises(RecordingError, match="line 2: 5,050 may be a decimal, or over a thousand"):
        read(text)
    assert places(read(text.replace("5,200", "5,200.0")))["A"] == [[50.5, 20], [52, 21]]


@pytest.mark.parametrize(
    ("names", "encoding"), [(("Müller", "Möller"), "cp1252"), (("Иванов", "Петров"), "cp1251")]
)
def test_names_in_a_code_page(read, names, encoding):
    text = "time;player;team;x;y\n0;{0};red;50,5;20\n0,5;{0};red;52;21\n0;{1};red;60;30\n0,5;{1};red;61;31\n"
    assert places(read(text.format(*names), encoding)) == dict(
        zip(names, ([[50.5, 20], [52, 21]], [[60, 30], [61, 31]]), strict=True)
    )


@pytest.mark.parametrize(
    ("heading", "labels"),
    [
        ("class_name", ("player", "goalkeeper", "ball", "referee")),
        ("Label", ("person", "GK", "sports ball", "Assistant Referee")),
        ("object_type", ("on the ball", "Keeper", "Ball", "linesman")),
        ("Rolle", ("Spieler", "Torwart", "Ball", "Schiedsrichter")),
        ("cls", ("jugador", "portero", "balón", "árbitro")),
        ("team", ("red", "gardien", "ballon", "arbitre")),
        ("team", ("red", "goalkeeper", "football", "Referee")),
        ("is_ball,is_referee,is_goalkeeper", ("0,0,0", "False,False,True", "1,0,0", "0,1,0")),
    ],
)
def test_roles_wherever_they_are_given(read, heading, labels):
    rows = [f"{time},{id},{label},{50 + id + time},20" for id, label in enumerate(labels) for time in (0, 1)]
    recording = read("\n".join([f"time,tracker_id,{heading},x,y", *rows]))
    assert (list(recording.players), recording.keepers) == (["0", "1"], {"1"})
    assert set(recording.teams.values()) <= {"red", None}
    assert recording.ball.places[:, 0].tolist() == [52, 53]


def test_a_name_or_a_flicker_makes_nobody_a_ball(read):
    rows = [f"{time},{name},player,{50 + time},20" for name in ("Ball", "Judge") for time in range(3)]
    recording = read("\n".join(["time,name,class,x,y", *rows]).replace("1,Judge,player", "1,Judge,referee"))
    assert ({name: len(path) for name, path in places(recording).items()}, recording.ball) == (
        {"Ball": 3, "Judge": 3},
        None,
    )


def test_a_ball_beside_each_player(read):
    recording = read("t,id,x,y,ball_x,ball_y\n0,1,5,5,9,8\n0,2,7,7,9,8\n1,1,6,5,10,8\n")
    assert recording.ball.places.tolist() == [[9, 8, 0], [10, 8, 0]]


def upside_down(text):
    header, *rows = text.splitlines()
    return "\n".join([header, *reversed(rows)])


@pytest.mark.parametrize(
    "text",
    [
        SPORTVU,
        upside_down(SPORTVU),
        SPORTVU.replace("game_clock", "time"),
        SPORTVU.replace("600.00", "10:00").replace("599.", "9:59."),
        SPORTVU + SPORTVU.partition("\n")[2],
        upside_down(
            SPORTVU.replace("game_clock", "t").replace("96,20", "96,19.96").replace("92,20", "92,19.92")
        ),
    ],
)
def test_sportvu_runs_forwards_in_feet_with_its_ball(read, text):
    recording = read(text)
    assert (recording.teams, recording.size) == ({"101": "10"}, pytest.approx((94 * FOOT, 50 * FOOT)))
    assert recording.players["101"].times == pytest.approx([0, 0.04, 0.08])
    assert recording.players["101"].places / FOOT == pytest.approx(
        np.array([[45, 24], [45.4, 24], [45.8, 24]])
    )
    assert recording.ball.places[-1] / FOOT == pytest.approx([48, 25, 4])


@pytest.mark.parametrize("seed", range(8))
def test_a_game_clock_that_stops_in_events_that_overlap_over_two_periods(seed):
    rng, rows = np.random.default_rng(seed), []
    for period in (1, 2):
        running = rng.random(30) < 0.8
        clock = (720 - 0.04 * running.cumsum()).round(2)
        # A new event repeats the end of the last, and no stoppage lies across its first moment.
        restart = rng.choice(np.flatnonzero(running[:15]))
        for event, moments in enumerate((range(20), range(restart, 30))):
            for moment in moments:
                rows += [
                    (event, period, clock[moment], team, player, x, 25)
                    for team, player, x in ((-1, -1, 50 - moment / 5), (1, 7, 10 + moment / 5), (2, 9, 80))
                ]
    table = pd.DataFrame(rows, columns=["event_id", "quarter", "game_clock", "team", "id", "x_loc", "y_loc"])
    recording = read_recording(table.sort_values("id", kind="stable") if seed % 2 else table)
    for trace in (recording.players["7"], recording.players["9"], recording.ball):
        assert np.diff(trace.times) == pytest.approx([0.04] * 29 + [60] + [0.04] * 29)
    assert recording.players["7"].places[:, 0] / FOOT == pytest.approx(np.tile(10 + np.arange(30) / 5, 2))


@pytest.mark.parametrize(
    ("header", "rows", "times"),
    [
        ("time_remaining", ["9", "8.5", "8"], [0, 0.5, 1]),
        ("Game Clock", ["12:00", "11:59.5", "11:59"], [0, 0.5, 1]),
        ("game_clock", ["8", "8.5", "9"], [0, 0.5, 1]),
        ("clock", ["9", "9", "8"], [0, 0.5, 1]),
        ("frame,time", ["1,9", "2,8.5", "3,8"], [0, 0.5, 1]),
        ("period,time", ["1,0.5", "1,0", "2,720"], [0, 0.5, 60.5]),
        ("half,time", ["1,0", "1,0.5", "2,0"], [0, 0.5, 60.5]),
        ("timestamp", ["1450000000000", "1450000000500", "1450000001000"], [0, 0.5, 1]),
    ],
)
def test_clocks_of_any_table(read, header, rows, times):
    rows = [f"{row},a,{x},20" for x, row in enumerate(rows, 50)]
    trace = read("\n".join([f"{header},player,x,y", *rows])).players["a"]
    assert (trace.times.tolist(), trace.places[:, 0].tolist()) == (
        pytest.approx(times, abs=1e-3),
        [50, 51, 52],
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("time,id,x,y\n9,a,50,20\n8,a,51,20\n", "counts down, name it time_remaining"),
        ("clock,id,x,y\n9,a,50,20\n7,a,51,20\n8,a,52,20\n", "which way clock runs"),
        ("when,id,x,y\n0,a,50,20\n", "no column is named time or frame; it has when, id, x, y"),
        ("time,id,x,north\n0,a,50,20\n", "no column is named y; it has time, id, x, north"),
        ("time,id,x (px),y (px)\n0,a,50,20\n", r"x \(px\) is in no unit of a court"),
        ("time (days),id,x,y\n0,a,50,20\n", r"the unit of time \(days\)"),
        ("time,id,x,y,x\n0,a,50,20,1\n", "have one name"),
        ("time,a_x,a_y,a_x\n0,50,20,1\n", "have one name"),
    ],
)
def test_what_is_in_doubt_is_refused_by_name(read, text, message):
    with pytest.raises(RecordingError, match=message):
        read(text)


@pytest.mark.parametrize(
    "header",
    [
        "period_id,timestamp,frame_id,ball_x,ball_y,home_7_x,home_7_y",
        "half,Time [s],n,Ball X (m),Ball Y (m),home_7 x (m),home_7 y (m)",
        "period,t,frame,x_ball,y_ball,x_home_7,y_home_7",
    ],
)
def test_a_wide_table(read, header):
    recording = read(f"{header}\n1,0.0,1,50,30,48,31\n1,0.5,2,53,30,50,31\n")
    assert (places(recording), recording.teams) == ({"home_7": [[48, 31], [50, 31]]}, {"home_7": "home"})
    assert recording.ball.places.tolist() == [[50, 30, 0], [53, 30, 0]]


def test_a_data_frames_mistake_is_named_by_its_row():
    with pytest.raises(RecordingError, match="The data frame, row 1: x is 'far', not a number"):
        read_recording(pd.read_csv(io.StringIO("t,id,x,y\n0,a,5,5\n1,a,far,5\n")))
