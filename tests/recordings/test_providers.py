"""A provider's data gives the same positions by every route."""

import json

import numpy as np
import pytest
from kloppy import metrica, secondspectrum, skillcorner

from counterplay.recordings import read_recording
from counterplay.recordings.recording import RecordingError

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def metrica_file(side, shirt, place):
    rows = [f"{period},{frame},0,{place},0.5,0.25" for period, frame in ((1, 1), (1, 2), (2, 3), (2, 4))]
    header = [f",,,{side},,,", f",,,{shirt},,,", f"Period,Frame,Time [s],Player{shirt},,Ball,"]
    return "\n".join([*header, *rows])


HOME, AWAY = metrica_file("Home", 7, "0.401,0.1"), metrica_file("Away", 9, "0.8,0.7")


def assert_is_metricas(recording):
    """Its origin is at the top left of 105 x 68 m, and its periods stay apart."""
    assert recording.teams == {"home_7": "home", "away_9": "away"}
    assert recording.players["home_7"].places == pytest.approx(np.tile([42.105, 61.2], (4, 1)), abs=0.01)
    assert recording.ball.places == pytest.approx(np.tile([52.5, 51, 0], (4, 1)), abs=0.01)
    assert recording.ball.times == pytest.approx([0, 0.04, 60.04, 60.08])


@pytest.fixture
def metrica_files(saved):
    return saved(HOME, "home.csv"), saved(AWAY, "away.csv")


@pytest.mark.parametrize(
    "home",
    [
        HOME,
        HOME.replace(",", ";").replace(".", ","),
        HOME.replace(",", "\t"),
        "\n".join('"' + line.replace(",", '","') + '"' for line in HOME.splitlines()),
        f"Sample game\n\n{HOME}\n,,,,,,\n",
    ],
)
def test_metricas_files_as_a_spreadsheet_saves_them(saved, home):
    assert_is_metricas(read_recording(saved(AWAY, "a.csv"), saved(home, "b.csv")))


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (None, "Metrica's home file, which is half of a recording"),
        (HOME, "not one recording, but Metrica's home file and Metrica's home file"),
        (AWAY.replace("0.8", "x"), "other.csv, line 4: Player9 x is 'x', not a number"),
        ("\n".join(AWAY.split("\n")[:3]), "other.csv: it holds no player's position"),
        (AWAY.replace("0.25", "0.75"), "two files of one match"),
    ],
)
def test_files_that_are_no_pair_are_refused(saved, other, message):
    with pytest.raises(RecordingError, match=message):
        read_recording(saved(HOME), *([saved(other, "other.csv")] if other else []))


def routes(dataset, saved):
    frame = dataset.to_df()
    return (
        dataset,
        frame,
        saved(frame.to_csv()),
        saved(frame.to_csv(sep=";", decimal=",", index=False), "b.csv"),
    )


def test_metrica_as_a_data_set_its_frame_and_that_saved(metrica_files, saved):
    for source in routes(metrica.load_tracking_csv(*metrica_files), saved):
        assert_is_metricas(read_recording(source))


@pytest.mark.parametrize("system", ["metrica", "tracab", "opta", "statsbomb", "secondspectrum"])
@pytest.mark.parametrize("orientation", ["HOME_AWAY", "STATIC_HOME_AWAY", "STATIC_AWAY_HOME"])
def test_metrica_in_any_coordinates_and_orientation(metrica_files, system, orientation):
    dataset = metrica.load_tracking_csv(*metrica_files)
    pitch = dataset.metadata.coordinate_system
    pitch._pitch_length, pitch._pitch_width = (
        105,
        68,
    )  # which kloppy needs for metres, and Metrica does not state
    turned = dataset.transform(to_coordinate_system=system).transform(to_orientation=orientation)
    assert_is_metricas(read_recording(turned))


def test_a_frame_that_hides_its_axes_asks_for_them(metrica_files):
    frame = metrica.load_tracking_csv(*metrica_files).to_df().dropna(axis=1)
    with pytest.raises(RecordingError, match="`y='up'` for Metrica"):
        read_recording(frame)
    assert_is_metricas(read_recording(frame, y="up"))
    with pytest.raises(RecordingError, match="its `units=` and `y=`"):
        read_recording(metrica.load_tracking_csv(*metrica_files, coordinates="opta").to_df())


@pytest.fixture
def skillcorner_files(saved):
    person = {"first_name": "A", "last_name": "B", "start_time": "00:00:00", "player_role": {"id": 1}}
    match = {
        "home_team": {"id": 1, "name": "Reds"},
        "away_team": {"id": 2, "name": "Blues"},
        "players": [person | {"id": n, "trackable_object": n, "team_id": n, "number": n} for n in (1, 2)],
        "home_team_score": 0,
        "away_team_score": 0,
        "referees": [],
        "ball": {"trackable_object": 55},
        "pitch_length": 100,
        "pitch_width": 64,
    }
    frames = [
        {
            "frame": frame,
            "timestamp": f"00:00:00.{frame}0",
            "period": 1,
            "ball_data": {"x": 0, "y": 10, "z": 1.5},
            "possession": {"player_id": None, "group": "home team" if frame < 2 else "away team"},
            "player_data": [
                {"player_id": 1, "x": -20 + frame / 2, "y": 12},
                {"player_id": 2, "x": 5, "y": 0},
            ],
        }
        for frame in range(3)
    ]
    return saved(json.dumps(match), "match.json"), saved("\n".join(map(json.dumps, frames)), "frames.jsonl")


def assert_has_the_run(recording, player):
    assert recording.players[player].places == pytest.approx(
        np.array([[30, 44], [30.5, 44], [31, 44]]), abs=0.02
    )
    assert recording.ball.places[-1] == pytest.approx([50, 42, 1.5], abs=0.02)


@pytest.mark.parametrize("coordinates", [None, "kloppy", "skillcorner", "tracab", "opta", "statsbomb"])
def test_skillcorner_from_files_and_in_any_of_kloppys_coordinates(skillcorner_files, coordinates):
    sources = [skillcorner.load(*skillcorner_files, coordinates=coordinates)] if coordinates else []
    recording = read_recording(*(sources or skillcorner_files))
    assert (recording.size, recording.teams) == ((100, 64), {"1": "home", "2": "away"})
    assert_has_the_run(recording, "1")


@pytest.mark.parametrize("coordinates", ["kloppy", "skillcorner", "tracab"])
@pytest.mark.parametrize("orientation", ["HOME_AWAY", "BALL_OWNING_TEAM"])
def test_nobody_leaps_when_the_ball_changes_sides(skillcorner_files, saved, coordinates, orientation):
    dataset = skillcorner.load(*skillcorner_files, coordinates=coordinates).transform(
        to_orientation=orientation
    )
    for source in routes(dataset, saved):
        assert_has_the_run(read_recording(source, court="soccer:100x64"), "1")


def test_second_spectrum_by_every_route(saved):
    frames = [
        {
            "period": 1,
            "frameIdx": frame,
            "gameClock": frame / 25,
            "live": True,
            "lastTouch": "home",
            "ball": {"xyz": [0, 10, 1.5], "speed": 0},
            "homePlayers": [{"playerId": "h", "number": 4, "xyz": [-20 + frame / 2, 12, 0], "speed": 0}],
            "awayPlayers": [{"playerId": "a", "number": 5, "xyz": [5, 0, 0], "speed": 0}],
        }
        for frame in range(3)
    ]
    match = '<root><match iFrameRateFps="25" fPitchXSizeMeters="100" fPitchYSizeMeters="64">{}</match></root>'
    files = (
        saved(match.format('<period iId="1" iStartFrame="0" iEndFrame="2"/>'), "match.xml"),
        saved("\n".join(map(json.dumps, frames)), "frames.jsonl"),
    )
    for source in routes(secondspectrum.load(*files), saved):
        assert_has_the_run(read_recording(source, court="soccer:100x64"), "h")
