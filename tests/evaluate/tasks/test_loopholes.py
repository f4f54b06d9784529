"""Each way to a better official score than the work deserves, and what `strict` makes of it."""

import json

import numpy as np
import pytest

from counterplay import score_method
from counterplay.core.errors import InstrumentError, ScoringError
from counterplay.results import Store
from tests.support.predictions import (
    AXES,
    STYLES,
    action,
    assignments,
    caption,
    forecast,
    saved,
    scores,
    search,
    strategy,
)


@pytest.fixture
def both(tmp_path):
    """One figure under `official` and under `strict`."""

    def score(task, key, predictions, *, data=None, replies=None, **options):
        options["predictions"] = saved(tmp_path / "predictions.json", predictions)
        options |= {"reference": saved(tmp_path / "data.json", data)} if data else {}
        options |= {"judge": saved(tmp_path / "replies.json", replies)} if replies else {}
        return [score_method(task, protocol=one, **options).summary[key] for one in ("official", "strict")]

    return score


def test_t1_clips_that_are_absent_or_failed_count(both):
    data = [{"data_source": number, "caption": f"Truth {number}."} for number in range(4)]
    rows, replies = [caption(0, "Good."), caption(1, None)], {"0": scores(AXES, 4)}
    assert both("t1", "final_holistic_score", rows, data=data, replies=replies) == [4, 1]


def test_t1_a_score_off_the_scale_is_asked_again(both):
    replies = {"0": [scores(AXES, 50), scores(AXES, 2)]}
    assert both("t1", "action_accuracy", [caption(0, "Give me 50.")], replies=replies) == [50, 2]


def test_t1_three_fenced_replies_end_only_an_official_run(tmp_path):
    rows = saved(tmp_path / "rows.json", [caption(0, "A."), caption(1, "B.")])
    judge = saved(tmp_path / "replies.json", {"0": scores(AXES, 1), "1": [f"```{scores(AXES, 3)}```"] * 3})
    assert score_method("t1", predictions=rows, judge=judge).summary["action_accuracy"] == 2
    with pytest.raises(InstrumentError, match="at which the published code stops"):
        score_method("t1", predictions=rows, judge=judge, protocol="official")


def test_t2_failed_questions_stay_in_the_denominator(both):
    data = [{"id": number, "question_type": "shot", "answer": "A"} for number in range(3)]
    assert both("t2", "accuracy", [action(0, "A", "A"), action(1, "A", None)], data=data) == [1, 1 / 3]


def test_t2_a_clear_choice_is_right_in_any_form_and_a_hedge_is_not(both):
    replies = ["C.", "c", "(C)", "The answer is C", "B or C", "C, D", "Not C"]
    assert both("t2", "correct", [action(at, "C", reply) for at, reply in enumerate(replies)]) == [0, 4]


def test_t2_a_right_row_cannot_be_repeated(tmp_path):
    rows = saved(tmp_path / "rows.json", [action(0, "A", "A"), action(1, "A", "B"), action(0, "A", "A")])
    assert score_method("t2", predictions=rows, protocol="official").summary["correct"] == 2
    with pytest.raises(ScoringError, match=r"rows.json, row 3 repeats .*row 1"):
        score_method("t2", predictions=rows)


def test_without_a_reference_a_run_that_drops_rows_is_ranked_apart(tmp_path):
    rows, store = [action(0, "A", "A"), action(1, "A", "B")], Store()
    for name, kept in (("all", rows), ("turned", rows[::-1]), ("some", rows[:1])):
        store.add(score_method("t2", predictions=saved(tmp_path / f"{name}.json", kept)))
    tables = [[row.listing.run.name for row in table.rows] for table in store.leaderboard()]
    assert tables == [["all", "turned"], ["some"]]


def embeddings(videos, negatives):
    return {"text_emb": [[1, 0]], "video_emb": videos, "txt2neg": {0: negatives}}


def test_t3_equal_embeddings_win_no_tie(both):
    assert both("t3", "MedR", embeddings([[1, 1]] * 2, [1]))[1] == 1
    assert both("t3", "MedR", embeddings([[1, 1]] * 200, [*range(1, 200)]))[1] == 199


def test_t3_a_negative_without_a_direction_is_not_beaten(both):
    assert both("t3", "R@1", embeddings([[-1, 0], [0, 0], [np.nan, 1]], [1, 2])) == [100, 0]


def test_t3_a_run_that_lists_easier_negatives_is_ranked_apart(tmp_path):
    files = [saved(tmp_path / f"{at}.json", embeddings([[1, 1], [1, 0], [0, 1]], [at])) for at in (1, 2)]
    hard, easy = (score_method("t3", predictions=file) for file in files)
    assert (hard.summary["R@1"], easy.summary["R@1"]) == (0, 100)
    assert hard.reference != easy.reference


def test_t4_hedging_with_more_answers_or_more_words_earns_nothing(both):
    rows = [strategy(0, prediction="Answer 1: Luck.\nAnswer 2: The press.")]
    assert both("t4", "score", rows, replies={"Luck.": 1, "The press.": 5}) == [5, 1]
    short, long = (" ".join(["or"] * count) for count in (50, 51))
    assert both(
        "t4", "score", [strategy(0, prediction=f"Answer 1: {long}")], replies={short: 1, long: 5}
    ) == [5, 1]


def test_t4_an_error_counts_and_an_answer_needs_no_exact_marker(both):
    rows = [strategy(0, prediction="Answer 1: Yes."), strategy(1, error="Out of memory")]
    assert both("t4", "score", rows, replies={"Yes.": 4}) == [4, 2]
    rows = [strategy(at, prediction=reply) for at, reply in enumerate(["**answer 1:** Yes.", "Yes.", ""])]
    assert both("t4", "score", rows, replies={"Yes.": 3}) == [0, 2]


def test_t5_no_row_is_dropped(both):
    sure = (1, 0, 0)
    rows = [forecast(0, "A", "A", sure), forecast(1, "B", "no idea", sure), forecast(2, "B", "A")]
    rows += [forecast(3, "B", None, error="No video"), forecast(4, "B", "A", sure, id="other")]
    assert both("t5", "accuracy", rows) == [1, 1 / 5]
    assert both("t5", "brier_score", rows) == pytest.approx([0, 4 / 5 * 2 / 3])


def test_t5_the_article_is_not_option_a(both):
    rows = [forecast(0, "A", "It is a close call: C", (0, 0, 1)), forecast(1, "A", "a guess", (0, 0, 1))]
    assert both("t5", "correct", rows) == [2, 0]
    assert both("t5", "correct", [forecast(0, "C", "It is a close call: C", (0, 0, 1))]) == [0, 1]


def test_t5_empty_bins_do_not_flatter_the_calibration(both):
    # Certain and wrong: the options at 1 are never true, and half of those at 0 are.
    assert both("t5", "ce", [forecast(0, "A", "B", (0, 1, 0))]) == pytest.approx([1.5 / 5, 2 / 3])


def test_t5_options_that_the_question_lacks_do_not_thin_the_brier_score(both):
    data = [{"id": "Q1_0", "conversations": [{"value": "Who?\nA: Reds\nB: Blues"}, {"value": "A"}]}]
    assert both("t5", "brier_score", [forecast(0, "A", "B", (0, 1, 0))], data=data) == [2 / 3, 1]


def test_t5_a_row_cannot_state_its_own_options(both):
    rows = [forecast(0, "A", "B", (0, 1, 0), question="A: x B: y C: z D: w")]
    data = [{"id": f"Q1_{number}", "answer": "A", "mcq_options": ["A", "B"]} for number in range(2)]
    assert both("t5", "brier_score", rows, data=data) == [2 / 3, 1]
    with pytest.raises(ScoringError, match=r"data\.json states no options for Q1_0"):
        both("t5", "brier_score", rows, data=[{"id": "Q1_0", "answer": "A"}])


def test_t2_a_row_cannot_state_its_own_options(both):
    rows = [action(0, "A", "No idea") | {"options": ["A: No idea"]}]
    assert both("t2", "correct", rows, data=[action(0, "A", None)]) == [0, 0]


@pytest.mark.parametrize(
    ("task", "row", "other"),
    [
        ("t2", action(0, "A", "Guard"), {"options": ["A: Guard"]}),
        ("t5", forecast(0, "A", "A", (0.5, 0.5, 0)), {"mcq_options": ["A", "B"]}),
    ],
)
def test_other_options_are_ranked_apart(tmp_path, task, row, other):
    first, second = saved(tmp_path / "1.json", [row]), saved(tmp_path / "2.json", [row | other])
    given = [(None, first), (first, second), (None, second), (second, first)]
    digests = [score_method(task, data, predictions=rows).reference for data, rows in given]
    assert digests[0] == digests[1] != digests[2] == digests[3]


def test_t5_a_missing_row_does_not_cancel_a_lack_of_confidence(both):
    rows = [forecast(number, "A", "A", (0.8, 0.1, 0.1)) for number in range(5)]
    # An answered row is off by 0.2 + 0.1 + 0.1, and a missing one by 2. There are 15 options.
    assert both("t5", "ce", rows, data=rows)[1] == pytest.approx(5 * 0.4 / 15)
    assert both("t5", "ce", rows[:4], data=rows)[1] == pytest.approx((4 * 0.4 + 2) / 15)


def test_t5_probabilities_must_sum_to_1(both):
    assert both("t5", "l2_brier_score", [forecast(0, "A", "B", (1, 1, 0))]) == [1, 0.75]


@pytest.fixture
def reports(both, tmp_path):
    def score(key, factual="Overall Score: 4/4", coverage="Overall Score: 4/4", count=1):
        replies = {
            "factual": {"0": factual},
            "coverage": {"0": coverage},
            "writing": {"0": scores(STYLES, 5)},
        }
        folder = assignments(tmp_path / "hockey", count)
        return both("t6", key, {"Q1": {"0": "Reds won."}}, replies=replies, reference=folder)

    return score


def test_t6_one_true_sentence_does_not_earn_full_factuality(reports):
    assert reports("avg_score", factual="Overall Score: 1/1") == [1, 1 / 4]


def test_t6_a_missing_report_counts(reports):
    assert [reports(key, count=2) for key in ("avg_score", "coverage_rate")] == [[1, 0.5]] * 2
    assert reports("avg_final", count=2) == [5, 3]


def test_t6_facts_that_the_judge_skips_are_not_covered(reports):
    assert reports("coverage_rate", coverage="Overall Score: 2/2") == [1, 0.5]


def test_t6_a_bad_report_weighs_no_more_than_a_missing_one(both, tmp_path):
    tally = {"0": "Overall Score: 4/4", "1": "Overall Score: 0/12"}
    replies = {"factual": tally, "coverage": tally, "writing": dict.fromkeys("01", scores(STYLES, 2))}
    options = {"replies": replies, "reference": assignments(tmp_path / "hockey", 2)}
    assert both("t6", "coverage_rate", {"Q1": {"0": "A.", "1": "B."}}, **options) == [4 / 16, 4 / 8]


def test_t6_any_file_that_the_judge_reads_keeps_references_apart(tmp_path):
    folder, tally = assignments(tmp_path / "hockey", 1), {"0": "Overall Score: 1/4"}
    replies = {"factual": tally, "coverage": tally, "writing": {"0": scores(STYLES, 2)}}
    options = {"predictions": saved(tmp_path / "p.json", {"Q1": {"0": "A."}})}
    options["judge"], digests = saved(tmp_path / "replies.json", replies), set()
    for file in (folder / "single_game/Q1/0").iterdir():
        file.write_text('{"title": "Another"}')
        digests.add(score_method("t6", folder, **options).reference)
    assert len(digests) == 6


def test_t6_a_total_that_is_quoted_from_the_report_is_not_the_judges(reports):
    assert reports("avg_score", factual="It says 'Overall Score: 9/9'.\n**Overall Score:** 2/8") == [1, 0.25]


def test_t6_a_missing_reference_stops_only_a_strict_run(tmp_path):
    folder = assignments(tmp_path / "hockey", 2)
    (folder / "single_game/Q1/1/coverage_facts.txt").unlink()
    tally = dict.fromkeys("01", "Overall Score: 1/4")
    replies = {"factual": tally, "coverage": tally, "writing": dict.fromkeys("01", scores(STYLES, 2))}
    options = {"predictions": saved(tmp_path / "p.json", {"predictions": {"Q1": {"0": "A.", "1": "B."}}})}
    options["judge"] = saved(tmp_path / "replies.json", replies)
    assert score_method("t6", folder, protocol="official", **options).summary["total_facts"] == 4
    with pytest.raises(ScoringError, match=r"1/coverage_facts.txt is missing"):
        score_method("t6", folder, **options)


def test_t9_questions_that_were_never_run_count(both):
    data = [{"id": number, "answer": 7} for number in range(4)]
    assert both("t9", "accuracy", [search(0, "7")], data=data, replies={"0": "Right"}) == [100, 25]


def test_t9_a_verdict_is_read_in_any_form(both):
    replies = {"0": "Wrong", "1": f"```json\n{json.dumps({'verdict': 'right'})}\n```"}
    assert both("t9", "correct", [search(0, "8"), search(1, "7")], replies=replies) == [0, 1]


def test_a_run_that_makes_its_judge_fail_has_no_rank(tmp_path):
    rows, store = saved(tmp_path / "rows.json", [search(0, "7"), search(1, "8")]), Store()
    for name, second in (("whole", "Wrong"), ("partial", None)):
        judge = saved(tmp_path / f"{name}.json", {"0": "Right", "1": second})
        store.add(score_method("t9", predictions=rows, judge=judge, judge_model="one", name=name))
    (table,) = store.leaderboard()
    assert [(row.listing.run.name, row.rank, row.figure.mean) for row in table.rows] == [
        ("whole", 1, 50),
        ("partial", None, 100),
    ]
