"""SVI-Bench's task T6: a judge checks a game report's claims, the facts that it covers, and its writing."""

import re
from collections.abc import Callable
from itertools import product
from statistics import fmean
from typing import Any

from counterplay.core.errors import ScoringError
from counterplay.evaluate.predictions.grading import Graded, result_of
from counterplay.evaluate.predictions.task import Marks, PredictionTask, Submitted, by_group, values_of
from counterplay.io.digests import digest_if_readable, short_digest
from counterplay.io.svi.reports import (
    DETAILS,
    FACTS,
    PROMPT,
    TRUTH,
    Assignment,
    read_assignments,
    read_reports,
)
from counterplay.metrics.judges.replies import without_reasoning
from counterplay.metrics.judges.rubrics import Case, Grade, Rubric, filled, json_in, score_in
from counterplay.results.runs import ClipResult

_SCALES = {
    "stylistic_persona_adherence": "avg_stylistic",
    "narrative_coherence_quality": "avg_narrative",
    "final_overall": "avg_final",
}
_WORST = {"coverage_rate": 0.0, "factuality": 0.0, **dict.fromkeys(_SCALES.values(), 1.0)}
#: By rubric, the file that it cannot do without.
_REFERENCES = {"factual": TRUTH, "coverage": FACTS, "writing": PROMPT}
#: What the judge reads, by placeholder.
_SOURCES = {"truth": TRUTH, "facts": FACTS, "stats": "stats.txt", "log": "log.txt"}
_TOTAL = re.compile(r"Overall Score:\s*(\d+)\s*/\s*(\d+)")
_DASH = r"\N{EM DASH}\s*"
_SAMPLING = {"temperature": 0.6, "top_p": 0.95}


def _tally(yes: str, no: str) -> Callable[[str, bool], Grade]:
    """A reader of "X/Y", which counts the labels if no total is stated."""

    def read(reply: str, strict: bool) -> Grade:
        reply = without_reasoning(reply).replace("*", "") if strict else without_reasoning(reply)
        # An earlier total may be quoted from the report itself.
        if totals := _TOTAL.findall(reply):
            good, count = map(int, totals[-1 if strict else 0])
            return {} if strict and good > count else {"good": good, "count": count}
        good, bad = (len(re.findall(_DASH + label, reply, re.IGNORECASE)) for label in (yes, no))
        return {"good": good, "count": good + bad} if good + bad else {}

    return read


def _writing(reply: str, strict: bool) -> Grade:
    if (found := json_in(reply, bare=False)) is None:
        pattern, text = r'"(\w+)"\s*:\s*\{[^{}]*?"score"\s*:\s*(\d+)', without_reasoning(reply)
        found = {key: {"score": int(score)} for key, score in reversed(re.findall(pattern, text))}
    scores = {name: score_in(found.get(key), (1, 5) if strict else None) for key, name in _SCALES.items()}
    given = {name: score for name, score in scores.items() if score is not None}
    return {} if strict and given != scores else given


FACTUAL = Rubric("factual", _tally(r"\*{0,2}Supported", r"\*{0,2}Contradicted"), sampling=_SAMPLING)
COVERAGE = Rubric("coverage", _tally("Covered", "Not Covered"), sampling=_SAMPLING)
WRITING = Rubric("writing", _writing, sampling=_SAMPLING)


class GameReports(PredictionTask):
    name, pattern, rubrics = "t6", "*predictions*.json", (FACTUAL, COVERAGE, WRITING)

    def mark(self, given: Submitted) -> Marks:
        sport, assignments = read_assignments(given.reference or given.path.parent)
        reports = read_reports(given.path, assignments)
        for one, file in product(assignments.values(), _REFERENCES.values()) if given.strict else ():
            if not one.text(file).strip():
                raise ScoringError(f"{one.folder / file} is missing or empty. Download the data again.")
        graded: dict[str, dict[str, Graded]] = {name: {} for name in reports}
        cases = {name: _case(name, assignments[name], report) for name, report in reports.items()}
        for rubric in self.rubrics:
            file = _REFERENCES[rubric.name]
            possible = {name: cases[name] for name in cases if assignments[name].text(file).strip()}
            for name, outcome in given.grader.grade(rubric, possible).items():
                graded[name][rubric.name] = outcome
        clips = {}
        for name, one in assignments.items():
            facts = one.fact_count() if given.strict else 0
            if name in reports:
                clips[name] = _result(graded[name], facts)
            else:
                clips[name] = ClipResult("missing", *((_WORST, {"coverage_rate": facts}) if facts else ()))
        summary: dict[str, Any] = {}
        for title, figures in (("factual", _factual), ("coverage", _coverage), ("writing", _style)):
            overall = figures([*clips.values()])
            by_type = by_group(((assignments[name].type, clips[name]) for name in clips), figures)
            summary |= {key: overall[key] for key in overall if key != "num_samples"}
            summary[title] = by_type | {"overall": overall}
        read = product(assignments, (*_SOURCES.values(), PROMPT, DETAILS))
        truths = (f"{name} {digest_if_readable(assignments[name].folder / file)}" for name, file in read)
        return Marks(sport, short_digest(truths), clips, summary)


def _case(name: str, one: Assignment, report: str) -> Case:
    sources = {key: path if (path := one.folder / file).is_file() else "" for key, file in _SOURCES.items()}
    instruction = filled(one.text(PROMPT), one.details())
    return Case((name, one.id), {"prediction": report, "instruction": instruction, **sources})


def _result(graded: dict[str, Graded], facts: int) -> ClipResult:
    """No share is taken of fewer than `facts`, so that neither one safe claim nor skipped facts earn much."""
    values, weights = dict(graded["writing"].grade) if "writing" in graded else {}, dict[str, float]()
    for key, metric in (("coverage", "coverage_rate"), ("factual", "factuality")):
        if key in graded and (grade := graded[key].grade) and (count := max(grade["count"], facts)):
            values[metric] = grade["good"] / count
            # A report weighs what a missing one would, or leaving out a bad one could raise the mean.
            weights |= {metric: facts or count} if key == "coverage" else {}
    return result_of(graded, values, weights) if graded else ClipResult("failed", note="It has no reference.")


def _factual(clips: list[ClipResult]) -> dict[str, float]:
    shares = values_of(clips, "factuality")
    return {"avg_score": fmean(shares), "num_samples": len(shares)} if shares else {}


def _coverage(clips: list[ClipResult]) -> dict[str, float]:
    counts = [clip.weights["coverage_rate"] for clip in clips if "coverage_rate" in clip.values]
    if not counts:
        return {}
    rate = fmean(values_of(clips, "coverage_rate"), counts)
    totals = {"total_covered": round(rate * sum(counts)), "total_facts": sum(counts)}
    return totals | {"coverage_rate": rate, "num_samples": len(counts)}


def _style(clips: list[ClipResult]) -> dict[str, float]:
    means = {name: fmean(scores) for name in _SCALES.values() if (scores := values_of(clips, name))}
    return means | {"num_samples": len(finals)} if (finals := values_of(clips, "avg_final")) else {}


TASK = GameReports()
