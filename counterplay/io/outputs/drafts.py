"""Hidden folders for unfinished work. Each is locked by its process, so a later one can tell it is dead."""

import errno
import os
import re
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock

DRAFT, LOCK = ".draft-", ".lock"
_NAME = re.compile(rf"{re.escape(DRAFT)}[0-9a-f]{{8}}")


@contextmanager
def draft_folder(home: Path) -> Iterator[Path]:
    """Yield an empty folder under `home`. It goes when the block ends, as do parents made for it."""
    new_parents = [parent for parent in (home, *home.parents) if not os.path.lexists(parent)]
    try:
        with _claimed(home) as claim:
            (claim / "new").mkdir()
            yield claim / "new"
    finally:
        for parent in new_parents:
            with suppress(OSError):  # not empty, so the output is in it
                parent.rmdir()


@contextmanager
def scratch_folder(home: str | Path | None = None) -> Iterator[Path]:
    """A private temporary folder. If its process is killed, the next one to be made there clears it."""
    home = Path(home or tempfile.gettempdir())
    clear_dead_drafts(home)
    with draft_folder(home) as folder:
        yield folder


def clear_dead_drafts(home: Path) -> None:
    for claim in home.glob(f"{DRAFT}*"):
        if _NAME.fullmatch(claim.name) and claim.is_dir() and not claim.is_symlink():
            with suppress(OSError):  # its process still holds it, or it is another user's
                with FileLock(claim / LOCK, timeout=0):
                    shutil.rmtree(claim, ignore_errors=True)
                claim.rmdir()  # Windows keeps an open lock's folder


def link_or_copy(source: Path, target: Path) -> None:
    try:
        os.link(source, target)
    except OSError:  # exFAT and many network shares have no hard links
        shutil.copyfile(source, target)


def flush(folder: Path) -> None:
    """Some disks report that they are full only now. And a power cut must not leave a name on half a file."""
    for path in folder.rglob("*"):
        if path.is_file() and not path.is_symlink():
            with path.open("rb+" if os.name == "nt" else "rb") as file:
                try:
                    os.fsync(file.fileno())
                except OSError as error:
                    if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # a file system that cannot
                        raise


@contextmanager
def _claimed(home: Path) -> Iterator[Path]:
    while True:
        claim = home / f"{DRAFT}{secrets.token_hex(4)}"
        claim.mkdir(mode=0o700, parents=True)
        try:
            with ExitStack() as held:
                # Until it is locked, another process can take it for dead, and clear it.
                with suppress(FileNotFoundError):
                    held.enter_context(FileLock(claim / LOCK))
                if (claim / LOCK).exists():
                    yield claim
                    return
        finally:
            shutil.rmtree(claim, ignore_errors=True)
