"""Plugs the notebook's views and progress bars into `core`, which knows nothing of them."""

import sys

from counterplay.core import progress
from counterplay.core.showing import Shown


def connect_to_notebooks() -> None:
    Shown.render_html = staticmethod(_html_of)
    if "ipykernel" in sys.modules:
        from IPython.core.getipython import get_ipython

        from counterplay.notebook.progress import listen

        if (shell := get_ipython()) and hasattr(shell, "kernel"):
            progress.default_listener = listen(shell).advance


def _html_of(thing: Shown) -> str:
    from counterplay.notebook.views import html_of  # late, since the views load most of the package

    return html_of(thing)
