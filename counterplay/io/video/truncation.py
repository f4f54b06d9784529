"""Tell a file that was cut short from one whose duration is merely wrong.

A cut file often decodes without complaint up to the cut. But containers state their parts' lengths in bytes,
and those are right even when the duration is not.
"""

import os
from collections.abc import Callable
from pathlib import Path

#: Given the first 16 bytes of a part, the distance to the next; None if they begin no part.
PartLength = Callable[[bytes], int | None]

_MP4_PARTS = {b"ftyp", b"moov", b"mdat", b"moof", b"free", b"skip", b"wide", b"uuid", b"sidx", b"styp"}
_MATROSKA_SEGMENT = bytes.fromhex("18538067")


def is_truncated(path: Path) -> bool:
    """Whether an MP4, MOV, MKV, WebM or AVI file ends in the middle of a part."""
    with path.open("rb") as file:
        head = file.read(16)
        end = file.seek(0, os.SEEK_END)
        part_length: PartLength = _matroska_length
        if not head.startswith(bytes.fromhex("1a45dfa3")):
            part_length = _avi_length if head.startswith(b"RIFF") else _mp4_length
        position = 0
        while position < end:
            file.seek(position)
            head = file.read(16)
            length = part_length(head)
            if not length:
                return False
            position += length
            if head.startswith(_MATROSKA_SEGMENT) and length > len(head):
                break  # Whatever follows a finished segment is not video.
        return position > end


def _mp4_length(head: bytes) -> int | None:
    if head[4:8] not in _MP4_PARTS:
        return None
    length = int.from_bytes(head[:4])
    return int.from_bytes(head[8:16]) if length == 1 else length


def _avi_length(head: bytes) -> int | None:
    length = int.from_bytes(head[4:8], "little")
    is_stated = head.startswith(b"RIFF") and head[8:11] == b"AVI" and length not in (0, 2**32 - 1)
    return 8 + length if is_stated else None


def _matroska_length(head: bytes) -> int | None:
    # An id, then a size; the leading zeros of each say how many bytes it takes.
    id_bytes = 9 - head[0].bit_length()
    if id_bytes > 4 or len(head) <= id_bytes or head[id_bytes] == 0:
        return None
    size_bytes = 9 - head[id_bytes].bit_length()
    unknown = 2 ** (7 * size_bytes) - 1
    size = int.from_bytes(head[id_bytes : id_bytes + size_bytes]) & unknown
    # Live recorders leave outer sizes unknown: step inside, to the parts that have one.
    return id_bytes + size_bytes + (0 if size == unknown else size)
