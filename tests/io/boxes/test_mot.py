import numpy as np
import pytest

from counterplay.core.errors import BoxFileError
from counterplay.core.tracks import Tracks
from counterplay.io.boxes import read_boxes, write_boxes

SIZE = (200, 100)
SEQINFO = "[Sequence]\nname=50%\nimWidth = 400\nimHeight = 200\nseqLength = 30\n"


def lines(*frames):
    return "".join(f"{frame},4,100,20,50,60,0.5,-1,-1,-1\n" for frame in frames)


@pytest.mark.parametrize(
    "text",
    [
        lines(1),
        "1, 4, 100.0, 20, 50, 60, 0.5, 1, 1",
        "1;4;100,0;20;50;60;0,5",
        "<frame>, <id>, <bb_left>, <bb_top>, <bb_width>, <bb_height>, <conf>, <x>, <y>, <z>\n" + lines(1),
        "h,w,y,x,score,track_id,frame\n60,50,20,100,0.5,4,1",
    ],
)
def test_pixels_from_1_become_fractions_from_0(saved, text):
    tracks = read_boxes(saved(text), size=SIZE)
    assert (tracks.frame.tolist(), tracks.id.tolist(), tracks.confidence.tolist()) == ([0], [4], [0.5])
    assert tracks.box.tolist() == [[0.5, 0.2, 0.75, 0.8]]


@pytest.mark.parametrize(
    ("frames", "options", "expected", "notice"),
    [
        ((0, 5), {}, [0, 5], "there is a frame 0"),
        ((0, 5), {"format": "mot"}, [0, 5], "there is a frame 0"),
        ((1, 5), {}, [0, 4], "first_frame=0"),
        ((17, 18), {"format": "mot"}, [16, 17], "first_frame=0"),
        ((1, 5), {"first_frame": 0}, [1, 5], None),
        ((17, 18), {"first_frame": 1}, [16, 17], None),
    ],
)
def test_the_first_frame(saved, caplog, frames, options, expected, notice):
    assert read_boxes(saved(lines(*frames)), size=SIZE, **options).frame.tolist() == expected
    assert notice in caplog.text if notice else not caplog.text


def test_a_box_in_the_frame_of_seqlength_proves_a_count_from_1(saved, caplog):
    saved(SEQINFO, "seqinfo.ini")
    assert read_boxes(saved(lines(17, 30))).frame.tolist() == [16, 29]
    assert not caplog.text
    with pytest.raises(BoxFileError, match="`first_frame=0` or `first_frame=1`"):
        read_boxes(saved(lines(17, 29)))


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        (lines(18, 17), {}, "line 2: the earliest box is in frame 17.*first_frame="),
        (lines(1, 0), {"first_frame": 1}, "line 2: there is a frame 0"),
        (lines(1), {"first_frame": 2}, "Give 0 or 1"),
        (lines(1), {"size": None}, "boxes.txt holds pixels.*size=.W, H."),
        (lines(1), {"size": (0, 5)}, "above 0"),
        (lines(1), {"size": (80, 45)}, "line 1: the boxes reach 150x80.*80x45.*`size="),
        (lines(1), {"format": "svi"}, "line 1: the box looks like pixels"),
        (lines(1), {"format": "cvat"}, "looks like a table, not cvat"),
        (lines(1), {"format": "supervision"}, "no header names the corners"),
        (lines(1), {"format": "yolo"}, "Choose from svi, mot"),
        ("1,1,0.1,0.1,0.2,0.2", {"format": "mot"}, "look like fractions"),
        (lines(1) + "2,4,100,20,-5,60", {}, "line 2: the box is inverted: its width or height"),
        (lines(1) + "2,4,100,20,nan,60", {}, "line 2: value 5 is 'nan'"),
        (lines(1, 2, 1), {}, "line 3: id 4 is already in frame 1, on line 1"),
        ("1,4,100,25,20,5,50,5,60,5,1,1,1", {}, "decimal commas"),
        ("1,-1,100,20,50,60\n1,-1,10,20,50,60", {}, "detections, not tracks"),
        ("1,4,100,20,150,80", {}, "line 1: .*second corner.*format='mot'"),
    ],
)
def test_what_cannot_be_decided_or_read_is_refused(saved, text, options, words):
    with pytest.raises(BoxFileError, match=words):
        read_boxes(saved(text), **{"size": SIZE} | options)


def test_naming_the_format_settles_that_they_are_no_corners(saved):
    assert read_boxes(saved("1,4,100,20,150,80"), size=SIZE, format="mot").box.tolist() == [
        [0.5, 0.2, 1.25, 1]
    ]


@pytest.mark.parametrize("name", ["gt.txt", "gt/gt.txt"])
def test_seqinfo_outranks_the_videos_size_but_not_the_users(saved, caplog, name):
    saved(SEQINFO, "seqinfo.ini")
    path = saved(lines(1), name)
    assert read_boxes(path).box[0, 0] == read_boxes(path, size=SIZE).box[0, 0] == 0.25
    assert "seqinfo.ini says 400x200, not 200x100" in caplog.text
    assert read_boxes(path, size=SIZE, override_size=True).box[0, 0] == 0.5


def test_a_broken_seqinfo_is_named(saved):
    saved("imWidth=wide", "seqinfo.ini")
    with pytest.raises(BoxFileError, match=r"seqinfo\.ini: it must have"):
        read_boxes(saved(lines(1)))


def test_boxes_from_a_smaller_copy_get_a_notice(saved, caplog):
    read_boxes(saved(lines(1)), size=(400, 200), first_frame=1)
    assert "the boxes reach 150x80, in a picture taken to be 400x200" in caplog.text


def test_unconfirmed_boxes_are_left_out(saved, caplog):
    assert read_boxes(saved(lines(1) + "1,-1,9,9,9,9\n" * 2), size=SIZE).ids == [4]
    assert "left out 2 boxes" in caplog.text


@pytest.mark.parametrize(
    ("name", "endings", "ids"),
    [
        ("truth.txt", ("1,1,0.8", "0,7,1"), [1]),
        ("gt.txt", ("1,-1,-1,-1", "0,-1,-1,-1"), [1]),
        ("teams.txt", ("1,-1,-1,-1", "0,-1,-1,-1"), [1, 2]),
        ("scores.txt", ("0.9,1,1", "0,1,1"), [1, 2]),
        ("gt.txt", ("0,1,1", "0,1,1"), [1, 2]),
        ("gt.txt", ("1,1,1", "1,5,1"), [1, 2]),
    ],
)
def test_only_ground_truth_marks_boxes_to_ignore(saved, name, endings, ids):
    text = "".join(f"1,{track},100,20,50,60,{ending}\n" for track, ending in enumerate(endings, start=1))
    tracks = read_boxes(saved(text, name), size=SIZE)
    assert tracks.ids == tracks.players.ids == ids


def test_labels_txt_names_the_classes(saved):
    saved("ball\nplayer\nreferee\n", "labels.txt")
    text = "".join(f"1,{kind},100,20,50,60,1,{kind},1\n" for kind in (1, 2, 3))
    assert read_boxes(saved(text), size=SIZE).role.tolist() == [2, 0, 1]


def test_writing(tmp_path):
    write_boxes(tmp_path / "out", Tracks([0], [4], [[0.5, 0.2, 0.75, 0.8]], 0.5), format="mot", size=SIZE)
    assert (tmp_path / "out").read_text() == lines(1)


def test_real_files_read_as_numpy_reads_them(data):
    paths = sorted(data.glob("mot/*/*.txt"))
    assert len(paths) >= 12
    for path in paths:
        rows = np.loadtxt(path, delimiter=",")
        rows = rows[np.lexsort((rows[:, 1], rows[:, 0]))]
        first = min(rows[0, 0], 1)
        rows = rows[rows[:, 6] != 0] if path.name == "gt.txt" else rows
        size = (640, 360) if "soccer" in path.parent.name else (1280, 720)
        tracks = read_boxes(path, size=size)
        assert len(tracks.players) == len(rows), path
        np.testing.assert_array_equal(np.c_[tracks.frame + first, tracks.id], rows[:, :2])
        np.testing.assert_allclose(tracks.pixels(size), np.c_[rows[:, 2:4], rows[:, 2:4] + rows[:, 4:6]])
