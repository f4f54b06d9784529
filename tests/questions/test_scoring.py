import json
from pathlib import Path

import pytest
from PIL import Image
from typer.testing import CliRunner

from counterplay import CounterplayError, score_questions
from counterplay.cli import app
from counterplay.results import Store
from tests.judge_server import completion, server, serving, waits  # noqa: F401

GOLDEN = json.loads((Path(__file__).parents[1] / "golden/courtsi/cases.json").read_text())
BENCHMARK = [
    {"image_id": "a.jpg", "question": "Who?", "answer": "B", "category": "relational_reasoning_player_line"},
    {"image_id": "a.jpg", "question": "How many?", "answer": "4", "category": "spatial_counting_player"},
]


@pytest.fixture(autouse=True)
def benchmark(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COUNTERPLAY_CACHE", str(tmp_path / "cache"))
    Image.new("RGB", (64, 48), "red").save("a.jpg")
    saved("benchmark.json", BENCHMARK)


def saved(name, content):
    Path(name).write_text(json.dumps(content))
    return name


def command(line):
    result = CliRunner().invoke(app, line.split(), catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return result.stdout


@pytest.mark.slow
def test_the_official_report_is_reproduced_and_stored():
    saved("model.json", GOLDEN["cases"])
    saved("truth.json", [case["answer"] for case in GOLDEN["cases"]])
    summary = json.loads(command("questions score model.json --json"))["summary"]
    for name, share in {**GOLDEN["per_category"], "overall": GOLDEN["overall"]}.items():
        assert summary[name] == pytest.approx(100 * share)
    command("questions score model.json --answers truth.json")
    assert "37.451" in command("results list")
    assert "37.451" in command("results show model")
    comparison = json.loads(command("results compare truth model --json"))
    assert comparison["comparable"]
    assert comparison["differences"][0]["better"] == "first"
    command("results report")
    assert "Spatial questions" in Path("report.html").read_text()


@pytest.mark.parametrize(
    ("answers", "overall", "missing"),
    [
        (["B", 4], 100, 0),
        ([None, "4"], 50, 1),
        ([{"vlm_answer": "B"}, {}], 50, 1),
        ([BENCHMARK[1] | {"vlm_answer": "4"}], 50, 1),
        ([row | {"vlm_answer": row["answer"]} for row in BENCHMARK[::-1]], 100, 0),
    ],
)
def test_unanswered_questions_count_nothing(answers, overall, missing):
    Path("lines.jsonl").write_text("\r\n".join(map(json.dumps, answers)), encoding="utf-8-sig")
    for file in (saved("answers.json", answers), "lines.jsonl"):
        summary = score_questions(".", answers=file).summary
        assert (summary["overall"], summary["missing"]) == (overall, missing)


@pytest.mark.parametrize(
    ("benchmark_rows", "answers", "message"),
    [
        (BENCHMARK, ["B"], "1 answer for 2 questions"),
        (BENCHMARK, BENCHMARK, "holds no answers"),
        (BENCHMARK, [BENCHMARK[0] | {"vlm_answer": "B"}] * 2, "entry 2: no question"),
        (BENCHMARK, [{"answer": "4", "vlm_answer": "4"}, "B"], "entry 1: its answer is '4'"),
        ([BENCHMARK[0] | {"answer": "E"}], ["B"], "entry 1: the true answer"),
        ([BENCHMARK[0] | {"category": "colour"}], ["B"], "entry 1: the category"),
        ([], ["B"], "is empty"),
    ],
)
def test_files_that_do_not_fit_are_refused(benchmark_rows, answers, message):
    with pytest.raises(CounterplayError, match=message):
        score_questions(saved("b.json", benchmark_rows), answers=saved("a.json", answers))


def test_an_endpoint_gets_one_picture_and_is_asked_again_only_where_it_failed(server):  # noqa: F811
    server.script += [completion("", "length"), completion("5")]
    first = score_questions(".", judge=server.url, judge_model="seer")
    assert [first.summary[key] for key in ("overall", "failed", "unparsed")] == [0, 1, 0]
    assert first.clips["00001"].values == {} and BENCHMARK[0]["category"] not in first.summary
    picture, text = server.requests[0][2]["messages"][1]["content"]
    assert (picture["type"], text["text"]) == ("image_url", "Who?")
    with serving() as elsewhere:
        second = score_questions(".", judge=elsewhere.url, judge_model="seer", output="replies.json")
    assert (second.summary["overall"], len(elsewhere.requests)) == (50, 1)
    assert score_questions("replies.json").summary == second.summary
    assert Store().add(first) == Store().add(second)


@pytest.mark.parametrize(
    "replies",
    [
        ["<think>A or B? Answer: A</think>\n\nB", "<think>1, 2, 3</think> 4"],
        ["He is nearer. Answer: B", "I see two pairs.\n**Answer:** 4."],
        ["<answer>(B)</answer>", r"So there are \boxed{4}"],
    ],
)
def test_a_judges_answer_is_read_past_its_reasoning_and_its_reply_is_kept(server, replies):  # noqa: F811
    server.script += map(completion, replies)
    answer = json.loads(command(f"questions score . --judge {server.url} --judge-model seer --json"))
    assert (answer["summary"]["overall"], answer["replies"]) == (100, replies)
    assert Store().get(answer["id"]).clips["00001"].replies == {"Who?": replies[0]}


def test_no_score_if_no_reply_is_in_form_until_the_server_is_mended(server):  # noqa: F811
    server.script += [completion("!!!!"), completion("????")]
    with pytest.raises(CounterplayError, match=r"no reply in the form asked for.*'!!!!'") as raised:
        score_questions(".", judge=server.url, judge_model="seer")
    (kept,) = Path("cache/replies").iterdir()
    assert str(kept) in str(raised.value)
    assert [row["vlm_answer"] for row in json.loads(kept.read_text())] == ["!!!!", "????"]
    assert score_questions(".", judge=server.url, judge_model="seer").summary["overall"] == 50


def test_a_useless_judge_and_a_picture_outside_the_folder_give_no_score(server):  # noqa: F811
    Path("other").mkdir()
    saved("other/benchmark.json", [BENCHMARK[0] | {"image_id": "../a.jpg"}])
    server.script += [400, 400]
    for folder, message in (("other", "no picture"), (".", "failed 2 times")):
        with pytest.raises(CounterplayError, match=message):
            score_questions(folder, judge=server.url, judge_model="seer")
    assert len(server.requests) == 2


def test_plain_replies_are_told_the_layouts(tmp_path):
    questions, answers = tmp_path / "q.json", tmp_path / "a.txt"
    questions.write_text(json.dumps([{"category": "localization", "answer": "(1, 2, 3)"}] * 2))
    answers.write_text("8.5\n(1, 2, 3)\n")
    with pytest.raises(CounterplayError, match=r"line 2 is not JSON.*double quotes.*image_id"):
        score_questions(questions, answers=answers)
    answers.write_text('null\n"(1, 2, 3)"\n')
    assert score_questions(questions, answers=answers).summary["overall"] == 50


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_replies_may_have_any_line_ending(ending):
    Path("replies.jsonl").write_bytes(f'"B"{ending}"5"{ending}'.encode())
    assert score_questions("benchmark.json", answers="replies.jsonl").summary["overall"] == 50
