"""What Counterplay 0.1 stored: repeats, keys, a judge's URL, and figures of what was never measured."""

import json
from datetime import UTC, datetime
from pathlib import Path

import pytest
import sqlalchemy as sa
from alembic import command
from alembic.config import Config

from counterplay.results import ClipResult, Run, Store, read_runs

KEY = "sk-planted-4f9a1c77b2"
MIOU = "last_frame_miou"
HEAD = {"task": "t8", "split": "test", "protocol": "strict-1", "kind": "entry", "generator": "wan"}
BOXES = {
    "name": "wan",
    "settings": {"api_key": KEY, "seed": 0},
    "instruments": {"tracker": "ours"},
    "summary": {},
    "notes": [f"Clip c2 failed: {KEY} is over its quota"],
    "clips": {
        "c1": {"status": "evaluated", "values": {MIOU: 0.8}},
        "c2": {"status": "failed", "values": {MIOU: 0.0}, "note": f"{KEY} is over its quota"},
    },
}
FULL = BOXES | {
    "settings": {},
    "instruments": {
        "tracker": "ours",
        "footage": "f",
        "judge": "qwen at http://gpu1:8000/v1",
        "questions": "q",
    },
    "summary": {"psnr_players_mean": 15.0, "psnr_background_mean": 20.0},
    "notes": [],
    "clips": {
        "c1": {
            "status": "evaluated",
            "values": {MIOU: 0.8, "psnr_players": 30.0, "psnr_background": 40.0, "goal_accuracy": 1.0},
        },
        "c2": {
            "status": "missing",
            "values": {MIOU: 0.0, "psnr_players": 0.0, "psnr_background": 0.0, "goal_accuracy": 0.0},
        },
    },
}


def write_store(url, runs):
    """In the tables of the first revision."""
    if "://" not in url:
        Path(url).parent.mkdir()
    address = url.replace("://", "+psycopg://") if "://" in url else f"sqlite:///{url}"
    with sa.create_engine(address, poolclass=sa.NullPool).begin() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", "counterplay.results:migrations")
        command.upgrade(config, "1")
        (tables := sa.MetaData()).reflect(connection)
        for run_id, run in enumerate(runs, start=1):
            head = HEAD | {
                "created": datetime(2026, 1, run_id, tzinfo=UTC),
                "iou_over_time": [],
                "lower_is_better": [],
            }
            head |= {key: value for key, value in run.items() if key != "clips"}
            connection.execute(tables.tables["counterplay_runs"].insert(), head)
            for at, (name, clip) in enumerate(run["clips"].items()):
                row = {"run_id": run_id, "position": at, "clip": name, "status": clip["status"]}
                row |= {"metrics": clip["values"], "weights": {}, "note": clip.get("note")}
                connection.execute(tables.tables["counterplay_clips"].insert(), row)


def read_json(folder, *runs):
    document = {"format": "counterplay-results", "version": 1, "runs": [HEAD | run for run in runs]}
    (folder / "runs.json").write_text(json.dumps(document))
    return read_runs(folder / "runs.json")


def rival():
    values = {MIOU: 0.5, "psnr_players": 20.0, "psnr_background": 20.0, "goal_accuracy": 1.0}
    clips = dict.fromkeys(["c1", "c2"], ClipResult("evaluated", values))
    return Run(name="rival", instruments=FULL["instruments"] | {"judge": "qwen"}, clips=clips, **HEAD)


def test_an_old_store_keeps_every_run_but_ranks_each_work_once_and_compares_all_its_metrics(url):
    write_store(url, [BOXES, FULL, BOXES])
    store = Store(url, create=False)
    assert store.add(rival()) == 4
    assert [(one.id, one.run.created.day) for one in store.list()[:3]] == [(1, 1), (2, 2), (3, 3)]
    tables = {table.metric: table for table in store.leaderboard() if table.league == "measured"}
    assert ([row.listing.id for row in tables[MIOU].rows], tables[MIOU].repeats) == ([4, 2], [1, 3])
    assert [row.listing.id for row in tables["goal_accuracy"].rows] == [4, 2]
    differences = {one.metric: (one.estimate.mean, one.mismatches) for one in store.compare("wan", "rival")}
    assert differences == {
        MIOU: (pytest.approx(-0.1), []),
        "goal_accuracy": (-0.5, []),
        "psnr_players": (10, []),
        "psnr_background": (20, []),
    }
    assert store.get(2).summary["psnr_players_mean"] == 30


def test_an_old_stores_key_is_neither_shown_nor_left_in_it(url, tmp_path):
    write_store(url, [BOXES])
    store = Store(url)
    assert store.get(1).settings == {"api_key": "***", "seed": 0}
    assert store.get(1).clips["c2"].note == "*** is over its quota"
    with store._database.transaction() as connection:
        rows = [
            connection.exec_driver_sql(f"SELECT * FROM counterplay_{part}").all()
            for part in ("runs", "clips")
        ]
    assert KEY not in str([list(map(tuple, part)) for part in rows])
    store.report(tmp_path / "report.html")
    assert not [path for path in tmp_path.rglob("*.*") if KEY.encode() in path.read_bytes()]


def test_an_old_export_imports_as_one_run_without_its_key(store, tmp_path):
    runs = read_json(tmp_path, BOXES, FULL, BOXES)
    assert KEY not in str([vars(run) for run in runs])
    assert store.add_all(runs) == [1, 1, 1]
    assert store.list()[0].figures["psnr_players"].mean == 30


def test_a_cropped_videos_old_picture_figures_are_ranked_apart(store, tmp_path):
    store.add_all([*read_json(tmp_path, FULL | {"settings": {"fit": "crop"}}), rival()])
    apart = [one.metric for one in store.compare(1, 2) if one.mismatches]
    assert apart == ["psnr_players", "psnr_background"]


@pytest.mark.parametrize(("unparsed", "is_kept"), [(3, False), (2, True)])
def test_a_judge_whose_replies_were_all_unread_has_no_accuracy(tmp_path, unparsed, is_kept):
    summary = {"micro_accuracy": 0.0, "total_count": 4, "unparsed": unparsed, "questions_missing": 1}
    (run,) = read_json(tmp_path, FULL | {"summary": summary})
    assert ("micro_accuracy" in run.summary, "goal_accuracy" in run.clips["c1"].values) == (is_kept, is_kept)


def test_a_metric_or_clip_that_is_named_like_a_secret_keeps_its_figures(store, make_run):
    clips = {"token": ClipResult("evaluated", {"api_key": 0.5}, note="Fine.")}
    run = make_run(task="t1", clips=clips, summary={"password": 0.25}, notes=["token", "Two notes."])
    assert store.get(store.add(run)) == run
