"""SHA-256 digests of files and texts."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest_if_readable(path: Path | None) -> str:
    """Empty for what is not a readable file. Whoever needs its content names the cause."""
    with suppress(OSError):
        return digest_of(path) if path and path.is_file() else ""
    return ""


def short_digest(texts: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(texts).encode(errors="backslashreplace")).hexdigest()[:12]


def source_digest(package: Path) -> str:
    """Of the Python files in a folder, whatever their line endings."""
    return short_digest(source.read_text(encoding="utf-8") for source in sorted(package.rglob("*.py")))
