import json
import re
from pathlib import Path

import pytest

from counterplay.core.errors import StoreError
from counterplay.results import Store, read_runs
from counterplay.results.documents import to_json
from counterplay.results.figures import Tally

ROOT = Path(__file__).parents[2]
COLUMNS = {
    "t7": ["holistic_video_miou", "avg_frame_miou", "total_pairs", "num_frames", "num_tracks_matched"],
    "t8": ["last_frame_miou", "num_gt_players", "num_matched"],
}
TABLE = "name,last_frame_miou,num_matched\n0000001,0.25,1\n0000002,0.75,2\n"


def write_scorer(folder, summary, table=None):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "summary.json").write_text(json.dumps(summary))
    if table is not None:
        name = "per_clip_metrics.csv" if folder.name == "feature_sim" else "per_video_metrics.csv"
        (folder / name).write_bytes(table.encode())
    return folder


def write_t8(folder, table=TABLE):
    summary = {"total_videos": 3, "evaluated": 2, "failed": 1, "last_frame_miou_mean": 0.5}
    return write_scorer(folder / "video_miou_results", summary, table)


def means(listing):
    return {metric: figure.mean for metric, figure in listing.figures.items()}


@pytest.mark.parametrize("task", COLUMNS)
def test_an_official_folder_gives_its_own_summary(store, tmp_path, task, caplog):
    golden = json.loads((ROOT / "tests" / "golden" / task / "expected.json").read_text())
    summary, columns = golden["summary"], COLUMNS[task]
    evaluated = {name: clip for name, clip in golden["clips"].items() if clip["status"] == "evaluated"}
    rows = [
        ["name", *columns],
        *([name, *(str(clip[key]) for key in columns)] for name, clip in evaluated.items()),
    ]
    write_scorer(tmp_path / "wan" / "video_miou_results", summary, "\r\n".join(map(",".join, rows)))
    store.add_all(read_runs(tmp_path / "wan", split="test"))
    (listing,), run = store.list(), store.get("wan")
    assert means(listing) == pytest.approx(
        {key[:-5]: summary[key] for key in summary if key.endswith("_mean")}
    )
    assert listing.tally == Tally(summary["evaluated"], summary["failed"], None)
    assert (run.task, run.protocol, run.summary, list(run.clips)) == (
        task,
        "official",
        summary,
        list(evaluated),
    )
    assert not caplog.text


def test_three_scorers_make_one_run_in_which_each_keeps_its_figures(store, tmp_path):
    write_t8(tmp_path)
    write_scorer(
        tmp_path / "feature_sim",
        {"evaluated": 2, "siglip_mean": 0.4, "last_frame_miou_mean": 0.1},
        "clip,siglip_sim,last_frame_miou\n0000001,0.8,0.2\n0000003,0,0\n",
    )
    accuracy = {
        "per_type": {"Q1": {"total": 5}},
        "micro_accuracy": 0.6,
        "macro_accuracy": 0.7,
        "total_count": 5,
    }
    write_scorer(tmp_path / "goal_accuracy_results", accuracy)
    store.add_all(read_runs(tmp_path))
    (listing,) = store.list()
    assert means(listing) == {
        "last_frame_miou": 0.5,
        "goal_accuracy": 0.6,
        "macro_accuracy": 0.7,
        "siglip_sim": 0.4,
    }
    assert (listing.tally, listing.run.notes) == (Tally(2, 1, None), [])
    assert set(listing.run.instruments) == {"detector", "tracker", "embedder", "judge"}
    assert store.get(1).clips["0000001"].values["feature_sim_last_frame_miou"] == 0.2


def test_a_folder_imported_twice_or_scorer_by_scorer_is_one_run(store, tmp_path):
    first = write_t8(tmp_path / "a" / "videos")
    assert store.add_all([*read_runs(first), *read_runs(first.parent)]) == [1, 1]
    goals = write_scorer(first.with_name("goal_accuracy_results"), {"micro_accuracy": 0.6})
    assert store.add_all(read_runs(goals)) == [1]
    assert list(map(means, store.list())) == [{"last_frame_miou": 0.5, "goal_accuracy": 0.6}]
    swapped = "name,last_frame_miou,num_matched\n0000001,0.75,1\n0000002,0.25,2\n"
    assert store.add_all(read_runs(write_t8(tmp_path / "b" / "videos", swapped))) == [2]


def test_an_empty_cell_is_no_value(tmp_path):
    table = "clip,iou_gated_siglip_mean,gt_box_siglip_mean\n0000001,0.5,\n"
    folder = write_scorer(tmp_path / "wan" / "feature_sim", {"iou_gated_siglip_mean": 0.5}, table)
    (run,) = read_runs(folder / "summary.json")
    assert (run.name, run.task, run.clips["0000001"].values) == ("wan", "t7", {"iou_gated_siglip_mean": 0.5})


def test_imports_of_no_stated_split_share_one_only_if_their_clips_are_the_same(tmp_path):
    tables = {"a": TABLE, "b": TABLE, "c": TABLE.replace("0000002", "0000007")}
    a, b, c = (read_runs(write_t8(tmp_path / name, table))[0].split for name, table in tables.items())
    assert a == b != c


def test_a_folder_that_says_how_it_was_made_is_not_taken_for_official(tmp_path, full_run):
    (tmp_path / "run.json").write_text(to_json([full_run]), "utf-8")
    assert read_runs(write_t8(tmp_path)) == read_runs(tmp_path) == [full_run]


def test_a_table_that_does_not_give_its_summary_is_noted(tmp_path):
    (run,) = read_runs(write_t8(tmp_path, TABLE.replace("0.75", "0.25")))
    assert "has last_frame_miou_mean 0.5000, but its rows give 0.2500" in run.notes[0]


def test_a_table_saved_by_a_spreadsheet_reads_the_same(tmp_path):
    saved = (
        "\ufeff"
        + TABLE.replace(",", ";").replace(".", ",").replace("_", " ").replace("\n", "\r\n")
        + ";;\r\n"
    )
    assert read_runs(write_t8(tmp_path, saved)) == read_runs(write_t8(tmp_path))


@pytest.mark.parametrize(
    "table",
    [
        "Results of Müller\n\n" + TABLE,
        "Name,Last-frame mIoU,Num matched,Remarks\n0000001,0.25,1,checked\n0000002,0.75,2\n",
        ",num_matched,name,last_frame_miou\n0,1,0000001,0.25\n1,2,0000002,0.75\n",
    ],
)
def test_a_title_retyped_headings_remarks_and_an_index_change_nothing(tmp_path, table):
    assert read_runs(write_t8(tmp_path, table)) == read_runs(write_t8(tmp_path))


@pytest.mark.parametrize(
    ("table", "words"),
    [
        (TABLE + "0000001,0.1,1", "line 4: it needs a clip id"),
        (TABLE + "0000003,nan,1", "line 4: last_frame_miou is 'nan'"),
        (TABLE + "0000003,1.0,3", "has 3 clips, but its summary says that 2"),
        (TABLE + "0000003,0.1", "line 4: num_matched is ''"),
        (TABLE.partition("\n")[2], "Start the table with a header"),
        ("", "Start the table with a header"),
    ],
)
def test_a_bad_table_is_named_with_its_line(tmp_path, table, words):
    with pytest.raises(StoreError, match=f"per_video_metrics.csv.*{words}"):
        read_runs(write_t8(tmp_path, table))


def test_folders_of_no_task_or_of_two_are_refused(tmp_path):
    with pytest.raises(StoreError, match="has no summary"):
        read_runs(tmp_path)
    write_scorer(write_t8(tmp_path).with_name("feature_sim"), {"iou_gated_siglip_mean": 0.5})
    with pytest.raises(StoreError, match="mixes results of T7 and T8"):
        read_runs(tmp_path)


def test_an_export_imports_without_loss(store, url, full_run, make_run, tmp_path):
    store.add_all([full_run, make_run()])
    store.write(tmp_path / "runs.json", store.export("json"))
    copy = Store(url)
    copy.add_all(read_runs(tmp_path / "runs.json"))
    assert (copy.get(1), copy.get(1).created) == (full_run, store.get(1).created)
    assert copy.export("json") == store.export("json")


@pytest.fixture
def example():
    return re.search("```json\n(.*?)```", (ROOT / "docs/guides/results.md").read_text("utf-8"), re.S)[1]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_documented_example_imports(store, tmp_path, example, encoding):
    (tmp_path / "runs.json").write_text(example, encoding)
    store.add_all(read_runs(tmp_path / "runs.json"))
    assert list(map(means, store.list())) == [{"accuracy": 0.6}, {"recall_at_1": 0.31, "median_rank": 4}]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"version": 1', '"version": 2', "version 2 .* Upgrade"),
        ('"format"', '"form"', 'lacks "format"'),
        ('"instruments"', '"instrument"', "runs.0.instrument: No such key"),
        ('"split": "test",', "", "runs.0.split: Field required"),
        ('"game-2"', '"game-1"', "'game-1' twice"),
        ("0.75", '"0.75"', "runs.0.clips.game-1.values.accuracy: Input should be a valid number"),
        ("0.75", "NaN", "game-1.values.accuracy: nan"),
        ("0.75", "0,75", "is not JSON: .* line "),
        ("0.31", '"0.31"', "runs.1.summary.recall_at_1: .* quotes"),
    ],
)
def test_a_bad_document_is_named_with_its_place(tmp_path, example, old, new, words):
    (tmp_path / "runs.json").write_text(example.replace(old, new))
    with pytest.raises(StoreError, match=f"runs.json.*{words}"):
        read_runs(tmp_path / "runs.json")
