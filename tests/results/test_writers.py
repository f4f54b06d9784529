"""Many processes on one store, and processes that die."""

import multiprocessing
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from threading import Barrier

import pytest
import sqlalchemy as sa

from counterplay.results import ClipResult, Store, schema
from tests.support.store_writer import CLIPS, write_runs

pytestmark = pytest.mark.slow

#: Each writer is forked from one process that has imported the store, which takes longer than its work.
PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(
    [
        "counterplay.results.store",
        "alembic.command",
        "scipy.stats",
        "sqlalchemy.dialects.postgresql.psycopg",
        "psycopg",
    ]
)


@contextmanager
def writers(url, *jobs):
    """A process for each (name, runs, statement to die after), all let go at the same moment."""
    with ExitStack() as stack:
        start, processes = PROCESSES.Barrier(len(jobs)), []
        for job in jobs:
            ids = PROCESSES.SimpleQueue()
            processes.append(process := PROCESSES.Process(target=write_runs, args=(start, ids, url, *job)))
            process.start()
            process.ids = ids
            stack.callback(process.kill)
        yield processes


def finish(process):
    process.join(timeout=120)
    return [process.ids.get() for _ in iter(process.ids.empty, True)]


def assert_whole(store, expected):
    """`expected` has the name and the value of each id. No table may hold a row more or less."""
    assert {one.id: (one.run.name, one.figures["m"].mean) for one in store.list()} == expected
    for run_id, (name, value) in expected.items():
        run = store.get(run_id)
        assert [(clip.note, clip.values) for clip in run.clips.values()] == [(name, {"m": value})] * CLIPS
        assert run.exhibits == {"0": name.encode()}
    with store._database.transaction() as connection:
        for table, each in ((schema.clips, CLIPS), (schema.figures, 1), (schema.exhibits, 1)):
            assert connection.scalar(sa.select(sa.func.count()).select_from(table)) == each * len(expected)


def test_eight_writers_open_a_new_store_at_once_while_a_ninth_is_killed(url):
    names = [f"writer {index}" for index in range(8)]
    victim = ("victim", 1, "INSERT INTO counterplay_clips")
    with writers(url, victim, *((name, 10, "") for name in names)) as processes:
        lost, *kept = map(finish, processes)
    assert [process.exitcode for process in processes] == [-signal.SIGKILL] + [0] * 8
    expected = {
        run_id: (name, value)
        for name, ids in zip(names, kept, strict=True)
        for value, run_id in enumerate(ids)
    }
    assert (lost, len(expected)) == ([], 80)
    assert_whole(Store(url), expected)


def test_a_writer_killed_at_any_step_leaves_no_half_store_and_no_half_run(url):
    def kill_after(statement):
        with writers(url, ("victim", 1, statement)) as (process,):
            assert (finish(process), process.exitcode) == ([], -signal.SIGKILL)

    kill_after("CREATE TABLE counterplay_clips")
    with writers(url, ("first", 1, "")) as (process,):
        (first,) = finish(process)
    for table in ("runs", "figures", "clips", "exhibits"):
        kill_after(f"INSERT INTO counterplay_{table}")
        if table == "clips" and "://" not in url:
            assert Path(url).stat().st_size > 10**7, "half a run should have reached the file"
        assert_whole(Store(url, create=False), {first: ("first", 0)})
    with writers(url, ("last", 1, "")) as (process,):
        (last,) = finish(process)
    assert_whole(Store(url), {first: ("first", 0), last: ("last", 0)})


def test_writers_of_the_same_work_make_one_run_with_all_their_metrics(url, make_run):
    """Each has its own connection, as another process would, and reads while the others merge."""
    metrics, start = [f"metric{index}" for index in range(8)], Barrier(8)

    def write(metric):
        clips = {str(at): ClipResult("evaluated", {"hota": at / 50, metric: at}) for at in range(50)}
        start.wait()
        store = Store(url)
        run_id = store.add(make_run(clips=clips))
        return run_id, len(store.get(run_id).clips)

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(write, metrics)) == [(1, 50)] * 8
    (listing,) = Store(url).list()
    assert listing.figures.keys() == {"hota", *metrics}
