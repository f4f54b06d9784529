import json

import pytest
from typer.testing import CliRunner

from counterplay import CounterplayError, export_questions, score_questions
from counterplay.cli import app
from counterplay.questions.examples import read_examples
from tests.judge_training.tiny import write_questions


def said(source):
    return [(each.picture.read_bytes(), each.question, each.answer) for each in read_examples(source)]


def test_the_export_is_read_as_llama_factory_reads_it(tmp_path):
    """Both folders have an images/0.png, and they differ."""
    write_questions(tmp_path / "all/a", 2)
    write_questions(tmp_path / "all/deeper/b", 3)
    (tmp_path / "all/deeper/b/images/2.png").replace(tmp_path / "all/deeper/b/images/0.png")
    (tmp_path / "all/deeper/b/images/2.png").write_bytes((tmp_path / "all/a/images/1.png").read_bytes())
    out = tmp_path / "out"
    result = CliRunner().invoke(app, ["questions", "export", str(tmp_path / "all"), "-o", str(out), "--json"])
    made = json.loads(result.stdout)
    assert made == {"dataset_dir": str(out), "dataset": "counterplay", "questions": 5, "pictures": 3}
    layout = json.loads((out / "dataset_info.json").read_text())[made["dataset"]]
    columns, tags, found = layout["columns"], layout["tags"], []
    assert layout["formatting"] == "sharegpt"
    for row in json.loads((out / layout["file_name"]).read_text()):
        turns, (picture,) = row[columns["messages"]], row[columns["images"]]
        assert [turn[tags["role_tag"]] for turn in turns] == [tags["user_tag"], tags["assistant_tag"]]
        question, answer = (turn[tags["content_tag"]] for turn in turns)
        assert question.count("<image>") == 1
        found.append(((out / picture).read_bytes(), question.removeprefix("<image> "), answer))
    assert [each[1:] for each in found[:3]] == [("How far?", "1"), ("How far?", "2.50"), ("How far?", "1")]
    assert found == said(tmp_path / "all") == said(out / "sharegpt.json")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_json_lines_as_windows_saves_them(tmp_path, encoding):
    entries = json.loads((write_questions(tmp_path) / "benchmark.json").read_text())
    (tmp_path / "lines.jsonl").write_bytes("\r\n\r\n".join(map(json.dumps, entries)).encode(encoding))
    assert said(tmp_path / "lines.jsonl") == said(tmp_path)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"image_id": "../images/0.png"}, "there is no picture"),
        ({"image_id": "gone.png"}, "there is no picture gone.png"),
        ({"answer": " "}, "its answer is empty"),
        ({"answer": "1.06 m"}, "Write it like 8.04"),
        ({"question": None}, "is not a question with its picture"),
    ],
)
def test_a_bad_entry_is_named_and_nothing_is_written(tmp_path, change, message):
    file = write_questions(write_questions(tmp_path) / "quiz", 2) / "benchmark.json"
    first, second = json.loads(file.read_text())
    file.write_text(json.dumps([first, second | change]))
    with pytest.raises(CounterplayError, match=f"benchmark.json, entry 2.*{message}"):
        export_questions(file, tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_folder_without_questions_says_how_to_make_them(tmp_path):
    with pytest.raises(CounterplayError, match="counterplay questions make"):
        export_questions(tmp_path, tmp_path / "out")


def test_an_export_can_be_read_back_but_a_folder_of_folders_is_not_scored(tmp_path):
    quiz = write_questions(tmp_path / "train" / "quiz")
    assert said(export_questions(quiz, tmp_path / "out").dataset_dir) == said(quiz)
    with pytest.raises(CounterplayError, match=r"Give one of them, such as .*quiz"):
        score_questions(quiz.parent)
