"""Warnings that arise wherever something is loaded, of which one job should give each only once."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_given: ContextVar[set[str] | None] = ContextVar("warnings_given", default=None)
_silent = ContextVar("warnings_silent", default=False)


@contextmanager
def warning_once(given: set[str] | None = None) -> Iterator[None]:
    """A job, as a block or a decorator. One inside another is part of it. `given` count as said."""
    outer = _given.get()
    token = _given.set(given if given is not None else outer if outer is not None else set())
    try:
        yield
    finally:
        _given.reset(token)


@contextmanager
def silently() -> Iterator[None]:
    """For a trial, whose warnings are not about anything that the user has."""
    token = _silent.set(True)
    try:
        yield
    finally:
        _silent.reset(token)


def warn_once(log: logging.Logger, text: str) -> None:
    """Outside any job it warns each time."""
    if _silent.get():
        return
    given = _given.get()
    if given is None or text not in given:
        log.warning("%s", text)
    if given is not None:
        given.add(text)
