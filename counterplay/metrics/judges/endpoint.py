"""An OpenAI-compatible chat endpoint as the judge."""

import logging
import os
from collections.abc import Mapping
from functools import cache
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
#: How many times as long a judge may reason over a text, or a model watch a long video.
_PATIENCE = 5
_GREEDY: dict[str, Any] = {"temperature": 0}
_WEIGHING = {"logprobs": True, "top_logprobs": 20}
#: A server that refuses the first of these options takes the second no more.
_GOES_WITH = {"temperature": "top_p", "logprobs": "top_logprobs"}
_ROUTE = "/chat/completions"
#: By role, the argument that names the model at an endpoint.
_NAMED_BY = {"judge": "`judge_model=`", "model": "`model_name=`", "writer": "`writer_model=`"}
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

#: Reading them takes longer than all the rest of a request.
_certificates = cache(httpx.create_ssl_context)

log = logging.getLogger(__name__)


class EndpointJudge:
    def __init__(self, url: str, model: str | None, role: str = "judge") -> None:
        address = _address(url)
        protect([url, {"key": [_key(), *_possible_keys(address)]}])
        base = address.path.rstrip("/").removesuffix(_ROUTE)
        public = address.copy_with(path=base, query=None, fragment=None)
        if not model:
            raise InstrumentError(
                f"The {role} at {public} needs a model name. Give one that it serves as {_NAMED_BY[role]}."
            )
        #: The model is the judge, wherever it is served.
        self.name = model
        self._title = f"The {role} {model} at {public}"
        self._url = address.copy_with(path=base + _ROUTE)
        #: The options that the server has turned down.
        self._refused: set[str] = set()

    def answer(self, question: Question, frames: Array) -> str:
        # As pictures, since a server would sample a video in its own way.
        return self._reply(question.text, frames)

    def answer_about(self, text: str, picture: Image) -> str:
        return self._reply(text, picture[None])

    def grade(self, prompt: str, sampling: Mapping[str, float]) -> str:
        response = self._complete([{"role": "user", "content": prompt}], sampling, _PATIENCE * _TIMEOUT)
        return without_known(_content(response))

    def watch(self, text: str, frames: Array, *, weigh: bool) -> tuple[str, dict[str, float]]:
        """The reply and, if asked to `weigh` and the server can, the log-probabilities of its first token."""
        options = _GREEDY | (_WEIGHING if weigh else {})
        response = self._complete(_chat(text, frames), options, _PATIENCE * _TIMEOUT)
        return without_known(_content(response)), _first_token(response)

    def _reply(self, text: str, pictures: Array) -> str:
        return without_known(_content(self._complete(_chat(text, pictures), _GREEDY, _TIMEOUT)))

    def _complete(self, messages: list[Any], wanted: Mapping[str, Any], timeout: float) -> httpx.Response:
        options = {key: wanted[key] for key in wanted if key not in self._refused}
        response = self._post({"model": self.name, "messages": messages, **options}, timeout)
        if blamed := _blamed(response, options):
            log.info("%s takes no %s, so it is asked without.", self._title, blamed)
            self._refused |= {blamed, _GOES_WITH.get(blamed, blamed)}
            return self._complete(messages, wanted, timeout)
        if cure := _CURES.get(response.status_code):
            raise InstrumentError(f"{self._title} refuses: {_excerpt(response)}. {cure}")
        if (wait := asked_wait(response)) > LONGEST_WAIT:
            raise InstrumentError(
                f"{self._title} asks for a wait of {wait / 60:.0f} minutes: {_excerpt(response)}. "
                "Run this again then. The replies so far are remembered."
            )
        return response

    def _post(self, body: dict[str, Any], timeout: float) -> httpx.Response:
        headers = {"Authorization": f"Bearer {key}"} if (key := _key()) else {}
        try:
            with masking_errors():
                return with_retries(
                    lambda: httpx.post(
                        self._url, json=body, headers=headers, timeout=timeout, verify=_certificates()
                    ),
                    _RETRIES,
                )
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            raise InstrumentError(
                f"{self._title} cannot be reached: {first_line(error)}. "
                "Check the URL, and that the server is running."
            ) from error
        except httpx.TimeoutException as error:
            raise NoAnswer(f"no reply within {timeout:g} s") from error
        except httpx.RequestError as error:
            raise NoAnswer(first_line(error)) from error


def _chat(text: str, pictures: Array) -> list[Any]:
    shown = [{"type": "image_url", "image_url": {"url": url}} for url in data_urls(pictures)]
    return [
        {"role": "system", "content": SYSTEM_TEXT},
        {"role": "user", "content": [*shown, {"type": "text", "text": text}]},
    ]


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


def _first_token(response: httpx.Response) -> dict[str, float]:
    """The likeliest, in the first place that holds more than white space."""
    try:
        places = response.json()["choices"][0]["logprobs"]["content"]
        first = next(place for place in places if place["token"].strip())
        return {str(one["token"]): float(one["logprob"]) for one in first["top_logprobs"]}
    except (LookupError, TypeError, ValueError, AttributeError, StopIteration):
        return {}


def _blamed(response: httpx.Response, options: Mapping[str, Any]) -> str | None:
    """Reasoning models take no temperature and give no probabilities. Each server words that its own way."""
    text = response.text.lower() if response.status_code in (400, 403, 422) else ""
    return next((option for option in options if option in text), None)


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
