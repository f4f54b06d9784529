"""Generators that are installed as a user's would be, in a folder of their own."""

import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from counterplay.simulate import origins
from counterplay.simulate.identity import code
from tests.support.plugins import register

#: Paints every frame in the level that its helper and its weights give, and logs each clip.
PAINTER = """
import os
from pathlib import Path

import numpy as np


class Painter:
    needs = frozenset({"first_frame", "background"})

    def __init__(self, weights=None, log="calls.log", api_key=None):
        self.weights, self.log, self.api_key = weights, log, api_key

    def generate(self, request):
        from shades import LEVEL

        with open(self.log, "a") as log:
            log.write("clip\\n")
        if str(request.seed) in os.environ.get("PAINTER_FAILS", "").split():
            raise RuntimeError(f"The service turns down {self.api_key}")
        level = LEVEL + (int(Path(self.weights).read_text()) if self.weights else 0) + 0
        return (np.full_like(request.first_frame, level) for _ in request.background)
"""


def install(folder, files):
    """Write `files`, and offer the generator `painter` to whoever imports from `folder`."""
    register(Path(folder), "painter", "painter:Painter")
    write(folder, files)


def write(folder, files):
    for name, text in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_text(text)


def edit(path, old, new):
    text = Path(path).read_text()
    assert old in text
    Path(path).write_text(text.replace(old, new))


@contextmanager
def unpackaged():
    """Afterwards, forget the generators that were named by their files."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(code, "_imported", {})
        try:
            yield
        finally:
            origins._import_path.lend(())


@contextmanager
def importable(*folders):
    """Put the folders on the import path, and afterwards forget all that came from them."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "dont_write_bytecode", True)  # edits here are too quick for Python to notice
        patch.setattr(code, "_imported", {})
        for folder in folders:
            folder.mkdir(parents=True, exist_ok=True)
            patch.syspath_prepend(folder)
        yield
    for name, module in list(sys.modules.items()):
        if str(getattr(module, "__dict__", {}).get("__file__")).startswith(tuple(map(str, folders))):
            del sys.modules[name]
