"""From a task's questions to the file of predictions that is scored."""

import json
import logging
import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import Any

from counterplay.answering.asking import Asking
from counterplay.answering.base import Reply
from counterplay.answering.frames import Sampling
from counterplay.answering.models import load_answerer
from counterplay.answering.quizzes import QUIZZES, Asked, Quiz
from counterplay.cluster import Failed, Reloadable, Workers, open_workers
from counterplay.core.errors import InstrumentError, ScoringError
from counterplay.core.secrets import without_known
from counterplay.evaluate.cache import open_cache
from counterplay.io.outputs import check_output, output_file
from counterplay.metrics.judges.asking import MOST_FAILURES
from counterplay.metrics.judges.replies import without_reasoning
from counterplay.questions.files import benchmark_in

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Answers:
    """What `answer_questions` wrote.

    Example:
        `score_method("t2", predictions=answer_questions("t2", "val.json", model="owner/model").file)`
    """

    file: Path
    model: str
    questions: int
    failures: dict[str, str]
    """By the data's file and row, why there is no answer."""


def answer_questions(
    task: str,
    data: str | Path,
    output: str | Path | None = None,
    *,
    model: str | Path,
    model_name: str | None = None,
    video_root: str | Path | None = None,
    frames: int | None = None,
    max_tokens: int | None = None,
    workers: int | Workers | None = None,
    cluster: str | None = None,
) -> Answers:
    """Have a video-language model answer a task's questions. Replies are remembered, so a rerun resumes.

    Args:
        task: `t1`, `t2`, `t4`, `t5`, or `spatial` for CourtSI's questions.
        data: The task's JSON file of questions, or a folder of `make_questions`.
        output: The file of predictions. By default, one in `answers/<task>/` with the benchmark's name.
        model: The hub name or folder of a transformers model, or an OpenAI-compatible endpoint's URL.
        model_name: The model behind that URL.
        video_root: Where the data's paths start. By default, the data's folder or one of the two above it.
        frames: How many frames it sees of each video. By default 16, in T4 128, and in T5 one every 5 s.
        max_tokens: Where a local model's reply is cut off. Raise it for a model that reasons first.
        workers: How many Ray workers share the videos. By default this process does the work.
        cluster: The address of a running Ray cluster, or `auto`.

    Returns:
        The file, and the questions that failed. Their rows have an `error` and no prediction.

    Example:
        ```python
        answers = answer_questions("t2", "T2/qa/val.json", model="Qwen/Qwen3-VL-8B-Instruct")
        ```
    """
    if (quiz := QUIZZES.get(task)) is None:
        raise ScoringError(f"The task is {task!r}. Choose from: {', '.join(QUIZZES)}.")
    for option, value in (("frames", frames), ("max_tokens", max_tokens)):
        if value is not None and value < 1:
            raise ScoringError(f"`{option}=` is {value}. Give 1 or more.")
    path = benchmark_in(Path(data)) if task == "spatial" else Path(data)
    questions, target = list(quiz.read(path)), Path(output or Path("answers", task, quiz.output))
    files = _files(questions, path, video_root)
    check_output(target, by="answer", inputs=[path])
    sampling, tokens = _sampling(quiz, frames), max_tokens or quiz.most_tokens

    with open_workers(workers, cluster) as pool, open_cache() as cache:
        load = partial(load_answerer, model, model_name, video=bool(sampling), most_tokens=tokens)
        answerer = Reloadable.of(load, attrgetter("name"))
        replies = _replies(Asking(answerer, sampling, tokens, cache), questions, files, pool)

    outcomes = list(zip(questions, replies, strict=True))
    failures = {one.place: reply.reason for one, reply in outcomes if isinstance(reply, Failed)}
    if failures:
        first = "The first is {}. {}".format(*next(iter(failures.items())))
        if len(failures) == len(questions):
            raise InstrumentError(f"No question could be answered. {first}")
        log.warning(
            "%d of %d questions failed; a rerun asks them again. %s", len(failures), len(replies), first
        )
    rows = [_row(quiz, one, reply, answerer.description) for one, reply in outcomes]
    with output_file(target, by="answer", inputs=[path]) as draft:
        draft.write_text(without_known(json.dumps(rows, indent=2)) + "\n", encoding="utf-8")
    return Answers(target, answerer.description, len(questions), failures)


def _sampling(quiz: Quiz, frames: int | None) -> Sampling | None:
    if frames and quiz.sampling is None:
        raise ScoringError("These questions are about pictures, so `frames=` has no use. Leave it out.")
    return (
        replace(quiz.sampling, frames=frames, per_second=None) if quiz.sampling and frames else quiz.sampling
    )


def _files(questions: Sequence[Asked], data: Path, root: str | Path | None) -> list[Path]:
    if not questions:
        raise ScoringError(f"{data} holds no questions. Give the task's JSON file.")
    names = [one.file or "" for one in questions]
    roots = [Path(root).absolute()] if root else data.absolute().parents[:3]
    found = next((one for one in roots if any((one / name).is_file() for name in names)), None)
    if found is None:
        raise ScoringError(
            f"None of the files that {data} names, such as {names[0]!r}, is in {roots[0]}. Give the folder "
            "where their paths start with `video_root=`."
        )
    files = [Path(os.path.normpath(found / name)) for name in names]
    for one, file in zip(questions, files, strict=True):
        # A stranger's data must not send the user's other videos to an endpoint.
        if not (one.file and one.text.strip() and file.is_relative_to(os.path.normpath(found))):
            raise ScoringError(
                f"{one.place} needs a question, and a video or picture inside {found}. Mend it, or give "
                "another `video_root=`."
            )
    return files


def _replies(
    job: Asking, questions: list[Asked], files: list[Path], workers: Workers
) -> list[Reply | Failed]:
    rows_of = defaultdict(list)
    for row, file in enumerate(files):
        rows_of[file].append(row)
    items = [(file, [questions[row] for row in rows]) for file, rows in rows_of.items()]
    replies: dict[int, Reply | Failed] = {}
    failing = 0
    for rows, outcome in zip(rows_of.values(), workers.map(job, items, "Answering"), strict=True):
        if isinstance(outcome, Failed):  # the video's fault
            replies |= dict.fromkeys(rows, outcome)
            continue
        for row, reply in zip(rows, outcome, strict=True):
            replies[row], failing = reply, failing + 1 if isinstance(reply, Failed) else 0
            if isinstance(reply, Failed) and failing == MOST_FAILURES:
                raise InstrumentError(
                    f"{MOST_FAILURES} questions in a row have failed, the last at {questions[row].place}. "
                    f"{reply.reason} Mend that, as with fewer `frames=`, and run this again to resume."
                )
    return [replies[row] for row in range(len(questions))]


def _row(quiz: Quiz, question: Asked, reply: Reply | Failed, model: str) -> dict[str, Any]:
    if isinstance(reply, Failed):
        return question.row | quiz.fields(None, model) | {"error": reply.reason}
    chances = {"option_probabilities": reply.chances} if question.letters else {}
    return question.row | quiz.fields(without_reasoning(reply.text), model) | chances | {"error": None}
