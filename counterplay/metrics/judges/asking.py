"""Asking a judge many questions: each only once, and none after it has proved useless."""

from collections.abc import Callable, MutableMapping

from counterplay.core.errors import InstrumentError
from counterplay.metrics.judges.base import NoAnswer
from counterplay.metrics.judges.replies import why_no_answer

#: So many failures in a row are the judge's fault, and must not be charged to what it looks at.
MOST_FAILURES = 20


class Replies:
    """A judge's replies by key. Only those that hold an answer are remembered."""

    def __init__(self, judge: str, memory: MutableMapping[str, str]) -> None:
        self._judge, self._memory = judge, memory
        self._used: set[str] = set()
        self._failures = 0

    def get(self, key: str, ask: Callable[[], str], about: str) -> str:
        """The remembered reply, or else what `ask` returns. `about` names the question in an error."""
        reply = self._memory.get(key, "")
        if why_no_answer(reply):
            reply = self._memory[key] = self._fresh(ask, about)
        self._used.add(key)
        self._failures = 0
        return reply

    def forget(self) -> None:
        """For when none of them could be read: the server may be at fault, and be mended."""
        while self._used:
            self._memory.pop(self._used.pop(), None)

    def _fresh(self, ask: Callable[[], str], about: str) -> str:
        try:
            reply = ask()
            if fault := why_no_answer(reply):
                raise NoAnswer(fault)
        except NoAnswer as error:
            self._failures += 1
            if self._failures == MOST_FAILURES:
                raise useless(self._judge, f"failed {MOST_FAILURES} times in a row", about, error) from error
            raise
        return reply


def useless(judge: str, how: str, about: str, cause: object) -> InstrumentError:
    return InstrumentError(
        f"The judge {judge} {how}, so there is no score. For {about}: {cause}. "
        "Mend that, or choose another judge."
    )
