import json
import shutil
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
import pytest

from counterplay import CounterplayError, make_dataset, read_boxes, score_method
from counterplay.core.boxes import iou
from counterplay.datasets import process_video
from counterplay.drawn import DrawnMatch
from counterplay.io.svi.splits import open_split
from counterplay.io.video import read_clip, write_video
from tests.kills import states_at_each_rename

pytestmark = pytest.mark.slow

SIZE, FPS, FRAMES = (416, 240), 10, 9


def magnified(frame, centre, extent):
    view = cv2.getRectSubPix(frame, extent, tuple(centre))
    return cv2.resize(view, SIZE, interpolation=cv2.INTER_CUBIC)


def close_up(match):
    """Squeezed sideways, since the blob detector takes anything wide for a stand."""
    start = match.tracks.players.at(0)
    nearest = start.id[start.box[:, 3].argmax()]
    track = match.tracks.of(nearest).pixels(SIZE)
    for index, box in enumerate(track[:FRAMES]):
        yield magnified(match.frame(index), (box[:2] + box[2:]) / 2, (280, round(1.8 * (box[3] - box[1]))))


def crowd():
    stand = DrawnMatch(size=(1248, 720), frames=1).frame(0)
    return (magnified(stand, (680 + 2 * index, 60), (208, 120)) for index in range(FRAMES))


@pytest.fixture(scope="module")
def matches():
    return [DrawnMatch(seed, size=SIZE, fps=FPS, frames=count) for seed, count in enumerate((20, 9, 9, 9))]


@pytest.fixture(scope="module")
def videos(matches, tmp_path_factory):
    """The first is a broadcast: play for two clips and a bit, a close-up, the crowd, and play again."""
    first, second, third, fourth = (list(match.frames()) for match in matches)
    folder = tmp_path_factory.mktemp("videos")
    for name, frames in (
        ("a", [*first, *close_up(matches[0]), *crowd(), *second]),
        ("b", third),
        ("c", fourth),
    ):
        write_video(folder / f"{name}.mp4", frames, Fraction(FPS))
    return sorted(folder.iterdir())


@pytest.fixture(scope="module")
def make():
    usual = {"sport": "soccer", "size": SIZE, "fps": FPS, "frames": FRAMES}
    return lambda videos, folder, **changes: make_dataset(videos, folder, **usual | changes)


@pytest.fixture(scope="module")
def run(make, videos, tmp_path_factory):
    """A data set; the folder as a kill before each rename would leave it; and the tracker's results."""
    home, made, tracked = tmp_path_factory.mktemp("made"), [], {}

    def remembering(stage):
        def remembered(clip, *others, **options):
            key = stage, getattr(clip, "frames", clip).tobytes()
            if key not in tracked:
                tracked[key] = stage(clip, *others, **options)
            return tracked[key]

        return remembered

    stages = {name: remembering(getattr(process_video, name)) for name in ("screen", "analyse", "separate")}
    with pytest.MonkeyPatch.context() as patch:
        for name, stage in stages.items():
            patch.setattr(process_video, name, stage)
        ruins = states_at_each_rename(home / "data", lambda: made.append(make(videos, home / "data")), home)
    return made[0], ruins, stages


@pytest.fixture
def made(run):
    return run[0]


@pytest.fixture
def tracked(run, monkeypatch):
    """The start of each clip tracked in the test. Frames seen before are not worked through again."""
    starts, stages = [], run[2]

    def analyse(clip, detector, **options):
        starts.append(clip.start)
        return stages["analyse"](clip, detector, **options)

    for name, stage in (stages | {"analyse": analyse}).items():
        monkeypatch.setattr(process_video, name, stage)
    return starts


def contents(folder):
    paths = (path for path in folder.rglob("*") if path.name != ".dataset.lock")
    return {path.relative_to(folder): path.is_file() and path.read_bytes() for path in paths}


def test_play_is_kept_and_the_rest_is_accounted_for(made):
    broadcast = json.loads((made.folder / "dataset.json").read_text())["videos"][0]
    assert [tuple(stretch.values()) for stretch in broadcast["stretches"]] == [
        (0, 9, "0000000"),
        (9, 18, "0000001"),
        (18, 20, "too_short"),
        (20, 29, "close_up"),
        (29, 38, "no_surface"),
        (38, 47, "0000002"),
    ]
    assert made.t7 == made.t8 == {"train": 3, "test": 1, "val": 1}
    assert made.skipped == {"close_up": 0.9, "no_surface": 0.9, "too_short": 0.2}


def test_boxes_backgrounds_and_goals_agree_with_the_drawn_truth(made, matches):
    clips = {}
    for split in ("train", "test", "val"):
        clips |= open_split("t8", made.folder, split).clips
    origins = [(matches[0], 0), (matches[0], 9), *((match, 0) for match in matches[1:])]
    overlaps, recalled, left_over = [], [], []
    for clip, (match, first) in zip(clips.values(), origins, strict=True):
        found, truth = read_boxes(clip.boxes), match.tracks.players
        real, empty = read_clip(clip.video), read_clip(clip.background)
        assert (real.size, real.fps, len(real), len(empty)) == (SIZE, FPS, FRAMES, FRAMES)
        for frame in range(FRAMES):
            pairs = iou(truth.at(first + frame).box[:, None], found.at(frame).box)
            overlaps += pairs.max(axis=0).tolist()
            recalled += (pairs.max(axis=1) > 0.5).tolist()
        players, bare = np.isin(match.mattes(first + 4), truth.ids), match.background(first + 4).astype(int)
        before, after = (np.abs(video.frames[4] - bare)[players].mean() for video in (real, empty))
        left_over.append(after / before)
        for target in clip.targets:
            start = truth.at(first)
            player = start.id[iou(start.box, target.start).argmax()]
            assert iou(truth.of(player).at(first + FRAMES - 1).box[0], target.end) > 0.5
            across = np.diff(match.positions(player)[[first, first + FRAMES - 1], 0]).item()
            assert ("left" if across > 0 else "right") not in target.action
    assert np.mean(overlaps) > 0.7
    assert np.mean(recalled) > 0.7
    assert np.mean(left_over) < 0.3


@pytest.mark.parametrize(
    ("task", "key"), [("t7", "holistic_video_miou_mean"), ("t8", "last_frame_miou_mean")]
)
def test_score_takes_it(made, blob_detector, tmp_path, task, key):
    (every_clip := tmp_path / "all.txt").write_text("".join(f"{number:07}\n" for number in range(5)))
    options = {"split": every_clip, "detector": blob_detector, "exhibits": 0}
    ceiling, frozen = (
        score_method(task, made.folder, baseline=name, **options).summary for name in ("ceiling", "frozen")
    )
    assert (ceiling["evaluated"], frozen["total_videos"]) == (5, 5)
    assert ceiling[key] > frozen[key] + 0.3


@pytest.mark.parametrize("task", ["t7", "t8"])
def test_finetune_takes_it(made, small_wan, blob_detector, tmp_path, monkeypatch, task):
    from counterplay.finetune.job import finetune_lora

    monkeypatch.setenv("COUNTERPLAY_CACHE", str(tmp_path / "cache"))
    done = finetune_lora(
        made.folder,
        tmp_path / "lora",
        task=task,
        model=small_wan,
        size=(32, 16),
        frames=9,
        steps=1,
        detector=blob_detector,
    )
    assert (done.clips, done.lora.is_file()) == (3, True)
    assert np.isfinite(done.loss)


def test_a_run_killed_at_any_rename_ends_the_same_without_redoing_clips(run, make, videos, tracked):
    made, ruins, _ = run
    # The first video takes every kind of step, and tracking the others again would only take time.
    alone = contents(make(videos[0], made.folder.with_name("alone")).folder)
    last = next(
        index for index, ruin in enumerate(ruins) if (ruin / "T8/soccer/splits/test_1000.txt").exists()
    )
    for ruin in ruins[:last]:
        finished = sum(
            path.with_name("goals.json").exists() for path in ruin.glob(".unfinished/*/*/stretch.json")
        )
        tracked.clear()
        assert contents(make(videos[0], ruin).folder) == alone, ruin.name
        assert len(tracked) == 3 - finished


def test_videos_can_be_added_and_a_copy_cannot_leak(made, make, videos, tracked, tmp_path, caplog):
    assert make(videos[:1], tmp_path / "data").t7 == {"train": 3, "test": 0, "val": 0}
    assert "Only 1 of the 3 videos" in caplog.text
    copies = [shutil.copy(videos[0], tmp_path / name) for name in ("renamed.mp4", "copy.mp4")]
    make([*copies, *videos[1:]], tmp_path / "data")
    assert contents(tmp_path / "data") == contents(made.folder)
    assert len(tracked) == 5


def test_bad_videos_are_reported_and_the_rest_go_on(make, videos, tracked, tmp_path):
    (tmp_path / "notes.mp4").write_text("no video")
    with av.open(videos[0]) as file:
        place = list(file.demux())[32].pos
    data = videos[0].read_bytes()
    (tmp_path / "torn.mp4").write_bytes(data[:place] + b"\xff" * 8 + data[place + 8 :])
    bad = [tmp_path / name for name in ("notes.mp4", "absent.mp4", "torn.mp4")]
    made = make([*bad, videos[1]], tmp_path / "data")
    assert list(map(Path, made.failed)) == bad
    assert "cannot be decoded beyond" in made.failed[str(bad[2])]
    assert made.t7 == {"train": 2, "test": 1, "val": 0}
    before = contents(made.folder)
    assert make([*bad, videos[1]], made.folder) == made
    assert contents(made.folder) == before


def test_a_shot_that_breaks_the_tracker_is_skipped(make, videos, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(process_video, "analyse", lambda *_, **__: np.linalg.inv(np.zeros((2, 2))))
    with pytest.raises(CounterplayError, match=r"No clip could be made \(skipped: tracking_failed 0.9 s"):
        make(videos[1], tmp_path)
    assert "b.mp4: skipped the clip at 0.0 s" in caplog.text


def test_a_data_set_of_the_first_release_is_continued_whole(make, videos, tracked, blob_detector, tmp_path):
    """Counterplay 0.1 made it from two drawn matches, and was killed while it moved the second one in."""
    folder = shutil.copytree(Path(__file__).with_name("frozen") / "killed", tmp_path / "data")
    before = {path.read_bytes() for path in folder.rglob("*.mp4")}
    assert make(videos[1], folder, detector=blob_detector).t7 == {"train": 1, "test": 1, "val": 1}
    assert len(tracked) == 1
    for task in ("t7", "t8"):
        old = [clip for split in ("train", "test") for clip in open_split(task, folder, split).clips.values()]
        assert {path.read_bytes() for clip in old for path in (clip.video, clip.background)} == before
        assert all(len(read_boxes(clip.boxes).at(FRAMES - 1)) for clip in old)
    assert not (folder / ".unfinished").exists()
