"""Choosing the key frames on which the detector runs, and running it."""

import math
from dataclasses import dataclass

import numpy as np

from counterplay.core.parallel import in_parallel
from counterplay.core.progress import steps
from counterplay.io.video import Clip
from counterplay.trackers.detectors import Detections, Detector
from counterplay.trackers.detectors.frame_network import FrameNetwork
from counterplay.trackers.scanning.tiling import Tiler
from counterplay.trackers.scenery.surface import Surface, find_surface

#: The fewest key frames a second for the frame network, which sees every frame of a slower clip.
_NETWORK_KEYS_PER_SECOND = 12
#: Any other detector is far slower. It gets this many pixels a frame or a second, within these rates.
_PIXELS_PER_FRAME, _PIXELS_PER_SECOND = 320_000, 6_400_000
_KEYS_PER_SECOND = (3, 15)


@dataclass(frozen=True)
class Scan:
    surface: Surface
    #: For key frames, in order, that include the first and the last.
    detections: dict[int, Detections]

    @property
    def stride(self) -> float:
        """The usual number of frames from one key frame to the next."""
        return float(np.median(np.diff(list(self.detections)))) if len(self.detections) > 1 else 1.0


def scan(clip: Clip, detector: Detector, every_frame: bool = False) -> Scan:
    surface, count, fps = find_surface(clip.frames), len(clip), float(clip.fps)
    if isinstance(detector, FrameNetwork):
        scale = detector.scale_for([clip.frames[frame] for frame in _probes(count)])
        keys = _key_frames(count, 1 if every_frame else max(1, int(fps / _NETWORK_KEYS_PER_SECOND)))
        found = in_parallel(lambda key: detector.detect_at(clip.frames[key], scale), keys)
    else:
        tiler = Tiler(clip.frames, surface, detector, _probes(count))
        keys = _key_frames(count, 1 if every_frame else _affordable_stride(tiler.cost(count // 2), fps))
        found = tiler.detect_whole(keys)
    return Scan(surface, dict(zip(keys, steps(found, "Detecting players", len(keys)), strict=True)))


def _probes(count: int) -> list[int]:
    """The frames that show how large the people are."""
    return sorted({count // 4, 3 * count // 4})


def _key_frames(count: int, stride: int) -> list[int]:
    return sorted({*range(0, count, stride), count - 1})


def _affordable_stride(pixels_per_pass: float, fps: float) -> int:
    fewest, most = _KEYS_PER_SECOND
    affordable = math.ceil(pixels_per_pass / min(_PIXELS_PER_FRAME, _PIXELS_PER_SECOND / fps) - 0.1)
    return max(1, min(max(affordable, round(fps / most)), round(fps / fewest)))
