"""The whole video or folder that a clip was read from, without its pictures."""

from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import numpy as np

from counterplay.core.arrays import Array
from counterplay.core.pictures import size_of
from counterplay.io.pictures import read_picture
from counterplay.io.video.decoding import VideoFile
from counterplay.io.video.folders import list_frames
from counterplay.io.video.geometry import Geometry, Orientation


@dataclass(frozen=True, eq=False)
class Original:
    path: Path
    geometry: Geometry
    #: When each frame is shown.
    seconds: Array

    def __len__(self) -> int:
        return len(self.seconds)

    @property
    def fps(self) -> float:
        """On average."""
        return (len(self) - 1) / self.seconds[-1] if self.seconds[-1] else 1.0

    @property
    def duration(self) -> float:
        return len(self) / self.fps


def probe_original(path: Path, folder_fps: Fraction) -> Original:
    if path.is_dir():
        files = list_frames(path)
        # Every program for pictures applies their EXIF orientation, so nobody sees them as they are stored.
        size = size_of(read_picture(files[0]))
        geometry = Geometry(size, Orientation(), size, size)
        return Original(path, geometry, np.arange(len(files)) / float(folder_fps))
    video = VideoFile(path)
    return Original(path, video.display.geometry, video.timeline().seconds)
