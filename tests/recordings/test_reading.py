import numpy as np
import pandas as pd
import pytest

from counterplay.recordings import read_recording
from counterplay.recordings.recording import RecordingError, Trace
from tests.support.data import DATA

TABLE = """time,player,team,x,y
0,7,red,10.5,20
0,9,blue,30,4.25
0,ball,,11,20
0.5,7,red,12.5,21
0.5,9,blue,29,5.25
0.5,ball,,13,21
"""


def assert_is_the_table(recording):
    assert recording.teams == {"7": "red", "9": "blue"}
    assert recording.players["7"].times == pytest.approx([0, 0.5])
    assert recording.players["7"].places == pytest.approx(np.array([[10.5, 20], [12.5, 21]]))
    assert recording.players["9"].places == pytest.approx(np.array([[30, 4.25], [29, 5.25]]))
    assert recording.ball.places == pytest.approx(np.array([[11, 20, 0], [13, 21, 0]]))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (TABLE, "utf-8-sig"),
        (TABLE.replace(",", "\t").replace("\n", "\r\n"), "utf-16"),
        (TABLE.replace(",", ";").replace(".", ","), "utf-8"),
        ("Entraînement, mardi\n\n" + TABLE + ",,,,\n" + TABLE, "cp1252"),
        (TABLE.replace("time,player,team,x,y", "Time (s),Player ID,Team Name,Pos X [m],pos_y_m"), "utf-8"),
        (TABLE.replace("time", "time_ms").replace("\n0.5,", "\n500,"), "utf-8"),
        (TABLE.replace("\n0,", "\n12:59.75,").replace("\n0.5,", "\n0:13:00.25,"), "utf-8"),
        (TABLE.replace("0.5,7,red", "0.5,7,RED."), "utf-8"),
        (TABLE.replace(",7,", ",7.0,") + "1,7,red,NaN,NaN\n0,3,referee,5,5\n", "utf-8"),
    ],
)
def test_a_plain_table_as_people_save_it(saved, text, encoding):
    assert_is_the_table(read_recording(saved(text, encoding=encoding), court="drawn"))


@pytest.mark.parametrize(
    ("flags", "x", "y"),
    [
        ({"units": "cm"}, lambda x: 100 * x, lambda y: 100 * y),
        ({"units": "feet", "y": "down"}, lambda x: x / 0.3048, lambda y: (25 - y) / 0.3048),
        ({"units": "percent"}, lambda x: x / 0.56, lambda y: 4 * y),
        ({"origin": "centre", "y": "down"}, lambda x: x - 28, lambda y: 12.5 - y),
    ],
)
def test_flags_give_the_axes_of_a_data_frame(saved, flags, x, y):
    table = pd.read_csv(saved(TABLE))
    table = table.assign(x=x(table.x), y=y(table.y), frame=100 + 10 * table.pop("time"))
    assert_is_the_table(read_recording(table.set_index("frame"), court="drawn", fps=10, **flags))


def test_shirt_numbers_that_both_teams_use_stay_apart(saved):
    recording = read_recording(saved(TABLE.replace(",9,", ",7,")))
    assert recording.teams == {"red_7": "red", "blue_7": "blue"}


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        (TABLE.replace("12.5", "12.5m"), {}, r"line 5: x is '12.5m', not a number"),
        (TABLE.replace("12.5", "12,5"), {}, "line 5: it has 6 values for 5 columns"),
        (TABLE.replace("12.5,21", "12.5"), {}, "line 5: y is '', not a number"),
        (TABLE.replace("0.5,7", ",7"), {}, "line 5: time is '', not a time"),
        (TABLE.replace("0.5,7", "0,7"), {}, "line 5: 7 is in two places"),
        (TABLE.replace("time", "frame"), {}, "`fps=25`"),
        (TABLE, {"fps": 25}, "Leave `fps=` out"),
        (TABLE.replace("player", "who"), {}, "no column is named player"),
        (TABLE.replace("\n0.5,", "\n40,"), {}, "40 s apart"),
        (TABLE.replace("\n0.5,", "\n0.01,"), {}, "players run at"),
        (TABLE, {"units": "furlongs"}, "`units=` is 'furlongs'"),
        ("t,id,x,y\n0,1,-20,-9\n1,1,-19,-9\n", {}, "units='metres', origin='centre'"),
        ("t,id,x,y\n0,1,2000,900\n1,1,2100,900\n", {}, "units='centimetres', origin='corner'"),
        ("t,id,x,y\n0,1,0.5,0.4\n1,1,0.6,0.4\n", {}, "units='fraction', origin='corner'"),
        ("t,id,x,y\n", {}, "no player's position"),
        ("", {}, "no line names the columns"),
        ("PK\3\4\0\0", {}, "not a text file"),
    ],
)
def test_a_bad_table_is_named_with_its_cure(saved, text, flags, message):
    with pytest.raises(RecordingError, match=message):
        read_recording(saved(text), court="drawn", **flags)


def test_a_trace_has_no_place_outside_its_samples_or_in_a_long_gap():
    times = np.array([0, 0.1, 0.2, 0.3, 9, 9.1])
    places = Trace(times, np.column_stack([times, times])).at(np.array([-0.1, 0.15, 0.3, 5, 9, 9.1, 9.2]))
    np.testing.assert_allclose(places[:, 0], [np.nan, 0.15, 0.3, np.nan, 9, 9.1, np.nan])


def test_last_row_is_in_percent_and_its_player_0_is_the_ball(saved):
    rows = "0,0,50,25,0.5,,,\n0,4,51,25,0,,,\n12,0,20,100,,9.0,attack,red\n12,4,21,100,,9.0,attack,red\n"
    recording = read_recording(saved("player,frame,x,y,z,player_num,team,bgcolor\n" + rows))
    assert recording.teams == {"12": "attack"}
    assert recording.players["12"].at(np.array(0.2)) == pytest.approx([22.05, 68])
    assert recording.ball.places[0] == pytest.approx([52.5, 17, 0.5])


def test_soccertrack_has_y_down_and_loses_a_ball_that_is_far_off(saved, caplog):
    header = "TeamID,0,0,1,1,3,3\nPlayerID,1,1,1,1,0,0\nAttributes,x,y,x,y,x,y\nframe,,,,,,\n"
    recording = read_recording(saved(header + "0,10,8,50,60,11,8\n5,10.5,8,,,3000,-900\n"))
    assert recording.teams == {"0_1": "0", "1_1": "1"}
    assert recording.players["0_1"].at(np.array(0.2)) == pytest.approx([10.5, 60])
    assert recording.ball.places.tolist() == [[11, 60, 0]]
    assert "far off the court" in caplog.text


def test_3x3_is_in_centimetres_and_flags_override_a_layout(saved):
    text = "1,1,900.0,700.0,O_top\n1,4,800.0,700.0,D_top\n4,1,880.0,700.0,O_top\n"
    recording = read_recording(saved(text), fps=30)
    assert recording.teams == {"1": "O", "4": "D"}
    assert recording.players["1"].at(np.array(0.1)) == pytest.approx([8.8, 7])


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(RecordingError, match=r"Cannot read .*home\.csv.*local file"):
        read_recording(tmp_path / "home.csv", tmp_path / "away.csv")


@pytest.mark.skipif(not (DATA / "tracking").is_dir(), reason="needs the third-party tracking data")
@pytest.mark.slow
@pytest.mark.parametrize(
    ("files", "players", "player", "first_place"),
    [
        (["lastrow_liverpool_goal.csv"], 20, "12", [0.36697 * 105, 0.88810 * 68]),
        (["soccertrack_pitch.csv"], 22, "0_1", [53.134, 68 - 53.038]),
        (["basketball_3x3_court.txt"], 6, "1", [9.876, 10.319]),
        (["metrica_home.csv", "metrica_away.csv"], 28, "home_1", [0.32648 * 105, (1 - 0.65322) * 68]),
        (["skillcorner_frames.jsonl", "skillcorner_meta.json"], 31, "76", [52.5 - 41.97, 34 - 0.61]),
    ],
)
def test_real_files(files, players, player, first_place):
    recording = read_recording(*(DATA / "tracking" / name for name in files))
    assert (len(recording.players), len(set(recording.teams.values()))) == (players, 2)
    assert recording.players[player].places[0] == pytest.approx(first_place, abs=0.002)
