from itertools import product

import numpy as np
import pytest

from counterplay.core.tracks import Tracks
from counterplay.io.boxes import FORMATS, read_boxes, write_boxes
from counterplay.workflows.conversion import convert_boxes

SIZE = (640, 360)


def random_tracks(seed):
    """With gaps, latecomers, all three roles, and boxes that hang out of the picture."""
    random = np.random.default_rng(seed)
    present = random.random((12, 6)) < 0.6
    present[0, 0] = True
    frame, track = np.nonzero(present)
    origin = random.uniform(-0.05, 0.95, (len(frame), 2))
    box = np.c_[origin, origin + random.uniform(0, 0.2, origin.shape)]
    return Tracks(frame, 7 * track, box, random.uniform(0.1, 1, len(frame)), track % 3)


@pytest.mark.parametrize(("seed", "formats"), list(enumerate(product(FORMATS, repeat=2))), ids=str)
def test_any_format_to_any_keeps_the_tracks(tmp_path, seed, formats):
    tracks = random_tracks(seed)
    write_boxes(tmp_path / "in", tracks, format=formats[0], size=SIZE)
    done = convert_boxes(tmp_path / "in", tmp_path / "out", to_format=formats[1], size=SIZE)
    back = read_boxes(done.output, size=SIZE)
    assert (done.from_format, done.rows, done.tracks) == (formats[0], len(tracks), 6)
    np.testing.assert_array_equal(np.c_[back.frame, back.id], np.c_[tracks.frame, tracks.id])
    np.testing.assert_allclose(back.box, tracks.box, atol=6e-6)
    np.testing.assert_allclose(back.confidence, 1 if "cvat" in formats else tracks.confidence, atol=1e-6)
    np.testing.assert_array_equal(back.role, 0 if {"svi", "mot"} & set(formats) else tracks.role)


@pytest.mark.parametrize("format", FORMATS)
def test_no_boxes_need_no_size(tmp_path, format):
    (tmp_path / "in").touch()
    convert_boxes(tmp_path / "in", tmp_path / "out", to_format=format)
    assert len(read_boxes(tmp_path / "out")) == len(read_boxes(tmp_path / "out", format=format)) == 0


def test_pixels_pass_through_pixel_formats_unchanged_without_a_size(tmp_path):
    path, text = tmp_path / "in.txt", "1,4,113.84,274.5,57.307,130.05,1,-1,-1,-1\n"
    path.write_text(text)
    for name in ("a.xml", "b.csv", "c.zip"):
        path = convert_boxes(path, tmp_path / name).output
    assert convert_boxes(path, tmp_path / "out.txt", to_format="mot").output.read_text() == text


def test_a_size_beside_cvats_own_is_the_outputs(tmp_path):
    write_boxes(tmp_path / "in.xml", Tracks([0], [1], [[0.5, 0.5, 0.75, 1]]), format="cvat", size=SIZE)
    done = convert_boxes(tmp_path / "in.xml", tmp_path / "out.txt", to_format="mot", size=(1280, 720))
    assert done.output.read_text().startswith("1,1,640,360,320,360,")


def test_what_a_format_cannot_say_is_told_and_no_box_is_lost(tmp_path, caplog):
    write_boxes(tmp_path / "roles.xml", random_tracks(0), format="cvat", size=SIZE)
    assert convert_boxes(tmp_path / "roles.xml", tmp_path / "out.txt").tracks == 6
    assert "referee tracks look like players': id 7, 28" in caplog.text
    text = "1,1,100,20,50,60,1,1,1\n1,2,100,20,50,60,0,1,1\n"
    (tmp_path / "gt.txt").write_text(text)
    assert (
        convert_boxes(tmp_path / "gt.txt", tmp_path / "out.txt", to_format="mot").output.read_text() == text
    )
    assert convert_boxes(tmp_path / "gt.txt", tmp_path / "out.xml").rows == 2
    assert "cvat cannot mark a box to be ignored, so 1 such" in caplog.text
