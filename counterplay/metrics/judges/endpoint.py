"""An OpenAI-compatible chat endpoint as the judge."""

import logging
import os
from typing import Any

import httpx

from counterplay.core.arrays import Array, Image
from counterplay.core.errors import InstrumentError
from counterplay.core.secrets import masked, masking_errors, protect, without_known
from counterplay.metrics.judges.base import SYSTEM_TEXT, NoAnswer
from counterplay.metrics.judges.pictures import data_urls
from counterplay.metrics.judges.retries import LONGEST_WAIT, asked_wait, with_retries
from counterplay.metrics.questions import Question
from counterplay.models.devices import first_line

KEY_VARIABLE = "COUNTERPLAY_JUDGE_KEY"
#: For each request: its seconds, and how often it is tried again.
_TIMEOUT, _RETRIES = 120.0, 4
_ROUTE = "/chat/completions"
#: Refusals that every other question would meet too.
_CURES = {
    **dict.fromkeys((401, 403), f"Put a valid key in {KEY_VARIABLE}."),
    **dict.fromkeys((404, 405), "Check the model's name, and the URL, which usually ends in /v1."),
    **dict.fromkeys(range(300, 400), "Give the URL that it redirects to."),
}
#: By `finish_reason`. Whatever text comes with these is not the model's answer.
_CUT_SHORT = {
    "length": "the reply was cut off (finish_reason: length), so the server must allow more tokens",
    "content_filter": "the server's content filter withheld the reply",
}

log = logging.getLogger(__name__)


class EndpointJudge:
    def __init__(self, url: str, model: str | None) -> None:
        address = _address(url)
        protect([url, {"key": [_key(), *_possible_keys(address)]}])
        base = address.path.rstrip("/").removesuffix(_ROUTE)
        public = address.copy_with(path=base, query=None, fragment=None)
        if not model:
            raise InstrumentError(f"The judge at {public} needs a model name. Give one that it serves.")
        #: The model is the judge, wherever it is served.
        self.name = model
        self._title = f"The judge {model} at {public}"
        self._url = address.copy_with(path=base + _ROUTE)
        self._sampling = {"temperature": 0}

    def answer(self, question: Question, frames: Array) -> str:
        # As pictures, since a server would sample a video in its own way.
        return self._reply(question.text, frames)

    def answer_about(self, text: str, picture: Image) -> str:
        return self._reply(text, picture[None])

    def _reply(self, text: str, pictures: Array) -> str:
        shown = [{"type": "image_url", "image_url": {"url": url}} for url in data_urls(pictures)]
        messages = [
            {"role": "system", "content": SYSTEM_TEXT},
            {"role": "user", "content": [*shown, {"type": "text", "text": text}]},
        ]
        response = self._post(messages)
        if self._sampling and response.status_code in (400, 422) and _blames_temperature(response):
            log.info("%s takes no temperature of 0, so it answers at its own.", self._title)
            self._sampling = {}
            response = self._post(messages)
        if cure := _CURES.get(response.status_code):
            raise InstrumentError(f"{self._title} refuses: {_excerpt(response)}. {cure}")
        if (wait := asked_wait(response)) > LONGEST_WAIT:
            raise InstrumentError(
                f"{self._title} asks for a wait of {wait / 60:.0f} minutes: {_excerpt(response)}. "
                "Run this again then. The replies so far are remembered."
            )
        return without_known(_content(response))

    def _post(self, messages: list[Any]) -> httpx.Response:
        body = {"model": self.name, "messages": messages, **self._sampling}
        headers = {"Authorization": f"Bearer {key}"} if (key := _key()) else {}
        try:
            with masking_errors():
                return with_retries(
                    lambda: httpx.post(self._url, json=body, headers=headers, timeout=_TIMEOUT), _RETRIES
                )
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            raise InstrumentError(
                f"{self._title} cannot be reached: {first_line(error)}. "
                "Check the URL, and that the server is running."
            ) from error
        except httpx.TimeoutException as error:
            raise NoAnswer(f"no reply within {_TIMEOUT:g} s") from error
        except httpx.RequestError as error:
            raise NoAnswer(first_line(error)) from error


def _content(response: httpx.Response) -> str:
    try:
        body = response.json() if response.is_success else None
    except ValueError:
        body = None
    match body:
        case {"choices": [{"finish_reason": str(reason)}, *_]} if reason in _CUT_SHORT:
            raise NoAnswer(_CUT_SHORT[reason])
        case {"choices": [{"message": {"refusal": str(refusal)}}, *_]} if refusal:
            raise NoAnswer(f"the model refused: {masked(refusal)[:200]}")
        case {"choices": [{"message": {"content": str(reply)}}, *_]}:
            return reply
        case {"choices": [{"message": {"content": [*_, {"type": "text", "text": str(reply)}]}}, *_]}:
            return reply  # some servers give the reasoning as an earlier part
    raise NoAnswer(_excerpt(response))


def _blames_temperature(response: httpx.Response) -> bool:
    """Reasoning models take none but their own. Each server words that in its own way."""
    return "temperature" in response.text.lower()


def _excerpt(response: httpx.Response) -> str:
    """Masked before it is cut, since servers quote the request in their errors."""
    return f"HTTP {response.status_code} {' '.join(masked(response.text).split())[:200]}".strip()


def _address(url: str) -> httpx.URL:
    # Neither message quotes the URL, which may hold a password.
    try:
        address = httpx.URL(url)
    except httpx.InvalidURL:
        address = httpx.URL()
    if not address.host or not 0 <= (address.port or 0) < 2**16:
        raise InstrumentError("The judge's URL is not valid. Give one like http://localhost:8000/v1.")
    if address.userinfo:
        raise InstrumentError(f"The judge's URL holds a user or a password. Put the key in {KEY_VARIABLE}.")
    return address


def _possible_keys(address: httpx.URL) -> list[str]:
    """A server may take its key under any name, so only what plainly is something else is left out."""
    pairs = address.params.multi_items()
    return [value or name for name, value in pairs if not name.endswith(("version", "model", "deployment"))]


def _key() -> str:
    key = os.environ.get(KEY_VARIABLE, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise InstrumentError(f"{KEY_VARIABLE} holds a character that no key has. Set it again.")
    return key
