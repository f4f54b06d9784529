"""Running cells in a real Jupyter kernel."""

import os
from pathlib import Path

from nbclient import NotebookClient

from tests.notebook.markup import Markup

ROOT = Path(__file__).parents[2]


def execute(notebook, folder):
    """The kernel works in `folder`, and can import the tests' own helpers."""
    client = NotebookClient(
        notebook, timeout=None, startup_timeout=600, resources={"metadata": {"path": folder}}
    )
    client.execute(env=os.environ | {"PYTHONPATH": str(ROOT)})
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def view_in(cell, kind):
    """Its one view of that kind: `execute_result` is its value, and `display_data` its progress."""
    pages = (output.data.get("text/html", "") for output in cell.outputs if output.output_type == kind)
    (page,) = (page for page in pages if 'class="counterplay' in page)  # a first download has bars of its own
    return Markup(page)
