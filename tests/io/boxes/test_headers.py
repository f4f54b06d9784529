import random

import numpy as np
import pandas as pd
import pytest

from counterplay.core.errors import BoxFileError
from counterplay.io.boxes import read_boxes

SIZE = (400, 200)
#: Frame, id, left, top, width and height of two tracks in three frames.
BOXES = [[frame, track, 100 * track + 100 + 2 * frame, 100, 20, 50] for frame in range(3) for track in (1, 2)]
TABLE = pd.DataFrame(BOXES, columns=["frame", "id", "left", "top", "width", "height"]).eval(
    """right = left + width
    bottom = top + height
    cx = left + width / 2
    cy = top + height / 2
    kind = 0"""
)
USUAL = "frame id left top width height"


def under(header, columns=USUAL, table=TABLE, **options):
    return f"{header}\n" + table[columns.split()].to_csv(**{"header": False, "index": False} | options)


def scaled(whole):
    across, down = ["left", "width", "right", "cx"], ["top", "height", "bottom", "cy"]
    return TABLE.assign(**(TABLE[across] * whole / SIZE[0]), **(TABLE[down] * whole / SIZE[1]))


def assert_as_written(tracks):
    corners = tracks.pixels(SIZE)
    np.testing.assert_allclose(
        np.c_[tracks.frame, tracks.id, corners[:, :2], corners[:, 2:] - corners[:, :2]], BOXES
    )


ID_FIRST, CENTRES = "id frame left top width height", "frame id cx cy width height"
READ = {
    "id first": under("track_id,frame,bbox_x,bbox_y,bbox_w,bbox_h", ID_FIRST),
    "units": under("Track ID,Frame,x (px),y (px),width (px),height [px]", ID_FIRST),
    "German": under("Spur;Bild;Links;Oben;Breite;Höhe", ID_FIRST, sep=";").encode("cp1252"),
    "class third": under(
        "frame,track_id,class_id,bbox_x,bbox_y,bbox_w,bbox_h", "frame id kind left top width height"
    ),
    "pandas' numbers": under("0,1,2,3,4,5"),
    "pandas' numbers as floats": under("0.0,1.0,2.0,3.0,4.0,5.0"),
    "a row of units": under("frame,id,left,top,w,h\n-,-,%,%,%,%", table=scaled(100)),
    "pandas' numbers and index": under(",0,1,2,3,4,5", index=True),
    "pandas' index twice": under(",Unnamed: 0,0,1,2,3,4,5", f"kind {USUAL}", index=True),
    "pandas' numbers again": under("0,1,2,3,4,5", table=TABLE[:3]) + under("0,1,2,3,4,5", table=TABLE[3:]),
    "R's numbers": under('"","V1","V2","V3","V4","V5","V6"', index=True),
    "Excel's numbers": under("\t".join(f"Column{n}" for n in range(1, 7)), sep="\t"),
    "NumPy's comment": under("# id frame x y w h", ID_FIRST, sep=" "),
    "comment with its own separator": under("# Columns: id frame x y w h", ID_FIRST),
    "comment with commas": under("# format: id,frame,x,y,w,h", ID_FIRST),
    "corners from 0": under("frame,id,y0,x0,y1,x1", "frame id top left bottom right"),
    "centres": under("frame,id,x_center,y_center,w,h", CENTRES),
    "centres in brackets": under("frame,id,x (centre),y (centre),w,h", CENTRES),
    "centres in fractions": under("frame,id,cx,cy,w,h", CENTRES, scaled(1)),
    "extents in fractions": under("frame,id,left,top,w,h", table=scaled(1)),
    "per cent": under("frame,id,left %,top %,width %,height %", table=scaled(100)),
    "world last": under("frame,id,x,y,w,h,x,y,z", f"{USUAL} kind kind kind"),
    "shirt numbers": under("player,frame,x,y,w,h", ID_FIRST, TABLE.assign(id="#" + TABLE.id.astype(str))),
    "a line put aside": under("frame,id,x,y,w,h\n#0,9,1,1,9,9") + "#1,9,1,1,9,9",
}


@pytest.mark.parametrize("content", READ.values(), ids=READ)
def test_columns_are_found_by_their_names(saved, content):
    assert_as_written(read_boxes(saved(content), size=SIZE))


def test_named_columns_may_come_in_any_order_among_others(saved):
    chance, table = random.Random(0), TABLE.assign(remark="far, left", speed=3.25)
    for _ in range(40):
        box = chance.choice(["left top width height", "left top right bottom", "cx cy width height"])
        columns = f"frame id remark speed {box}".split()
        chance.shuffle(columns)
        separator, mark = chance.choice([",.", ";,", "\t.", "\t,"])
        text = table[columns].to_csv(sep=separator, decimal=mark, index=chance.random() < 0.5)
        assert_as_written(read_boxes(saved(chance.choice(["", "First half\n\n"]) + text), size=SIZE))


@pytest.mark.parametrize("header", ["0,1,2,3,4,5,6", "0,1,2,3,4,5,score", "0,1,3,4,5,6,7"])
def test_pandas_numbers_do_not_make_every_box_a_frame_late(saved, header):
    text = header + "\n1,1,200,100,20,50,0.9\n1,2,300,120,20,50,0.9\n2,1,202,100,20,50,0.9\n"
    assert read_boxes(saved(text), size=SIZE).frame.tolist() == [0, 0, 1]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (
            under("kuva,pelaaja,vasen,ylä,leveys,korkeus"),
            "no column holds the frame, the id.*has kuva, pelaaja",
        ),
        (under("a b c d e f", sep=" "), "the header has a, b, c, d, e, f"),
        (under("who,when,x1,y1,x2,y2"), "no column holds the frame, the id: the header has who, when"),
        (under("frame,id,x,y,across,down"), "no column holds the right, the bottom"),
        (under("# id,frame,a,b,c,d", ID_FIRST), "the header has id, frame, a"),
        (under("frame,class,x,y,w,h"), "no column holds the id.*detections"),
        (under("frame,id,x (m),y (m),w,h"), r"x \(m\), y \(m\) must all be pixels"),
        (under("frame (s),id,x,y,w,h"), r"frame \(s\) is a time"),
        (under("frame,id,x,y,w,h,id", f"{USUAL} kind"), "the columns id, id have one name"),
        (under("frame,id,x,y,w,h\nfirst,half"), "line 2: frame is 'first'"),
        ("frame,id,x,y,w,h\n0,1,200,5,100,20,50", "line 2: it has more values.*decimal commas"),
        (under("", index=True), "the first column seems to number the rows"),
        (under("", "frame id left top right bottom", scaled(0.9), index=True), "seems to number the rows"),
        (
            under("frame,id,x,y,w,h", table=TABLE.astype({"left": float}), index=True),
            "seems to number the rows",
        ),
    ],
)
def test_a_header_that_cannot_be_matched_is_refused_by_name(saved, content, words):
    with pytest.raises(BoxFileError, match=words):
        read_boxes(saved(content), size=SIZE)


def test_one_player_whose_id_changes_is_not_taken_for_row_numbers(saved):
    text = "".join(f"{frame},{frame // 2},200,100,20,50,1,-1,-1,-1\n" for frame in range(4))
    assert read_boxes(saved(text), size=SIZE).id.tolist() == [0, 0, 1, 1]
