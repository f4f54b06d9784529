import pytest

from counterplay.metrics.judges.replies import chosen_letter, why_no_answer

OPTIONS = {"A": "A pass", "B": "Dunk", "C": "Block", "D": "3 PT Missed", "E": "Steal"}
MEANING_D = [
    *("D", " D\n", "D.", "d", "(D)", "[d]", "D)", "**D**", '"D"', "<answer>D</answer>", r"$\boxed{D}$"),
    *("Answer: D", "answer:d", "Answer:\nD", "The answer is D.", "The correct answer is: **D**", "Option D"),
    *("D: 3 PT Missed", "D 3 pt missed", "D - 3 PT Missed", "Answer: (D) 3 PT Missed.", "3 PT missed."),
    *("D. A player shoots and misses.", "D\n\nHe shoots from afar.", "Answer: D\nHe shoots from afar."),
    *("The answer is option D", "The answer is D. Option B is wrong, as he never dunks."),
    *("<think>Is it B? Answer: B. No.</think> D", "It may be A or B.\n</think>\n\nD", "[THINK]A?[/THINK]D."),
    *("<think>A</think><answer>D</answer>", "<think>\n\n</think>\n\n3 PT Missed", "<thinking>B</thinking>D"),
    *("He shoots from afar and misses. Answer: D", "A player shoots, so not B.\n\n**Answer:** D"),
    *("He misses.\n**Final Answer**: (D) 3 PT Missed", "He misses, so the answer is D.", "He misses.\n\nD"),
    *(
        "A: no, he keeps it\nB: no\nD: yes\nAnswer: D",
        "The answer is D because he misses.",
        '{"answer": "D"}',
    ),
    *(
        r"He misses: \(\boxed{\text{D}}\)",
        "<|begin_of_box|>D<|end_of_box|>",
        "## Answer\nD",
        "D \u2014 he misses",
    ),
    *("The answer is hard to see. Answer: D", "So the correct option is D.", "Answer: D\nIt is not B or C."),
]
UNPARSED = [
    *("", "F", "DD", "Dribble", "I cannot tell.", "A player shoots.", "a man dunks", "e.g. a dunk", "D's"),
    *("A or B", "D, E", "D/E", "D. Or B.", "(a) or (b)", "Not D", "D is wrong", "D?", "D: Dunk", "Optiond"),
    *("A: A pass\nB: Dunk", "The answer is a jump shot", "Answer: D. No, answer: A", "D. It is A or else."),
    *("<think>Answer: D", "<think>Answer: D</think>", "<think>D</think> I cannot tell.", "Answer: B or D"),
    *("Answer: B\nAnswer: D", "The wrong answer: D", "The answer is not D.", "It is one of:\nB\nD"),
]


@pytest.mark.parametrize("reply", MEANING_D)
def test_answers(reply):
    assert chosen_letter(reply, OPTIONS) == "D"


@pytest.mark.parametrize("reply", UNPARSED)
def test_doubtful_replies(reply):
    assert chosen_letter(reply, OPTIONS) is None


@pytest.mark.parametrize("reply", ["A", "a.", "A: A pass", "A pass", "Answer: A"])
def test_the_letter_a(reply):
    assert chosen_letter(reply, OPTIONS) == "A"


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (" \n", "empty"),
        ("<think>He shoots.</think>\n", "empty after its reasoning"),
        ("<think>He shoots, so D", "more tokens"),
        ("I'm sorry, but I can't assist with that.", "refused"),
        ("I am unable to view images. Please describe the scene.", "refused"),
    ],
)
def test_replies_that_are_no_attempt(reply, cause):
    assert cause in why_no_answer(reply)


@pytest.mark.parametrize("reply", ["I cannot tell.", "I can't identify people. Answer: D", *MEANING_D[:3]])
def test_a_poor_attempt_is_still_one(reply):
    assert why_no_answer(reply) is None
