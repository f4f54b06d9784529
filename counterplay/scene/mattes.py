"""Which pixels belong to whom."""

import json
import zipfile
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from counterplay.core.arrays import Array, Mask
from counterplay.io.inputs import check_zip, parse_json

Window = tuple[slice, slice]
_WHOLE = np.s_[:, :]
#: Labels come in long runs, and are read three times as fast without a filter.
_QUICK_PNG = [cv2.IMWRITE_PNG_FILTER, cv2.IMWRITE_PNG_FILTER_NONE, cv2.IMWRITE_PNG_COMPRESSION, 1]


@dataclass(frozen=True, eq=False)
class Matte:
    """One frame. A person's *trace* is all that changes when they go: body, shadow, reflection, stick."""

    ids: list[int]
    #: 0 for nobody, 2n + 2 for the trace of `ids[n]`, and 2n + 3 for the part of it that is the body.
    labels: Array

    @classmethod
    def from_owners(cls, ids: list[int], owners: Array, bodies: Mask) -> "Matte":
        """`owners` holds positions in `ids`, and -1 for nobody."""
        labels = (owners + 1) * 2 + (bodies & (owners >= 0))
        return cls(ids, labels.astype(np.uint8 if len(ids) < 127 else np.uint16))

    def within(self, window: Window) -> "Matte":
        return Matte(self.ids, self.labels[window])

    def body(self, track_id: int, window: Window = _WHOLE) -> Mask:
        return self.labels[window] == 2 * self.ids.index(track_id) + 3

    def trace(self, track_id: int, window: Window = _WHOLE) -> Mask:
        return self.labels[window] >> 1 == self.ids.index(track_id) + 1

    def bodies(self, window: Window = _WHOLE) -> Mask:
        return self.labels[window] & 1 == 1

    def bodies_of(self, track_ids: list[int]) -> Mask:
        return self._labelled(track_ids, (3,))

    def traces_of(self, track_ids: list[int]) -> Mask:
        return self._labelled(track_ids, (2, 3))

    def _labelled(self, track_ids: list[int], parts: tuple[int, ...]) -> Mask:
        wanted = np.zeros(max(256, 2 * len(self.ids) + 2), bool)
        chosen = set(track_ids)
        wanted[[2 * n + part for n, each in enumerate(self.ids) if each in chosen for part in parts]] = True
        if self.labels.dtype != np.uint8 or self.labels.size == 0:
            return wanted.take(self.labels)
        return cv2.LUT(self.labels, wanted.view(np.uint8)).view(bool)


class Mattes:
    """A clip's mattes, kept as grey PNGs of labels: in memory, and in a zip beside `ids.json`."""

    def __init__(self, ids: list[int]) -> None:
        self._ids = ids
        self._encoded: dict[int, bytes] = {}

    @classmethod
    def load(cls, path: Path) -> "Mattes":
        check_zip(path)
        with zipfile.ZipFile(path) as archive:
            mattes = cls(parse_json(archive.read("ids.json")))
            for name in archive.namelist():
                if name.endswith(".png"):
                    mattes._encoded[int(name.removesuffix(".png"))] = archive.read(name)
        return mattes

    def save(self, path: Path) -> None:
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("ids.json", json.dumps(self._ids))
            for frame, encoded in sorted(self._encoded.items()):
                archive.writestr(f"{frame:06d}.png", encoded)

    def __getitem__(self, frame: int) -> Matte:
        encoded = np.frombuffer(self._encoded[frame], np.uint8)
        return Matte(self._ids, cv2.imdecode(encoded, cv2.IMREAD_UNCHANGED))

    def __setitem__(self, frame: int, matte: Matte) -> None:
        self._encoded[frame] = cv2.imencode(".png", matte.labels, _QUICK_PNG)[1].tobytes()
