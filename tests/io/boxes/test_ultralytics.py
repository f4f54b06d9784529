import numpy as np
import pytest

from counterplay.core.errors import BoxFileError
from counterplay.core.tracks import Role
from counterplay.io.boxes import read_boxes
from counterplay.workflows.conversion import convert_boxes

LABELS = "0 0.34 0.64 0.04 0.22 5\n0 0.57 0.35 0.04 0.2 6\n"
CORNERS = [[0.32, 0.53, 0.36, 0.75], [0.55, 0.25, 0.59, 0.45]]


@pytest.fixture
def labels(saved, tmp_path):
    def save(files):
        for name, text in files.items():
            saved(text, f"labels/{name}")
        return tmp_path / "labels"

    return save


def of_classes(*classes):
    return "".join(f"{kind} 0.5 0.5 0.1 0.2 {track}\n" for track, kind in enumerate(classes, start=1))


@pytest.mark.slow
@pytest.mark.parametrize("save_conf", [False, True])
def test_what_ultralytics_itself_writes(tmp_path, monkeypatch, save_conf):
    monkeypatch.setenv("YOLO_CONFIG_DIR", str(tmp_path))
    monkeypatch.setenv("YOLO_OFFLINE", "true")
    results = pytest.importorskip("ultralytics.engine.results")
    tracked = [[20, 10, 60, 90, 3, 0.75, 0], [100, 50, 110, 60, 8, 0.5, 32]]
    for frame, boxes in {1: [[20, 10, 60, 90, 0.25, 0]], 2: tracked, 10: tracked[:1]}.items():
        found = results.Results(np.zeros((100, 200, 3), np.uint8), "clip.mp4", {}, boxes=np.array(boxes))
        found.save_txt(tmp_path / "labels" / f"clip_{frame}.txt", save_conf=save_conf)
    tracks = read_boxes(tmp_path / "labels")
    assert (tracks.frame.tolist(), tracks.id.tolist(), tracks.role.tolist()) == (
        [1, 1, 9],
        [3, 8, 3],
        [0, 2, 0],
    )
    np.testing.assert_allclose(tracks.pixels((200, 100)), np.array(tracked)[[0, 1, 0], :4])
    assert tracks.confidence.tolist() == ([0.75, 0.5, 0.75] if save_conf else [1, 1, 1])


def test_a_folder_converts_with_its_frames_by_number_and_its_gaps(labels, tmp_path):
    folder = labels({f"match_2_{frame}.txt": LABELS for frame in (2, 3, 10)} | {"match_2_4.txt": ""})
    done = convert_boxes(folder, tmp_path / "out" / "boxes.txt")
    tracks = read_boxes(done.output)
    assert (done.from_format, tracks.frame.tolist(), tracks.ids) == (
        "ultralytics",
        [1, 1, 2, 2, 9, 9],
        [5, 6],
    )
    np.testing.assert_allclose(tracks.at(9).box, CORNERS)
    assert len(read_boxes(tmp_path)) == 6


@pytest.mark.parametrize(("name", "frame"), [("yolo_clip_1.txt", 0), ("clip_17.txt", 16), ("clip.txt", 0)])
def test_one_file_is_one_frame(saved, caplog, name, frame):
    tracks = read_boxes(saved(LABELS, name))
    assert (tracks.frame.tolist(), tracks.ids) == ([frame] * 2, [5, 6])
    np.testing.assert_allclose(tracks.box, CORNERS)
    assert "give its folder" in caplog.text


@pytest.mark.parametrize(
    ("names", "options", "frames"),
    [
        (["000001", "000003"], {}, [0, 2]),
        (["frame_0000", "frame_0002"], {}, [0, 2]),
        (["img0007", "img0008"], {"first_frame": 0}, [7, 8]),
    ],
)
def test_the_labels_of_pictures_count_as_the_pictures_do(labels, names, options, frames):
    folder = labels({f"{name}.txt": LABELS for name in names})
    assert read_boxes(folder, **options).of(5).frame.tolist() == frames


@pytest.mark.parametrize(
    ("files", "roles"),
    [
        ({"a_1.txt": of_classes(2, 3, 0), "classes.txt": "ball\ngoalkeeper\nplayer\nreferee"}, [0, 1, 2]),
        ({"a_1.txt": of_classes(0, 32, 56)}, [Role.PLAYER, Role.BALL]),
        ({"a_1.txt": of_classes(32), "a_2.txt": of_classes(0), "a_3.txt": of_classes(0)}, [Role.PLAYER] * 3),
    ],
)
def test_classes_give_each_track_one_role(labels, files, roles):
    assert read_boxes(labels(files)).role.tolist() == roles


def test_classes_that_nothing_names_get_a_notice(labels, caplog):
    assert len(read_boxes(labels({"a_1.txt": of_classes(0, 2)})).players) == 2
    assert "classes.txt" in caplog.text


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"a_1.txt": "0 0.3 0.6 0.04 0.2"}, "no track ids, so they are detections.*yolo track"),
        ({"a_1.txt": "0 0.3 0.6 0.04 0.2 0.91\n0 0.5 0.6 0.04 0.2 1"}, "no track ids"),
        ({"a_1.txt": LABELS, "b_1.txt": LABELS}, r"2 videos \(a_\*.txt, b_\*.txt\)"),
        ({"a_1.txt": LABELS * 2}, "a_1.txt, line 3: id 5 is already in frame 1"),
        ({"a_1.txt": "0 0.1 0.1 0.2 0.1 0.2 0.2 0.1 0.2 5"}, "line 1: it has 10 values.*Outlines"),
        ({"a_1.txt": LABELS + "0 0.3 six 0.04 0.2 7"}, "a_1.txt, line 3: y is 'six'"),
        ({"a_1.txt": "1 1 200 100 20 50"}, "a_1.txt, line 1: this is not an Ultralytics label"),
        ({"img0007.txt": LABELS}, "first_frame="),
        ({"notes.md": ""}, "holds no Ultralytics labels"),
    ],
)
def test_what_is_not_one_videos_tracks_is_refused(labels, files, words):
    with pytest.raises(BoxFileError, match=words):
        read_boxes(labels(files))


def test_it_is_not_written(saved, tmp_path):
    with pytest.raises(BoxFileError, match="'ultralytics'` is read, but not written"):
        convert_boxes(saved(LABELS), tmp_path / "out", to_format="ultralytics")
