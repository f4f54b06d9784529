"""SVI-Bench's task T4: a judge grades a few short answers to a question about a whole game."""

import re
from dataclasses import replace
from statistics import fmean
from typing import Any

from counterplay.core.errors import ScoringError
from counterplay.evaluate.predictions.grading import Graded, result_of
from counterplay.evaluate.predictions.task import Marks, PredictionTask, Submitted, by_group, values_of
from counterplay.io.svi.items import StrategyQuestion
from counterplay.io.svi.json_files import file_in, read_rows
from counterplay.metrics.judges.replies import without_reasoning
from counterplay.metrics.judges.rubrics import Case, Grade, Rubric, json_in, score_in
from counterplay.results.runs import ClipResult

MOST_ANSWERS, MOST_WORDS = 5, 50
_MARKER = r"Answer (?:\d+|[iv]+):"
_CANDIDATE = re.compile(rf"{_MARKER}\s*(.+?)(?={_MARKER}|$)", re.DOTALL)
_ANY_MARKER = re.compile(r"[*#]*\s*\bAnswer *(?:\d+|[iv]+)\**:\**", re.IGNORECASE)
_SPORTS = {"NBA": "basketball", "NCAA": "basketball", "EuroLeague": "basketball", "NHL": "hockey"}


def _score(reply: str, strict: bool) -> Grade:
    score = score_in(json_in(reply, bare=not strict), (0, 5) if strict else (0, 10**9))
    return {} if score is None else {"answer_score": score}


STRATEGY = Rubric("strategy", _score, tries=5, sampling={"temperature": 1.0, "top_p": 0.95})


class StrategicQuestions(PredictionTask):
    name, pattern, rubrics, recorded = "t4", "results.json", (STRATEGY,), "llm_judge_trace.json"

    def mark(self, given: Submitted) -> Marks:
        rows = _rows(given)
        model = _model(rows, given)
        entries = given.entries([_of_model(row, model) for row in rows])
        answers = {name: _answers(item, model, given.strict) for name, item in entries.answered.items()}
        cases = {
            (name, answer): _case(entries.items[name], answer) for name in answers for answer in answers[name]
        }
        graded = given.grader.grade(STRATEGY, cases)
        marked = {name: _best({one: graded[name, one] for one in answers[name]}) for name in answers}
        clips = entries.results(marked, given.worst("answer_score"))
        sports = ((_SPORTS.get(entries.items[name].league, "soccer"), clips[name]) for name in clips)
        summary = _figures([*clips.values()]) | {"by_sport": by_group(sports, _figures)}
        return Marks(entries.split, entries.digest, clips, summary, method=model)


def candidates_in(reply: str) -> list[str]:
    """As the published code finds them."""
    return [found.strip() for found in _CANDIDATE.findall(reply)][:MOST_ANSWERS]


def _rows(given: Submitted) -> list[StrategyQuestion]:
    """Bare replies are those to the reference's questions, in their order."""
    rows = read_rows(given.path)
    if rows and all(isinstance(reply, str | None) for _, reply in rows):
        data = read_rows(file_in(given.reference, "*.json*")) if given.reference else []
        if len(StrategyQuestion.of_rows(data)) != len(rows):
            raise ScoringError(
                f"{given.path} is a list of {len(rows)} replies. Give their questions with `reference=`, "
                "one for each and in the same order."
            )
        rows = [
            (place, row | {"prediction": reply}) for (place, reply), (_, row) in zip(rows, data, strict=True)
        ]
    return StrategyQuestion.of_rows(rows, reply=True)


def _model(rows: list[StrategyQuestion], given: Submitted) -> str | None:
    models, name = sorted({model for row in rows for model in row.responses}), given.settings.run.name
    if len(models) > 1 and name not in models:
        raise ScoringError(f"{given.path} has the answers of {', '.join(models)}. Choose one with `name=`.")
    return name if name in models else next(iter(models), None)


def _of_model(row: StrategyQuestion, model: str | None) -> StrategyQuestion:
    """The published script keeps a reply's answers but not the reply, and scores an error as -1."""
    if row.is_attempted or model is None:
        return row
    has_failed = row.score[model] < 0 if model in row.score else model not in row.responses
    is_error = has_failed and not row.responses.get(model)
    return row.model_copy(update={"error": "The model failed."} if is_error else {"prediction": ""})


def _answers(item: StrategyQuestion, model: str | None, strict: bool) -> list[str]:
    listed, reply = item.responses.get(model or "", [])[:MOST_ANSWERS], item.prediction
    if not strict:
        return candidates_in(reply) if reply else listed
    if reply:
        whole, *marked = _ANY_MARKER.split(without_reasoning(reply))
        listed = marked or [whole]
    # The first is the one that it commits to. More answers, or more words, would be a way to hedge.
    first = re.match(rf"\S+(?:\s+\S+){{0,{MOST_WORDS - 1}}}", listed[0].strip()) if listed else None
    return [first[0]] if first else []


def _case(item: StrategyQuestion, answer: str) -> Case:
    fields = {"question": item.question, "truth": item.truth, "prediction": answer}
    return Case((f"{item.question}\n{answer}", answer), fields)


def _best(graded: dict[str, Graded]) -> ClipResult:
    if not graded:
        return ClipResult("evaluated", {"answer_score": 0.0}, note="The reply has no answer to judge.")
    best = max((one.grade for one in graded.values()), key=lambda grade: grade.get("answer_score", -1))
    return replace(result_of(graded, best), status="evaluated" if best else "failed")


def _figures(clips: list[ClipResult]) -> dict[str, Any]:
    scores = values_of(clips, "answer_score")
    return {"score": fmean(scores) if scores else None, "succeeded": len(scores), "questions": len(clips)}


TASK = StrategicQuestions()
