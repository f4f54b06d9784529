import json
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from counterplay.core.errors import InstrumentError, ScoringError
from counterplay.io.video import write_video
from counterplay.metrics.judges import NoAnswer, judge_frames, load_judge
from counterplay.metrics.questions import Question, read_questions
from tests.support.goal_scores import goal_accuracy

OPTIONS = dict(zip("ABCDE", ["pass", "dunk", "block", "3 PT Missed", "steal"], strict=True))
CLIPS = ["1", "2", "3", "4"]


class Parrot:
    """Replies with the question's text, up to any `#`, and fails on `fail`."""

    name = "parrot"

    def __init__(self):
        self.seen = []

    def answer(self, question, frames):
        self.seen.append(frames)
        if question.text == "fail":
            raise NoAnswer("out of memory")
        return question.text.split("#")[0]


def ask(clip, kind, reply, box=None):
    return Question(f"{clip}_player0", clip, kind, reply, "D", OPTIONS, box)


def write_grey(path, level):
    write_video(path, np.full((3, 32, 48, 3), level, np.uint8), Fraction(15))
    return path


@pytest.fixture(scope="module")
def videos(tmp_path_factory):
    """Clip 3 is broken and clip 4 missing. Clip 9 is in another split."""
    folder = tmp_path_factory.mktemp("videos")
    (folder / "3.mp4").touch()
    return {clip: write_grey(folder / f"{clip}.mp4", 20 * int(clip)) for clip in "129"} | {
        "3": folder / "3.mp4"
    }


BANK = [
    *(ask("1", "action", " D\n"), ask("2", "action", "D."), ask("2", "action", "B"), ask("3", "action", "D")),
    *(ask("1", "hand", "D"), ask("2", "hand", "fail"), ask("4", "hand", "D"), ask("9", "hand", "D")),
    *(ask("1", "move", "A player dunks"), ask("4", "shot", "D")),
]


def test_official_figures_of_a_known_bank(videos):
    result = goal_accuracy(BANK, videos, Parrot(), "official", clips=CLIPS)
    assert result.summary == {
        "per_type": {
            "action": {"accuracy": 0.3333, "correct": 1, "total": 3},
            "hand": {"accuracy": 1, "correct": 1, "total": 1},
            "move": {"accuracy": 0, "correct": 0, "total": 1},
        },
        "micro_accuracy": 2 / 5,
        "macro_accuracy": pytest.approx(1.3333 / 3, abs=1e-12),
        "total_correct": 2,
        "total_count": 5,
        "num_question_types": 3,
        "chance": pytest.approx(0.2),
        "unparsed": 2,
        "errors": 2,
        "missing": 2,
    }
    assert result.clips == {"1": (2, 3), "2": (0, 2)}


def test_strict_figures_of_a_known_bank(videos):
    """A broken or missing video is the method's fault, and wrong. The judge's own failure is left out."""
    result = goal_accuracy(BANK, videos, Parrot(), "strict", clips=CLIPS)
    keys = ["micro_accuracy", "macro_accuracy", "num_question_types", "unparsed", "errors", "missing"]
    assert [result.summary[key] for key in keys] == pytest.approx([3 / 8, (2 / 4 + 1 / 2) / 4, 4, 1, 2, 2])
    assert result.clips == {"1": (2, 3), "2": (1, 2), "3": (0, 1), "4": (0, 2)}


@pytest.mark.parametrize("seed", range(5))
def test_strict_ignores_order_and_never_gains_by_withholding(videos, seed):
    rng, remember = np.random.default_rng(seed), {}
    bank = [ask(*(str(rng.choice(list(each))) for each in ("1234", "xy", "DdB?"))) for _ in range(20)]

    def figures(questions, given):
        summary = goal_accuracy(questions, given, Parrot(), "strict", clips=CLIPS, remember=remember).summary
        return np.array([summary["micro_accuracy"], summary["macro_accuracy"]])

    assert figures(bank[::-1], videos) == pytest.approx(figures(bank, videos))
    for clip in videos:
        fewer = {other: path for other, path in videos.items() if other != clip}
        assert (figures(bank, fewer) <= figures(bank, videos)).all()


@pytest.mark.parametrize("protocol", ["official", "strict"])
def test_the_judge_sees_the_box_in_the_generated_picture(videos, protocol):
    judge, bank = Parrot(), [ask("1", "hand", "D", (0.1, 0.1, 0.4, 0.4))]
    goal_accuracy(bank, videos, judge, protocol, clips=CLIPS, to_generated=lambda clip, boxes: 2 * boxes)
    expected = judge_frames(videos["1"], (0.2, 0.2, 0.8, 0.8), reencode=protocol == "official")
    assert np.array_equal(judge.seen[0], expected)


def test_replies_are_remembered_by_content(tmp_path):
    judge, remember, question = Parrot(), {}, ask("1", "hand", "D", (0.1, 0.1, 0.4, 0.4))
    video = write_grey(tmp_path / "1.mp4", 50)

    def is_asked(question=question, protocol="strict", **options):
        before = len(judge.seen)
        goal_accuracy([question], {"1": video}, judge, protocol, clips="1", remember=remember, **options)
        return len(judge.seen) > before

    assert is_asked()
    video = video.rename(tmp_path / "moved.mp4")
    assert not is_asked()
    assert is_asked(replace(question, text="D#"))
    assert is_asked(protocol="official")
    assert is_asked(to_generated=lambda clip, boxes: 2 * boxes)
    write_grey(video, 90)
    assert is_asked()
    judge.name = "another"
    assert is_asked()


@pytest.mark.parametrize("protocol", ["official", "strict"])
def test_a_useless_judge_gives_no_figure(videos, protocol):
    failure, judge = ask("2", "hand", "fail"), Parrot()
    with pytest.raises(InstrumentError, match=r"answered no question.*out of memory"):
        goal_accuracy([failure], videos, Parrot(), protocol, clips=CLIPS)
    with pytest.raises(InstrumentError, match="20 times in a row"):
        goal_accuracy([ask("1", "hand", "D"), *[failure] * 99], videos, judge, protocol, clips=CLIPS)
    assert len(judge.seen) == 21


def test_scattered_failures_do_not_stop_a_repeated_run(videos):
    bank, remember = [ask("1", "hand", "D"), ask("1", "hand", "fail")] * 25, {}
    for _ in range(2):
        result = goal_accuracy(bank, videos, Parrot(), "strict", clips=CLIPS, remember=remember)
        assert result.clips == {"1": (25, 25)}
        assert result.summary["errors"] == 25


@pytest.mark.parametrize("protocol", ["official", "strict"])
@pytest.mark.parametrize("reply", ["", "<think>He shoots", "I'm sorry, I can't help with that."])
def test_a_reply_without_an_answer_is_an_error_and_is_not_remembered(videos, protocol, reply):
    bank, remember = [ask("1", "hand", "D"), ask("2", "hand", reply)], {}
    summary = goal_accuracy(bank, videos, Parrot(), protocol, clips=CLIPS, remember=remember).summary
    assert (summary["micro_accuracy"], summary["errors"], summary["unparsed"]) == (1, 1, 0)
    assert list(remember.values()) == ["D"]


def test_an_empty_reply_that_was_once_remembered_is_asked_again(videos):
    bank, remember = [ask("1", "hand", "D")], {}
    goal_accuracy(bank, videos, Parrot(), "strict", clips=CLIPS, remember=remember)
    remember = dict.fromkeys(remember, "")
    assert goal_accuracy(bank, videos, Parrot(), "strict", clips=CLIPS, remember=remember).clips == {
        "1": (1, 1)
    }


def test_only_strict_reads_past_reasoning(videos):
    bank = [ask("1", "hand", reply) for reply in ("<think>B?</think> D", "He misses. Answer: D", "D")]
    for protocol, right in (("strict", 3), ("official", 1)):
        assert goal_accuracy(bank, videos, Parrot(), protocol, clips=CLIPS).clips == {"1": (right, 3)}
    with pytest.raises(InstrumentError, match=r"no reply that reads as an option.*protocol='strict'"):
        goal_accuracy(bank[:2], videos, Parrot(), "official", clips=CLIPS)


def test_nothing_to_ask(videos):
    with pytest.raises(ScoringError, match="this split"):
        goal_accuracy(BANK, videos, Parrot(), "strict", clips=["7"])
    with pytest.raises(ScoringError, match="readable video"):
        goal_accuracy(BANK, {}, Parrot(), "official", clips=CLIPS)
    assert goal_accuracy(BANK, {}, Parrot(), "strict", clips=CLIPS).summary["micro_accuracy"] == 0


def test_the_official_judges_folder_is_scored_with_or_without_videos(tmp_path, videos):
    # By type: id, gold letter and reply. Ids repeat across the types, and within one.
    bank = {
        "Q1_a": [("1_player0", "A", "A"), ("1_player0", "B", "B."), ("1_player0", "A", "B")],
        "Q3_b": [("1_player0", "B", "B"), ("4_contested", "A", "A"), ("2_contested", "A", None)],
    }
    for kind, rows in bank.items():
        asked = [
            {"id": name, "conversations": [{"value": "<image>\nWhich?\nA: x\nB: y"}, {"value": gold}]}
            for name, gold, _ in rows
        ]
        said = [
            {"video": f"/x/rendered_videos/{name}.mp4", "ground_truth": gold, "prediction": reply}
            for name, gold, reply in reversed(rows)
            if reply
        ]
        (tmp_path / f"{kind}.json").write_text(json.dumps(asked))
        (tmp_path / "results" / kind).mkdir(parents=True)
        (tmp_path / "results" / kind / "qa_eval_f16_outputs.json").write_text(json.dumps(said))
    questions, judge = read_questions(tmp_path), load_judge(tmp_path / "results")
    assert judge.name == "SVI-Bench LLaVA-Qwen"
    for given, protocol, expected in [
        ({}, "official", 3 / 5),
        ({}, "strict", 4 / 6),
        (videos, "strict", 3 / 6),
    ]:
        summary = goal_accuracy(questions, given, judge, protocol, clips=CLIPS).summary
        assert (summary["micro_accuracy"], summary["errors"], summary["chance"]) == (expected, 1, 0.5)
