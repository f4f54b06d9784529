"""Progress of long work. The library is silent unless a front end listens, or it runs in a notebook."""

from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")
#: Called with a stage's label, the steps done and, if known, the steps in all.
Listener = Callable[[str, int, int | None], None]


def _nobody(label: str, done: int, total: int | None) -> None:
    pass


#: Hears whatever no `reporting_to` block does. In a notebook it draws bars under the cell.
default_listener: Listener = _nobody
_listener: ContextVar[Listener] = ContextVar("progress_listener")


@contextmanager
def reporting_to(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def quietly() -> AbstractContextManager[None]:
    """Show no progress while a block runs. Warnings are still shown.

    Returns:
        A context manager.

    Example:
        ```python
        with quietly():
            scene = track_clip("clip.mp4", "scene")
        ```
    """
    return reporting_to(_nobody)


def steps(items: Iterable[Item], label: str, total: int | None = None) -> Iterator[Item]:
    """Pass `items` through, telling the listener about each."""
    report = _listener.get(default_listener)
    if total is None and isinstance(items, Sized):
        total = len(items)
    done = 0
    report(label, done, total)
    for done, item in enumerate(items, 1):
        yield item
        report(label, done, total)
    report(label, done, done)
