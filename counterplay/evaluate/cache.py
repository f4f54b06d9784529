"""Costly results, kept under a digest of everything that they depend on, so that none is ever stale."""

import hashlib
import json
import re
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

from diskcache import Cache, JSONDisk, Timeout
from diskcache.core import MODE_PICKLE

from counterplay.core.errors import OutputError
from counterplay.io.digests import short_digest, source_digest
from counterplay.io.user_folders import cache_folder

#: Whichever of them are installed. OpenCV and ONNX Runtime each come under several names.
_LIBRARIES = re.compile(
    r"av|lpips|numpy|onnxruntime.*|opencv.*|pillow|scikit.image|scipy|timm|torch|torchvision|trackers"
    r"|transformers|ultralytics",
    re.IGNORECASE,
)
#: A cluster's machines share the folder, and SQLite's log and memory map work only on one machine.
_SHARED = {"sqlite_journal_mode": "truncate", "sqlite_mmap_size": 0}


@contextmanager
def open_cache() -> Iterator[Cache]:
    """JSON values by JSON keys, apart for each state of the code. Beyond 1 GB the oldest are dropped."""
    folder = cache_folder().absolute() / "scores" / "values"
    try:
        with Cache(folder, disk=_DigestedJson, **_SHARED) as opened:
            yield opened
    except (sqlite3.Error, Timeout) as error:
        cure = "Delete that folder, free some disk, or set COUNTERPLAY_CACHE to another"
        raise OutputError(f"Cannot use the cache {folder}: {error}. {cure}.") from error


class _DigestedJson(JSONDisk):
    def put(self, key: Any) -> tuple[str, bool]:
        return hashlib.sha256(json.dumps([_code_digest(), key]).encode()).hexdigest(), True

    def fetch(self, mode: int, *stored: Any) -> Any:
        if mode == MODE_PICKLE:  # never ours, and loading it would run code. This error makes it a miss
            raise OSError
        return super().fetch(mode, *stored)


@cache
def _code_digest() -> str:
    versions = {
        f"{one.name} {one.version}" for one in distributions() if _LIBRARIES.fullmatch(one.name or "")
    }
    return short_digest([source_digest(Path(__file__).parents[1]), *sorted(versions)])
