"""Finding a table's columns by their names."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import NamedTuple

#: For each meaning, the spellings of its heading as `plain` gives them, with spaces between.
#: Of two spellings in one header, the one listed first counts.
Names = Mapping[str, str]

#: Units that may end a heading without brackets, as in `x_px` or `time in ms`.
_UNIT = re.compile(
    r"(.+?) (?:in )?(px|pixels?|percent|pct|norm|normali[sz]ed|[cm]?m|(?:centi|milli)?met(?:re|er)s?"
    r"|ft|foot|feet|yds?|yards?|m?s|secs?|(?:milli)?seconds?)"
)
_BRACKETED = re.compile(r"([^(\[]*\w[^(\[]*)[(\[]([^)\]]*)[)\]]\W*")
_LONGEST = 200


class Column(NamedTuple):
    #: Its place in a row, from 0.
    place: int
    #: The heading as the file has it.
    label: str
    #: What the heading ends in, as `plain` gives it: "ft" for `x (ft)`, "ms" for `time_ms`, "percent" for %.
    unit: str = ""


def plain(label: str) -> str:
    """Without case, accents, spaces and punctuation: `Track ID`, `track_id` and `trackId` are all trackid."""
    return "".join(_words(label))


def name_and_unit(label: str) -> tuple[str, str]:
    label = label[:_LONGEST]
    found = _BRACKETED.fullmatch(label) or _UNIT.fullmatch(" ".join(_words(label)))
    return (plain(found[1]), plain(found[2].removeprefix("in "))) if found else (plain(label), "")


def named_columns(labels: Sequence[str], names: Names) -> dict[str, Column]:
    """The column of each meaning that one of the `labels` names."""
    found: dict[str, Column] = {}
    for place, label in enumerate(labels):
        name, unit = name_and_unit(label)
        found.setdefault(name, Column(place, label, unit))
        found.setdefault(plain(label), Column(place, label))
    return {
        meaning: found[spelling]
        for meaning, spellings in names.items()
        if (spelling := next(filter(found.__contains__, spellings.split()), None))
    }


def _words(label: str) -> list[str]:
    letters = unicodedata.normalize("NFKD", label[:_LONGEST].replace("%", " percent ")).casefold()
    return re.findall(r"[^\W_]+", re.sub(r"[\u0300-\u036f]", "", letters))
