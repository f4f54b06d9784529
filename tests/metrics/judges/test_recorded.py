import pytest

from counterplay.core.errors import InstrumentError
from counterplay.metrics.judges import NoAnswer, load_judge
from counterplay.metrics.questions import Question

FIRST = '{"type": "Q1", "id": "007_player0", "answer": "B, surely"}'
SECOND = '{"type": "Q3", "id": "007_player0", "answer": "C"}'
FILES = {
    "list.json": f"[{FIRST},\n{SECOND}]".encode(),
    "lines.jsonl": f"{FIRST}\r\n\r\n{SECOND}\r\n".encode("utf-8-sig"),
    "plain.csv": b'type,id,answer\nQ1,007_player0,"B, surely"\nQ3,007_player0,C\n',
    "excel.csv": "Title\r\nID;Answer;Type\r\n007_player0;B, surely;Q1\r\n;;\r\n007_player0;C;Q3".encode(
        "utf-8-sig"
    ),
    "typed.csv": "Café\nQuestion type|Question ID|Reply\nQ1|007_player0|B, surely\nQ3|007_player0|C".encode(
        "cp1252"
    ),
    "unicode.txt": "type\tid\tanswer\nQ1\t007_player0\tB, surely\nQ3\t007_player0\tC\n".encode("utf-16"),
}


def about(kind):
    return Question("007_player0", "007", kind, "", "B", {})


@pytest.mark.parametrize("name", FILES)
def test_every_form_gives_the_same_replies(tmp_path, name):
    (tmp_path / name).write_bytes(FILES[name])
    answers = load_judge(tmp_path / name)
    assert [answers.reply_to(about(kind)) for kind in ("Q1", "Q3")] == ["B, surely", "C"]
    with pytest.raises(NoAnswer):
        answers.reply_to(about("Q4"))


def test_tables_share_a_judge_only_when_named(tmp_path):
    paths = [tmp_path / "first.jsonl", tmp_path / "second.jsonl"]
    for path, row in zip(paths, (FIRST, SECOND), strict=True):
        path.write_text(row)
    assert len({load_judge(path).name for path in paths}) == 2
    assert {load_judge(path, model="ours").name for path in paths} == {"ours"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "Cannot read"),
        (b"[]", "holds no answers"),
        (b"id,answer\n1,A", "no column is named type"),
        (b"type,id,answer\nQ1,1,A\nQ1,1,B", "line 3: Q1 1 has two answers"),
        (b"type,id,answer\nQ1,,A", "line 2: type, id and answer"),
        (b"type,id,answer\nQ1,1,A, or B", "line 2: it has 4 values"),
        (b'type,id,answer\nQ1,1,"A\nQ1,2,B', "line 2: a quote opens"),
        (b"PK\x03\x04\0\0\0\0\xff", "not a text file"),
        (b'[{"type": "Q1", "id": 7, "answer": "A"}]', "entry 1"),
        (b'{\n"micro_accuracy": 0.5}', "line 1"),
    ],
)
def test_a_bad_file_is_named(tmp_path, content, cause):
    path = tmp_path / "answers.csv"
    if content:
        path.write_bytes(content)
    with pytest.raises(InstrumentError, match=cause) as raised:
        load_judge(path)
    assert str(path) in str(raised.value)
