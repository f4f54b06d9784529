"""Putting events into words: a language model's if they pass the check, and else the template's."""

import logging
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

from counterplay.commentary.checking import fault_in
from counterplay.commentary.events import Event
from counterplay.commentary.templates import plain_words
from counterplay.core.errors import InstrumentError
from counterplay.core.installation import check_extra
from counterplay.core.progress import steps
from counterplay.core.secret_patterns import looks_like_url
from counterplay.metrics.judges.base import NoAnswer
from counterplay.metrics.judges.replies import why_no_answer, without_reasoning
from counterplay.tactics.sports import Sport

#: For a local model. It is room for one line, and for no reasoning.
_MOST_TOKENS = 80
#: One for each try. They differ, since a model at temperature 0 would say the same again.
_REQUESTS = (
    "You are a {sport} commentator. Say this in one lively sentence. Keep the names, and keep each number "
    "with its unit. Add no other number and no other event.\n\n{facts}",
    "Rewrite this sentence with one livelier verb. Change nothing else.\n\n{facts}",
)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Line:
    """What is said of one event.

    Attributes:
        text: The words.
        event: What was measured.
        source: Whose words they are: the "model"'s or the "template"'s.
        rejected: Each text of the model's that was not used, with the reason.

    Example:
        `make_commentary("scene").lines[0].text`
    """

    text: str
    event: Event
    source: Literal["model", "template"]
    rejected: list[tuple[str, str]]


@dataclass(frozen=True)
class Writer:
    name: str
    #: The reply to a prompt. It raises `NoAnswer` if there is none.
    reply: Callable[[str], str]


def load_writer(spec: str | Path | None, model: str | None = None) -> Writer | None:
    """A transformers chat model by hub name or folder, or the `model` behind an OpenAI-compatible URL."""
    if spec is not None and looks_like_url(str(spec)):
        from counterplay.metrics.judges.endpoint import EndpointJudge

        endpoint = EndpointJudge(str(spec), model, "writer")
        return Writer(endpoint.name, partial(endpoint.grade, sampling={}))
    if model is not None:
        raise InstrumentError("`writer_model=` is only for a `writer=` that is a URL. Leave it out.")
    if spec is None:
        return None
    check_extra("metrics", "A local model as the writer")
    from counterplay.metrics.judges.language import LanguageJudge

    local = LanguageJudge(str(spec), most_tokens=_MOST_TOKENS)
    return Writer(local.name, partial(local.grade, sampling={}))


def lines_about(
    events: Iterable[Event], called: Callable[[int], str], sport: Sport, writer: Writer | None = None
) -> list[Line]:
    lines = [
        _line(event, {each: called(each) for each in event.players}, sport, writer)
        for event in (steps(events, "Writing the commentary") if writer else events)
    ]
    if writer and (replaced := [line for line in lines if line.source == "template"]):
        log.warning(
            "%d of %d lines are the template's, since the words of %s failed. The first fault: %s.",
            *(len(replaced), len(lines), writer.name, replaced[0].rejected[0][1]),
        )
    return lines


def _line(event: Event, names: Mapping[int, str], sport: Sport, writer: Writer | None) -> Line:
    plain, rejected = plain_words(event, names, sport), list[tuple[str, str]]()
    for request in _REQUESTS if writer else ():
        assert writer
        try:
            reply = writer.reply(request.format(sport=sport.name or "sports", facts=plain))
        except NoAnswer as error:
            rejected.append(("", str(error)))
            continue
        text = _without_wrapping(reply)
        if not (fault := why_no_answer(reply) or fault_in(text, event, names)):
            return Line(text, event, "model", rejected)
        rejected.append((text, fault))
    return Line(plain, event, "template", rejected)


def _without_wrapping(reply: str) -> str:
    """Models announce their line, quote it and set parts of it in bold."""
    text = re.sub(r"\A[^\n]*:\n", "", without_reasoning(reply)).replace("*", "")
    return " ".join(text.split()).strip('"\N{LEFT DOUBLE QUOTATION MARK}\N{RIGHT DOUBLE QUOTATION MARK}')
