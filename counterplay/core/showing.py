"""The base of the objects that show themselves in a notebook."""

from collections.abc import Callable
from typing import ClassVar


class Shown:
    #: Set once, when the package is imported.
    render_html: ClassVar[Callable[["Shown"], str]]

    def _repr_html_(self) -> str:
        return Shown.render_html(self)
