import json
import os
import shutil
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from counterplay.core.errors import BoxFileError, ScoringError
from counterplay.evaluate.box_reading import BoxReader
from counterplay.io.boxes import read_boxes, write_boxes
from counterplay.io.svi.splits import find_tracks, open_split
from counterplay.io.video import write_video
from tests.support import plain_scoring
from tests.support.box_scores import score_boxes

GOLDEN = Path(__file__).parents[1] / "golden"
REFERENCES = {"t7": "gt", "t8": "captions.json"}
HEADLINES = {"t7": "holistic_video_miou", "t8": "last_frame_miou"}
PROTOCOLS = ["official", "strict"]
both_tasks = pytest.mark.parametrize("task", REFERENCES)
both_protocols = pytest.mark.parametrize("protocol", PROTOCOLS)


def score(folder, task, protocol="strict", tracks="pred", **options):
    split = open_split(task, folder / REFERENCES[task])
    return score_boxes(split, find_tracks(folder / tracks), protocol, **options)


def write(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(",".join(map(str, row)) + "\n" for row in rows))


def strips(*rows):
    """Lines from (frame, id, left, right) in sixteenths. The height is 1, so that areas are lengths."""
    return [(frame, track, left / 16, 0, right / 16, 1) for frame, track, left, right in rows]


def caption(*targets):
    """From (start, end) boxes."""
    named = [[dict(zip(("x1", "y1", "x2", "y2"), box, strict=True)) for box in target] for target in targets]
    return {"player_specifications": [{"start_bbox": start, "end_bbox": end} for start, end in named]}


def one_t7_clip(folder, reference, predicted, protocol="strict"):
    write(folder / "gt" / "1.txt", strips(*reference))
    write(folder / "pred" / "1.txt", strips(*predicted))
    return score(folder, "t7", protocol)


def one_t8_clip(folder, targets, predicted, protocol="strict"):
    boxes = [[(left / 16, 0, right / 16, 1) for left, right in target] for target in targets]
    (folder / "captions.json").write_text(json.dumps({"1": caption(*boxes)}))
    write(folder / "pred" / "1.txt", strips(*predicted))
    return score(folder, "t8", protocol).clips["1"].values


def random_split(folder, seed, *, coarse=False, messy=False, clips=40):
    """Crowded clips with late entrants, misses, id changes and strays. On a `coarse` grid many IoUs tie."""
    rng = np.random.default_rng(seed)

    def near(box):
        if coarse:
            return (box + rng.choice([-1, 0, 0, 0, 1], 2)[[0, 1, 0, 1]] / 16).tolist()
        return (box + rng.normal(0, 0.008, 4)).round(6).tolist()

    def somewhere():
        return (np.tile(rng.integers(0, 4, 2), 2) + np.array([0, 0, 4, 6])) / 16

    def spoil(rows):
        rows = [rows[index] for index in rng.permutation(len(rows))]
        if not messy or not rows or rng.random() < 0.3:
            return rows
        for frame, track, *box in [rows[index] for index in rng.integers(len(rows), size=4)]:
            mistakes = [
                (frame, track, *near(np.array(box))),
                (0, track, *near(somewhere())),
                (80, track, *near(somewhere())),
                (frame, track, box[2], box[1], box[0], box[3]),
                (frame, track, box[2], box[3], box[0], box[1]),
                (frame, track, *box[:2], *box[:2]),
                (frame, track, 0.5),
                (),
                (frame, -1, *box, 0.5, "junk"),
                (-1, track, *box),
                (frame, 10**12, *box),
                *[
                    (f"{frame}.0", track, *box),
                    (frame, track, "nan", *box[1:]),
                    (frame, track, *box[:3], "inf"),
                ][: rng.choice([0, 0, 3])],
            ]
            rows.insert(rng.integers(len(rows) + 1), mistakes[rng.integers(len(mistakes))])
        return rows

    captions = {}
    for clip in (f"{number:07}" for number in range(clips)):
        frames, reference, predicted, targets = [0, 1, 2, 40, 80], [], [], []
        for player in range(rng.integers(1, 6)):
            path = {frame: near(somewhere()) for frame in frames[rng.integers(3) if player else 0 :]}
            reference += [(frame, 3 * player, *box) for frame, box in path.items()]
            change = rng.choice([2, 99, 99])
            predicted += [
                (frame, player + 10 * int(frame >= change), *near(np.array(box)))
                for frame, box in path.items()
                if rng.random() < 0.85
            ]
            if 0 in path and len(targets) < 3:
                targets.append((path[0], path[80]))
        predicted += [(frame, 50, *near(somewhere())) for frame in [*frames, 81] if rng.random() < 0.4]
        captions[clip] = caption(*targets)
        write(folder / "gt" / f"{clip}.txt", spoil(reference))
        write(folder / "pred" / f"{clip}.txt", spoil(predicted))
    (folder / "captions.json").write_text(json.dumps(captions))


def rewrite(source, target, change):
    for path in source.iterdir():
        write(target / path.name, change([line.split(",") for line in path.read_text().splitlines()]))


@both_tasks
def test_official_equals_the_published_scorer(task):
    expected = json.loads((GOLDEN / task / "expected.json").read_text())
    scores = score(GOLDEN / task, task, "official")
    assert scores.summary == pytest.approx(expected["summary"] | {"missing": 0}, abs=1e-9)
    assert list(scores.clips) == list(expected["clips"])
    extras = {"about", "status", "total_intersection", "total_union", "pred_to_gt", "iou_scores"}
    for clip, golden in expected["clips"].items():
        assert scores.clips[clip].status == golden["status"]
        values = {key: value for key, value in golden.items() if key not in extras}
        assert scores.clips[clip].values == pytest.approx(values, abs=1e-9)


@both_tasks
@pytest.mark.parametrize(
    ("protocol", "kind"),
    [
        ("official", {"coarse": True, "messy": True}),
        ("official", {"messy": True}),
        ("official", {}),
        ("strict", {}),
    ],
)
@pytest.mark.parametrize("seed", range(2))
def test_it_equals_the_plain_reading(tmp_path, task, protocol, kind, seed):
    random_split(tmp_path, seed, **kind)
    clips, summary = plain_scoring.score(task, protocol, tmp_path / REFERENCES[task], tmp_path / "pred")
    scores = score(tmp_path, task, protocol)
    for clip, values in clips.items():
        assert scores.clips[clip].values == pytest.approx(values or {}, abs=1e-9), clip
    assert {key: scores.summary[key] for key in summary} == pytest.approx(summary, abs=1e-9)
    assert 0.1 < summary[f"{HEADLINES[task]}_mean"] < 0.9


def test_official_pairs_every_line_of_a_repeated_id_but_scores_the_last(tmp_path):
    scores = one_t7_clip(tmp_path, [(0, 1, 0, 4)], [(0, 5, 0, 4), (0, 5, 3, 7)], "official")
    assert scores.clips["1"].values["holistic_video_miou"] == pytest.approx(1 / 7)
    nameless = [(80, -1, 0, 4), (80, -1, 8, 12)]
    values = one_t8_clip(tmp_path, [((0, 0), (0, 4)), ((0, 0), (8, 12))], nameless, "official")
    assert values["last_frame_miou"] == 1


@pytest.mark.parametrize(
    ("reference", "predicted", "expected"),
    [
        pytest.param([(0, 1, 0, 4)], [(0, 5, 3, 7)], 1 / 7, id="no threshold"),
        pytest.param(
            [(0, 1, 0, 4), (1, 1, 0, 4)], [(0, 5, 8, 12), (1, 5, 0, 4)], 4 / 12, id="lost in frame 0"
        ),
        pytest.param(
            [(0, 1, 0, 4), (1, 2, 8, 10)], [(0, 5, 0, 4), (1, 6, 8, 10)], 1, id="late entrant found"
        ),
        pytest.param([(0, 1, 0, 4), (1, 2, 8, 10)], [(0, 5, 0, 4)], 4 / 6, id="late entrant missed"),
        pytest.param([(frame, 1, 0, 4) for frame in range(4)], [(0, 5, 0, 4)], 1 / 4, id="short video"),
        pytest.param([(0, 1, 0, 4)], [(0, 5, 0, 4), (1, 5, 0, 4)], 1, id="long video"),
        pytest.param([(0, 1, 0, 4), (99, 1, 0, 4)], [(0, 5, 0, 4)], 1, id="long box file"),
        pytest.param([(0, 1, 0, 4)], [(0, 5, 0, 4), (0, 6, 0, 4)], 1 / 2, id="one to one"),
        pytest.param([(0, 1, 0, 4)], [], 0, id="nobody"),
        pytest.param(
            [(frame, 1, 0, 4) for frame in range(3)],
            [(0, 5, 0, 4), (1, 6, 0, 4), (2, 6, 0, 4)],
            8 / 16,
            id="new id",
        ),
        # Greedy would pair 5 with 1 for 4, and leave nothing; crosswise gives 3 + 3.
        pytest.param([(0, 1, 0, 7), (0, 2, 7, 10)], [(0, 5, 3, 10), (0, 6, 0, 3)], 6 / 14, id="optimal"),
    ],
)
def test_strict_t7_on_paper(tmp_path, reference, predicted, expected):
    result = one_t7_clip(tmp_path, reference, predicted).clips["1"]
    assert (result.status, result.values["holistic_video_miou"]) == ("evaluated", pytest.approx(expected))


@pytest.mark.parametrize(
    ("targets", "predicted", "expected", "matched"),
    [
        pytest.param([((0, 4), (8, 12))], [(0, 5, 0, 4), (80, 5, 11, 15)], 1 / 7, 1, id="no cliff"),
        pytest.param([((0, 4), (8, 12))], [(0, 5, 0, 2), (80, 5, 8, 12)], 1, 1, id="half in frame 0"),
        pytest.param([((0, 4), (8, 12))], [(0, 5, 0, 1.9), (80, 5, 8, 12)], 0, 0, id="under half in frame 0"),
        pytest.param([((0, 4), (8, 12))], [(0, 5, 0, 4), (80, 6, 8, 12)], 0, 0, id="somebody else"),
        pytest.param(
            [((0, 4), (8, 12))], [(0, 5, 0, 4), (79, 5, 8, 12), (81, 5, 8, 12)], 0, 0, id="not frame 80"
        ),
        pytest.param(
            [((0, 4), (8, 12)), ((0, 4), (0, 0))], [(0, 5, 0, 4), (80, 5, 8, 12)], 1, 1, id="no end box"
        ),
        pytest.param(
            [((0, 4), (8, 12)), ((8, 12), (0, 4))],
            [(0, 5, 0, 4), (80, 5, 0, 4), (0, 6, 8, 12), (80, 6, 8, 12)],
            0,
            2,
            id="traded places",
        ),
        # The first target overlaps 5 most (7/9), but only 5 will do for the second (2/3), and 6 gives 3/5.
        pytest.param(
            [((2, 10), (0, 2)), ((5, 12), (12, 14))],
            [(0, 5, 3, 11), (0, 6, 0, 8), (80, 5, 12, 14), (80, 6, 0, 1)],
            (1 / 2 + 1) / 2,
            2,
            id="optimal",
        ),
    ],
)
def test_strict_t8_on_paper(tmp_path, targets, predicted, expected, matched):
    values = one_t8_clip(tmp_path, targets, predicted)
    assert (values["last_frame_miou"], values["num_matched"]) == (pytest.approx(expected), matched)


@both_tasks
@pytest.mark.parametrize("seed", range(2))
def test_strict_ignores_ids_and_order_even_with_ties(tmp_path, task, seed):
    random_split(tmp_path, seed, coarse=True)
    scores, rng = score(tmp_path, task), np.random.default_rng(seed)

    def scrambled(rows):
        names = rng.permutation(5000)
        return [(rows[at][0], names[int(rows[at][1])], *rows[at][2:]) for at in rng.permutation(len(rows))]

    for side in ("gt", "pred"):
        rewrite(tmp_path / side, tmp_path / side, scrambled)
    captions = json.loads((tmp_path / "captions.json").read_text())
    for entry in captions.values():
        entry["player_specifications"].reverse()
    (tmp_path / "captions.json").write_text(json.dumps(captions))
    for clip, result in score(tmp_path, task).clips.items():
        assert result.values == pytest.approx(scores.clips[clip].values, abs=1e-15)
        assert all(0 <= value <= 1 for name, value in result.values.items() if name.endswith("miou"))


@both_tasks
def test_strict_gives_1_to_a_copy_and_nothing_for_withholding(tmp_path, task):
    random_split(tmp_path, 0)
    mean = f"{HEADLINES[task]}_mean"
    shutil.copytree(tmp_path / "gt", tmp_path / "copy")
    exact = score(tmp_path, task, tracks="copy")
    assert {value for key, value in exact.summary.items() if key.endswith(("_mean", "_median"))} == {1}

    # Frames that are cut off stay in the reference, so an exact prediction keeps just its share.
    rewrite(tmp_path / "gt", tmp_path / "cut", lambda rows: [row for row in rows if int(row[0]) < 80])
    for clip, result in score(tmp_path, task, tracks="cut").clips.items():
        frames = plain_scoring.read(tmp_path / "gt" / f"{clip}.txt")
        area = {frame: sum(plain_scoring.area(box) for _, box in lines) for frame, lines in frames.items()}
        share = 1 - area[80] / sum(area.values()) if task == "t7" else 0
        assert result.values[HEADLINES[task]] == pytest.approx(share)

    split, tracks = open_split(task, tmp_path / REFERENCES[task]), find_tracks(tmp_path / "pred")
    whole = score_boxes(split, tracks, "strict")
    values = {clip: result.values[HEADLINES[task]] for clip, result in whole.clips.items()}
    for count in (1, 10, 39):
        kept = sorted(values, key=values.get)[count:]
        summary = score_boxes(split, {clip: tracks[clip] for clip in kept}, "strict").summary
        assert summary[mean] == pytest.approx(sum(map(values.get, kept)) / 40)
        assert summary[mean] <= whole.summary[mean]
        assert (summary["total_videos"], summary["missing"]) == (40, count)


def test_strict_on_the_golden_cases():
    t7, t8 = (score(GOLDEN / task, task).clips for task in REFERENCES)
    assert t7["0000005"].values["holistic_video_miou"] == 1  # late entrants
    assert t7["0000008"].values["holistic_video_miou"] > 0.95  # lost in frame 0 only
    assert [t7[clip].status for clip in ("0000007", "0000012", "0000013")] == [
        "evaluated",
        "missing",
        "failed",
    ]
    assert "0000013.txt, line " in t7["0000013"].note
    plain, _ = plain_scoring.score("t8", "strict", GOLDEN / "t8" / "captions.json", GOLDEN / "t8" / "pred")
    assert all(t8[clip].values == pytest.approx(values) for clip, values in plain.items() if values)
    assert (t8["0000110"].status, t8["0000110"].values["last_frame_miou"]) == ("failed", 0)


def test_a_copy_scores_1_with_boxes_that_have_no_area(tmp_path):
    rows = [(0, 1, 0, 4), (0, 2, 8, 8), (1, 1, 2, 2)]
    values = one_t7_clip(tmp_path, rows, rows).clips["1"].values
    assert (values["holistic_video_miou"], values["avg_frame_miou"]) == (1, 1)


@pytest.mark.parametrize(
    ("protocol", "generated", "statuses", "total", "mean", "over_time"),
    [
        ("official", None, "evaluated failed failed", 3, 3 / 4, [1, 1 / 2]),
        ("official", {"1", "2"}, "evaluated failed missing", 2, 3 / 4, [1, 1 / 2]),
        ("strict", None, "evaluated failed missing", 3, 1 / 4, [1 / 3, 1 / 6]),
        ("strict", {"1", "2", "3"}, "evaluated failed failed", 3, 1 / 4, [1 / 3, 1 / 6]),
    ],
)
def test_clips_without_tracks(tmp_path, protocol, generated, statuses, total, mean, over_time):
    for clip in "123":
        write(tmp_path / "gt" / f"{clip}.txt", strips((0, 1, 0, 4), (1, 1, 0, 4)))
    for clip in "12":
        write(tmp_path / "pred" / f"{clip}.txt", strips((0, 1, 0, 4), (1, 1, 0, 2)))
    scores = score(tmp_path, "t7", protocol, failures={"2": "no frames"}, generated=generated)
    assert [result.status for result in scores.clips.values()] == statuses.split()
    assert scores.clips["2"].note == "no frames"
    assert scores.clips["2"].values.get("holistic_video_miou") == (0 if protocol == "strict" else None)
    assert (scores.summary["total_videos"], scores.summary["holistic_video_miou_mean"]) == (total, mean)
    assert scores.iou_over_time == pytest.approx(over_time)


def test_official_has_no_figures_when_every_clip_fails(tmp_path):
    scores = one_t7_clip(tmp_path, [(0, 1, 0, 4)], [], "official")
    assert scores.summary == {"total_videos": 1, "evaluated": 0, "failed": 1, "missing": 0}
    assert scores.iou_over_time == []


@both_tasks
@pytest.mark.parametrize(
    ("boxes_end", "real_length", "last"), [(5, None, 5), (99, None, 80), (99, 4, 3), (2, 4, 3), (99, 90, 89)]
)
def test_strict_ends_where_the_reference_does(tmp_path, task, boxes_end, real_length, last, caplog):
    write(tmp_path / "bboxes" / "00" / "1.txt", strips(*((frame, 1, 0, 4) for frame in range(boxes_end + 1))))
    write(
        tmp_path / "pred" / "1.txt", strips(*((frame, 1, 0, 4 + 4 * (frame == last)) for frame in range(99)))
    )
    (tmp_path / "captions.json").write_text(json.dumps({"1": caption([(0, 0, 0.25, 1)] * 2)}))
    if real_length:
        (tmp_path / "clips").mkdir()
        write_video(tmp_path / "clips" / "1.mp4", np.zeros((real_length, 16, 16, 3), np.uint8), Fraction(15))
    split = open_split(task, tmp_path)
    scores = score_boxes(split, find_tracks(tmp_path / "pred"), "strict")
    if task == "t7":
        assert scores.clips["1"].values["num_frames"] == last + 1
    else:
        assert (scores.summary["last_frame"], scores.summary["last_frame_miou_mean"]) == (last, 1 / 2)
    assert ("Only frames 0 to 80" in caplog.text) == (last == 80)
    boxes, last_frame = BoxReader("strict").reference(split.clips["1"])
    assert (len(boxes), last_frame) == (min(last, boxes_end) + 1, last)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("0,1,0,0,0.5,1", "line 2: id 1 is already"),
        ("0,2,0.5,0,0.1,1", "line 2: .*inverted"),
        ("0,2,nan,0,1,1", "line 2"),
    ],
)
def test_a_mistake_fails_a_prediction_and_stops_on_a_reference(tmp_path, line, message):
    good, bad = "0,1,0,0,0.5,1\n", f"0,1,0,0,0.5,1\n{line}\n"
    for side, texts in (("gt", (good, good)), ("pred", (good, bad))):
        for clip, text in zip("12", texts, strict=True):
            write(tmp_path / side / f"{clip}.txt", [[text.strip()]])
    scores = score(tmp_path, "t7")
    assert (scores.summary["failed"], scores.summary["holistic_video_miou_mean"]) == (1, 1 / 2)
    assert "2.txt, line 2" in scores.clips["2"].note

    (tmp_path / "gt" / "1.txt").write_text(bad)
    with pytest.raises(BoxFileError, match=f"reference is broken.*1.txt, {message}"):
        score(tmp_path, "t7")


def test_strict_refuses_a_reference_with_nothing_in_it(tmp_path):
    with pytest.raises(BoxFileError, match="has no box"):
        one_t7_clip(tmp_path, [], [(0, 1, 0, 4)])
    (tmp_path / "captions.json").write_text("{}")
    (tmp_path / "ids.txt").write_text("1\n")
    split = open_split("t8", tmp_path / "captions.json", str(tmp_path / "ids.txt"))
    assert score_boxes(split, find_tracks(tmp_path / "pred"), "official").summary["failed"] == 1
    with pytest.raises(ScoringError, match="has no clip 1"):
        score_boxes(split, find_tracks(tmp_path / "pred"), "strict")


@both_protocols
@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_the_reference_is_never_its_own_prediction(tmp_path, protocol, link):
    write(tmp_path / "gt" / "1.txt", strips((0, 1, 0, 4)))
    (tmp_path / "pred").mkdir()
    link(tmp_path / "gt" / "1.txt", tmp_path / "pred" / "1.txt")
    for tracks in ("gt", "pred"):
        with pytest.raises(ScoringError, match="against itself"):
            score(tmp_path, "t7", protocol, tracks)


def test_ids_outside_the_split(tmp_path, caplog):
    for name in ("gt/0001", "pred/1", "pred/2"):
        write(tmp_path / f"{name}.txt", strips((0, 1, 0, 4)))
    with pytest.raises(ScoringError, match="Its ids are 0001; the predictions' are 1, 2"):
        score(tmp_path, "t7")
    write(tmp_path / "pred" / "0001.txt", strips((0, 1, 0, 4)))
    assert list(score(tmp_path, "t7").clips) == ["0001"]
    assert caplog.messages == ["Not in the split all, so not scored: 1, 2."]


@pytest.fixture
def mot_folder(tmp_path):
    for clip in "123":
        write(tmp_path / "gt" / f"{clip}.txt", [(0, 1, 0.5, 0.5, 0.75, 1), (1, 1, 0.5, 0.5, 0.75, 1)])
        write(tmp_path / "pred" / f"{clip}.txt", [(1, 7, 320, 180, 160, 180), (2, 7, 320, 180, 80, 180)])
    return tmp_path


@pytest.mark.parametrize(("protocol", "options"), [("strict", {}), ("official", {"format": "mot"})])
def test_pixels_are_scored_once_their_size_is_given(mot_folder, protocol, options, caplog):
    with pytest.raises((BoxFileError, ScoringError), match=r"size=\(W, H\)`"):
        score(mot_folder, "t7", protocol)
    caplog.clear()
    assert (
        score(mot_folder, "t7", protocol, size=(640, 360), **options).summary["avg_frame_miou_mean"] == 3 / 4
    )
    assert sum("count from 1" in message for message in caplog.messages) == 1


@pytest.mark.parametrize(
    ("format", "suffix"), [("cvat", "xml"), ("labelstudio", "json"), ("supervision", "csv")]
)
def test_strict_takes_other_formats(tmp_path, format, suffix):
    one_t7_clip(tmp_path, [(0, 1, 0, 4), (1, 1, 0, 4)], [(0, 5, 0, 4), (1, 5, 0, 2)])
    (tmp_path / format).mkdir()
    tracks = read_boxes(tmp_path / "pred" / "1.txt")
    write_boxes(tmp_path / format / f"1.{suffix}", tracks, format=format, size=(640, 360))
    assert score(tmp_path, "t7", tracks=format, size=(640, 360)).summary["holistic_video_miou_mean"] == 3 / 4


def test_official_tells_of_files_that_it_misreads(mot_folder, caplog):
    shutil.copy(mot_folder / "gt" / "1.txt", mot_folder / "pred")
    (mot_folder / "pred" / "2.txt").write_text("0;1;0.5;0.5;0.75;1\n")
    assert score(mot_folder, "t7", "official").summary["failed"] == 2
    assert "2.txt is not in the benchmark's format" in caplog.text and "Files like it: 2" in caplog.text


def test_options_that_cannot_apply(mot_folder):
    with pytest.raises(ScoringError, match="counts frames from 0"):
        score(mot_folder, "t7", "official", first_frame=1)
    with pytest.raises(ScoringError, match="Choose official or strict"):
        score(mot_folder, "t7", "strict-1")
