"""Changing several files of a folder as one step.

The new files first become the folder's `.update`, by one rename. Until then it is the old folder, and from
then on it is the new one, since whoever takes its lock next moves in what a killed process has left.
"""

import json
import logging
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from counterplay.core.errors import OutputError
from counterplay.io.digests import digest_of
from counterplay.io.outputs.drafts import LOCK, clear_dead_drafts, flush
from counterplay.io.outputs.ownership import is_plain_file, is_within
from counterplay.io.scene_files import MANIFEST

UPDATE = ".update"
#: The names to `replace` and to `delete`, each with the digest of what the update found there, if anything.
_PLAN = ".counterplay-plan"
_CURE = "Move it, or write elsewhere."

log = logging.getLogger(__name__)


@contextmanager
def locked(folder: Path, *, wait: bool = True) -> Iterator[None]:
    """Keep other writers out of `folder`, and first finish or clear what a killed one left there.

    A thread may take a lock that it holds. Without `wait`, a folder that is in use is an `OutputError`.
    """
    path = folder.resolve() / LOCK
    if path.is_symlink() or (os.path.lexists(path) and (not path.is_file() or path.stat().st_size)):
        raise OutputError(f"{folder / LOCK} is in the way of Counterplay's lock. {_CURE}")
    lock = FileLock(path, is_singleton=True)
    try:
        held = lock.acquire(timeout=0)
    except Timeout:
        if not wait:
            raise OutputError(
                f"Another run is writing {folder}. Wait for it to end, then run this again."
            ) from None
        log.info("Waiting for another command to finish with %s.", folder)
        held = lock.acquire()
    with held:
        if is_interrupted(folder):
            _finish(folder)
        clear_dead_drafts(folder)
        yield


def finish_interrupted(folder: Path) -> None:
    if is_interrupted(folder):
        with locked(folder):
            pass


def is_interrupted(folder: Path) -> bool:
    """Whether the folder holds an update of ours, which may also be under way."""
    update = folder / UPDATE
    if not update.is_dir() or update.is_symlink():
        return False
    # A mend of Counterplay 0.1 wrote no plan, and always a manifest.
    is_a_mend = (update / MANIFEST).is_file() and (folder / MANIFEST).is_file()
    return (update / _PLAN).is_file() or is_a_mend or not any(map(Path.is_file, update.rglob("*")))


def commit(draft: Path, folder: Path, stale: Mapping[str, str]) -> None:
    """Move the draft's files into the locked `folder`, and delete the `stale` ones, given by digest."""
    if os.path.lexists(folder / UPDATE):
        raise OutputError(f"{folder / UPDATE} is in the way of Counterplay's own. {_CURE}")
    plan = {"replace": {name: _digest_at(folder, name) for name in names_in(draft)}, "delete": stale}
    (draft / _PLAN).write_text(json.dumps(plan), encoding="utf-8")
    flush(draft)
    draft.rename(folder / UPDATE)
    _finish(folder)


def names_in(draft: Path) -> list[str]:
    """Its files. Records come last, so that none describes files that are not there yet."""
    names = [path.relative_to(draft).as_posix() for path in draft.rglob("*") if path.is_file()]
    return sorted(names, key=lambda name: (name.endswith(".json"), name == MANIFEST, "/" not in name, name))


def _digest_at(folder: Path, name: str) -> str | None:
    return digest_of(folder / name) if is_plain_file(folder, name) else None


def _finish(folder: Path) -> None:
    update = folder / UPDATE
    new = [name for name in names_in(update) if name != _PLAN]
    try:
        plan = json.loads((update / _PLAN).read_bytes())
        replaced, deleted = dict(plan["replace"]), dict(plan["delete"])
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        replaced, deleted = {name: _digest_at(folder, name) for name in new}, {}
    # What was put there after a kill stays.
    due = [name for name in new if _holds(folder, name, replaced.get(name))]
    for name in (name for name, digest in deleted.items() if _holds(folder, name, digest)):
        (folder / name).unlink(missing_ok=True)
        for parent in Path(name).parents[:-1]:
            with suppress(OSError):  # not empty
                (folder / parent).rmdir()
    for name in due:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (update / name).replace(folder / name)
    for name in set(new) - set(due):
        (update / name).unlink()
    shutil.rmtree(update)


def _holds(folder: Path, name: str, digest: str | None) -> bool:
    """Whether `name` has that content, or is not there at all."""
    if not is_within(folder, name):
        return False
    return not (folder / name).exists() or (digest is not None and _digest_at(folder, name) == digest)
