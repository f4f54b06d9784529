"""What a kill would leave on disk, without the cost of a process for each."""

import os
import shutil
import threading
from contextlib import suppress
from unittest import mock


def states_at_each_rename(folder, action, home):
    """Run `action`, and copy `folder` into `home` before each rename. A copy holds no lock."""
    states, turn = [], threading.Lock()

    def copy():
        states.append(home / str(len(states)))
        # Another thread may delete its own draft meanwhile.
        with suppress(shutil.Error):
            shutil.copytree(folder, states[-1], symlinks=True)

    def watched(rename):
        def renaming(*arguments, **options):
            with turn:
                copy()
                rename(*arguments, **options)

        return renaming

    with mock.patch("os.rename", watched(os.rename)), mock.patch("os.replace", watched(os.replace)):
        action()
    return states


def leftovers(folder):
    return [*folder.rglob(".draft-*"), *folder.rglob(".update")]
