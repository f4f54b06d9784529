"""The scoring rules of CourtSI-Bench, quirks included."""

import math
from collections.abc import Sequence
from contextlib import suppress
from statistics import fmean

from counterplay.results.catalogue import SPATIAL_CATEGORIES

LETTERS = ("A", "B", "C", "D")

#: In metres: the error in a distance that costs nothing, and how near a position must be.
_ALLOWANCE, _RADIUS = 0.15, 0.3
_RELATIVE_ERRORS = [step / 20 for step in range(1, 11)]


def parsed(text: str | None) -> float | str | tuple[float, ...] | None:
    """A number, a letter or a position. None if the text is anything else."""
    if text is None:
        return None
    with suppress(ValueError):
        return float(text)
    bare = text.strip("()")
    if bare.strip() in LETTERS:
        return bare.strip()
    pieces = bare.split(",")
    if len(pieces) == 3 and " " in pieces[1] and " " in pieces[2]:
        with suppress(ValueError):
            return tuple(map(float, pieces))
    return None


def is_in_form(truth: str, reply: str | None) -> bool:
    """Whether a reply parses as the same kind of answer as the truth."""
    return type(parsed(reply)) is type(parsed(truth))


def answer_score(category: str, truth: str, reply: str | None) -> float:
    """From 0 to 1."""
    match parsed(truth), parsed(reply):
        case None, _:
            raise ValueError(f"{truth!r} is not a number, a letter from A to D, or a position")
        case float(right), float(given) if "counting" not in category:
            error = (abs(given - right) - _ALLOWANCE) / (right + 1e-8)
            return fmean(error < limit for limit in _RELATIVE_ERRORS)
        case tuple(place), tuple(guess):
            return float(math.dist(place, guess) < _RADIUS)
        case expected, other:
            return float(expected == other)


def mean_scores(scored: Sequence[tuple[str, float]]) -> dict[str, float]:
    """The mean of each category that occurs, and `overall`, which weighs every question alike."""
    categories, scores = zip(*scored, strict=True)
    present = [name for name in SPATIAL_CATEGORIES if name in categories]
    means = {name: fmean(score for category, score in scored if category == name) for name in present}
    return means | {"overall": fmean(scores)}
