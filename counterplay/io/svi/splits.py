"""The clips that a method is scored on, and where its videos and tracks for them lie."""

import hashlib
import logging
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import AnyStr

from counterplay.core.errors import ScoringError
from counterplay.io import scene_files
from counterplay.io.inputs import read_bytes, why_unread
from counterplay.io.svi.captions import Caption, Captions, Target
from counterplay.io.svi.id_lists import listed_ids
from counterplay.io.svi.tasks import TASK_FOLDERS, Task, task_named
from counterplay.io.text import read_text

_BOX_SUFFIXES = (".txt", ".csv", ".tsv", ".xml", ".zip", ".json")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class SplitClip:
    id: str
    #: The reference boxes. Every T7 clip has them.
    boxes: Path | None = None
    #: The real clip.
    video: Path | None = None
    background: Path | None = None
    #: None in T7, and where captions.json has no entry for the clip.
    caption: Caption | None = None

    @property
    def targets(self) -> tuple[Target, ...]:
        """All of T8's targets in the file's order, those that are not scored included."""
        return self.caption.targets if self.caption else ()


@dataclass(frozen=True)
class ClipSet:
    """The clips of one split of one task."""

    task: Task
    name: str
    #: Sorted by id.
    clips: dict[str, SplitClip]
    #: T8's qa_test folder.
    questions: Path | None = None
    #: Known only from the data set's own folder names.
    sport: str | None = None

    @cached_property
    def digest(self) -> str:
        """Changes with the ids and the answers (T7's box files, T8's targets), not with where they lie."""
        digest = hashlib.sha256(self.task.name.encode())
        for clip in self.clips.values():
            if self.task.shows_tracks and clip.boxes:
                answers = _read(clip.boxes, read_bytes)
            else:
                corners = [box for target in clip.targets for box in (target.start, target.end)]
                answers = b"".join(box.astype("<f8").tobytes() for box in corners)
            digest.update(f"\n{clip.id!a} {len(answers)}\n".encode())
            digest.update(answers)
        return digest.hexdigest()[:16]


def open_split(task_name: str, reference: Path, name: str | None = None) -> ClipSet:
    """Open a data-set folder in the benchmark's layout, a folder of scenes or box files, or captions.json.

    `name` is a list of ids: one in the data set's splits/, or a path. By default a data set is scored on
    the benchmark's own test split, and anything else on all that it holds.
    """
    task = task_named(task_name)
    home = _home(task, reference)
    captions_file = reference if reference.is_file() else home / "captions.json"
    captions = None if task.shows_tracks else Captions(captions_file)
    if task.shows_tracks and not (home / "bboxes").is_dir():
        boxes = _by_id(_files(home, ".txt"))
    else:
        boxes = _bucketed(home / "bboxes", ".txt")
    videos, backgrounds = _bucketed(home / "clips", ".mp4"), _bucketed(home / "backgrounds", ".mp4")
    if task.shows_tracks and not boxes.keys() - {"boxes"} and (scenes := _scenes(home)):
        boxes, videos, backgrounds = (
            {clip: f"{folder}{os.sep}{file}" for clip, folder in scenes.items()}
            for file in (scene_files.BOXES, scene_files.CLIP, scene_files.BACKGROUND)
        )

    if name is None and reference.is_dir() and (home / "splits").is_dir():
        name = f"test_{task.test_sizes[-1]}"
    listing = None if name is None else _find_list(home / "splits", name)
    known = set(captions.ids if captions else boxes)
    ids = listed_ids(_read(listing, read_text), listing, known) if listing else known
    if not ids:
        cure = _cure_for_empty(listing, home / "splits") if listing else f"Give {task.layout}."
        raise ScoringError(f"{listing or reference} has no clips. {cure}")
    if task.shows_tracks and (unknown := sorted(ids - boxes.keys())):
        raise ScoringError(
            f"{listing} lists {some_of(unknown)}, for which {home} has no box file. Unpack the rest of the "
            "data set, or mend the list; ids keep their leading zeros."
        )

    def clip(clip_id: str) -> SplitClip:
        box_file, video, background = (
            Path(files[clip_id]) if clip_id in files else None for files in (boxes, videos, backgrounds)
        )
        return SplitClip(clip_id, box_file, video, background, captions.get(clip_id) if captions else None)

    real_home = home.resolve()
    is_in_a_data_set = real_home.parent.name in TASK_FOLDERS
    if is_in_a_data_set and real_home.parent.name != task.folder:
        log.warning("%s holds data for %s, but the task is %s.", home, real_home.parent.name, task.folder)
    return ClipSet(
        task=task,
        name=listing.stem if listing else "all",
        clips={clip_id: clip(clip_id) for clip_id in sorted(ids)},
        questions=home / "qa_test" if captions and (home / "qa_test").is_dir() else None,
        sport=real_home.name if is_in_a_data_set else None,
    )


def find_videos(folder: Path) -> dict[str, Path]:
    """Generated videos by id: `<ID>.mp4`, or `<ID>/generated.mp4`."""
    nested = ((entry.name, f"{entry.path}{os.sep}generated.mp4") for entry in _folders(folder))
    videos = _by_id([*_files(folder, ".mp4"), *(found for found in nested if os.path.lexists(found[1]))])
    if not videos:
        raise ScoringError(f"{folder} holds no videos. Name them <ID>.mp4 or <ID>/generated.mp4.")
    return {clip: Path(videos[clip]) for clip in sorted(videos)}


def find_tracks(folder: Path) -> dict[str, Path]:
    """A tracker's box files by id: `<ID>.txt`, or `[eval_results/][gpu<k>/]<ID>/<ID>.txt`."""
    loose = (found for found in _files(folder, *_BOX_SUFFIXES) if found[0] not in ("run", "summary"))
    tracks = _by_id([*loose, *_nested_tracks(folder)])
    if not tracks:
        raise ScoringError(f"{folder} holds no box files. Name them <ID>.txt or <ID>/<ID>.txt.")
    return {clip: Path(tracks[clip]) for clip in sorted(tracks)}


def some_of(ids: Iterable[str]) -> str:
    """The first few ids, for a message."""
    listed = list(ids)
    return ", ".join(listed[:3]) + (f" and {len(listed) - 3} more" if len(listed) > 3 else "")


def _home(task: Task, reference: Path) -> Path:
    """The folder of one task and one sport."""
    if not task.shows_tracks and reference.is_file():
        return reference.parent
    if not reference.is_dir():
        problem = "is a file" if reference.exists() else "does not exist"
        raise ScoringError(f"{reference} {problem}. Give {task.layout}.")
    sign = "bboxes" if task.shows_tracks else "captions.json"
    if (reference / sign).exists():
        return reference
    above = reference / task.folder if (reference / task.folder).is_dir() else reference
    sports = sorted(Path(entry.path) for entry in _folders(above) if Path(entry.path, sign).exists())
    if len(sports) > 1:
        raise ScoringError(f"{reference} holds several sports. Choose one: {' or '.join(map(str, sports))}.")
    if not sports and not task.shows_tracks:
        raise ScoringError(f"{reference} has no captions.json. Give {task.layout}.")
    return sports[0] if sports else reference


def _scenes(folder: Path) -> dict[str, str]:
    """The scenes in a folder, or the one that it is, each under its folder's name."""
    if (folder / scene_files.MANIFEST).is_file():
        return {folder.resolve().name: str(folder)}
    scenes = (entry for entry in _folders(folder) if Path(entry, scene_files.MANIFEST).is_file())
    return {entry.name: entry.path for entry in scenes}


def _find_list(splits: Path, name: str) -> Path:
    for path in (splits / f"{name}.txt", Path(name), splits / name):
        if path.is_file():
            return path
    known = ", ".join(sorted(path.stem for path in splits.glob("*.txt")))
    choice = f"one of {known} in {splits}, or " if known else ""
    raise ScoringError(f"There is no split {name!r}. Give `split=` {choice}the path of a list of ids.")


def _cure_for_empty(listing: Path, splits: Path) -> str:
    """`dataset` leaves the test lists empty until it has been given a second video."""
    lists = (path for path in splits.glob("*.txt") if path != listing)
    filled = sorted(path.stem for path in lists if _read(path, read_bytes).strip())
    others = f", or give `split=` with one that has some: {', '.join(filled)}" if filled else ""
    return f"List one id a line{others}."


def _read(path: Path, reader: Callable[[Path], AnyStr]) -> AnyStr:
    try:
        return reader(path)
    except OSError as error:
        raise ScoringError(f"Cannot read {path}: {why_unread(error, 'Split it')}.") from error


# A data set has some hundred thousand files, so these keep paths as text.


def _bucketed(folder: Path, suffix: str) -> dict[str, str]:
    buckets = [folder, *_folders(folder)] if folder.is_dir() else []
    return _by_id(found for bucket in buckets for found in _files(bucket, suffix))


def _nested_tracks(folder: os.PathLike[str]) -> Iterator[tuple[str, str]]:
    for entry in _folders(folder):
        if entry.name == "eval_results" or (entry.name.startswith("gpu") and entry.name[3:].isdigit()):
            yield from _nested_tracks(entry)
        elif os.path.lexists(path := f"{entry.path}{os.sep}{entry.name}.txt"):
            yield entry.name, path


def _by_id(files: Iterable[tuple[str, str]]) -> dict[str, str]:
    paths: dict[str, str] = {}
    for clip, path in files:
        if paths.setdefault(clip, path) != path:
            raise ScoringError(f"Clip {clip} has two files, {paths[clip]} and {path}. Keep one of them.")
    return paths


def _files(folder: os.PathLike[str], *suffixes: str) -> Iterator[tuple[str, str]]:
    """The stem and path of each file."""
    for entry in _entries(folder):
        if entry.name.lower().endswith(suffixes) and not entry.is_dir():
            yield entry.name.rpartition(".")[0], entry.path


def _folders(folder: os.PathLike[str]) -> list[os.DirEntry[str]]:
    return [entry for entry in _entries(folder) if entry.is_dir()]


def _entries(folder: os.PathLike[str]) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return [entry for entry in entries if not entry.name.startswith(".")]
    except OSError as error:
        raise ScoringError(f"Cannot list {os.fspath(folder)}: {error.strerror}. Give a folder.") from error
