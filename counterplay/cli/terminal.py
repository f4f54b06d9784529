"""How commands speak: results on stdout; progress, notices and errors on stderr."""

import inspect
import json
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import wraps
from typing import Any

import typer
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskID, TextColumn, TimeElapsedColumn

from counterplay.cli.flags import in_flags
from counterplay.cli.options import Json
from counterplay.core.errors import CounterplayError
from counterplay.core.installation import imports_explained
from counterplay.core.notices import warning_once
from counterplay.core.progress import reporting_to

#: What a command returns: its result for --json, and the same in words.
Answer = tuple[dict[str, Any], str]


class Commands(typer.Typer):
    """Each command gets --json, runs while `reporting`, and has what it returns printed."""

    def command(self, *args: Any, **options: Any) -> Any:
        register = super().command(*args, **options)
        return lambda run: register(_answering(run))


def _answering(run: Callable[..., Answer | bytes | None]) -> Callable[..., None]:
    """Bytes are printed as they are. A command that must know of --json declares `as_json` itself."""
    declared = inspect.signature(run).parameters

    @wraps(run)
    def command(**arguments: Any) -> None:
        with reporting():
            said = run(**{name: arguments[name] for name in declared})
        if isinstance(said, bytes):
            typer.echo(said, nl=False)
        elif said:
            answer(*said, as_json=arguments["as_json"])

    flag = inspect.Parameter("as_json", inspect.Parameter.KEYWORD_ONLY, default=False, annotation=Json)
    parameters = {**declared, flag.name: flag}
    vars(command)["__signature__"] = inspect.Signature(list(parameters.values()))  # which typer reads
    return command


class _Reporter(logging.Handler):
    """Bars on a terminal; one plain line for each stage anywhere else."""

    def __init__(self) -> None:
        super().__init__(logging.INFO)
        self.console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)
        columns = TextColumn("{task.description:<28}"), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
        self.bars = Progress(*columns, console=self.console, disable=not self.console.is_terminal)
        self._task: TaskID | None = None

    def emit(self, record: logging.LogRecord) -> None:
        style = "yellow" if record.levelno > logging.INFO else None
        self.console.print(in_flags(record.getMessage()), style=style)

    def advance(self, label: str, done: int, total: int | None) -> None:
        if self.bars.disable:
            if done == 0 and total != 0:
                self.console.print(label)
        elif done == 0:
            self._task = self.bars.add_task(label, total=total)
        elif self._task is not None:
            self.bars.update(self._task, completed=done, total=total)


@contextmanager
def reporting() -> Iterator[None]:
    """Show progress and notices while the block runs, and turn a user's mistake into exit status 2."""
    reporter, logger = _Reporter(), logging.getLogger("counterplay")
    level = logger.level
    logger.addHandler(reporter)
    logger.setLevel(logging.INFO)
    bars = nullcontext() if reporter.bars.disable else reporter.bars
    try:
        with bars, reporting_to(reporter.advance), warning_once(), imports_explained():
            yield
    except CounterplayError as error:
        reporter.console.print(f"Error: {in_flags(str(error))}", style="red")
        raise typer.Exit(2) from None
    except OSError as error:
        if error.filename is None:
            raise
        reporter.console.print(f"Error: Cannot use {error.filename}: {error.strerror}.", style="red")
        raise typer.Exit(2) from None
    finally:
        logger.removeHandler(reporter)
        logger.setLevel(level)


def answer(result: dict[str, Any], text: str, *, as_json: bool) -> None:
    typer.echo(json.dumps(result, default=str) if as_json else in_flags(text))
