"""What `bench` and `simulate` record beside a video of how it was made."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from counterplay.core.secrets import masked
from counterplay.io.digests import digest_of
from counterplay.io.inputs import parse_json, read_bytes
from counterplay.simulate.identity.files import Digests, Writes
from counterplay.simulate.run_files import RECORD, VIDEO

BENCH_RECORD = "bench.json"


@dataclass(frozen=True)
class VideoRecord:
    generator: str
    #: With the seed.
    settings: dict[str, Any]
    #: None in a record of Counterplay 0.1.
    code: str | None
    files: Digests
    writes: Writes
    #: A digest of the clip that `bench` showed the generator.
    inputs: str | None
    sees_real_clip: bool


def record_beside(video: Path) -> VideoRecord | None:
    if (video := video.resolve()).name != VIDEO:
        return None
    return read_record(video.with_name(RECORD)) or read_record(video.with_name(BENCH_RECORD))


def read_record(path: Path) -> VideoRecord | None:
    """None if there is none, or if it names another video than the one beside it."""
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
        record = parse_json(read_bytes(path))
        if path.name == BENCH_RECORD and record["video_sha256"] != digest_of(path.with_name(VIDEO)):
            return None
        identity, seed = record.get("identity", {}), {"seed": record["seed"]} if "seed" in record else {}
        return VideoRecord(
            generator=str(record["generator"]),
            settings=masked(dict(record.get("settings", {})) | seed),
            code=identity.get("code") and str(identity["code"]),
            files={key: dict(digests) for key, digests in identity.get("files", {}).items()},
            writes={key: list(names) for key, names in identity.get("writes", {}).items()},
            inputs=record.get("inputs"),
            sees_real_clip=bool(record.get("sees_real_clip")),
        )
    return None


def differing(settings: Sequence[Mapping[str, Any]]) -> list[str]:
    """The keys whose values are not the same in all. A file that is known by its digest may have moved."""
    keys = {key for one in settings for key in one}
    return sorted(
        key
        for key in keys
        if f"{key}_sha256" not in keys and any(one.get(key) != settings[0].get(key) for one in settings)
    )
