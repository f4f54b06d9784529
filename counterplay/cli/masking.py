"""Keeping secrets off the terminal, whoever writes to it: a usage error, a generator, or a traceback."""

import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import Any

from typer.core import TyperGroup

from counterplay.core.secret_patterns import is_secret_name
from counterplay.core.secrets import MaskedStream, masked, masking_errors, protect, without_known

_SETTING_FLAGS = ("--set", "--setting")


class MaskingGroup(TyperGroup):
    def main(self, args: Sequence[str] | None = None, *more: Any, **options: Any) -> Any:
        _protect_arguments(sys.argv[1:] if args is None else args)
        with _masking("stdout", without_known), _masking("stderr", masked), masking_errors():
            return super().main(args, *more, **options)


def _protect_arguments(arguments: Sequence[str]) -> None:
    """A mistyped setting counts too, since its error would quote it: `--set api_key X`, `--api-key X`."""
    words = [part for word in arguments for part in (word.split("=", 1) if word[:2] == "--" else [word])]
    for word in words:
        protect(word)
    for place, (flag, word) in enumerate(pairwise(words)):
        if flag in _SETTING_FLAGS:
            name, *value = re.split(r"[=:\s]+", word.strip(), maxsplit=1)
            following = [each for each in words[place + 2 : place + 4] if each != "="][:1]
            if not value and not is_secret_name(name):
                protect(f"secret={name}")  # a value whose name was forgotten
            protect({name: value if any(value) else [each for each in following if each[:1] != "-"]})
        elif flag.startswith("--") and not word.startswith("-"):
            protect({flag: word})


@contextmanager
def _masking(name: str, mask: Callable[[str], str]) -> Iterator[None]:
    stream = getattr(sys, name)
    setattr(sys, name, wrapper := MaskedStream(stream, mask))
    try:
        yield
    finally:
        if getattr(sys, name) is wrapper:  # typer puts its own there when a pipe closes
            setattr(sys, name, stream)
