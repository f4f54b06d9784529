"""Does the small judge learn to see? It is trained on drawn matches, and asked about others.

python -m benchmarks.trained_judge [seen] [blind] [untrained]

It takes about two and a half hours of one core, keeps its files in runs/trained_judge, and resumes if it is
stopped. Naming judges runs only those, so that two cores can share the work.

The test is cut to fit that time. A picture is a close shot of one to four players, seen at 384 pixels. It
gets a question of each of three categories. The answers come from the drawn truth, and distances to train on
are rounded to metres. The preamble is left out, and only the untrained model is told the form of an answer.

The judge is compared with the untrained model, with the same training and asking on a grey picture, and with
each kind's commonest and best fixed answer in the training set. Intervals are 95%, and resample the matches.
"""

import json
import re
import sys
from collections import Counter
from dataclasses import replace
from statistics import fmean

import numpy as np
from scipy.stats import bootstrap

from benchmarks.close_shots import close_shots
from counterplay import finetune_judge
from counterplay.core.progress import reporting_to
from counterplay.io.pictures import write_png
from counterplay.judge_training.job import SMALL_MODEL
from counterplay.metrics.judges import local
from counterplay.metrics.spatial import answer_score
from counterplay.questions.asking import QUESTION_MAKERS
from counterplay.questions.examples import read_examples
from counterplay.questions.files import BENCHMARK, write_json
from counterplay.questions.making import write_picture
from counterplay.questions.sampling import QuestionSampler
from counterplay.questions.wording import FORMATS
from tests.support.data import RUNS

FOLDER = RUNS / "trained_judge"
#: The matches' seeds. None of the test's is trained on.
SEEDS = {"train": range(120), "test": range(2000, 2020)}
KINDS = {
    "spatial_counting_player": "count",
    "distance_measurement_object_line": "line",
    "distance_measurement_object_object": "apart",
}
SIDE = 384
RECIPE = {"rank": 8, "learning_rate": 7e-4, "batch_size": 3, "accumulation": 1, "save_every": 10}
#: The untrained model may talk on, and its number comes early or never.
MOST_TOKENS = 48


def write_questions(split):
    """Once with the pictures, and once with one grey picture for all."""
    seen, blind = FOLDER / split / "seen", FOLDER / split / "blind"
    if (blind / BENCHMARK).exists():
        return
    entries, sampler = [], QuestionSampler(SEEDS[split][0])
    seen.mkdir(parents=True, exist_ok=True)
    for seed in SEEDS[split]:
        for moment, (picture, facts) in enumerate(close_shots(seed)):
            write_picture(seen / (image := f"{seed}_{moment}.jpg"), picture, facts)
            for category in KINDS:
                candidates = list(QUESTION_MAKERS[category][0](facts))
                for _, candidate in list(sampler.chosen({0: candidates}))[:1]:
                    if split == "train":
                        candidate = replace(candidate, answer=str(round(float(candidate.answer))))
                    (question,), answer = sampler.worded(candidate, category, "ABCD")
                    entries.append(
                        {"image_id": image, "question": question, "answer": answer, "category": category}
                    )
    write_json(seen / BENCHMARK, entries)
    write_png(blind / "grey.png", np.full((720, 1280, 3), 128, np.uint8))
    write_json(blind / BENCHMARK, [entry | {"image_id": "grey.png"} for entry in entries])


def entries_of(split):
    return json.loads((FOLDER / split / "seen" / BENCHMARK).read_text())


def replies_of(name, source, view, *, with_forms=False):
    """To the test's questions. They are kept in a file as they come."""
    file = FOLDER / f"replies_{name}.json"
    known = json.loads(file.read_text()) if file.exists() else {}
    examples = read_examples(FOLDER / "test" / view)
    keys = [f"{each.picture.name} {each.question}" for each in examples]
    if set(keys) - known.keys():
        judge = local.LocalJudge(str(source), video=False, picture_side=SIDE, most_tokens=MOST_TOKENS)
        for key, each in zip(keys, examples, strict=True):
            form = FORMATS["metres" if "." in each.answer else "count"]
            question = f"{each.question}\n{form}" if with_forms else each.question
            try:
                known[key] = known.get(key) or judge.answer_about(question, each.read_picture())
            except local.CutOff as error:
                known[key] = error.text
            write_json(file, known)
    return [known[key] for key in keys]


def first_number(reply):
    """More than CourtSI's rules allow, so that learning the form of an answer does not count as a gain."""
    words = {"one": "1", "two": "2", "three": "3", "four": "4"}
    text = re.sub(r"player \d+", "", reply.lower())
    found = re.search(rf"\d+(\.\d+)?|\b({'|'.join(words)})\b", text)
    return words.get(found[0], found[0]) if found else reply


def fixed_answers():
    """For each kind, the commonest answer in training, and the one that would have scored best there."""
    commonest, best = {}, {}
    for kind in KINDS:
        answers = [entry["answer"] for entry in entries_of("train") if entry["category"] == kind]
        commonest[kind] = Counter(answers).most_common(1)[0][0]
        best[kind] = max(
            sorted(set(answers)),
            key=lambda it, kind=kind, all=answers: sum(answer_score(kind, truth, it) for truth in all),
        )
    return commonest, best


def with_interval(values, matches):
    totals, counts = (np.bincount(matches, weights) for weights in (values, None))
    low, high = bootstrap(
        (totals, counts),
        lambda totals, counts, axis: totals.sum(axis) / counts.sum(axis),
        paired=True,
        method="percentile",
        rng=0,
    ).confidence_interval
    return f"{fmean(values):5.1f} ({low:5.1f} to {high:5.1f})"


def report(replies):
    entries = entries_of("test")
    matches = np.unique([entry["image_id"].split("_")[0] for entry in entries], return_inverse=True)[1]
    kinds = np.array([KINDS[entry["category"]] for entry in entries])
    scores = {
        name: 100
        * np.array(
            [
                answer_score(it["category"], it["answer"], reply)
                for it, reply in zip(entries, given, strict=True)
            ]
        )
        for name, given in replies.items()
    }
    scores |= {f"seen - {name}": scores["seen"] - theirs for name, theirs in scores.items() if name != "seen"}
    columns = {"all": kinds != "", **{kind: kinds == kind for kind in KINDS.values()}}
    print(f"{'':36}", *(f"{f'{title}: {chosen.sum()} questions':24}" for title, chosen in columns.items()))
    for name, values in scores.items():
        print(f"{name:36}", *(f"{with_interval(values[it], matches[it]):24}" for it in columns.values()))


def show_progress(label, done, total):
    if label == "Training" and done % 20 == 0:
        print(f"step {done} of {total}", flush=True)


def trained(view):
    with reporting_to(show_progress):
        run = finetune_judge(
            FOLDER / "train" / view, FOLDER / f"judge_{view}", model=SMALL_MODEL, picture_side=SIDE, **RECIPE
        )
    print(run, flush=True)
    return replies_of(view, run.judge, view)


JUDGES = {
    "seen": lambda: trained("seen"),
    "blind": lambda: trained("blind"),
    "untrained": lambda: replies_of("untrained", SMALL_MODEL, "seen", with_forms=True),
}


def main(*names):
    for split in SEEDS:
        write_questions(split)
    replies = {name: JUDGES[name]() for name in names or JUDGES}
    if names:
        return
    replies["untrained, first number"] = list(map(first_number, replies["untrained"]))
    for name, answers in zip(("commonest", "best fixed"), fixed_answers(), strict=True):
        replies[name] = [answers[entry["category"]] for entry in entries_of("test")]
    report(replies)


if __name__ == "__main__":
    main(*sys.argv[1:])
