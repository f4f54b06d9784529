"""What a command may replace: what it wrote there itself, while that is unchanged and is not its input.

Every folder that is written to has a ledger, with a line for each file: the command, name and SHA-256.
Lines are only added, and before their files are moved in, so the ledger is right wherever a run is killed.
"""

import json
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import count, takewhile
from pathlib import Path

from counterplay.core.errors import OutputError
from counterplay.io.digests import digest_of
from counterplay.io.inputs import parse_json

LEDGER = ".counterplay-outputs"
#: Counterplay 0.1 kept this list of names and digests for three commands, each known by one of these files.
_LISTING = ".written.json"
_LISTED = {"conditioning.json": "condition", "table.csv": "sweep"}
#: Files that one command wrote, or that were copied together, differ in age by no more.
_SAME_AGE_S = 2

#: The digests that each file has had, by its name within the folder.
Entries = dict[str, set[str]]


@dataclass(frozen=True)
class Owner:
    """One command's claim on one folder."""

    folder: Path
    command: str
    #: Whatever is no path is passed over, so that arguments can be given as they came.
    inputs: Iterable[object] = ()
    #: For a folder of Counterplay 0.1, which kept no ledger: the files that can be shown to be the command's.
    recognise: Callable[[Path], Iterable[str]] | None = None

    def entries(self) -> Entries:
        entries = _read_ledger(self.folder).get(self.command) or _read_listing(self.folder, self.command)
        if entries or self.recognise is None:
            return entries
        return {name: {digest_of(self.folder / name)} for name in self.recognise(self.folder)}

    def replaceable(self, names: Iterable[str] | None = None) -> dict[str, str]:
        """The digests of those of `names`, or of all files, that the command may replace or delete."""
        entries = self.entries()
        listed = entries.keys() if names is None else entries.keys() & names
        digests = {
            name: digest_of(self.folder / name)
            for name in listed
            if is_plain_file(self.folder, name) and not self._reads(name)
        }
        return {name: digest for name, digest in digests.items() if digest in entries[name]}

    def check(self, new: Mapping[str, str | None], output: str = "folder") -> None:
        """Raise unless these files, with these digests where they are known, can be written with no loss.

        `output` is what the user named, for the message: a folder or a file.
        """
        taken = {name: obstacle for name in new if (obstacle := _obstacle(self.folder, name))}
        ours = self.replaceable(taken) if taken else {}
        for name in (name for name in taken if name not in ours):
            path, cure = self.folder / name, f"choose another output {output}"
            if self._reads(name):
                raise OutputError(
                    f"This would replace {path} itself, which is an input. {cure.capitalize()}."
                )
            if self._costs_nothing(name, new[name]):
                continue
            if name in self.entries() and path.is_file():
                problem = f"{path} has been changed since `{self.command}` wrote it"
            else:
                place = self.folder if self.folder.name else "This folder"
                problem = f"{place} already holds {taken[name]}, which `{self.command}` did not write"
            raise OutputError(f"{problem}. Move or delete what is in the way, or {cure}.")

    def record(self, digests: Mapping[str, str]) -> None:
        """Note files that the command is about to move in, and keep what it has there already."""
        listed = _read_ledger(self.folder).get(self.command, {})
        pairs = {*(() if listed else self.replaceable().items()), *digests.items()}
        lines = [
            json.dumps([self.command, name, digest])
            for name, digest in sorted(pairs)
            if digest not in listed.get(name, ())
        ]
        for ledger in _ledgers(self.folder) if lines else ():
            if os.path.lexists(ledger) and (ledger.is_symlink() or not os.access(ledger, os.W_OK)):
                continue
            with ledger.open("ab") as file:
                # A line of its own, even after one that a full disk cut short.
                file.write("".join(f"\n{line}" for line in lines).encode())
                file.flush()
                os.fsync(file.fileno())
            break

    def _costs_nothing(self, name: str, new: str | None) -> bool:
        """An empty file, as `mktemp` makes, or one that would stay the same and is no other command's."""
        path = self.folder / name
        if not is_plain_file(self.folder, name):
            return False
        if not path.stat().st_size:
            return True
        claims = (entries.get(name, ()) for entries in _read_ledger(self.folder).values())
        return new is not None and digest_of(path) == new and not any(new in digests for digests in claims)

    def _reads(self, name: str) -> bool:
        places = [self.folder / part for part in (Path(name), *Path(name).parents)]
        for given in (str(given) for given in self.inputs if isinstance(given, str | Path)):
            for path in (given, given.rpartition("#")[0] or given):  # as in captions.json#ID
                with suppress(OSError, ValueError):  # not there, or no file's name
                    if any(map(Path(path).samefile, places)):
                        return True
        return False


def no_newer_than(folder: Path, names: Iterable[str], last: Iterable[str]) -> list[str]:
    """Those of `names` that were not changed after the files that a command wrote `last`."""
    ended = max((folder / name).stat().st_mtime for name in last) + _SAME_AGE_S
    files = (name for name in names if is_plain_file(folder, name))
    return [name for name in files if (folder / name).stat().st_mtime <= ended]


def is_plain_file(folder: Path, name: str) -> bool:
    """Whether `name` is a file within `folder`, and no link leads to it."""
    return is_within(folder, name) and (folder / name).is_file()


def is_within(folder: Path, name: str) -> bool:
    """A ledger may have come with someone else's folder, so its names are not trusted."""
    return not Path(name).is_absolute() and (folder / name).resolve() == folder.resolve() / name


def _obstacle(folder: Path, name: str) -> str | None:
    """What lies there, or what is no real folder where one of its folders must go."""
    for parent in Path(name).parents[:-1]:
        if (folder / parent).is_symlink() or (folder / parent).is_file():
            return parent.as_posix()
    return name if os.path.lexists(folder / name) else None


def _ledgers(folder: Path) -> Iterator[Path]:
    """In a shared folder the first may be another user's to write."""
    yield folder / LEDGER
    yield from (folder / f"{LEDGER}-{number}" for number in count(2))


def _read_ledger(folder: Path) -> dict[str, Entries]:
    ledger: dict[str, Entries] = defaultdict(lambda: defaultdict(set))
    files = (path for path in takewhile(os.path.lexists, _ledgers(folder)) if os.access(path, os.R_OK))
    for line in (line for path in files if path.is_file() for line in path.read_bytes().splitlines()):
        with suppress(ValueError, TypeError, RecursionError):  # a damaged line proves nothing
            command, name, digest = map(str, json.loads(line))
            ledger[command][name].add(digest)
    return ledger


def _read_listing(folder: Path, command: str) -> Entries:
    entries: Entries = defaultdict(set)
    with suppress(OSError, ValueError, TypeError):
        for name, digest in parse_json((folder / _LISTING).read_bytes()):
            entries[str(name)].add(digest)
    writer = next((_LISTED[name] for name in _LISTED if name in entries), "questions make")
    return entries if writer == command else {}
