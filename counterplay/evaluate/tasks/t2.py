"""SVI-Bench's task T2: multiple-choice questions about the action in a clip."""

from functools import partial

from counterplay.evaluate.predictions.choices import choice_of
from counterplay.evaluate.predictions.task import Marks, PredictionTask, Submitted, by_group, values_of
from counterplay.io.svi.items import ActionQuestion
from counterplay.results.runs import ClipResult


class ActionQuestions(PredictionTask):
    name, pattern = "t2", "qa_eval_f*_outputs.json"

    def mark(self, given: Submitted) -> Marks:
        entries = given.entries(ActionQuestion)
        marked = {name: _result(item, given.strict) for name, item in entries.answered.items()}
        clips, figures = entries.results(marked, given.worst("accuracy")), partial(_accuracy, given.strict)
        per_type = by_group(((entries.items[name].question_type, clips[name]) for name in clips), figures)
        cost = sum(item.cost or 0 for item in entries.items.values())
        summary = figures([*clips.values()]) | {"cost": cost, "per_type": per_type}
        return Marks(entries.split, entries.digest, clips, summary)


def _result(item: ActionQuestion, strict: bool) -> ClipResult:
    reply, truth = (item.prediction or "").strip(), item.truth.strip()
    is_right = reply == truth or (strict and choice_of(reply, item.choices) == truth)
    return ClipResult("evaluated", {"accuracy": float(is_right)})


def _accuracy(strict: bool, clips: list[ClipResult]) -> dict[str, float]:
    if not (marks := values_of(clips, "accuracy")):
        return {}
    share = sum(marks) / len(marks)
    return {"accuracy": share if strict else round(share, 4), "correct": int(sum(marks)), "total": len(marks)}


TASK = ActionQuestions()
