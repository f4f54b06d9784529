"""Progress and notices under the notebook cell that is running."""

import logging
import threading
import time
from dataclasses import dataclass, field

from IPython.core.interactiveshell import InteractiveShell
from IPython.display import DisplayHandle

#: Seconds between two updates of a bar.
_PAUSE = 0.25
_MOST_NOTICES = 20


@dataclass
class Stage:
    done: int
    total: int | None
    began: float
    seconds: float = 0.0

    @property
    def is_finished(self) -> bool:
        return self.done == self.total


@dataclass
class _Cell:
    """One output, which is redrawn. It is plain HTML, so it needs no widget manager and stays when saved."""

    request: str
    stages: dict[str, Stage] = field(default_factory=dict)
    #: Each text, and whether it is a warning.
    notices: dict[str, bool] = field(default_factory=dict)
    output: DisplayHandle | None = None
    drawn: float = 0.0
    is_stale: bool = False

    def advance(self, label: str, done: int, total: int | None) -> None:
        now, stage = time.monotonic(), self.stages.get(label)
        is_new = stage is None
        if stage is None or done == 0:
            # A stage that comes round again keeps its one line, with the time added up.
            stage = self.stages[label] = Stage(done, total, now - (stage.seconds if stage else 0))
        stage.done, stage.total, stage.seconds = done, total, now - stage.began
        self._changed(is_urgent=is_new)

    def note(self, text: str, is_warning: bool) -> None:
        is_new = text not in self.notices
        self.notices[text] = is_warning
        self._changed(is_urgent=is_new and len(self.notices) <= _MOST_NOTICES)

    def _changed(self, is_urgent: bool) -> None:
        """Jupyter drops output that comes too fast."""
        self.is_stale = True
        if is_urgent or time.monotonic() - self.drawn > _PAUSE:
            self.draw()

    def draw(self) -> None:
        # Late, so that importing the package stays quick.
        from counterplay.notebook.pages import page

        notices = list(self.notices.items())
        html = page("progress", stages=self.stages, notices=notices, most_notices=_MOST_NOTICES)
        lines = [f"{label} {stage.done}/{stage.total or '?'}" for label, stage in self.stages.items()]
        content = {"text/html": html, "text/plain": "\n".join([*lines, *self.notices])}
        if self.output is None:
            self.output = DisplayHandle()
            self.output.display(content, raw=True)
        else:
            self.output.update(content, raw=True)
        self.drawn, self.is_stale = time.monotonic(), False


class Reporter(logging.Handler):
    """Silent about the progress of other threads and of widgets' callbacks, which belong to no cell."""

    def __init__(self, shell: InteractiveShell) -> None:
        super().__init__(logging.INFO)
        self._shell, self._latest = shell, _Cell("")

    def advance(self, label: str, done: int, total: int | None) -> None:
        if (cell := self._running_cell()) and (total != 0 or label in cell.stages):
            cell.advance(label, done, total)

    def emit(self, record: logging.LogRecord) -> None:
        if logging.getLogger().handlers:  # the user's own logging has it
            return
        is_warning = record.levelno > logging.INFO
        if cell := self._running_cell():
            cell.note(record.getMessage(), is_warning)
        elif is_warning and logging.lastResort:
            logging.lastResort.handle(record)

    def catch_up(self, _result: object) -> None:
        if self._latest.is_stale:
            self._latest.draw()

    def _running_cell(self) -> _Cell | None:
        request = getattr(self._shell, "parent_header", {}).get("header", {})
        in_main_thread = threading.current_thread() is threading.main_thread()
        if request.get("msg_type") != "execute_request" or not in_main_thread:
            return None
        if self._latest.request != request["msg_id"]:
            self._latest = _Cell(request["msg_id"])
        return self._latest


def listen(shell: InteractiveShell) -> Reporter:
    reporter, logger = Reporter(shell), logging.getLogger("counterplay")
    shell.events.register("post_run_cell", reporter.catch_up)
    logger.addHandler(reporter)
    if logger.level == logging.NOTSET and not logging.getLogger().handlers:
        logger.setLevel(logging.INFO)
    return reporter
