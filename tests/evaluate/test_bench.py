"""`bench` in one process."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from counterplay import CounterplayError, run_benchmark, score_method
from counterplay.evaluate.bench_folders import BenchFolder
from tests.support.witness import Journal

pytestmark = pytest.mark.slow


@pytest.fixture
def journal(tmp_path):
    return Journal(tmp_path / "journal")


@pytest.fixture
def bench(trials, journal, blob_detector, tmp_path, monkeypatch):
    shutil.copytree(trials / "data", tmp_path / "data")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(trials / "plugins")
    monkeypatch.setenv("COUNTERPLAY_CACHE", str(trials / "cache"))

    def run(*clips, **options):
        Path("ids.txt").write_text("\n".join(clips))
        options |= {"generator": "witness", "settings": {"journal": journal.folder}, "split": "ids.txt"}
        return run_benchmark("t7", "data", "videos", detector=blob_detector, **options)

    return run


@pytest.mark.thorough
def test_each_bad_clip_fails_with_its_reason_and_is_tried_again(bench, journal):
    Path("data/T7/soccer/clips/00.mp4").write_text("broken")
    Path("data/T7/soccer/backgrounds/01.mp4").unlink()
    journal.order("raise", "02").touch()
    run = bench("00", "01", "02", "03")
    assert [clip.status for clip in run.clips.values()] == ["failed"] * 3 + ["evaluated"]
    for clip, words in {"00": "00.mp4", "01": "backgrounds/", "02": "RuntimeError: out of memory"}.items():
        assert words in run.clips[clip].note
    assert len(journal.pids("loaded")) == 1

    journal.order("raise", "02").unlink()
    assert bench("02", "03").summary["evaluated"] == 2
    assert [len(journal.begun(clip)) for clip in ("02", "03")] == [2, 1]


def test_the_request_leads_to_no_later_frame(bench, monkeypatch):
    requests = []
    monkeypatch.setattr("witness.Witness.generate", lambda self, request: requests.append(request) or [])
    with pytest.raises(CounterplayError, match="gave no frames"):
        bench("00")
    assert requests[0].scene is requests[0].first_frame.base is None


def test_a_second_run_on_the_folder_is_refused(bench):
    with BenchFolder(Path("videos")).for_this_run(), ThreadPoolExecutor(1) as other:
        error = other.submit(bench, "00").exception()
    assert "Another run" in str(error)


@pytest.mark.parametrize("inside", ["clips", "backgrounds/mine", "bboxes"])
def test_videos_are_not_written_among_the_real_ones(bench, inside):
    before = sorted(Path("data").rglob("*"))
    with pytest.raises(CounterplayError, match="among the data set's own files"):
        run_benchmark("t7", "data", f"data/T7/soccer/{inside}", generator="frozen")
    assert sorted(Path("data").rglob("*")) == before


@pytest.mark.parametrize("command", ["bench", "score"])
def test_a_clip_without_a_caption_stops_the_run_before_any_work(bench, command):
    home = shutil.copytree("data/T7/soccer", Path("data/T8/soccer"))
    (home / "captions.json").write_text('{"00": {}}')
    Path("ids.txt").write_text("00\n1\n")
    # No such detector exists, so any work would end in another error.
    options = {"split": "ids.txt", "detector": "absent/"}
    with pytest.raises(CounterplayError, match=r"captions.json has no clip 1\..*leading zeros"):
        if command == "bench":
            run_benchmark("t8", "data", "videos", generator="frozen", **options)
        else:
            score_method("t8", "data", baseline="frozen", **options)
    assert not Path("videos").exists()
