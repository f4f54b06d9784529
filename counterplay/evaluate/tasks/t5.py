"""SVI-Bench's task T5: forecasting how a game goes on, with a probability for each option."""

import re
from pathlib import Path
from typing import Any

from counterplay.core.errors import ScoringError
from counterplay.evaluate.predictions.choices import choice_of
from counterplay.evaluate.predictions.entries import Entries, unanswered
from counterplay.evaluate.predictions.task import Marks, PredictionTask, Submitted, by_group, means_of
from counterplay.io.svi.items import Forecast
from counterplay.metrics.forecasts import brier_scores, calibration
from counterplay.results.runs import ClipResult

_BRIER = ("brier_score", "l2_brier_score", "random_baseline_brier")
#: The benchmark has a script for each family of models. What each reports besides accuracy:
_SCRIPTS = {"qwen": _BRIER, "molmo": _BRIER, "gpt": (_BRIER[0], _BRIER[2]), "gemini": ()}
_LETTER, _TYPE = re.compile(r"\b[A-E]\b"), re.compile(r"Q\d+")
#: The items' results, and the calibration over them all.
_Scored = tuple[dict[str, ClipResult], dict[str, Any]]


class Forecasting(PredictionTask):
    name, pattern, options = "t5", "*results*.json", ("script",)

    def mark(self, given: Submitted) -> Marks:
        script = given.settings.measuring.script
        if script is not None and (given.strict or script not in _SCRIPTS):
            raise ScoringError(
                f"`script=` goes with `protocol='official'`, and is one of {', '.join(_SCRIPTS)}."
            )
        entries, script = given.entries(Forecast), script or "qwen"
        source = given.reference or given.path
        clips, calibrated = _strict(entries, source) if given.strict else _official(entries, script)
        kinds = ((_type(entries.items[name]) or "other", clips[name]) for name in clips)
        summary = _figures([*clips.values()]) | {"per_question_metrics": by_group(kinds, _figures)}
        instruments = {} if given.strict else {"script": "qwen" if script == "molmo" else script}
        return Marks(entries.split, entries.digest, clips, summary | calibrated, instruments)


def _official(entries: Entries[Forecast], script: str) -> _Scored:
    marked = {name: _official_result(item, script) for name, item in entries.answered.items()}
    sound = (item for item in entries.items.values() if not item.error)
    chances = [(item.option_probabilities, item.truth) for item in sound if item.option_probabilities]
    return entries.results(marked, {}), calibration(chances) if chances else {}


def _official_result(item: Forecast, script: str) -> ClipResult:
    said, truths = (_LETTER.findall(text.upper()) for text in (item.prediction or "", item.truth))
    if not _type(item):
        return ClipResult("failed", note="Left out: its id does not start with a type, as Q3_17 does.")
    if not (said and truths):
        lacking = "ground_truth" if said else "prediction"
        return ClipResult("failed", note=f"Left out: its {lacking} has no letter from A to E.")
    values = {"accuracy": float(said[-1 if script == "gemini" else 0] == truths[0])}
    if item.option_probabilities and item.mcq_options:
        scores = brier_scores(item.option_probabilities, truths[0], item.mcq_options)
        values |= {name: scores[name] for name in _SCRIPTS[script]}
    elif script in ("qwen", "molmo"):
        lacking = "mcq_options" if item.option_probabilities else "option_probabilities"
        return ClipResult("failed", note=f"Left out: it has no {lacking}, which `script='gpt'` allows.")
    return ClipResult("evaluated", values)


def _strict(entries: Entries[Forecast], source: Path) -> _Scored:
    has_chances = any(item.option_probabilities for item in entries.answered.values())
    clips, chances = {}, []
    for name, item in entries.items.items():
        if has_chances and not item.stated_choices:
            raise ScoringError(
                f"{source} states no options for {name}, and a Brier score depends on their number. Give a "
                '`reference=` whose rows have "mcq_options", or the options in the question.'
            )
        options, truth = item.choices, choice_of(item.truth, item.choices)
        if truth is None:
            raise ScoringError(
                f"{item.place or name}: the true answer {item.truth!r} is not among the options, "
                f"{', '.join(options)}. Mend it."
            )
        letter = None if item.failure else choice_of(item.prediction or "", options)
        values = {"accuracy": float(letter == truth)}
        if has_chances:
            values |= brier_scores(offered := _offered(item, letter, truth), truth, options)
            chances += [] if item.failure else [(offered, truth)]
        clips[name] = unanswered(item, values) if item.failure else ClipResult("evaluated", values)
    clips = entries.results(clips, {})  # for their notes
    if not has_chances:
        return clips, {}
    # An unanswered row is wrong by 1 on two options. In a bin, that could cancel the others' errors.
    calibrated, lost = calibration(chances), len(clips) - len(chances)
    gaps = calibrated["weighted_ce"] * sum(len(offered) for offered, _ in chances) + 2 * lost
    error = gaps / sum(len(item.choices) for item in entries.items.values())
    return clips, calibrated | {"ce": error, "weighted_ce": error}


def _offered(item: Forecast, letter: str | None, truth: str) -> dict[str, float]:
    """They sum to 1. A letter alone is a certainty, and no answer at all is certain and wrong."""
    stated = {} if item.failure else item.option_probabilities or {}
    if total := sum(stated.get(option, 0) for option in item.choices):
        return {option: round(stated.get(option, 0) / total, 12) for option in item.choices}
    chosen = letter or next((option for option in item.choices if option != truth), None)
    return {option: float(option == chosen) for option in item.choices}


def _type(item: Forecast) -> str | None:
    return found[0] if (found := _TYPE.match(item.id)) else None


def _figures(clips: list[ClipResult]) -> dict[str, Any]:
    marks = [clip.values["accuracy"] for clip in clips if clip.values]
    counts = {"count": len(marks), "correct": int(sum(marks))}
    return counts | means_of(clips, ("accuracy", *_BRIER)) if marks else {}


TASK = Forecasting()
