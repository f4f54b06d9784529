"""The `bench` command on a real local Ray, in processes of its own."""

import sys

import pytest

from tests.support.bench_trials import CLIPS, Trial

pytestmark = pytest.mark.ray
pytest.importorskip("ray")

WITH_BLOBS = """
from counterplay.cli import main
from counterplay.trackers import detectors
from tests.conftest import BlobDetector
detectors.HubDetector = lambda name, device: BlobDetector()
main()
"""


@pytest.fixture(scope="module")
def trial(trials):
    return lambda name: Trial(trials, name, (sys.executable, "-c", WITH_BLOBS), "blobs")


@pytest.fixture(scope="module")
def alone(trial):
    (alone := trial("alone")).run()
    (run,) = alone.stored()
    assert len({clip.values["holistic_video_miou"] for clip in run.clips.values()}) == len(CLIPS)
    return alone


@pytest.mark.thorough
def test_two_workers_store_what_one_process_does_and_keep_to_loopback(trial, alone):
    answer = (two := trial("two")).run("--workers", "2")
    assert answer["summary"]["evaluated"] == len(CLIPS)
    assert (two.stored(), two.videos()) == (alone.stored(), alone.videos())

    loaded = two.journal.pids("loaded")
    assert len(loaded) == len(set(loaded)) <= 2
    assert two.driver.pid not in loaded
    assert [len(two.journal.begun(clip)) for clip in CLIPS] == [1] * len(CLIPS)
    assert two.addresses
    assert two.beyond_loopback() == two.orphans() == []


@pytest.mark.thorough
def test_a_killed_worker_and_a_killed_driver_lose_no_clip_and_count_none_twice(trial, alone):
    killed = trial("killed")
    finished = {clip: killed.journal.begun(clip) for clip in killed.interrupt()}
    assert len(finished[CLIPS[1]]) == 2
    assert CLIPS[-1] not in finished
    assert killed.stored() == killed.orphans() == []

    killed.run("--workers", "2")
    assert (killed.stored(), killed.videos()) == (alone.stored(), alone.videos())
    assert {clip: killed.journal.begun(clip) for clip in finished} == finished
    assert list(killed.folder.glob("videos/**/.draft-*")) == killed.orphans() == []
