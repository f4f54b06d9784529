import numpy as np
import pytest
import supervision as sv

from counterplay.core.errors import BoxFileError
from counterplay.core.tracks import Role, Tracks, roles_of
from counterplay.io.boxes import read_boxes

SIZE = (200, 100)
BOXES = [[0.1, 0.2, 0.3, 0.8], [0.5, 0.5, 0.9, 1.0]]


def found(**columns):
    usual = {
        "tracker_id": np.array([3, 5, -1]),
        "confidence": np.array([0.5, 0.25, 0.1]),
        "class_id": np.array([0, 32, 0]),
        "data": {"class_name": np.array(["person", "sports ball", "person"])},
    }
    return sv.Detections(np.array([[20.0, 20, 60, 80], [100, 50, 180, 100], [5, 5, 9, 9]]), **usual | columns)


def sunk(folder, detections, **custom):
    with sv.CSVSink(str(folder / "sink.csv")) as sink:
        sink.append(detections, custom_data=custom)
    return folder / "sink.csv"


def assert_as_found(tracks, frame):
    assert (tracks.frame.tolist(), tracks.id.tolist()) == ([frame] * 2, [3, 5])
    assert (tracks.box.tolist(), tracks.confidence.tolist()) == (BOXES, [0.5, 0.25])
    assert tracks.role.tolist() == [Role.PLAYER, Role.BALL]


def test_what_csv_sink_writes(tmp_path):
    assert_as_found(read_boxes(sunk(tmp_path, found(), frame_index=7), size=SIZE), 7)
    assert_as_found(read_boxes(sunk(tmp_path, found(), frame=0), size=SIZE), 0)
    assert_as_found(read_boxes(sunk(tmp_path, found(), frame_number=7), size=SIZE, first_frame=1), 6)


def test_classes_without_names_are_players(tmp_path, caplog):
    tracks = read_boxes(sunk(tmp_path, found(data={}, confidence=None), frame=0), size=SIZE)
    assert (tracks.players.ids, tracks.confidence.tolist()) == ([3, 5], [1, 1])
    assert "class_name" in caplog.text


@pytest.mark.parametrize(
    ("columns", "custom", "words"),
    [
        ({}, {}, "line 1: no column holds the frame.*custom_data"),
        ({}, {"frame_number": 1}, "`first_frame=0` or `first_frame=1`"),
        ({"tracker_id": None}, {"frame": 0}, "detections, not tracks"),
    ],
)
def test_what_the_sink_was_not_told_is_asked_for(tmp_path, columns, custom, words):
    with pytest.raises(BoxFileError, match=words):
        read_boxes(sunk(tmp_path, found(**columns), **custom), size=SIZE)


def test_detections_both_ways():
    tracks = Tracks.from_detections([sv.Detections.empty(), found()], SIZE)
    assert_as_found(tracks, 1)
    empty, back = tracks.to_detections(SIZE)
    assert len(empty) == 0
    np.testing.assert_allclose(back.xyxy, found().xyxy[:2])
    assert (back.tracker_id.tolist(), back["class_name"].tolist()) == ([3, 5], ["player", "ball"])
    assert Tracks.from_detections([], SIZE).to_detections(SIZE) == []
    with pytest.raises(ValueError, match="frame 0 have no tracker_id"):
        Tracks.from_detections([found(tracker_id=None)], SIZE)


def test_labels_become_roles(caplog):
    labels = {
        Role.PLAYER: ["", "7", "Goalkeeper", "basketball player", "player-with-ball", "team_A"],
        Role.REFEREE: ["Ref", "main_referee", "sideReferee", "referee2"],
        Role.BALL: ["Football", "sports ball", "puck"],
    }
    for role, names in labels.items():
        assert set(roles_of(names, "a.csv")) == {role}
    assert not caplog.text
    assert roles_of(["ball boy", "reflection"], "a.csv").tolist() == [Role.PLAYER] * 2
    assert "a.csv: boxes labelled 'ball boy', 'reflection' count as players" in caplog.text
