"""The one place that masks secrets before anything is stored, printed, logged or exported.

`masked` finds a secret by the name of its setting, by its place in text (a URL's password, a header), or
because it is known: it was given to `protect`, or is in an environment variable such as HF_TOKEN.
"""

import base64
import json
import logging
import os
import re
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache, lru_cache
from pathlib import PurePath
from typing import Any, TextIO, TypeVar
from urllib.parse import quote, quote_plus, unquote

from counterplay.core.secret_patterns import Span, is_secret_name, is_stand_in, secret_spans

MASK = "***"
#: From this length on, a secret is not found in other text by chance.
_UNMISTAKABLE = 12

T = TypeVar("T")

_protected: set[str] = set()


def masked(value: T) -> T:
    """A copy of some text, or of nested settings, with `***` for each secret. Masking twice changes nothing.

    >>> masked({"api_key": "abc", "url": "https://me:pw@host/v1", "max_tokens": 5})
    {'api_key': '***', 'url': 'https://me:***@host/v1', 'max_tokens': 5}
    """
    own = () if isinstance(value, str) else _secrets_in(value)
    return _masked(value, _pattern(frozenset((*_known(), *own))))


def without_known(text: str) -> str:
    """`text` without the known secrets. Unlike `masked` it guesses nothing, so it suits results."""
    return _blanked(text, _occurrences(text, _pattern(frozenset(_known()))))


def protect(value: object) -> None:
    """Know the secrets in some text or settings from now on, and keep them out of every logger's records."""
    _protected.update(_secrets_in(value))
    if _known():
        _mask_log_records()


@contextmanager
def masking_errors() -> Iterator[None]:
    """Take the secrets out of whatever the block raises, and out of its causes."""
    try:
        yield
    except Exception as error:
        _mask_error(error, set())
        shown = "".join(traceback.format_exception(error))
        if without_known(shown) == shown:
            raise
        # Its text is not made of its attributes, so it cannot be mended in place.
        stand_in = RuntimeError(masked(f"{type(error).__name__}: {error}"))
        raise stand_in.with_traceback(error.__traceback__) from None


class MaskedStream:
    """Masks all that is written to a stream, such as `sys.stderr`."""

    def __init__(self, stream: TextIO, mask: Callable[[str], str]) -> None:
        self._stream, self._mask = stream, mask

    def write(self, text: str) -> int:
        self._stream.write(self._mask(text) if isinstance(text, str) else text)
        return len(text)

    def writelines(self, lines: Iterable[str]) -> None:
        self.write("".join(lines))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def _masked(value: Any, known: re.Pattern[str], *, is_secret: bool = False) -> Any:
    if value is None or isinstance(value, bool):
        return value
    if is_secret:
        return value if isinstance(value, str) and value.lower() in ("", "true", "false") else MASK
    if isinstance(value, str):
        return _blanked(value, [*_occurrences(value, known), *secret_spans(value)])
    if isinstance(value, Mapping):
        return {
            name: _masked(each, known, is_secret=is_secret_name(str(name))) for name, each in value.items()
        }
    if type(value) in (list, tuple, set, frozenset):
        if _is_secret_pair(value):
            return type(value)([value[0], MASK])
        return type(value)(_masked(each, known) for each in value)
    if isinstance(value, int | float):
        return value
    text = str(value)  # which is how a record would hold it
    return value if (safe := _masked(text, known)) == text else safe


def _secrets_in(value: object, *, is_secret: bool = False) -> Iterator[str]:
    if isinstance(value, Mapping):
        for name, each in value.items():
            yield from _secrets_in(each, is_secret=is_secret or is_secret_name(str(name)))
    elif isinstance(value, list | tuple | set | frozenset):
        for each in list(value)[_is_secret_pair(value) :]:
            yield from _secrets_in(each, is_secret=is_secret or _is_secret_pair(value))
    elif isinstance(value, str | bytes | PurePath | int):
        text = (value.decode(errors="replace") if isinstance(value, bytes) else str(value)).strip()
        parts = [text[start:end] for start, end in secret_spans(text)]
        if is_secret:
            parts += re.split(r"""[\s:;,"']+""", text)  # "Bearer x" and "user:x" also come back as "x"
            if len(text) >= 6 and not is_stand_in(text):  # shorter ones are placeholders, such as EMPTY
                yield text
        yield from filter(_is_distinctive, parts)


def _is_secret_pair(value: Any) -> bool:
    """Headers are often given as pairs."""
    match value:
        case [str(name), str()]:
            return bool(re.fullmatch(r"[\w-]+", name)) and is_secret_name(name)
    return False


def _is_distinctive(text: str) -> bool:
    """A database's password may be "postgres". Masking that wherever it occurs would garble results."""
    is_plain = re.fullmatch(r"[A-Z]?[a-z]+|[A-Z]+|[\d.-]+", text)
    return len(text) >= (_UNMISTAKABLE if is_plain else 4)


def _known() -> set[str]:
    variables = (os.environ.get(name, "").strip() for name in list(os.environ) if is_secret_name(name))
    # PWD is a folder, and GOOGLE_APPLICATION_CREDENTIALS a file.
    keys = {each for each in variables if len(each) >= 8 and not PurePath(each).is_absolute()}
    return _protected | set(filter(_is_distinctive, keys))


@lru_cache(16)
def _pattern(secrets: frozenset[str]) -> re.Pattern[str]:
    forms = sorted({form for secret in secrets for form in _spellings(secret)}, key=len, reverse=True)
    choices = [
        re.escape(form)
        if len(form) >= _UNMISTAKABLE
        else rf"(?:(?<![A-Za-z0-9])(?<!\d\.)|(?<=\\[nt])|(?<=%[0-9A-F]{{2}})){re.escape(form)}(?![A-Za-z0-9])"
        for form in forms
    ]
    return re.compile("|".join(choices) or "(?!)")


def _spellings(secret: str) -> set[str]:
    """As URLs, JSON, Python and HTTP's basic authentication quote it."""
    plain = unquote(secret)
    data = plain.encode(errors="replace")
    escaped = json.dumps(plain)[1:-1]
    encoded = quote(data), quote(data, safe=""), quote_plus(data), base64.b64encode(data).decode()
    return {secret, plain, escaped, escaped.replace("/", r"\/"), repr(plain)[1:-1], *encoded}


def _occurrences(text: str, known: re.Pattern[str]) -> list[Span]:
    return [found.span() for found in known.finditer(text)]


def _blanked(text: str, spans: Iterable[Span]) -> str:
    pieces: list[str] = []
    done = 0
    for start, end in sorted(spans):
        if start > done or not pieces:
            pieces += [text[done:start], MASK]
        done = max(done, end)
    return "".join([*pieces, text[done:]])


def _mask_error(error: BaseException | None, seen: set[int]) -> None:
    if error is None or id(error) in seen:
        return
    seen.add(id(error))
    error.args = tuple(map(masked, error.args))
    fields = ("strerror", "filename", "filename2") if isinstance(error, OSError) else ()
    for name in (*fields, *vars(error)):
        value = getattr(error, name)
        if isinstance(value, str | bytes | list | PurePath) and (safe := masked(value)) != value:
            object.__setattr__(error, name, safe)
    members = error.exceptions if isinstance(error, BaseExceptionGroup) else ()
    for other in (error.__cause__, error.__context__, *members):
        _mask_error(other, seen)


@cache
def _mask_log_records() -> None:
    """A filter would see the records of one logger or handler only. Their factory sees them all."""
    make_record = logging.getLogRecordFactory()

    def make_masked_record(*args: Any, **kwargs: Any) -> logging.LogRecord:
        record = make_record(*args, **kwargs)
        try:
            message = record.getMessage()
        except Exception:  # a malformed call, which logging reports by itself
            return record
        if (safe := masked(message)) != message:
            record.msg, record.args = safe, ()
        if record.exc_info:
            shown = logging.Formatter().formatException(record.exc_info)
            if (safe := without_known(shown)) != shown:
                record.exc_info, record.exc_text = None, safe
        return record

    logging.setLogRecordFactory(make_masked_record)
