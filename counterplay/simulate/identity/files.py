"""The files that a generator names, such as weights, told apart from those that it writes, such as a log."""

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePath
from typing import Any

from counterplay.core.parallel import in_parallel
from counterplay.io.digests import digest_if_readable, short_digest

#: For each setting, a value for each file there, by its name within the folder.
Digests = dict[str, dict[str, str]]
#: For each setting at which the generator writes, those of its `Digests` that it has written.
Writes = dict[str, list[str]]

#: A folder of more files is a data set or a cache, and is known by their names, sizes and times.
_MOST_FILES = 100
#: The name for a file that is named itself, and for a large folder as a whole.
_WHOLE = "."
_CACHES = ("__pycache__", "site-packages")

_written: set[str] = set()


@dataclass(frozen=True)
class NamedFiles:
    #: By setting. Most settings name nothing that exists, but the generator may yet write there.
    places: dict[str, Path]
    digests: Digests

    @classmethod
    def at(cls, texts: Mapping[str, str], output: Path | None) -> "NamedFiles":
        own = output.resolve() if output else None
        places = {key: _place(text) for key, text in texts.items()}
        # A folder that holds the working one changes with all that the user does.
        places = {key: path for key, path in places.items() if not Path.cwd().is_relative_to(path)}
        found = {key: _digests_at(path, own) for key, path in places.items()}
        return cls(places, {key: digests for key, digests in found.items() if digests})

    def writes(self) -> Writes:
        """What this process has written among them since `watch_writes`."""
        paths, writes = _written.copy(), {}
        for key, place in self.places.items():
            start = f"{place}{os.sep}"
            inside = (Path(path).relative_to(place) for path in paths if f"{path}{os.sep}".startswith(start))
            if names := {path.as_posix() for path in inside if not any(map(_is_aside, path.parts))}:
                writes[key] = sorted(self.digests.get(key, {}).keys() & {*names, _WHOLE})
        return writes

    def changed_since(self, earlier: Digests, writes: Writes) -> list[str]:
        """The settings whose files differ. Where the generator writes, its own and new ones do not count."""

        def differs(key: str) -> bool:
            before, now = earlier.get(key, {}), self.digests.get(key, {})
            if key not in writes:
                return before != now
            return any(now.get(name) != before[name] for name in before.keys() - writes[key])

        return sorted(filter(differs, earlier.keys() | self.digests.keys()))


def watch_writes() -> None:
    """Note what this process writes from now on.

    Looking at a file before and after would take weights that training replaces meanwhile for a log.
    """
    _written.clear()
    _install_hook()


@cache
def _install_hook() -> None:
    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "os.rename":
            path = arguments[1]
        elif event == "sqlite3.connect" or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)):
            path = arguments[0]
        else:
            return
        with suppress(OSError, TypeError, ValueError):  # as for a descriptor; the caller must not see it
            _written.add(os.path.realpath(os.fsdecode(path)))

    sys.addaudithook(note)


def texts_in(value: Any, label: str = "") -> Iterator[tuple[str, str]]:
    """Each text among nested settings, with its place in them."""
    if isinstance(value, Mapping | list | tuple):
        for key, item in value.items() if isinstance(value, Mapping) else enumerate(value):
            yield from texts_in(item, f"{label}.{key}" if label else str(key))
    elif isinstance(value, str | PurePath) and "\0" not in (text := str(value)):
        yield label, text
        if "," in text:  # as in --set loras=a.pt,b.pt
            yield from texts_in([part.strip() for part in text.split(",")], label)


def is_there(path: Path, *, as_folder: bool) -> bool:
    """Whether a text, which may be any text at all, names a file or, if that will do, a folder."""
    with suppress(OSError):
        return not _is_aside(path.name) and (path.is_file() or (as_folder and path.is_dir()))
    return False


def files_under(place: Path) -> list[Path]:
    """The file itself, or those in the folder that are neither hidden nor Python's own."""
    files = [place]
    for folder, folders, names in os.walk(place):
        folders[:] = [name for name in folders if not _is_aside(name)]
        files += [Path(folder, name) for name in names if not _is_aside(name)]
    return sorted(filter(os.path.isfile, files))


def _place(text: str) -> Path:
    with suppress(RuntimeError):  # it starts with ~, but with no user's name
        text = str(Path(text).expanduser())
    return Path(os.path.realpath(text))


def _is_aside(name: str) -> bool:
    return not name or name.startswith(".") or name in _CACHES


def _digests_at(place: Path, output: Path | None) -> dict[str, str]:
    # An empty file holds no weights: it is a lock or a flag.
    found = {
        path: status
        for path in files_under(place)
        if not (output and path.is_relative_to(output)) and (status := path.stat()).st_size
    }
    names = [path.relative_to(place).as_posix() for path in found]
    if len(found) > _MOST_FILES:
        facts = (f"{status.st_size} {status.st_mtime_ns}" for status in found.values())
        return {_WHOLE: short_digest([*names, *facts])}
    digests = in_parallel(digest_if_readable, found) if found else ()
    return {name: digest[:16] for name, digest in zip(names, digests, strict=True)}
