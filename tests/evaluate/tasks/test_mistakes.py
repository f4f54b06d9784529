"""A mistake names its file, its place and the cure."""

import json

import pytest

from counterplay import score_method
from counterplay.core.errors import CounterplayError
from tests.support.predictions import GOLDEN, WORKED, action, caption, forecast, saved, search, strategy

GOOD = action(0, "A", "A")
VECTORS = {"text_emb": [[1, 0]], "video_emb": [[1, 0], [0, 1]], "txt2neg": {"0": [1]}}


@pytest.mark.parametrize(
    ("task", "content", "words"),
    [
        ("t1", [caption(0, "A."), caption(1, ["A."])], "p.json, row 2, at prediction: .* string"),
        ("t1", [{"data_source": 1, "caption": "A."}], "p.json, row 1 has no prediction"),
        ("t2", [GOOD, "B"], "p.json, row 2: It is not a JSON object"),
        ("t2", [GOOD, {"question_type": "a", "prediction": "A"}], "row 2, at ground_truth: Field required"),
        ("t2", [], "p.json holds no predictions"),
        ("t3", VECTORS | {"txt2neg": {"0": [2]}}, "p.json, query 0: txt2neg .* from 0 to 1"),
        ("t3", VECTORS | {"txt2neg": {"0": [-1]}}, "p.json, query 0"),
        ("t3", VECTORS | {"txt2neg": {"0": [1.0]}}, "query 0: .* as integers"),
        ("t3", VECTORS | {"txt2neg": {"0": []}}, "p.json, query 0"),
        ("t3", VECTORS | {"txt2neg": {}}, "p.json, query 0"),
        ("t3", VECTORS | {"text_emb": [[1, 0, 0]]}, r"text_emb is \(1, 3\) and video_emb is \(2, 2\)"),
        ("t3", {"text_emb": []}, "p.json cannot be read as embeddings"),
        ("t4", [strategy(0)], "p.json, row 1 has no prediction"),
        ("t4", [strategy(0, responses={"M": [], "N": []})], "answers of M, N. Choose one"),
        ("t4", ["Answer 1: So."], "list of 1 replies. Give their questions"),
        ("t5", [forecast(0, "A", "A", (70, 20, 10))], "row 1, at option_probabilities.A"),
        ("t5", [forecast(0, "A", "A", (float("nan"), 0, 0))], "row 1, at option_probabilities.A"),
        ("t5", [forecast(0, "E", "A")], "row 1: the true answer 'E' is not among the options"),
        ("t6", {"Q1": {"1": 5}}, "p.json, at Q1.1: .* string"),
        ("t6", {"Q9": {"1": "A."}}, "p.json has no report whose type and id"),
        ("t9", [search(0, "7"), {"question": {"id": 1}, "answer": "7"}], "p.json, row 2, at answer"),
        ("t9", [search(0, "7")], "needs `judge=`"),
    ],
)
def test_a_malformed_prediction(tmp_path, task, content, words):
    reference = GOLDEN / "t6" if task == "t6" else None
    with pytest.raises(CounterplayError, match=words):
        score_method(task, reference, predictions=saved(tmp_path / "p.json", content))


@pytest.mark.parametrize(
    ("task", "options", "words"),
    [
        ("t2", {"videos": "videos"}, "`videos=` has no use in t2"),
        ("t2", {"judge": "anyone"}, "`judge=` has no use in t2"),
        ("t2", {"predictions": None}, "t2 is scored from `predictions=`"),
        ("t2", {"predictions": GOLDEN / "t1"}, "holds no qa_eval"),
        ("t2", {"predictions": "absent.json"}, "Cannot read absent.json"),
        ("t2", {"protocol": "lax"}, "Choose strict or official"),
        ("t3", {"split": "hockey/test"}, "has these splits: soccer/val. Choose one"),
        ("t6", {"prompts": __file__}, "Give a folder of them"),
        ("t5", {"script": "gpt"}, "goes with `protocol='official'`"),
        ("t9", {"judge": GOLDEN / "t9/results_worker_1.jsonl"}, "line 1 is not a judge's reply"),
        ("t7", {"predictions": "p.json"}, "t7 takes no `predictions=`"),
        ("t7", {"tracks": "boxes"}, "Give it with `reference=`"),
    ],
)
def test_a_mistaken_option(task, options, words):
    with pytest.raises(CounterplayError, match=words):
        score_method(task, **WORKED.get(task, {}) | options)


def test_an_empty_reference_is_named_as_the_cause(tmp_path):
    with pytest.raises(CounterplayError, match=r"data\.json holds no items"):
        score_method("t2", saved(tmp_path / "data.json", []), predictions=GOLDEN / "t2")


def test_predictions_for_other_data_are_refused(tmp_path):
    data = saved(tmp_path / "data.json", [{"id": 0, "question_type": "shot", "answer": "B"}])
    with pytest.raises(CounterplayError, match=r"p.json, row 1: .*data.json has no unanswered item"):
        score_method("t2", data, predictions=saved(tmp_path / "p.json", [GOOD]))


@pytest.mark.parametrize(
    ("task", "row"),
    [("t1", caption(0, "A.")), ("t2", GOOD), ("t4", strategy(0, prediction="")), ("t9", search(0, "7"))],
)
def test_only_predictions_are_said_to_need_a_prediction(tmp_path, task, row):
    good, bad = saved(tmp_path / "p.json", [row]), saved(tmp_path / "bad.json", [{}])
    with pytest.raises(CounterplayError, match=r"bad\.json.*Each row needs (?!.*prediction)"):
        score_method(task, bad, predictions=good)
    with pytest.raises(CounterplayError, match=r"bad\.json.*Each row needs .*prediction"):
        score_method(task, predictions=bad)


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ({"id": 0}, "its id does not start with a type"),
        ({"prediction": "Reds"}, "its prediction has no letter"),
        ({"ground_truth": "Reds"}, "its ground_truth has no letter"),
        ({"mcq_options": None}, "it has no mcq_options"),
        ({"option_probabilities": None}, "it has no option_probabilities"),
    ],
)
def test_why_the_official_rules_leave_out_a_forecast(tmp_path, fault, words):
    rows = saved(tmp_path / "p.json", [forecast(0, "A", "A", (1, 0, 0)) | fault])
    with pytest.raises(CounterplayError, match=words):
        score_method("t5", predictions=rows, protocol="official")


def test_the_data_gives_no_predictions_of_its_own(tmp_path):
    data = saved(tmp_path / "data.json", [GOOD, action(1, "A", "A")])
    run = score_method("t2", data, predictions=saved(tmp_path / "p.json", [GOOD | {"id": 0.0}]))
    assert (run.summary["accuracy"], run.clips["1"].status) == (0.5, "missing")


def test_a_cut_off_file_names_its_line(tmp_path):
    (tmp_path / "p.json").write_text(f"[\n{json.dumps(GOOD)},\n{{")
    with pytest.raises(CounterplayError, match=r"p.json, line 3 is not JSON"):
        score_method("t2", predictions=tmp_path / "p.json")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_json_lines_as_windows_saves_them(tmp_path, encoding):
    rows = json.loads((GOLDEN / "t2/qa_eval_f16_outputs.json").read_text())
    (tmp_path / "p.jsonl").write_bytes("\r\n\r\n".join(map(json.dumps, rows)).encode(encoding))
    run = score_method("t2", predictions=tmp_path / "p.jsonl", protocol="official")
    assert run.summary["accuracy"] == 0.4545


@pytest.mark.parametrize(
    ("text", "words"),
    [('{\n"1": "Right",\n"2": "Wrong",\n}', "line [34] is not JSON"), ("", "holds no replies")],
)
def test_damaged_recorded_replies(tmp_path, text, words):
    (tmp_path / "replies.json").write_text(text)
    with pytest.raises(CounterplayError, match=words):
        score_method("t9", **WORKED["t9"], judge=tmp_path / "replies.json")


def test_an_indented_object_is_not_called_broken_json():
    with pytest.raises(CounterplayError, match="row 1, at ground_truth: Field required"):
        score_method("t2", predictions=GOLDEN / "t6/predictions.json")


def test_replies_about_other_predictions_are_refused(tmp_path):
    first = score_method("t1", **WORKED["t1"], output=tmp_path / "out")
    rows = json.loads((GOLDEN / "t1/caption_eval_f16_outputs.json").read_text())
    options = {"judge": tmp_path / "out/judge_replies.json", "predictions": saved(tmp_path / "p.json", rows)}
    assert score_method("t1", **options).summary == first.summary
    saved(tmp_path / "p.json", [rows[0], rows[1] | {"prediction": "Something else."}])
    with pytest.raises(CounterplayError, match="is about another prediction for 2"):
        score_method("t1", **options)


@pytest.mark.parametrize("form", ["{}: {}", "{}. {}", "{}) {}", "({}) {}"])
def test_a_forecasts_options_are_found_in_any_usual_form(tmp_path, form):
    question = "\n".join(["Who wins?", form.format("A", "Reds"), form.format("B", "Blues")])
    rows = [forecast(0, "B", "Blues", (0.5, 0.5, 0), question=question)]
    summary = score_method("t5", predictions=saved(tmp_path / "p.json", rows)).summary
    assert (summary["accuracy"], summary["brier_score"]) == (1, 0.25)
