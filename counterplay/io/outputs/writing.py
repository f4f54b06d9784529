"""Writing outputs. Each is drafted aside and renamed into place, so a kill leaves the old or the new.

`output_file` and `output_folder` serve every place that a user names, and replace only what `ownership`
allows. `staged_file` and `updated_folder` ask nobody: they are for caches, for records that are read and
written back, and for a save that the user ordered.
"""

import errno
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache
from itertools import chain, count
from pathlib import Path

from counterplay.core.errors import CounterplayError, OutputError
from counterplay.io.digests import digest_of
from counterplay.io.outputs.drafts import DRAFT, LOCK, clear_dead_drafts, draft_folder, flush
from counterplay.io.outputs.ownership import LEDGER, Owner
from counterplay.io.outputs.updates import commit, finish_interrupted, locked, names_in

Recognise = Callable[[Path], Iterable[str]]

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
#: A cache has thousands of files, and is not searched for each.
_clear_once = cache(clear_dead_drafts)


def check_output(
    target: Path,
    *,
    by: str,
    inputs: Iterable[object] = (),
    names: Iterable[str] | None = None,
    recognise: Recognise | None = None,
) -> None:
    """Raise, before any long work, if the command `by` may not write `target`, or these `names` in it.

    Args:
        by: The command, such as "simulate". What another command wrote is as safe as a user's file.
        inputs: What the command reads. No such file, and nothing in such a folder, is replaced or deleted.
            Values that are not paths are passed over.
        names: The files that it will write, if `target` is a folder.
        recognise: Given a folder of Counterplay 0.1, which kept no ledger, names the command's own files.
    """
    with _writing(target):
        if names is None:
            _check_is_no_folder(target)
            Owner(target.parent, by, tuple(inputs), recognise).check({target.name: None}, "file")
            return
        if target.exists() and not target.is_dir():
            raise OutputError(f"{target} is a file. Give the name of a folder to write.")
        finish_interrupted(target)
        Owner(target, by, tuple(inputs), recognise).check(dict.fromkeys(names))


@contextmanager
def output_file(
    target: Path, *, by: str, inputs: Iterable[object] = (), recognise: Recognise | None = None
) -> Iterator[Path]:
    """Yield a path to write. If the block succeeds it becomes `target`. The arguments are `check_output`'s.

    Ownership is checked at the end, so call `check_output` before long work.
    """
    with _drafted_file(target, clear_dead_drafts) as draft:
        yield draft
        owner, new = Owner(target.parent, by, tuple(inputs), recognise), {target.name: digest_of(draft)}
        owner.check(new, "file")
        owner.record(new)


@contextmanager
def output_folder(
    target: Path,
    *,
    by: str,
    inputs: Iterable[object] = (),
    names: Iterable[str] = (),
    recognise: Recognise | None = None,
    finish: Callable[[Path], None] | None = None,
) -> Iterator[Path]:
    """Yield an empty folder. If the block succeeds, its files take the place of the command's earlier ones.

    Earlier files that are not written again are deleted, and all others in `target` stay. The arguments are
    `check_output`'s, and `names` are checked at once. `finish` gets the draft once `target` is locked, if it
    exists, for what depends on the files there.
    """
    owner = Owner(target, by, tuple(inputs), recognise)
    check_output(target, by=by, inputs=owner.inputs, names=names, recognise=recognise)
    with _drafted_folder(target) as draft:
        yield draft
        new = _digests_in(draft)
        if not os.path.lexists(target):
            replace(owner, folder=draft, recognise=None).record(new)
            flush(draft)
            with suppress(OSError):  # another process was first
                draft.rename(target)
                return
        if not finish:
            owner.check(new)  # so that a refusal leaves not even a lock behind
        with locked(target):
            if finish:
                finish(draft)
                new = _digests_in(draft)
            owner.check(new)
            stale = {name: digest for name, digest in owner.replaceable().items() if name not in new}
            owner.record(new)
            commit(draft, target, stale)


@contextmanager
def updated_folder(target: Path, *, by: str, recognise: Recognise | None = None) -> Iterator[Path]:
    """Lock `target` and yield an empty folder. If the block succeeds, all its files move in, over any there.

    They count as written by the command `by`. Nothing is deleted.
    """
    with _writing(target), locked(target), _drafted_folder(target) as draft:
        yield draft
        Owner(target, by, (), recognise).record(_digests_in(draft))
        commit(draft, target, stale={})


@contextmanager
def staged_file(target: Path) -> Iterator[Path]:
    """Yield a path to write, with the target's name. It replaces `target` if the block succeeds."""
    with _drafted_file(target, _clear_once) as draft:
        yield draft


def write_file(target: Path, data: bytes) -> None:
    """As `staged_file`, for content that is at hand."""
    with staged_file(target) as draft:
        draft.write_bytes(data)


def unused_name(path: Path, separator: str = ".") -> Path:
    """`path`, or the first of `name.2.suffix`, `name.3.suffix` and so on where nothing lies."""
    names = chain([path], (path.with_stem(f"{path.stem}{separator}{number}") for number in count(2)))
    return next(name for name in names if not os.path.lexists(name))


def lack_of_room(error: BaseException | None) -> OSError | None:
    """The full disk, quota or limit on a file's size that lies behind an error, if one does."""
    while error is not None and not (isinstance(error, OSError) and error.errno in _NO_ROOM):
        error = error.__cause__ or error.__context__
    return error


def _digests_in(draft: Path) -> dict[str, str]:
    """Without the ledgers and locks of outputs that were written within this one."""
    for path in [*draft.rglob(LEDGER), *draft.rglob(LOCK)]:
        path.unlink()
    return {name: digest_of(draft / name) for name in names_in(draft)}


@contextmanager
def _drafted_file(target: Path, clear: Callable[[Path], None]) -> Iterator[Path]:
    with _writing(target):
        _check_is_no_folder(target)
        clear(target.parent.absolute())
        with draft_folder(target.parent) as folder:
            yield folder / target.name
            flush(folder)
            (folder / target.name).replace(target)


@contextmanager
def _drafted_folder(target: Path) -> Iterator[Path]:
    with _writing(target):
        for home in (target, target.parent):
            clear_dead_drafts(home)
        # Inside an existing folder, since that may be a mount point or have a read-only parent.
        with draft_folder(target if target.is_dir() else target.parent) as folder:
            yield folder


def _check_is_no_folder(target: Path) -> None:
    if target.is_dir():
        raise OutputError(f"{target} is a folder. Give the name of a file to write.")


@contextmanager
def _writing(target: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        # A writer's own message would name the draft, which the user never sees.
        is_explained = isinstance(error, CounterplayError) and DRAFT not in str(error)
        if not is_explained and (full := lack_of_room(error)):
            raise OutputError(
                f"Cannot write {target}: {full.strerror}. Make room on its disk, or write elsewhere. "
                "What was there before is unchanged."
            ) from error
        if isinstance(error, OSError):
            raise OutputError(f"Cannot write {target}: {error.strerror or error}.") from error
        raise
