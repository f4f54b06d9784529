import json
import shutil

import pytest

from counterplay.core.errors import ScoringError
from counterplay.io.svi.splits import find_tracks, find_videos, open_split

BOX = {"x1": 0.1, "y1": 0.2, "x2": 0.3, "y2": 0.4}


def make(folder, *names, text=""):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def captions(**players):
    return json.dumps({"0000001": {"refined_instruction": "Shoot.", "player_specifications": [players]}})


@pytest.fixture
def data(tmp_path):
    for home in (tmp_path / "data" / "T7" / "basketball", tmp_path / "data" / "T8" / "basketball"):
        make(
            home,
            "bboxes/00/0000001.txt",
            "bboxes/01/0000002.txt",
            "bboxes/01/0000003.txt",
            text="0,1,0,0,1,1\n",
        )
        make(home, "clips/00/0000001.mp4", "backgrounds/00/0000001.mp4", "qa_test/Q1.json")
        make(home, "splits/test_100.txt", text="0000002\n0000001\n")
        make(home, "splits/val.txt", text="0000003\n")
    make(home, "splits/test_1000.txt", text="0000001\n")
    make(home, "captions.json", text=captions(end_bbox={"x2": 0.5, "y2": 1}))
    make(tmp_path, "data/T7/tracker_weights/yolox.pth.tar")
    return tmp_path / "data"


@pytest.mark.parametrize("level", ["", "T7", "T7/basketball"])
def test_the_data_set_opens_from_any_level(data, level):
    split, home = open_split("t7", data / level), data / "T7" / "basketball"
    assert (split.name, split.sport, split.questions) == ("test_100", "basketball", None)
    first, second = split.clips.values()
    assert (first.id, first.boxes) == ("0000001", home / "bboxes/00/0000001.txt")
    assert (first.video, first.background) == (
        home / "clips/00/0000001.mp4",
        home / "backgrounds/00/0000001.mp4",
    )
    assert (second.boxes, second.video) == (home / "bboxes/01/0000002.txt", None)
    assert list(open_split("t7", data / level, "val").clips) == ["0000003"]


@pytest.mark.parametrize(("level", "name"), [("", "test_1000"), ("T8/basketball/captions.json", "all")])
def test_t8_has_targets_and_questions(data, level, name):
    split = open_split("t8", data / level)
    assert (split.name, split.questions) == (name, data / "T8/basketball/qa_test")
    [target] = split.clips["0000001"].targets
    assert (target.start.tolist(), target.end.tolist()) == ([0, 0, 0, 0], [0, 0, 0.5, 1])


@pytest.mark.parametrize(
    "content",
    [
        b"\xef\xbb\xbf0000003\r\n\r\n0000001 \r\n0000001",
        "0000001\n0000003\n".encode("utf-16"),
        b'# mine\n"0000001",\n/data/bboxes/01/0000003.txt\n',
        b"C:\\data\\0000001.txt\r0000003.mp4",
        "0000001\n0000003\n".encode("utf-16-le"),
        b"name,holistic_video_miou\n0000001,0.5\n0000003,0.25\n",
        b'sep=;\r\nClip ID;Remarks\r\n"0000001";like 0000002.mp4\r\n;\r\nclips/0000003.mp4;blurred, dark',
        "id\n0000001\tgood\n0000003\xa0\n".encode(),
        b"/data/2024,25/0000001.txt\n0000003",
        b"Clips to check\nid\n0000001\n0000003",
        b"Clips to check, May 2026\n\n0000001\n0000003",
        b"Nummer\n0000001\n0000003",
        b"Checked;;\nRemarks;Name;Clip ID\ndark;Leeds;0000001\n;York;0000003",
        b",id\n0,0000001\n1,0000003\n,id\n0,0000003",
        b",0\n0,0000001\n1,0000003",
    ],
)
def test_a_list_of_ids_as_people_save_it(data, content):
    (data / "mine.txt").write_bytes(content)
    split = open_split("t7", data, str(data / "mine.txt"))
    assert (split.name, list(split.clips)) == ("mine", ["0000001", "0000003"])


def test_a_title_above_a_list_is_no_clip_in_t8_either(data):
    make(data, "mine.txt", text="Clips to check\nid\n0000001\n")
    assert list(open_split("t8", data, str(data / "mine.txt")).clips) == ["0000001"]


@pytest.mark.parametrize("text", ["0000009\n0000001", "id\n0000009\n0000001", "000000l\n0000001"])
def test_a_missing_first_clip_is_not_taken_for_a_title(data, text):
    make(data, "mine.txt", text=text)
    with pytest.raises(ScoringError, match=r"lists 000000[9l], for which"):
        open_split("t7", data, str(data / "mine.txt"))


def test_an_id_may_look_like_a_header_or_hold_a_comma(tmp_path):
    make(tmp_path, "boxes/clip.txt", "boxes/Leeds.txt", "boxes/Leeds, away.txt")
    make(tmp_path, "mine.txt", text="clip\nLeeds, away\n")
    split = open_split("t7", tmp_path / "boxes", str(tmp_path / "mine.txt"))
    assert list(split.clips) == ["Leeds, away", "clip"]


def test_an_empty_split_names_those_that_have_clips(data):
    make(data, "T7/basketball/splits/test_100.txt", "T7/basketball/splits/test.txt")
    with pytest.raises(
        ScoringError, match=r"test_100.txt has no clips.*`split=` with one that has some: val\."
    ):
        open_split("t7", data)


def test_the_digest_follows_ids_and_answers_only(data, tmp_path):
    boxes = data / "T7/basketball/bboxes"
    for name in ("00/0000001.txt", "01/0000002.txt"):
        (tmp_path / "flat").mkdir(exist_ok=True)
        shutil.copy(boxes / name, tmp_path / "flat")
    digests = [open_split("t7", data).digest]
    assert open_split("t7", tmp_path / "flat").digest == digests[0]
    (tmp_path / "flat/0000002.txt").rename(tmp_path / "flat/0000004.txt")
    make(boxes, "00/0000001.txt", text="0,1,0,0,1,0.5\n")
    digests += [open_split("t7", data).digest, open_split("t7", tmp_path / "flat").digest]

    make(tmp_path, "captions.json", text=captions(end_bbox={"x1": 0, "x2": 0.5, "y2": 1.0}))
    digests.append(open_split("t8", data).digest)
    assert open_split("t8", tmp_path / "captions.json").digest == digests[-1]
    make(tmp_path, "captions.json", text=captions(end_bbox=BOX))
    assert len({*digests, open_split("t8", tmp_path / "captions.json").digest}) == 5


def test_mistakes_name_their_cure(data, tmp_path):
    make(tmp_path, "short.txt", text="1\n")
    make(tmp_path, "none.txt", "empty/notes.md")
    for task, reference, name, message in [
        ("t9", data, None, "Choose t7 or t8"),
        ("t7", tmp_path / "absent", None, "does not exist"),
        ("t7", tmp_path / "short.txt", None, "is a file"),
        ("t7", tmp_path / "empty", None, "has no clips"),
        ("t8", data / "T7/basketball", None, "has no captions.json"),
        ("t7", data, "tset", "one of test_100, val"),
        ("t7", data, str(tmp_path / "short.txt"), "leading zeros"),
        ("t7", data, str(tmp_path / "none.txt"), "one id a line"),
    ]:
        with pytest.raises(ScoringError, match=message):
            open_split(task, reference, name)
    shutil.copytree(data / "T7/basketball", data / "T7/soccer")
    with pytest.raises(ScoringError, match=r"several sports. Choose one: .*basketball or .*soccer"):
        open_split("t7", data)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"0000001": ', "is not JSON"),
        ("[]", "does not hold captions"),
        ('{"0000001": 3}', "clip 0000001: this is not a caption"),
        (captions(end_bbox=[0, 0, 1, 1]), "player 1: end_bbox is"),
        (captions(end_bbox={"left": 0.5}), "player 1: end_bbox is"),
        (captions(start_bbox=BOX | {"x1": "0.1"}), "player 1: start_bbox is"),
        (captions(start_bbox=BOX | {"x1": float("nan")}), "player 1: start_bbox is"),
        (captions(start_bbox=BOX | {"x1": 10**400}), "player 1: start_bbox is"),
        (captions(end_bbox={"x1": 100, "y1": 50, "x2": 140, "y2": 170}), "player 1: end_bbox is"),
    ],
)
def test_broken_captions(tmp_path, text, message):
    make(tmp_path, "captions.json", text=text)
    with pytest.raises(ScoringError, match=message):
        open_split("t8", tmp_path)


def test_finding_videos_and_tracks(tmp_path):
    videos = {"1": "1.mp4", "2": "2/generated.mp4"}
    tracks = {
        "1": "1.txt",
        "2": "2/2.txt",
        "3": "eval_results/gpu0/3/3.txt",
        "4": "gpu11/4/4.txt",
        "5": "5.xml",
    }
    others = ["2/groundtruth.mp4", "._1.mp4", "summary.json", "gpu11/summary.json", "feature_sim/1.json"]
    make(tmp_path, *videos.values(), *tracks.values(), *others)
    assert find_videos(tmp_path) == {clip: tmp_path / name for clip, name in videos.items()}
    assert find_tracks(tmp_path) == {clip: tmp_path / name for clip, name in tracks.items()}

    make(tmp_path, "1/generated.mp4", "eval_results/gpu1/3/3.txt", "empty/notes.md")
    for find in (find_videos, find_tracks):
        with pytest.raises(ScoringError, match="has two files"):
            find(tmp_path)
        with pytest.raises(ScoringError, match="holds no"):
            find(tmp_path / "empty")
        with pytest.raises(ScoringError, match="Cannot list"):
            find(tmp_path / "absent")
