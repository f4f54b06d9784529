import io
import re
import zipfile

import numpy as np
import pytest

from counterplay.core.errors import BoxFileError
from counterplay.core.tracks import Role
from counterplay.io.boxes import contents, read_boxes

SIZE = (200, 100)
META = "<stop_frame>6</stop_frame><original_size><width>200</width><height>100</height></original_size>"


def box(frame, left=10, inner="", **more):
    values = {"frame": frame, "xtl": left, "ytl": 20, "xbr": left + 10, "ybr": 60, "outside": 0} | more
    return "<box " + " ".join(f'{name}="{value}"' for name, value in values.items()) + f">{inner}</box>\n"


def track(*boxes, id=0, label="player", more=""):
    return f'<track id="{id}" label="{label}" {more}>\n{"".join(boxes)}</track>'


def xml(*parts, meta=META):
    return f"<annotations><meta><task>{meta}</task></meta>{''.join(parts)}</annotations>"


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return buffer.getvalue()


def lefts(tracks):
    return dict(zip(tracks.frame.tolist(), tracks.pixels(SIZE)[:, 0].round(6).tolist(), strict=True))


@pytest.mark.parametrize(
    ("boxes", "meta", "expected"),
    [
        ([box(0), box(1, 12)], META, {0: 10, 1: 12}),
        ([box(0), box(1, outside=1), box(5, 30), box(6, outside=1)], META, {0: 10, 5: 30}),
        ([box(4, 50), box(0)], META, {0: 10, 1: 20, 2: 30, 3: 40, 4: 50, 5: 50, 6: 50}),
        ([box(1), box(3, 30, outside=1)], META, {1: 10, 2: 20}),
        ([box(0), box(3, 40)], META + "<frame_filter>step=3</frame_filter>", {0: 10, 3: 40}),
        ([box(0), box(6, 70)], META + "<frame_filter>step=3</frame_filter>", {0: 10, 3: 40, 6: 70}),
    ],
    ids=["every frame", "outside", "key frames", "sliding out", "step", "step and key frames"],
)
def test_a_track_has_the_boxes_that_cvat_shows(saved, boxes, meta, expected):
    assert lefts(read_boxes(saved(xml(track(*boxes), meta=meta)))) == expected


def test_its_own_size_and_numbering_outrank_the_callers(saved, caplog):
    tracks = read_boxes(saved(xml(track(box(1)))), size=(50, 50), first_frame=1, override_size=True)
    assert (tracks.frame.tolist(), tracks.box.tolist()) == ([1], [[0.05, 0.2, 0.1, 0.6]])
    assert "`first_frame=` is not used" in caplog.text


def test_the_export_for_images(saved):
    shape = box(0, label="Referee", inner='<attribute name="track_id">7</attribute>')
    images = [f'<image id="{frame}" width="200" height="100">{shape}</image>' for frame in (2, 5)]
    tracks = read_boxes(saved(xml(*images, meta="")))
    assert (lefts(tracks), tracks.ids, set(tracks.role)) == ({2: 10, 5: 10}, [7], {Role.REFEREE})


def test_a_rotated_box_is_enclosed_and_other_shapes_are_left_out(saved, caplog):
    tracks = read_boxes(saved(xml(track(box(0, 50, rotation=90)), track("<polygon/>", id=1))))
    np.testing.assert_allclose(tracks.pixels(SIZE), [[35, 35, 75, 45]])
    assert "rotated" in caplog.text and "polygon" in caplog.text


def test_a_zip_may_hold_pictures_and_a_macs_litter(saved):
    files = {"images/0.png": "", "__MACOSX/._annotations.xml": "", "job/annotations.xml": xml(track(box(0)))}
    assert lefts(read_boxes(saved(zipped(files)))) == {0: 10}


REFUSED = [
    (xml(track(box(0), box(1, xtl="NaN"))), "line 3: xtl is 'NaN'"),
    ("\n\n" + xml(track(box(0, xbr=5))), "line 4: the box is inverted"),
    (xml(track(box(0), box(0))), "line 3: id 0 is already in frame 0, on line 2"),
    (xml(track(box(0), box(10**12))), "line 3: frame is 1000000000000, over the limit"),
    (xml(track(box(0), box(10**7))), "line 2: this key frame would stand for"),
    (xml(track(box(0)), meta=""), "size=.W, H."),
    (xml(track(box(0)))[:-20], "line 3: the XML is broken or cut short"),
    (xml(f'<image id="0">{box(0)}</image>'), "CVAT for video 1.1"),
    (xml(track(more='task_id="1"'), track(more='task_id="2"')), "2 tasks"),
    (xml(track("<points/>")), "no boxes, only shapes of the kind points"),
    ("<annotation><object/></annotation>", "not CVAT's"),
    ('<!DOCTYPE a [<!ENTITY b "c">]><annotations>&b;</annotations>', "declares entities"),
    (zipped({"gt/gt.txt": ""}), "0 XML files"),
    (zipped({"xl/workbook.xml": ""}), "spreadsheet"),
    (zipped({"a.xml": xml()})[:-30], "cannot be opened"),
    (zipped({"a.xml": xml()}, zipfile.ZIP_BZIP2), "unusual method"),
    (zipped({"a.xml": " " * (2**20 + 1)}), "expands to over 1 MiB"),
]


@pytest.mark.parametrize(("content", "words"), REFUSED, ids=[words for _, words in REFUSED])
def test_what_is_wrong_is_named(saved, monkeypatch, content, words):
    monkeypatch.setattr(contents, "LARGEST_UNZIPPED", 2**20)
    with pytest.raises(BoxFileError, match=rf"boxes\.txt.*{words}"):
        read_boxes(saved(content))


@pytest.mark.parametrize(
    ("export", "sequence", "referees"),
    [("cvat_soccer_women.xml", "soccer_women", [8, 15]), ("cvat_soccer_youth.zip", "soccer_youth", [4])],
)
def test_real_exports_give_the_boxes_of_their_mot_twins(data, caplog, export, sequence, referees):
    tracks = read_boxes(data / "exports" / export)
    twin = np.loadtxt(data / "mot" / sequence / "gt.txt", delimiter=",")
    twin = twin[np.lexsort((twin[:, 1], twin[:, 0]))]
    np.testing.assert_array_equal(np.c_[tracks.frame, tracks.id] + 1, twin[:, :2])
    corners = np.c_[twin[:, 2:4], twin[:, 2:4] + twin[:, 4:6]]
    np.testing.assert_allclose(tracks.pixels((640, 360)), corners, atol=1e-9, rtol=0)
    assert tracks[tracks.role == Role.REFEREE].ids == referees
    assert not caplog.text


def test_key_frames_alone_give_what_cvat_itself_filled_in(data, saved):
    export = data / "exports" / "cvat_soccer_women.xml"
    keys, removed = re.subn(r'<box [^>]*keyframe="0".*?</box>', "", export.read_text(), flags=re.S)
    whole, tracks = read_boxes(export), read_boxes(saved(keys))
    assert removed > 2000
    np.testing.assert_array_equal(np.c_[tracks.frame, tracks.id], np.c_[whole.frame, whole.id])
    np.testing.assert_allclose(tracks.pixels((640, 360)), whole.pixels((640, 360)), atol=0.011, rtol=0)
