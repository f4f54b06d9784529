"""A YAML loader that stops at the limits. With aliases, ten lines can stand for a billion values."""

from typing import Any

import yaml

from counterplay.core.limits import DEEPEST_NESTING, MOST_VALUES
from counterplay.io.inputs import NestingError

#: A long text counts as one more value for each run of this many letters.
_LETTERS = 50
_TOO_MANY = f"it has more than {MOST_VALUES:,} values"


class BoundedLoader(yaml.SafeLoader):
    """Raises NestingError while it composes, so before anything is expanded."""

    def __init__(self, text: str) -> None:
        # A rough count first, since the parser takes many seconds to get that far.
        if text.count(",") + text.count("\n") > MOST_VALUES:
            raise NestingError(_TOO_MANY)
        super().__init__(text)
        self._values = self._depth = self._deepest = 0
        #: For each finished node, how many values and levels it stands for.
        self._extents: dict[yaml.Node | None, tuple[int, int]] = {}

    def compose_node(self, parent: yaml.Node | None, index: Any) -> Any:
        event = self.peek_event()
        values_before, deepest_before = self._values, self._deepest
        self._depth += 1
        self._deepest = self._depth
        self._check(event)
        node = super().compose_node(parent, index)
        self._depth -= 1
        if isinstance(event, yaml.AliasEvent):
            values, levels = self._extents.get(node, (0, DEEPEST_NESTING + 1))  # unfinished: it holds itself
            self._values, self._deepest = self._values + values, self._depth + levels
        else:
            self._values += 1 + len(getattr(event, "value", "")) // _LETTERS
            self._extents[node] = self._values - values_before, self._deepest - self._depth
        self._check(event)
        self._deepest = max(self._deepest, deepest_before)
        return node

    def _check(self, event: Any) -> None:
        if self._deepest > DEEPEST_NESTING:
            raise NestingError(line=event.start_mark.line + 1)
        if self._values > MOST_VALUES:
            raise NestingError(_TOO_MANY, event.start_mark.line + 1)
