import pytest

from counterplay.core.errors import BoxFileError
from counterplay.core.tracks import Tracks
from counterplay.io.boxes import read_boxes, write_boxes
from counterplay.io.tables import Table

LINES = [
    "0,2,0.1,0.2,0.3,0.4,0.9,-1,-1,-1",
    "0,7,-0.05,0.5,0.25,1.1,0.8,-1,-1,-1",
    "3,2,0.5,0.5,0.5,0.75,0.7,-1,-1,-1",
]
CLEAN = "\n".join(LINES) + "\n"
BOXES = [[0.1, 0.2, 0.3, 0.4], [-0.05, 0.5, 0.25, 1.1], [0.5, 0.5, 0.5, 0.75]]
HEADER = "frame,track_id,x1,y1,x2,y2,confidence,a,b,c\n"
SAVED_AS = {
    "clean": CLEAN,
    "header": HEADER + CLEAN,
    "title and foreign header": (
        "Équipe A\n\nImage,Joueur,Gauche,Haut,Droite,Bas,Confiance\n" + CLEAN
    ).encode("cp1252"),
    "header in words": "Track Id,Frame No,X Min,Y Min,X Max,Y Max,Score\n"
    "2,0,.1,.2,.3,.4,.9\n7,0,-.05,.5,.25,1.1,.8\n2,3,.5,.5,.5,.75,.7",
    "header twice": HEADER + CLEAN.replace("3,2,", HEADER + "3,2,"),
    "title in brackets": "[final]\n" + CLEAN,
    "comment": "# exported\n" + CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs and decimal commas": CLEAN.replace(",", "\t").replace(".", ","),
    "quoted decimal commas": "\n".join(
        ",".join(f'"{field.replace(".", ",")}"' for field in line.split(",")) for line in LINES
    ),
    "spaces": CLEAN.replace(",", "  "),
    "spaces and decimal commas": CLEAN.replace(",", " ").replace(".", ","),
    "spaces after commas": CLEAN.replace(",", ", "),
    "spaces around commas": CLEAN.replace(",", " , "),
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": (HEADER + CLEAN).encode("utf-16"),
    "UTF-16 unmarked": CLEAN.encode("utf-16-be"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "3.0": CLEAN.replace("3,2,", "3.0,2.000e+00,"),
    "unsorted": "\n".join(reversed(LINES)),
    "blank lines": "\n" + CLEAN.replace("\n", "\n \n,,,,,\n"),
    "pandas index": "," + HEADER + "".join(f"{index},{line}\n" for index, line in enumerate(LINES)),
    "columns reordered": "id,Frame,xmin,xmax,ymin,ymax,score\n"
    "2,0,.1,.3,.2,.4,.9\n7,0,-.05,.25,.5,1.1,.8\n2,3,.5,.5,.5,.75,.7",
}


@pytest.mark.parametrize("content", SAVED_AS.values(), ids=SAVED_AS)
def test_however_it_is_saved_it_reads_the_same(saved, content):
    tracks = read_boxes(saved(content))
    assert (tracks.frame.tolist(), tracks.id.tolist(), tracks.box.tolist()) == ([0, 0, 3], [2, 7, 2], BOXES)
    assert tracks.confidence.tolist() == [0.9, 0.8, 0.7]


@pytest.mark.parametrize("ending", ["", ",", ",-1,-1,-1,-1"])
def test_confidence_is_optional(saved, ending):
    assert read_boxes(saved("0,1,0,0,1,1" + ending)).confidence.tolist() == [1]


@pytest.mark.parametrize("content", ["", "\n\n", HEADER])
def test_a_file_may_hold_no_boxes(saved, content):
    assert len(read_boxes(saved(content))) == 0


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("0,7,0.1,0.1,0.2,0.2", "id 7 is already in frame 0, on line 2"),
        ("4,1,NaN,0.1,0.2,0.2", "x1 is 'NaN'"),
        ("#DIV/0!,1,0.1,0.1,0.2,0.2", "frame is '#DIV/0!'"),
        ("#N/A,1,0.1,0.1,0.2,0.2", "frame is '#N/A'"),
        ("4,1,0.1,,0.2,0.2", "y1 is ''"),
        ("4,1,0.1,0.1,0.2,0.2,inf", "confidence is 'inf'"),
        ("4,1,0.3,0.1,0.2,0.2", "inverted"),
        ("4,1,0.1,0.3,0.2,0.2", "inverted"),
        ("-1,1,0.1,0.1,0.2,0.2", "frame is -1"),
        ("4.5,1,0.1,0.1,0.2,0.2", "frame is 4.5"),
        ("4,-2,0.1,0.1,0.2,0.2", "id is -2"),
        ("4,1e30,0.1,0.1,0.2,0.2", "id is 1e"),
        ("4,1,0.1,0.1,0.2", "only 5 of the 6"),
        ("4,1,10,20,40,90,1,-1,-1,-1", "pixels.*fractions"),
        ("4,1,0,1,0,2,0,3,0,4,0,9,-1,-1,-1", "decimal commas"),
    ],
)
def test_a_bad_line_is_named(saved, line, words):
    padded = line + ",1,-1,-1,-1" * (line.count(",") == 5)  # so that the file is otherwise clean
    with pytest.raises(BoxFileError, match=rf"boxes\.txt, line 4: .*{words}"):
        read_boxes(saved(f"{CLEAN}{padded}\n"))
    with pytest.raises(BoxFileError, match=rf"boxes\.txt, line 5: .*{words}"):
        read_boxes(saved(f"{CLEAN}\n{line}\n"))


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("O,1,0.1,0.1,0.2,0.2\n" + CLEAN, "line 1: frame is 'O'"),
        ("frame,id,x,y,w,h\n0,1,0.1,0.1,0.2,0.2", "the header names a width"),
        ("Dear all,\nsee the attachment.", "line 1: this is not a box"),
        (b"\x89PNG\x00\x00", "not a text file"),
    ],
)
def test_another_kind_of_file_is_refused(saved, content, words):
    with pytest.raises(BoxFileError, match=words):
        read_boxes(saved(content))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(BoxFileError, match=r"absent\.txt: No such file"):
        read_boxes(tmp_path / "absent.txt")


@pytest.mark.parametrize(
    "label", ["referee", '"referee, main"', "main referee on the far side of the pitch", "ref;x"]
)
def test_a_label_may_hold_any_mark(saved, label):
    text = f"frame,id,x1,y1,x2,y2,label\n0,1,0,0,1,1,{label}\n0,2,0,0,1,1,player\n"
    assert read_boxes(saved(text)).role.tolist() == [1, 0]


@pytest.mark.parametrize(
    "text", ["1;1;900;20;30;40\n1;2;1.100;20;30;40", '1,1,9.5,20,30,40\n1,2,"1,100",20,30,40']
)
def test_a_thousands_separator_is_not_taken_for_a_decimal_mark(saved, text):
    with pytest.raises(BoxFileError, match=r"line 2: 1.100 may be a decimal"):
        read_boxes(saved(text), size=(1280, 720))


def test_a_clean_file_is_not_parsed_line_by_line(saved, monkeypatch):
    monkeypatch.delattr(Table, "numbers")
    text = HEADER + "".join(f"{frame},1,0.1,0.2,0.3,0.4,1,-1,-1,-1\r\n" for frame in range(500))
    assert len(read_boxes(saved(text))) == 500


def test_frames_count_from_0_however_late_they_start(saved, caplog):
    assert read_boxes(saved("17,1,0,0,1,1")).frame.tolist() == [17]
    assert read_boxes(saved("1,1,0,0,1,1"), format="svi").frame.tolist() == [1]
    assert read_boxes(saved("1,1,0,0,1,1"), first_frame=1).frame.tolist() == [0]
    assert not caplog.text
    assert read_boxes(saved("1,1,0,0,1,1")).frame.tolist() == [1]
    assert "first_frame=1" in caplog.text


def test_writing(tmp_path):
    tracks = Tracks([1, 0], [2, 5], [[-1e-9, 1 / 3, 0.5, 2 / 3], [-0.25, 0, 1, 1.5]], [0.5, 1])
    write_boxes(tmp_path / "boxes.txt", tracks)
    assert (tmp_path / "boxes.txt").read_bytes() == (
        b"0,5,-0.250000,0.000000,1.000000,1.500000,1.000000,-1,-1,-1\n"
        b"1,2,0.000000,0.333333,0.500000,0.666667,0.500000,-1,-1,-1\n"
    )
    write_boxes(tmp_path / "boxes.txt", tracks[:0])
    assert (tmp_path / "boxes.txt").read_bytes() == b""
