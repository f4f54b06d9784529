import json
import os
import shutil
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from counterplay import CounterplayError
from counterplay.datasets import layout as layout_module
from counterplay.datasets.layout import opened
from counterplay.datasets.manifest import SPLITS, DatasetManifest, DatasetSettings, Stretch, Video
from counterplay.datasets.process_video import BACKGROUND, BOXES, CLIP, GOALS, stretch_folder
from counterplay.io.svi.captions import Caption, Target, write_captions
from counterplay.io.svi.tasks import TRACKS_TASK

GOAL = Caption("Go.", (Target(np.array([0.1, 0.1, 0.2, 0.3]), np.array([0.5, 0.1, 0.6, 0.3])),))


def empty():
    return DatasetManifest(settings=DatasetSettings("soccer", (64, 64), 15, 9), detector="blobs")


def extended(manifest, count):
    video = Video(name="match.mp4", digest=f"{len(manifest.videos):x}".ljust(64, "f"))
    manifest.videos.append(video)
    manifest.extend(video, [Stretch(first=9 * index, stop=9 * index + 9) for index in range(count)])
    return video


def add(folder, count):
    """A video whose second clip has no goal."""
    with opened(folder, empty()) as layout:
        video = extended(layout.manifest, count)
        for index, stretch in enumerate(video.stretches):
            place = stretch_folder(layout.work_folder(video), stretch.first)
            place.mkdir(parents=True)
            for name in (CLIP, BACKGROUND, BOXES):
                (place / name).write_text(f"{name} {stretch.clip}")
            write_captions(place / GOALS, {} if index == 1 else {"clip": GOAL})
        layout.save()
        layout.publish(video)


def listed(folder, task, name):
    return [int(clip) for clip in (folder / task / "soccer/splits" / f"{name}.txt").read_text().split()]


@pytest.mark.parametrize("seed", range(5))
def test_three_videos_fill_the_splits_and_many_come_to_their_shares(seed):
    manifest, counts = empty(), np.random.default_rng(seed).integers(1, 12, 60)
    assert extended(manifest, 0).split is None
    assert [extended(manifest, count).split for count in counts][:3] == ["train", "test", "val"]
    clips = [manifest.clips_in(split) for split in SPLITS]
    assert sorted(int(clip) for split in clips for clip in split) == list(range(counts.sum()))
    assert [len(split) / counts.sum() for split in clips] == pytest.approx([0.8, 0.1, 0.1], abs=0.04)


def test_a_bucket_is_the_id_over_the_size_of_the_first(tmp_path, monkeypatch):
    monkeypatch.setattr(layout_module, "_CLIPS_IN_A_BUCKET", 3)
    add(tmp_path, 4)
    add(tmp_path, 3)
    for task, kind in product(("T7", "T8"), ("clips", "backgrounds", "bboxes")):
        home = tmp_path / task / "soccer" / kind
        files, size = list(home.glob("*/*")), len(list((home / "00").iterdir()))
        assert [file.parent.name for file in files] == [f"{int(file.stem) // size:02d}" for file in files]
        assert len(files) == 7
    assert (listed(tmp_path, "T7", "train"), listed(tmp_path, "T8", "train")) == ([0, 1, 2, 3], [0, 2, 3])


def test_a_short_test_list_spreads_over_the_match_and_stays_once_full(tmp_path, monkeypatch):
    monkeypatch.setattr(layout_module, "TRACKS_TASK", replace(TRACKS_TASK, test_sizes=(3,)))
    for count in (1, 6, 7, 56, 2):
        add(tmp_path, count)
    assert listed(tmp_path, "T7", "test") == [*range(1, 7), 70, 71]
    assert listed(tmp_path, "T7", "test_3") == [1, 3, 5]


@pytest.mark.parametrize("has_links", [True, False])
def test_the_tasks_share_their_files_where_the_disk_can(tmp_path, monkeypatch, has_links):
    def refuse(*_):
        raise PermissionError

    if not has_links:
        monkeypatch.setattr(os, "link", refuse)
    add(tmp_path, 1)
    first, second = tmp_path.glob("T?/soccer/clips/00/0000000.mp4")
    assert first.read_text() == second.read_text() == "clips.mp4 0000000"
    assert first.samefile(second) == has_links


def test_the_users_changes_outlast_new_videos(tmp_path):
    for count in (3, 1, 1):
        add(tmp_path, count)
    captions = tmp_path / "T8/soccer/captions.json"
    entries = json.loads(captions.read_text())
    entries["0000000"] |= {"refined_instruction": "Müller shoots.", "note": "checked"}
    captions.write_text(json.dumps(entries, ensure_ascii=False), "utf-8-sig")
    (tmp_path / "T7/soccer/splits/train.txt").write_bytes(b"\xef\xbb\xbf# good ones\r\n0000002")
    add(tmp_path, 1)
    assert (tmp_path / "T7/soccer/splits/train.txt").read_text() == "# good ones\n0000002\n0000005\n"
    assert json.loads(captions.read_text()) == entries | {"0000005": entries["0000002"]}


def test_a_second_run_into_the_folder_is_turned_away(tmp_path):
    with opened(tmp_path, empty()), pytest.raises(CounterplayError, match="Another run is writing"):
        add(tmp_path, 1)
    add(tmp_path, 1)
    assert listed(tmp_path, "T7", "train") == [0]


@pytest.mark.parametrize(
    "name", ["T7/soccer/clips/00/0000002.mp4", "T8/soccer/bboxes/00/0000001.txt", "T8/soccer/backgrounds/00"]
)
def test_a_file_in_the_way_of_a_new_clip_stays_and_the_clips_wait(tmp_path, name):
    add(tmp_path, 1)
    mine = tmp_path / name
    shutil.rmtree(mine, ignore_errors=True)
    mine.write_text("mine")
    with pytest.raises(CounterplayError, match=f"already holds {name}"):
        add(tmp_path, 2)
    assert (mine.read_text(), listed(tmp_path, "T7", "test")) == ("mine", [])
    mine.unlink()
    add(tmp_path, 0)
    assert listed(tmp_path, "T7", "test") == [1, 2]
    assert len(list(tmp_path.glob("T?/soccer/*/00/000000[12].*"))) == 12


def test_other_files_in_the_folder_stay(tmp_path):
    def plant(*names):
        for path in (tmp_path / name for name in names):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text("mine")
            yield path

    mine = [*plant("notes.md", ".unfinished/notes.md", "videos/a.mp4")]
    add(tmp_path, 1)
    mine += plant("T7/soccer/clips/00/0000000.mp4", "T7/soccer/splits/good.txt", "T8/tennis/captions.json")
    add(tmp_path, 1)
    assert [path.read_text() for path in mine] == ["mine"] * 6
