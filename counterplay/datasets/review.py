"""A first look through a whole video, for what no clip shows by itself: transitions and replays."""

import tempfile
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import BinaryIO

import numpy as np

from counterplay.core.arrays import Mask, Size
from counterplay.core.errors import VideoError
from counterplay.core.pictures import grey, scaled_size
from counterplay.core.progress import steps
from counterplay.datasets.manifest import DatasetSettings, Reason, Stretch
from counterplay.datasets.replays.logos import find_bracketed
from counterplay.datasets.replays.repeats import find_repeats
from counterplay.datasets.replays.score_graphic import find_absences
from counterplay.datasets.replays.slow_motion import Cadence
from counterplay.io.video.decoding import VideoFile
from counterplay.io.video.streaming import ResampledVideo
from counterplay.trackers.scenery.registration import WORKING_SIDE, Thumbnails
from counterplay.trackers.scenery.transitions import find_pure_shots, runs

#: Frames a second. Slow motion shows only at the video's own rate, and the rest needs fewer.
_HIGHEST_RATE, _RATE = 60, 15
_MOSTLY = 0.6


def review(video: Path, settings: DatasetSettings, folder: Path) -> list[Stretch]:
    """The video's shots and transitions, in order and without gaps, as far as it can be read.

    Its thumbnails wait on the disk, in `folder`, since those of a match take gigabytes.
    """
    size = scaled_size(settings.size, WORKING_SIDE / max(settings.size))
    with tempfile.TemporaryFile(dir=folder) as spool:
        cadence = _spool(video, size, spool)
        if not spool.tell():
            return []
        pictures = np.asarray(np.memmap(spool, np.uint8, "r")).reshape(-1, size[1], size[0])
        parts = _parts(Thumbnails(pictures, _RATE), cadence.slow_seconds())
    ends = [frames.stop * settings.fps // _RATE for frames, _ in parts]
    spans = zip([0, *ends], ends, parts, strict=False)
    return [Stretch(first=first, stop=stop, skipped=why) for first, stop, (_, why) in spans if first < stop]


def _spool(video: Path, size: Size, spool: BinaryIO) -> Cadence:
    cadence = Cadence(_RATE)
    with suppress(VideoError):  # cutting comes to the same place, and reports it
        rate = min(max(round(VideoFile(video, size).declared_rates[0]), _RATE), _HIGHEST_RATE)
        cadence, source = Cadence(rate), ResampledVideo(video, Fraction(rate), size)
        frames = steps(source.frames(), f"Looking for replays in {video.name}", source.rough_length)
        for index, picture in enumerate(map(grey, frames)):
            cadence.add(picture)
            if -index * _RATE % rate < _RATE:  # it is on show when a thumbnail is due
                spool.write(picture.tobytes())
    spool.flush()
    return cadence


def _parts(thumbnails: Thumbnails, slow_seconds: Mask) -> list[tuple[range, Reason | None]]:
    shots, count = find_pure_shots(thumbnails), len(thumbnails.pictures)
    in_shot = np.zeros(count, bool)
    for shot in shots:
        in_shot[shot.start : shot.stop] = True
    replayed = _whole_shots(slow_seconds.repeat(_RATE)[:count], shots)
    replayed |= find_absences(thumbnails, shots) | find_bracketed(thumbnails, shots)
    replayed |= _whole_shots(find_repeats(thumbnails, originals=in_shot & ~replayed), shots)

    parts: list[tuple[range, Reason | None]] = [(run, "transition") for run in runs(~in_shot)]
    for shot in shots:
        is_replay = replayed[shot.start : shot.stop]
        parts += [(run, "replay") for run in runs(is_replay, shot.start)]
        parts += [(run, None) for run in runs(~is_replay, shot.start)]
    return sorted(parts, key=lambda part: part[0].start)


def _whole_shots(marked: Mask, shots: list[range]) -> Mask:
    """A shot that is mostly a replay is one throughout. In any other, a second or less proves nothing."""
    whole = np.zeros_like(marked)
    for shot in shots:
        own, result = marked[shot.start : shot.stop], whole[shot.start : shot.stop]
        result[:] = own.mean() >= _MOSTLY
        for run in runs(own):
            if len(run) > _RATE:  # and it is only known to a second where it starts and ends
                result[max(run.start - _RATE, 0) : run.stop + _RATE] = True
    return whole
