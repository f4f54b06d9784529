"""The small judge on easy questions about the drawn match, and on three real generators' videos.

python -m benchmarks.judge [close] [wide] [college] [--count N] [--lettered]

The small judge names a colour well but is poor at giving its letter, so by default it is not shown the
options, and the strict protocol matches its word to one. `--lettered` asks as the benchmark does.

The model is HuggingFaceTB/SmolVLM2-256M-Video-Instruct, and chance is a third. `close` shows one person at
256 pixels. `college` asks for the sport and two shirts' colours; the model calls both shirts red.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy.stats import binomtest

from counterplay.metrics.goal_accuracy import accuracy_of, ask_questions
from counterplay.metrics.judges import load_judge
from tests.support.data import clip_path
from tests.support.shirt_questions import JUDGE, SHIRT, question, shirt_questions

#: Model-labelled, from frames of the clip: type, question, options, the right one, and a start box in the
#: pixels of an 832 x 480 picture.
COLLEGE = [
    ("sport", "Which sport is being played?", ["tennis", "soccer", "basketball"], "basketball", None),
    ("shirt", SHIRT, ["white", "red", "yellow"], "white", (597, 203, 650, 312)),
    ("shirt", SHIRT, ["white", "red", "yellow"], "red", (708, 281, 757, 400)),
]


def college_questions(generator, *, lettered):
    questions = [
        question(generator, *entry, box and tuple(np.divide(box, (832, 480, 832, 480))), lettered=lettered)
        for *entry, box in COLLEGE
    ]
    return questions, {generator: clip_path(f"generated/basketball_college_{generator}")}


def report(label, judge, questions, videos):
    began = time.perf_counter()
    verdicts = ask_questions(questions, videos, judge, "strict", clips=videos)
    summary = accuracy_of(verdicts, judge.name, "strict").summary
    right, asked, chance = summary["total_correct"], summary["total_count"], summary["chance"]
    luck = binomtest(right, asked, chance, alternative="greater").pvalue
    print(
        f"{label}: {right}/{asked} right, chance {chance:.2f}, p = {luck:.2g}, "
        f"{summary['unparsed']} unparsed, {summary['errors']} errors, "
        f"{(time.perf_counter() - began) / asked:.0f} s a question\n ",
        *(f"{each.question.gold}:{each.text.strip()!r}" for each in verdicts),
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["close", "wide", "college"])
    parser.add_argument("--count", type=int, default=27, help="questions for each drawn view")
    parser.add_argument("--lettered", action="store_true")
    parser.add_argument("--judge", default=JUDGE)
    options = parser.parse_args()
    judge = load_judge(options.judge)
    for part in options.parts:
        if part == "college":
            for generator in ("svi", "ati", "magicmotion"):
                bank = college_questions(generator, lettered=options.lettered)
                report(f"basketball_college_{generator}", judge, *bank)
        else:
            is_close = {"close": True, "wide": False}[part]
            with tempfile.TemporaryDirectory() as folder:
                bank = shirt_questions(Path(folder), options.count, close=is_close, lettered=options.lettered)
                report(f"drawn, {part}", judge, *bank)


if __name__ == "__main__":
    main()
