"""Where `bench` keeps its videos, each beside a record of what it was made from."""

import json
import logging
import shutil
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from fractions import Fraction
from importlib.metadata import version
from pathlib import Path
from typing import Any

from counterplay.core.arrays import Array
from counterplay.core.errors import ScoringError
from counterplay.core.parallel import in_parallel
from counterplay.core.secrets import masked
from counterplay.evaluate.records import BENCH_RECORD, VideoRecord, differing, read_record
from counterplay.io.digests import digest_of
from counterplay.io.inputs import parse_json, read_bytes
from counterplay.io.outputs import check_output, locked, output_folder, staged_file
from counterplay.io.svi.splits import ClipSet, some_of
from counterplay.io.video import write_video
from counterplay.simulate.identity import Identity
from counterplay.simulate.identity.files import Writes
from counterplay.simulate.run_files import VIDEO

#: `generator`, `settings` and `inputs`. With the generator's identity, all that decides a clip's video.
ClipSpec = Mapping[str, Any]

#: Among the changes to a clip, the one that is not the generator's.
INPUTS = "inputs"

_RECORD_VERSION = 1
#: The name of the latest run on each split, by the split's digest.
_RUN_NAMES = ".bench-runs.json"
_OUTDATED = "outdated.mp4"

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class BenchFolder:
    path: Path

    def video(self, clip: str) -> Path:
        return self.path / clip / VIDEO

    def check(self, clips: Iterable[str]) -> None:
        """Raise if one of these clips cannot have its folder here, or would replace what is not ours."""
        check_output(self.path, by="bench", names=[])
        for clip in clips:
            if (self.path / clip).name != clip or clip == "..":
                raise ScoringError(f"The clip id {clip!r} cannot be a folder's name. Mend the split's list.")
            check_output(self.path / clip, by="bench", names=[VIDEO, BENCH_RECORD], recognise=_recognised)

    @contextmanager
    def for_this_run(self) -> Iterator[None]:
        self.path.mkdir(parents=True, exist_ok=True)
        with locked(self.path, wait=False):
            yield

    def due(self, specs: Mapping[str, ClipSpec], identity: Identity) -> dict[str, list[str]]:
        """The clips that need a video, each with what has changed since its last, if it has one."""
        found = in_parallel(lambda clip: read_record(self.path / clip / BENCH_RECORD), specs)
        records = {clip: record for clip, record in zip(specs, found, strict=True) if record}
        writes = defaultdict[str, list[str]](list)
        for record in (record for record in records.values() if record.code == identity.code):
            for setting, names in record.writes.items():
                writes[setting] += names
        changes = {clip: _changes(record, specs[clip], identity, writes) for clip, record in records.items()}
        outdated = [clip for clip in changes if changes[clip]]
        if kept := len(changes) - len(outdated):
            log.info("%d of %d videos are already in %s.", kept, len(specs), self.path)
        if outdated:
            causes = ", ".join(sorted(set().union(*changes.values())))
            log.info("Making %s again, since these changed: %s.", some_of(outdated), causes)
        return {clip: changes.get(clip, []) for clip in specs if changes.get(clip, True)}

    def write(self, clip: str, frames: Array, fps: Fraction, spec: ClipSpec, identity: Identity) -> None:
        with output_folder(self.path / clip, by="bench", recognise=_recognised) as draft:
            write_video(draft / VIDEO, frames, fps)
            record = {
                "version": _RECORD_VERSION,
                "counterplay": version("counterplay"),
                **spec,
                "identity": identity.digests() | {"writes": identity.files.writes()},
                "video_sha256": digest_of(draft / VIDEO),
            }
            (draft / BENCH_RECORD).write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")

    def set_aside(self, clips: Iterable[str]) -> None:
        """Rename these clips' videos, so that `score` does not take them for the present generator's."""
        for clip in clips:
            with output_folder(self.path / clip, by="bench", recognise=_recognised) as draft:
                shutil.copyfile(self.video(clip), draft / _OUTDATED)

    def name_run(self, split: ClipSet, name: str) -> None:
        with staged_file(self.path / _RUN_NAMES) as draft:
            draft.write_text(json.dumps(self._run_names() | {split.digest: masked(name)}), encoding="utf-8")

    def run_name(self, split: ClipSet) -> str | None:
        """What `bench` called its run on that split, so that later metrics join that run."""
        name = self._run_names().get(split.digest)
        return name if isinstance(name, str) else None

    def _run_names(self) -> dict[str, Any]:
        with suppress(OSError, ValueError, TypeError):
            return dict(parse_json(read_bytes(self.path / _RUN_NAMES)))
        return {}


def _changes(record: VideoRecord, spec: ClipSpec, identity: Identity, writes: Writes) -> list[str]:
    is_changed = {
        "generator": record.generator != spec["generator"],
        "the generator's code": record.code != identity.code,
        INPUTS: record.inputs != spec["inputs"],
    }
    settings = differing([record.settings, spec["settings"]])
    # Other code may write other files, so its record cannot tell them from weights.
    keys = identity.files.changed_since(record.files, writes) if record.code == identity.code else []
    files = [f"the files at {key}" for key in keys]
    return [*filter(is_changed.__getitem__, is_changed), *settings, *files]


def _recognised(folder: Path) -> list[str]:
    """A record names its video by a digest, which proves both to be ours."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        record = parse_json(read_bytes(folder / BENCH_RECORD))
        if {"counterplay", "generator", "inputs", "video_sha256"} <= {*record}:
            return [BENCH_RECORD, *[VIDEO] * bool(read_record(folder / BENCH_RECORD))]
    return []
