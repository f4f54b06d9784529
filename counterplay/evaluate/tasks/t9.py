"""SVI-Bench's task T9: a judge says whether a search agent's answer is the true one."""

import re
from pathlib import Path

from counterplay.evaluate.predictions.grading import result_of
from counterplay.evaluate.predictions.task import Marks, PredictionTask, Submitted, values_of
from counterplay.io.svi.items import SearchQuestion
from counterplay.io.svi.json_files import read_rows
from counterplay.metrics.judges.replies import without_reasoning
from counterplay.metrics.judges.rubrics import Case, Grade, Rubric, json_in

_ANSWER = re.compile(r"<answer>(.*?)</answer>", re.DOTALL)
_VERDICTS = {"Right": 100.0, "Wrong": 0.0}


def _verdict(reply: str, strict: bool) -> Grade:
    if (found := json_in(reply, bare=not strict)) is not None and "verdict" in found:
        word = str(found["verdict"]).strip().capitalize() if strict else str(found["verdict"])
    else:
        words = (without_reasoning(reply).replace("*", "") if strict else reply).split()
        word = "".join(words[:1]).strip("\"'`.,:;").capitalize()
    return {"accuracy": _VERDICTS[word]} if word in _VERDICTS else {}


SEARCH = Rubric("search", _verdict)


class AgenticSearch(PredictionTask):
    name, pattern, rubrics, recorded = "t9", "results_worker_*.jsonl", (SEARCH,), "batch_eval_output.jsonl"

    def files(self, path: Path) -> list[Path]:
        return sorted(path.glob(self.pattern)) or super().files(path)

    def mark(self, given: Submitted) -> Marks:
        entries = given.entries(_last_tries(given))
        cases = {
            name: Case((name,), {"truth": item.truth, "prediction": answer_in(item.prediction or "")})
            for name, item in entries.answered.items()
        }
        graded = given.grader.grade(SEARCH, cases, officially="count as wrong")
        unjudged = {} if given.strict else {"accuracy": 0.0}
        marked = {name: result_of({"verdict": one}, one.grade or unjudged) for name, one in graded.items()}
        clips = entries.results(marked, given.worst("accuracy"))
        marks = values_of(clips.values(), "accuracy")
        correct, judged = sum(map(bool, marks)), sum(bool(one.grade) for one in graded.values())
        summary = {"accuracy": 100 * correct / max(len(marks), 1), "correct": correct}
        return Marks(entries.split, entries.digest, clips, summary | {"judged": judged, "total": len(marks)})


def answer_in(text: str) -> str:
    return (found[1] if (found := _ANSWER.search(text)) else text).strip()


def _last_tries(given: Submitted) -> list[SearchQuestion]:
    """A success beats a failure, or else the later row wins. The published code judges a failure too."""
    kept: dict[str, SearchQuestion] = {}
    rows = (row for path in given.files for row in read_rows(path, skip_broken=True))
    for row in SearchQuestion.of_rows(rows, reply=True):
        if row.id not in kept or row.succeeded >= kept[row.id].succeeded:
            kept[row.id] = row
    for row in kept.values():
        if given.strict and not row.succeeded:
            row.error = "The agent failed."
        elif row.is_attempted and not given.strict:
            row.prediction, row.error = row.prediction or "", None
    return [*kept.values()]


TASK = AgenticSearch()
