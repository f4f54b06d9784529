"""A run on disk: the benchmark's result folders, and the whole run beside them."""

import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path

from counterplay.core.errors import StoreError
from counterplay.evaluate.official_files import FILES, official_files
from counterplay.io.outputs import check_output, output_folder
from counterplay.io.outputs.ownership import Owner, is_plain_file, no_newer_than
from counterplay.io.svi.tasks import VIDEO_TASKS
from counterplay.results.figures import has_our_tracker
from counterplay.results.runs import Run

_RECORD, _TRACKS = "run.json", "eval_results"


def check_run_folder(folder: Path, metrics: Iterable[str] = (), tracked: Iterable[str] = ()) -> None:
    """Raise, before any long work, if these metrics' files or the `tracked` clips' could not be written."""
    reports = (name for metric in ("boxes", *metrics) for name in FILES.get(metric, ()))
    names = [_RECORD, *reports, *map(_track_file, tracked)]
    check_output(folder, by="score", names=names, recognise=_recognised)


def recorded_tracker(tracks: Path) -> dict[str, str] | None:
    """The instruments behind a folder of tracks, if it is an earlier run's, made by our tracker."""
    folder = tracks.parent if tracks.name == _TRACKS else tracks
    run = _recorded(folder)
    if run is None or not has_our_tracker(run):
        return None
    found = {path.relative_to(folder).as_posix() for path in (folder / _TRACKS).glob("*/*.txt")}
    if found - Owner(folder, "score", recognise=_recognised).replaceable(found).keys():
        return None
    return {role: name for role, name in run.instruments.items() if role in ("detector", "tracker")}


def write_run_folder(folder: Path, run: Run, tracks: Mapping[str, Path], source: Path | None) -> None:
    """`source` is the folder that the tracks came from, unless our tracker has just made them."""
    from counterplay.results.documents import checked, to_json

    inputs = [source / _TRACKS if source and source.resolve() == folder.resolve() else source]
    with output_folder(folder, by="score", inputs=inputs, recognise=_recognised) as draft:
        record = to_json([checked(run)]).encode()
        reports = official_files(run.task, run.summary, run.clips)
        for name, content in {_RECORD: record, **reports}.items():
            (draft / name).parent.mkdir(exist_ok=True)
            (draft / name).write_bytes(content)
        for clip, path in () if source else tracks.items():
            (draft / _track_file(clip)).parent.mkdir(parents=True)
            shutil.copyfile(path, draft / _track_file(clip))


def _track_file(clip: str) -> str:
    return f"{_TRACKS}/{clip}/{clip}.txt"


def _recognised(folder: Path) -> list[str]:
    """The official scorer's reports have the same names, so ours are known by following from the run."""
    run = _recorded(folder)
    if run is None or run.task not in VIDEO_TASKS:
        return []
    files = official_files(run.task, run.summary, run.clips)
    reports = [name for name in files if is_plain_file(folder, name)]
    names = [_RECORD, *(name for name in reports if (folder / name).read_bytes() == files[name])]
    tracks = map(_track_file, run.clips if has_our_tracker(run) else ())
    return names + no_newer_than(folder, tracks, last=names)


def _recorded(folder: Path) -> Run | None:
    if not (folder / _RECORD).is_file():
        return None
    from counterplay.results.importing import read_runs

    try:
        return next(iter(read_runs(folder / _RECORD)), None)
    except StoreError:
        return None
