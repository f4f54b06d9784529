"""One real local Ray with two workers, which all these tests share."""

import json
import logging
import os
import signal
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from counterplay import make_dataset, run_benchmark, score_method
from counterplay.cluster import Job, open_workers
from counterplay.core.errors import ClusterError, OutputError
from counterplay.drawn import DrawnMatch
from counterplay.evaluate import goals
from counterplay.io.video import write_video
from tests.support.bench_trials import CLIPS
from tests.support.witness import Journal

pytestmark = pytest.mark.ray
ray = pytest.importorskip("ray")


@pytest.fixture(scope="module")
def pool(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COUNTERPLAY_CACHE", str(tmp_path_factory.mktemp("cache")))
        with open_workers(2) as pool:
            list(pool.map(Job(), [0], "Starting Ray, outside any one test's environment"))
            yield pool


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    """Call it to forget all that is remembered."""

    def choose(name):
        monkeypatch.setenv("COUNTERPLAY_CACHE", str(tmp_path / name))

    choose("cache")
    return choose


class Grumbling(Job):
    def work(self, read):
        if read == "full":
            raise OutputError("The disk is full.")
        logging.getLogger("counterplay.test").warning("Hm.")
        return read * 2


def test_warnings_and_errors_reach_the_driver_as_they_were(pool, caplog):
    assert list(pool.map(Grumbling(), range(9), "")) == list(range(0, 18, 2))
    assert caplog.messages == ["Hm."]
    with pytest.raises(OutputError, match=r"^The disk is full\.$"):
        list(pool.map(Grumbling(), ["full"], ""))


def test_score_is_the_same(pool, trials, blob_detector, cache, tmp_path):
    (tmp_path / "ids.txt").write_text("00\n01\n")
    options = {"baseline": "cutout", "metrics": ["tracking"], "detector": blob_detector, "exhibits": 0}
    options["split"] = str(tmp_path / "ids.txt")
    shared = score_method("t7", trials / "data", workers=pool, **options)
    cache("other")
    assert shared == score_method("t7", trials / "data", **options)
    assert shared.summary["hota_mean"] > 0.3


@dataclass
class Diarist:
    diary: Path
    name = "diarist"

    def answer(self, question, frames):
        with self.diary.open("a") as diary:
            diary.write(f"{os.getpid()}\n")
        return "B"


def test_a_judge_is_asked_by_the_workers_alone(pool, trials, blob_detector, tmp_path, monkeypatch):
    judge = Diarist(tmp_path / "diary")
    monkeypatch.setattr(goals, "load_judge", lambda name, model: judge)
    box = {"x1": 0.4, "y1": 0.4, "x2": 0.5, "y2": 0.6}
    caption = {"player_specifications": [{"start_bbox": box, "end_bbox": box}]}
    (tmp_path / "captions.json").write_text(json.dumps({"00": caption, "01": caption}))
    turn = {"from": "human", "value": "<image>\nWhich?\nA: This\nB: That"}
    asked = [
        {"id": f"{clip}_player0", "conversations": [turn, {"from": "gpt", "value": gold}]}
        for clip, gold in (("00", "A"), ("01", "B"))
    ]
    (tmp_path / "Q1.json").write_text(json.dumps(asked))
    options = {"videos": trials / "data/T7/soccer/clips", "judge": "any", "questions": tmp_path / "Q1.json"}
    run = score_method(
        "t8", tmp_path / "captions.json", detector=blob_detector, workers=pool, exhibits=0, **options
    )
    assert run.summary["micro_accuracy"] == 0.5
    assert [int(pid) != os.getpid() for pid in judge.diary.read_text().split()] == [True, True]


@pytest.mark.thorough
def test_one_match_shared_among_workers_gives_the_same_data_set(pool, blob_detector, tmp_path):
    write_video(tmp_path / "match.mp4", DrawnMatch(size=(416, 240), fps=10, frames=20).frames(), 10)

    def made(folder, workers):
        options = {"sport": "soccer", "size": (416, 240), "fps": 10, "frames": 9, "detector": blob_detector}
        assert make_dataset(tmp_path / "match.mp4", folder, workers=workers, **options).t7["train"] == 2
        return {path.relative_to(folder): path.is_file() and path.read_bytes() for path in folder.rglob("*")}

    assert made(tmp_path / "shared", pool) == made(tmp_path / "alone", None)


@pytest.mark.thorough
def test_a_clip_that_kills_every_worker_fails_alone(pool, trials, blob_detector, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(trials / "plugins")
    (journal := Journal(tmp_path / "journal")).order("die", "01").touch()
    options = {"generator": "witness", "settings": {"journal": journal.folder}, "detector": blob_detector}
    run = run_benchmark("t7", trials / "data", tmp_path / "videos", workers=pool, **options)
    assert [clip for clip in CLIPS if run.clips[clip].status != "evaluated"] == ["01"]
    assert (run.clips["01"].status, len(journal.begun("01"))) == ("failed", 3)
    assert "worker died 3 times" in run.clips["01"].note


class TooLarge(Job):
    def load(self):
        os.kill(os.getpid(), signal.SIGKILL)


@pytest.mark.thorough
def test_models_that_no_worker_survives_end_the_run(pool):
    with pytest.raises(ClusterError, match="fewer `workers=`"):
        list(pool.map(TooLarge(), [0], ""))


@pytest.mark.parametrize(
    ("nodes", "count", "expected"),
    [
        ([{"CPU": 32, "GPU": 4}, {"CPU": 8}, {"CPU": 14, "GPU": 2}], None, (6, 7, 1)),
        ([{"CPU": 6, "GPU": 2}], 6, (6, 1, 0.3333)),
        ([{"CPU": 16}, {"CPU": 8}, {}], None, (2, 8, 0)),
        ([{"CPU": 2}], 4, (4, 0.5, 0)),
    ],
)
def test_every_worker_asks_for_a_share_that_fits(nodes, count, expected):
    from counterplay.cluster.pool import shares

    workers, cpus, gpus = expected
    assert shares(nodes, count) == [{"num_cpus": cpus, "num_gpus": gpus}] * workers


JOINING = """
import sys
from counterplay.cluster import Job, open_workers
with open_workers(cluster=sys.argv[1]) as pool:
    print(list(pool.map(Job(), "abc", "")), file=sys.__stdout__)
"""


def test_another_process_joins_by_address_and_leaves_the_cluster_running(pool):
    for worker in pool._workers:  # they hold all the CPUs
        worker.stop()
    command = [sys.executable, "-c", JOINING, ray.get_runtime_context().gcs_address]
    joined = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert joined.stdout == "['a', 'b', 'c']\n", joined.stderr
    assert [node["Alive"] for node in ray.nodes()] == [True]
