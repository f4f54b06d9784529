"""Scoring answers to spatial questions."""

import logging
from collections import Counter
from dataclasses import asdict, replace
from pathlib import Path

from counterplay.core.errors import ScoringError
from counterplay.evaluate.notices import kept_warnings
from counterplay.io.digests import short_digest
from counterplay.io.outputs import check_output, output_file
from counterplay.metrics.judges.replies import shortened
from counterplay.metrics.spatial import answer_score, is_in_form, mean_scores
from counterplay.questions.files import (
    REPLY,
    SpatialQuestion,
    benchmark_in,
    read_entries,
    with_answers,
    write_json,
)
from counterplay.results.runs import ClipResult, Run

log = logging.getLogger(__name__)


def score_questions(
    questions: str | Path,
    *,
    answers: str | Path | None = None,
    judge: str | Path | None = None,
    judge_model: str | None = None,
    name: str | None = None,
    output: str | Path | None = None,
) -> Run:
    """Score answers to spatial questions by CourtSI's rules, from 0 to 100.

    Args:
        questions: CourtSI's predictions, or a benchmark file or its folder.
        answers: A JSON file of replies to the benchmark's questions.
        judge: A model or an endpoint's URL to ask instead.
        judge_model: The model behind that URL.
        name: The run's name. By default, the judge's or the file's.
        output: A file for the predictions. It has each answer; whole replies stay in the run.

    Returns:
        The run, which `Store.add` keeps. Its `summary` has each category's mean and `overall`.

    Example:
        ```python
        score_questions("quiz", answers="answers.json").summary["overall"]
        ```
    """
    if answers and judge:
        raise ScoringError("Give `answers=` or `judge=`, not both.")
    if judge_model and not judge:
        raise ScoringError("`judge_model=` is only for `judge=`. Leave it out.")
    path = benchmark_in(Path(questions))
    source, entries = Path(answers or path), read_entries(path)
    inputs = [path, source, judge]
    if output and judge:
        check_output(Path(output), by="questions score", inputs=inputs)
    replies: dict[int, str] = {}
    failures: dict[int, str] = {}
    model = None
    with kept_warnings() as notes:
        if judge:
            from counterplay.questions.judging import answer_in, ask_judge

            model, replies, failures = ask_judge(entries, path, judge, judge_model)
            given = {index: answer_in(reply) for index, reply in replies.items()}
            entries = [replace(entry, vlm_answer=given.get(index)) for index, entry in enumerate(entries)]
        elif answers:
            entries = with_answers(entries, source)
        elif all(entry.vlm_answer is None for entry in entries):
            raise ScoringError(f'No question of {path} has a "{REPLY}". Give `answers=` or `judge=`.')
        clips = {
            f"{index + 1:05d}": _result(entry, replies.get(index), failures.get(index))
            for index, entry in enumerate(entries)
        }
        summary = _summary(entries, list(clips.values()))
    if output:
        with output_file(Path(output), by="questions score", inputs=inputs) as draft:
            write_json(draft, list(map(asdict, entries)))
    return Run(
        name=name or model or source.stem,
        task="spatial",
        # A name would keep predictions apart from answers to the very same questions.
        split=f"{len(entries)} questions",
        protocol="courtsi",
        reference=short_digest(f"{entry.category} {entry.answer}" for entry in entries),
        generator=model,
        fingerprints={"generator": short_digest([model])} if model else {},
        summary=summary,
        clips=clips,
        notes=list(notes),
    )


def _result(entry: SpatialQuestion, reply: str | None, failure: str | None) -> ClipResult:
    if failure:  # nothing was measured
        return ClipResult("failed", note=failure)
    score = 100 * answer_score(entry.category, entry.answer, entry.vlm_answer)
    values = {"spatial_score": score, entry.category: score}
    if entry.vlm_answer is None:
        return ClipResult("missing", values, note="no answer")
    asked = [shortened(line) for line in entry.question.splitlines() if "?" in line]
    note = " ".join([*asked[:1], f"{shortened(entry.vlm_answer)!r} for {entry.answer}"])
    return ClipResult("evaluated", values, note=note, replies={entry.question: reply} if reply else {})


def _summary(entries: list[SpatialQuestion], results: list[ClipResult]) -> dict[str, float]:
    statuses = Counter(result.status for result in results)
    if statuses["missing"]:
        log.warning("%d of %d questions have no answer, and count 0.", statuses["missing"], len(results))
    if failures := [result.note for result in results if result.status == "failed"]:
        log.warning(
            "The judge failed on %d of %d questions, which are left out. The first failure: %s",
            *(len(failures), len(results), failures[0]),
        )
    unparsed = [
        entry
        for entry in entries
        if entry.vlm_answer is not None and not is_in_form(entry.answer, entry.vlm_answer)
    ]
    if unparsed:
        log.warning(
            "%d of %d replies are not in the form asked for, and count 0. The first is %.80r, for %s.",
            *(len(unparsed), statuses["evaluated"], unparsed[0].vlm_answer, unparsed[0].answer),
        )
    pairs = zip(entries, results, strict=True)
    means = mean_scores([(entry.category, one.values["spatial_score"]) for entry, one in pairs if one.values])
    counts = {str(status): statuses[status] for status in ("evaluated", "failed", "missing")}
    return {**means, **counts, "unparsed": len(unparsed)}
