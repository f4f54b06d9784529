"""The same work is one run, and different work never is."""

import random
from dataclasses import replace

import pytest

from counterplay.results import ClipResult

MIOU = "holistic_video_miou"
USUAL = {
    "generator": "wan",
    "settings": {"seed": 0},
    "instruments": {"tracker": "ours"},
    "fingerprints": {"videos": "v1", "generator": "g1"},
}


@pytest.fixture
def run(make_run):
    return make_run("wan", **USUAL)


def plus(run, metric, values=(0.1, 0.5, 0.6), **instruments):
    clips = {
        name: replace(clip, values=clip.values | {metric: value})
        for (name, clip), value in zip(run.clips.items(), values, strict=True)
    }
    return replace(run, clips=clips, instruments=run.instruments | instruments)


def rows(store, metric):
    tables = [table for table in store.leaderboard(metric=metric) if table.league != "quoted"]
    return [[row.listing.id for row in table.rows] for table in tables]


def test_later_metrics_are_added_and_nothing_else_changes(store, run):
    store.add(replace(run, notes=["No LPIPS is reported."], exhibits={"0000000": b"film"}))
    created = store.get(1).created
    later = replace(plus(run, "lpips_players", lpips="alex"), generator=None, settings={"seed": "0"})
    assert [store.add(one) for one in (later, run, later)] == [1, 1, 1]
    expected = replace(plus(run, "lpips_players", lpips="alex"), exhibits={"0000000": b"film"})
    assert (store.get(1), store.get(1).created) == (expected, created)
    assert store.list()[0].figures["lpips_players"].mean == pytest.approx(0.4)


@pytest.mark.parametrize(
    "change",
    [
        {"name": "other"},
        {"task": "t8"},
        {"split": "val"},
        {"reference": "xyz"},
        {"protocol": "official"},
        {"kind": "sees_real_clip"},
        {"generator": "ati"},
        {"settings": {"seed": 1}},
        {"instruments": {"tracker": "theirs"}},
        {"instruments": {"tracker": "ours", "detector": "yolo"}},
        {"fingerprints": {"videos": "v2"}},
        {"fingerprints": {"videos": "v1", "generator": "g2"}},
        {"lower_is_better": [MIOU]},
        {"values": (0.9, 0.4, 0.2)},
        {"values": (0.2, 0.4)},
        {"metric": "hota", "fingerprints": {}},
    ],
    ids=str,
)
def test_different_work_stays_apart(store, make_run, run, change):
    other = make_run(**{"name": "wan", **USUAL, **change})
    assert store.add_all([run, other, run, other]) == [1, 2, 1, 2]
    assert (store.get(1), store.get(2)) == (run, other)


@pytest.mark.parametrize(("shift", "ids"), [(1e-7, [1, 1]), (1e-5, [1, 2])])
def test_a_rescored_run_stays_one_run_if_its_ssim_differs_only_by_rounding(store, run, shift, ids):
    stored, rescored = (plus(run, "ssim_players", (0.1 + by, 0.5 - by, 0.6)) for by in (0, shift))
    assert store.add_all([stored, rescored]) == ids
    assert store.get(1) == stored


def test_a_run_without_figures_is_kept_once_too(store, make_run):
    failed = make_run(clips={"a": ClipResult("failed")})
    assert store.add_all([failed, failed, make_run(clips={"b": ClipResult("failed")})]) == [1, 1, 2]


def test_two_judges_give_two_runs_but_one_row_for_the_boxes_and_hide_no_metric(store, run):
    first = plus(plus(run, "psnr_players", footage="f"), "goal_accuracy", judge="a")
    second = plus(run, "goal_accuracy", (1, 1, 0), judge="b")
    assert store.add_all([first, second, replace(first, name="rival")]) == [1, 2, 3]
    assert (rows(store, MIOU), rows(store, "goal_accuracy")) == ([[1, 3]], [[1, 3], [2]])
    mismatches = {one.metric: one.mismatches for one in store.compare(2, "rival")}
    assert mismatches == {MIOU: [], "goal_accuracy": ["judge: b against a"], "psnr_players": []}


def test_a_mended_judges_answers_take_the_place_of_its_failures(store, run):
    broken = replace(plus(run, "goal_accuracy", (0, 0, 1), judge="a"), summary={"questions_failed": 2})
    mended = replace(plus(run, "goal_accuracy", (1, 1, 1), judge="a"), summary={"questions_failed": 0})
    mended.clips["0000000"].replies["Q1"] = "Answer: D"
    assert store.add_all([broken, mended]) == [1, 1]
    assert store.get(1) == mended


def test_a_completed_run_never_keeps_metrics_of_its_gaps(store, run):
    clips = run.clips | {"0000002": ClipResult("failed", {MIOU: 0})}
    partial = replace(run, clips=clips, fingerprints={"videos": "v0", "generator": "g1"})
    assert store.add_all([plus(partial, "hota", (0.5, 0.5, 0)), run]) == [1, 2]


@pytest.mark.parametrize("seed", range(3))
def test_in_any_order_each_work_is_one_run_with_all_that_was_measured_of_it(store, make_run, seed):
    chance, measured, ids = random.Random(seed), {}, {}
    for _ in range(15):
        work, extra = chance.randrange(3), chance.sample(["hota", "mota", "idf1"], chance.randrange(3))
        run = make_run(fingerprints={"videos": str(work)})
        for metric in extra:
            run = plus(run, metric, [work] * 3)
        run_id = store.add(run)
        assert ids.setdefault(work, run_id) == run_id
        measured.setdefault(run_id, {MIOU: 0.5}).update(dict.fromkeys(extra, work))
    found = {one.id: {key: figure.mean for key, figure in one.figures.items()} for one in store.list()}
    assert (found, len(found)) == (measured, len(ids))
