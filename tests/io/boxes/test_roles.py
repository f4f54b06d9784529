from fractions import Fraction

import pytest

from counterplay.core.errors import BoxFileError
from counterplay.core.tracks import Role
from counterplay.io.boxes import read_boxes
from counterplay.io.boxes.base import BoxSource
from counterplay.io.boxes.formats import load
from counterplay.workflows.conversion import convert_boxes

SIZE = (352, 200)
ROLES = [Role.PLAYER, Role.REFEREE, Role.BALL]
GAMEINFO = """[Sequence]
num_tracklets=5
trackletID_1= player team left;4
trackletID_2= referee;main
trackletID_3= ball;1
trackletID_4= goalkeepers team right;X
trackletID_5= other;1
"""
TRUTH = "".join(f"1,{track},{60 * track},150,12,30,1,-1,-1,-1\n" for track in range(1, 6))


def table(heading, labels, box="x,y,w,h", sides="250,150,12,30"):
    header = f"frame,id,{box},{heading}\n" if heading else ""
    return header + "".join(f"0,{track},{sides},{label}\n" for track, label in enumerate(labels))


@pytest.mark.parametrize("name", ["gt/gt.txt", "gt.txt"])
def test_soccernets_gameinfo_says_who_is_who(saved, name):
    saved(GAMEINFO, "gameinfo.ini")
    roles = read_boxes(saved(TRUTH, name), size=SIZE).role.tolist()
    assert roles == [*ROLES, Role.PLAYER, Role.REFEREE]


def test_a_trackers_ids_are_not_those_of_gameinfo(saved, caplog):
    saved(GAMEINFO, "gameinfo.ini")
    assert len(read_boxes(saved(TRUTH, "bytetrack.txt"), size=SIZE).players) == 5
    assert "gives roles only to the ground truth" in caplog.text


def test_a_broken_gameinfo_is_named(saved):
    saved("[Sequence]\ntrackletID_one= ball;1", "gameinfo.ini")
    with pytest.raises(BoxFileError, match=r"gameinfo\.ini: it must have"):
        read_boxes(saved(TRUTH, "gt.txt"), size=SIZE)


@pytest.mark.parametrize("name", ["out.csv", "out.xml", "out.json"])
def test_a_conversion_keeps_the_roles_of_gameinfo(saved, tmp_path, name):
    saved(GAMEINFO, "gameinfo.ini")
    output = convert_boxes(saved(TRUTH, "gt/gt.txt"), tmp_path / name, size=SIZE).output
    assert read_boxes(output, size=SIZE).role.tolist()[:3] == ROLES


@pytest.mark.parametrize(
    "text",
    [
        *(
            table(heading, ["player", "referee", "ball"])
            for heading in ("class", "Class Name", "category", "role", "label", "object_type", "type")
        ),
        table("team", ["red", "Referee", "ball"]),
        table("class_name,role", ["person,player", "person,referee", "sports ball,ball"]),
        table("class_name,team", ["person,red", "person,referee", "sports ball,"]),
        table("class_id,name", ["0,player", "0,referee", "0,ball"]),
        table("entity_type", ["player", "referee", "ball"]),
        table("position", ["GK", "Referee", "Ball"]),
        table("role,object_class", [",person", "referee,person", ",ball"]),
        table("is_referee,is_ball", ["0,0", "True,False", "0,1"]),
        table("name,team", ["LaMelo Ball,Real Football", "Referee 1,", "sports ball,"]),
        table("Klasse", ["Spieler", "Schiedsrichter", "Ball"]),
        table("class", ["player", "referee", "ball"], "x1,y1,x2,y2", "0.1,0.1,0.2,0.2"),
        table("", ["1,player", "1,referee", "1,ball"], sides="0.1,0.1,0.2,0.2"),
        table("", ["1,player team left;4", "1,referee;main", "1,ball;1"]),
    ],
)
def test_any_column_that_gives_roles_is_honoured(saved, text):
    assert read_boxes(saved(text), size=SIZE).role.tolist() == ROLES


@pytest.mark.parametrize(
    ("name", "listing"),
    [
        ("classes.txt", "ball\nplayer\nreferee"),
        ("labels.txt", "ball\nplayer\nreferee"),
        ("data.yaml", "nc: 3\nnames: [ball, player, referee]"),
        ("data.yaml", "names:\n  2: referee\n  1: player\n  0: ball"),
    ],
)
def test_a_list_beside_the_table_names_its_classes(saved, name, listing):
    saved(listing, name)
    assert read_boxes(saved(table("class_id", [1, "2.0", 0])), size=SIZE).role.tolist() == ROLES


def test_a_detectors_classes_do_not_name_the_eighth_column_of_ground_truth(saved):
    saved("player\nball", "classes.txt")
    assert len(read_boxes(saved(table("", ["1,1,1"] * 3), "gt.txt"), size=SIZE).players) == 3


def test_classes_with_no_names_get_a_notice(saved, caplog):
    assert len(read_boxes(saved(table("class_id", [1, 2, 0])), size=SIZE).players) == 3
    assert "classes.txt" in caplog.text


@pytest.mark.parametrize(
    ("written", "rate"), [("25", 25), ("30000/1001", Fraction(30000, 1001)), ("0", None), ("", None)]
)
def test_seqinfo_gives_the_rate_and_the_length(saved, written, rate):
    saved(f"[Sequence]\nframeRate={written}\nseqLength=3", "seqinfo.ini")
    boxes = load(BoxSource(saved(TRUTH)))
    assert (boxes.fps, boxes.frame_count) == (rate, 3)
