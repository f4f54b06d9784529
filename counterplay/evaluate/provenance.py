"""What made a method's videos, and whether it saw more than the task allows."""

import json
import logging
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from counterplay.core.parallel import in_parallel
from counterplay.evaluate.baselines import BASELINES
from counterplay.evaluate.records import VideoRecord, differing, record_beside
from counterplay.evaluate.submissions import Submission
from counterplay.io.digests import digest_if_readable, digest_of, short_digest
from counterplay.io.svi.splits import some_of
from counterplay.results.runs import Kind
from counterplay.simulate.base import needs_of

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Provenance:
    generator: str | None
    kind: Kind
    #: Those that the records of all the videos have in common.
    settings: dict[str, Any] = field(default_factory=dict)
    fingerprints: dict[str, str] = field(default_factory=dict)


def provenance(submission: Submission, generator: str | None, baseline: str | None) -> Provenance:
    """As `generator` names it, and as `bench` or `simulate` recorded it. Tracks are those that were given."""
    if baseline:
        return Provenance(baseline, BASELINES[baseline])
    records = [record for record in in_parallel(record_beside, submission.videos.values()) if record]
    label = generator or " and ".join(sorted({record.generator for record in records})) or None
    given = {"videos": submission.videos, "tracks": submission.tracks}
    fingerprints = {part: _fingerprint(files) for part, files in given.items() if files}
    mixed, makers = differing([record.settings for record in records]), _makers(records)
    if unlike := mixed + ["code and weights"] * (len(makers) > 1):
        log.warning("The videos were not all made with the same %s.", ", ".join(unlike))
    settings = {}
    if records and len(records) == len(submission.videos):
        settings = {key: value for key, value in records[0].settings.items() if key not in mixed}
        if len(makers) == 1 and records[0].code:
            fingerprints["generator"] = makers.pop()
    cheats = _saw_the_real_clip(submission, generator, records)
    kind: Kind = "sees_real_clip" if cheats else BASELINES.get(label or "", "entry")
    return Provenance(label, kind, settings, fingerprints)


def _makers(records: Sequence[VideoRecord]) -> set[str]:
    """A digest for each state of the generator's code and files, less the places that it writes to."""
    written = {key for record in records for key in record.writes}
    states = ((one.code, {key: one.files[key] for key in one.files.keys() - written}) for one in records)
    return {short_digest([json.dumps(state, sort_keys=True)]) for state in states}


def _saw_the_real_clip(submission: Submission, generator: str | None, records: Sequence[VideoRecord]) -> bool:
    names = [*filter(None, [generator]), *sorted({record.generator for record in records})]
    cheats = [name for name in names if "scene" in needs_of(name.strip().lower())]
    if cheats := cheats or [record.generator for record in records if record.sees_real_clip]:
        log.warning("%s sees the real clip's later frames, so this run is ranked apart.", cheats[0])
        return True
    real = submission.split.clips
    if copies := [clip for clip, video in submission.videos.items() if _is_copy(video, real[clip].video)]:
        log.warning(
            "The video is a copy of the real clip for %s, so this run is ranked apart. For the ceiling, use "
            "`baseline='ceiling'`.",
            some_of(copies),
        )
    return bool(copies)


def _fingerprint(files: Mapping[str, Path]) -> str:
    return short_digest(f"{clip} {digest_if_readable(files[clip])}" for clip in sorted(files))


def _is_copy(video: Path, real: Path | None) -> bool:
    with suppress(OSError):
        return bool(
            real and video.stat().st_size == real.stat().st_size and digest_of(video) == digest_of(real)
        )
    return False
