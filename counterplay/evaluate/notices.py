"""Collecting the warnings that qualify a score, to keep them with its run."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

_MOST = 20


class _Keeper(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.messages: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        if len(self.messages) < _MOST:
            self.messages.append(record.getMessage())


@contextmanager
def kept_warnings() -> Iterator[list[str]]:
    """A list that fills with the block's first warnings. They are still shown as ever."""
    keeper, logger = _Keeper(), logging.getLogger("counterplay")
    # Python's own handler of last resort steps back as soon as there is any other.
    fallback = [] if logger.hasHandlers() or logging.lastResort is None else [logging.lastResort]
    for handler in (keeper, *fallback):
        logger.addHandler(handler)
    try:
        yield keeper.messages
    finally:
        for handler in (keeper, *fallback):
            logger.removeHandler(handler)
