"""Pictures and videos, small enough to be kept in a notebook."""

from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from counterplay.core.arrays import Image
from counterplay.core.pictures import shrunk
from counterplay.io.outputs import scratch_folder
from counterplay.io.pictures import encode_jpeg
from counterplay.io.video import read_clip, stream_frames, write_video

_PICTURE_SIDE, _VIDEO_SIDE = 1280, 1440
#: A larger file is encoded again, and cut off after `_MOST_SECONDS`.
_SMALL_FILE = 700_000
_MOST_SECONDS = 20


@dataclass(frozen=True)
class EmbeddedVideo:
    source: Path
    mp4: bytes
    #: The seconds that are shown, if that is not all.
    cut_at: int | None = None


def jpeg(picture: Image) -> bytes:
    return encode_jpeg(shrunk(picture, _PICTURE_SIDE), quality=85)


def film(video: Path) -> EmbeddedVideo:
    """Of a video that `write_video` wrote."""
    fps = read_clip(video, max_frames=2).fps
    if video.stat().st_size <= _SMALL_FILE:
        return EmbeddedVideo(video, video.read_bytes())
    frames = stream_frames(video)
    with scratch_folder() as folder:
        copy = folder / "film.mp4"
        shown = (shrunk(frame, _VIDEO_SIDE) for frame in islice(frames, round(_MOST_SECONDS * fps)))
        write_video(copy, shown, fps, crf=26)
        return EmbeddedVideo(video, copy.read_bytes(), None if next(frames, None) is None else _MOST_SECONDS)
