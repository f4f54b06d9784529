import numpy as np
import pytest
import sqlalchemy as sa

from counterplay.core.errors import StoreError
from counterplay.results import ClipResult
from counterplay.results.comparing import compare

INSTRUMENTS = dict.fromkeys(["detector", "tracker", "embedder", "judge", "lpips"], "usual")


def measured(store, **choice):
    return [table for table in store.leaderboard(**choice) if table.league != "quoted"]


def standings(table):
    return [(row.rank, row.listing.run.name) for row in table.rows]


def test_entries_are_ranked_between_their_unranked_floor_and_ceiling(store, make_run):
    levels = {"floor": 0.1, "a": 0.5, "b": 0.7, "c": 0.5, "d": 0.05, "ceiling": 0.9, "sees_real_clip": 0.95}
    store.add_all(
        make_run(name, [value], kind=name if name[1:] else "entry") for name, value in levels.items()
    )
    fair, apart = measured(store)
    assert standings(fair) == [(None, "ceiling"), (1, "b"), (2, "a"), (2, "c"), (None, "floor"), (4, "d")]
    assert (standings(apart), fair.cautions) == ([(1, "sees_real_clip")], [])
    assert "saw the real clip" in apart.cautions[0]


@pytest.mark.parametrize(
    ("metric", "bearing"),
    [
        ("holistic_video_miou", {"detector", "tracker"}),
        ("idf1", {"detector", "tracker"}),
        ("siglip_sim", {"detector", "tracker", "embedder"}),
        ("goal_accuracy", {"judge"}),
        ("lpips_players", {"lpips"}),
        ("psnr_players", set()),
        ("never_heard_of", set(INSTRUMENTS)),
    ],
)
def test_only_the_instruments_that_bear_on_a_metric_part_its_runs(store, make_run, metric, bearing):
    store.add(make_run("usual", metric=metric, instruments=INSTRUMENTS))
    store.add_all(
        make_run(name, metric=metric, instruments=INSTRUMENTS | {name: "x"}) for name in INSTRUMENTS
    )
    together, *apart = measured(store)
    assert {table.rows[0].listing.run.name for table in apart} == bearing == set(together.differs)
    assert len(together.rows) == 6 - len(bearing)


@pytest.mark.parametrize(
    ("change", "what"),
    [
        ({"split": "val"}, "split"),
        ({"reference": None}, "reference"),
        ({"protocol": "strict-2"}, "protocol"),
        ({"instruments": {"tracker": "other"}}, "tracker"),
        ({"lower_is_better": ["holistic_video_miou"]}, "direction"),
    ],
)
def test_tables_and_comparisons_say_what_differs(store, make_run, change, what):
    store.add_all([make_run("a"), make_run("b", [0, 0, 0], **change)])
    tables = measured(store)
    assert [standings(table) for table in tables] == [[(1, "a")], [(1, "b")]]
    assert all(
        f"differ in {what}." in table.cautions[0] and what in table.shown_conditions for table in tables
    )
    (found,) = store.compare("a", "b")
    assert ([reason.split(":")[0] for reason in found.mismatches], found.better) == ([what], None)


@pytest.mark.parametrize(
    "fields", [{"metric": "lpips_players"}, {"metric": "fvd", "lower_is_better": ["fvd"]}]
)
def test_lower_can_be_better(store, make_run, fields):
    levels = {"high": [0.5, 0.6, 0.7], "low": [0.1, 0.3, 0.3]}
    store.add_all(make_run(name, values, **fields) for name, values in levels.items())
    assert standings(*measured(store)) == [(1, "low"), (2, "high")]
    assert store.compare("high", "low")[0].better == "second"


def test_counts_and_asides_are_kept_but_not_ranked(store, make_run):
    clips = {
        "a": ClipResult("evaluated", {"num_frames": 81, "mine": 1, "hota": 0.5, "holistic_video_miou": 1})
    }
    store.add(
        make_run(clips=clips, summary={"chance": 0.2, "evaluated": 1, "hota_mean": 0.5, "hota_std": 0.0})
    )
    assert [table.metric for table in measured(store)] == ["holistic_video_miou", "hota", "mine"]
    assert store.get(1).clips == clips
    with pytest.raises(StoreError, match=r"'num_frames'\. Choose from: holistic_video_miou, hota, mine"):
        store.leaderboard(metric="num_frames")


def test_the_published_figures_are_quoted_and_never_ranked(store, make_run):
    ours = {"tracker": "counterplay 0.1"}
    store.add(make_run(split="basketball", protocol="official", reference=None, instruments=ours))
    store.add(make_run(task="T8", metric="last_frame_miou"))
    tables = store.leaderboard()
    assert tables[0].conditions["protocol"] == "official rules, our tracker"
    quoted = [
        (
            table.conditions["split"],
            row.listing.run.name[:3],
            row.figure.mean,
            "2605.31529" in row.listing.mark,
        )
        for table in tables
        for row in table.rows
        if table.league == "quoted" and row.rank is None
    ]
    assert quoted == [
        ("basketball", "Wan", 0.513, True),
        ("basketball", "ATI", 0.397, True),
        ("soccer", "Wan", 0.611, True),
        ("basketball", "Wan", 0.344, True),
        ("basketball", "Wan", 0.502, True),
        ("basketball", "Wan", 0.356, False),
        ("basketball", "Mag", 0.314, True),
    ]


def test_a_comparison_counts_what_it_leaves_out(store, make_run):
    store.add_all([make_run("a", [0.5, 0.7, 0.6, 1, 1]), make_run("b", [0.31, 0.5, 0.39])])
    (found,) = store.compare("a", "b")
    assert (found.estimate.mean, found.estimate.count) == (pytest.approx(0.2), 3)
    assert (found.left_out, found.better) == (2, "first")
    assert measured(store)[0].cautions == ["These means cover different numbers of clips."]


def test_comparisons_that_mean_nothing_are_refused_or_flagged(store, make_run):
    store.add_all([make_run(), make_run(task="t8"), make_run(values=[]), make_run(kind="sees_real_clip")])
    with pytest.raises(StoreError, match="runs of t7 and t8"):
        store.compare(1, 2)
    with pytest.raises(StoreError, match="no clip with a metric in common"):
        store.compare(1, 3)
    assert store.compare(1, 4)[0].mismatches == ["only the second saw the real clip"]


def test_the_leaderboard_reads_no_clips(store, make_run):
    store.add(make_run())
    statements = []
    sa.event.listen(
        store._database._engine, "before_cursor_execute", lambda *call: statements.append(call[2])
    )
    assert measured(store)[0].rows[0].figure.mean == pytest.approx(0.5)
    assert "counterplay_figures" in str(statements)
    assert "counterplay_clips" not in str(statements)


def with_gap(make_run, name, values, lost):
    """The clip `lost` is missing: its mIoU is the strict protocol's 0, and it has no PSNR."""
    clips = {
        f"c{at}": ClipResult("evaluated", {"holistic_video_miou": value, "psnr_players": 40 * value})
        for at, value in enumerate(values, start=1)
    }
    return make_run(
        name, clips=clips | {clip: ClipResult("missing", {"holistic_video_miou": 0}) for clip in lost}
    )


def test_a_missing_clip_is_named_and_two_clips_give_no_verdict(store, make_run):
    store.add_all([with_gap(make_run, "a", [0.8, 0.8], []), with_gap(make_run, "b", [0.5, 0.5], ["c2"])])
    miou, psnr = comparison = store.compare("a", "b")
    assert (miou.estimate.mean, miou.by_rule, miou.better) == (pytest.approx((0.3 + 0.8) / 2), 1, None)
    assert (psnr.estimate.mean, psnr.left_out, psnr.better) == (pytest.approx(12), 1, None)
    assert comparison.cautions == [
        "b lacks c2 (1 missing). Scored by the protocol's rule, not measured: holistic_video_miou. "
        "Left out of psnr_players."
    ]


def test_missing_clips_do_not_make_up_the_number_for_a_verdict(store, make_run):
    lost = [f"c{at}" for at in range(3, 21)]
    store.add_all([with_gap(make_run, "a", [0.8] * 20, []), with_gap(make_run, "b", [0.5] * 20, lost)])
    assert [(one.better, one.too_few) for one in store.compare("a", "b")] == [(None, True)] * 2


@pytest.mark.parametrize("count", [2, 3, 5, 10])
@pytest.mark.slow
def test_two_equal_methods_are_told_apart_about_one_time_in_twenty_at_most(make_run, count):
    pairs = np.random.default_rng(count).normal(0.5, 0.1, (300, 2, count))
    verdicts = [compare(make_run("a", one), make_run("b", other))[0].better for one, other in pairs]
    assert np.mean([better is not None for better in verdicts]) < 0.08


@pytest.mark.parametrize(
    ("task", "metric", "words"),
    [
        ("t5", "brier_score", "question counts as certain and wrong,"),
        ("t6", "avg_final", "report counts as 1,"),
        ("t3", "query_rank", "query counts as last among"),
        ("mine", "flicker", "clip counts as the value that its run gives it"),
    ],
)
def test_what_a_lost_item_counts_as_depends_on_the_metric(store, make_run, task, metric, words):
    store.add(make_run(task=task, clips={"0": ClipResult("failed", {metric: 1})}))
    assert words in measured(store)[0].cautions[0]


def test_leaving_out_a_bad_clip_wins_no_rank(store, make_run):
    store.add_all([with_gap(make_run, "all", [0.8, 0.2], []), with_gap(make_run, "best", [0.8, 0.2], ["c2"])])
    miou, psnr = measured(store)
    assert standings(miou) == [(1, "all"), (2, "best")]
    assert miou.cautions == ["A failed or missing clip counts as 0, by the strict protocol's rule."]
    assert standings(psnr) == [(1, "all"), (None, "best")]
    assert [row.figure.mean for row in psnr.rows] == [20, 32]
    assert "no rank" in psnr.cautions[-1]


def test_a_metric_that_one_run_lacks_is_named(store, make_run):
    store.add_all([with_gap(make_run, "a", [0.8], []), with_gap(make_run, "b", [0.8], ["c1"])])
    assert store.compare("b", "a").cautions[-1] == "Only a has psnr_players."
    with pytest.raises(StoreError, match="no clip with psnr_players in common"):
        store.compare("a", "b", metric=["holistic_video_miou", "psnr_players"])
