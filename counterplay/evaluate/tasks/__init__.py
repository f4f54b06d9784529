"""The benchmark's tasks. Each is a module here that defines `TASK`, and a name in `TASK_NAMES`."""

from importlib import import_module
from typing import TYPE_CHECKING

from counterplay.core.errors import ScoringError

if TYPE_CHECKING:
    from counterplay.evaluate.tasks.base import BenchmarkTask

TASK_NAMES = ("t7", "t8")


def load_task(name: str) -> "BenchmarkTask":
    """A task is imported only when it is scored, so that it adds nothing to the start-up of the others."""
    if name not in TASK_NAMES:
        raise ScoringError(f"The task is {name!r}. Choose {' or '.join(TASK_NAMES)}.")
    return import_module(f"{__name__}.{name}").TASK
