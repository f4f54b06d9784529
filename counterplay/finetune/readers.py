"""The decoders that training clips can be read with."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from counterplay.core.errors import TrainingError, VideoError
from counterplay.core.installation import InstallError, require_extra
from counterplay.io.video import Clip, read_clip

_CURE = "Leave `reader=` out, to read it with PyAV."


def reader_named(name: str) -> Callable[..., Clip]:
    """A function that takes a path and `max_frames`."""
    if name == "pyav":
        return read_clip
    if name != "decord":
        raise TrainingError(f"`reader=` is {name!r}. Choose pyav or decord.")
    try:
        require_extra("decord", "`reader='decord'`")
    except InstallError as error:
        raise TrainingError(f"{error} decord has no build for Arm; pyav needs nothing.") from error
    return _read_with_decord


def _read_with_decord(path: Path, *, max_frames: int | None = None) -> Clip:
    import decord

    opening = read_clip(path, max_frames=1)  # for its checks, its rate and its unpadded size
    width, height = opening.size
    try:
        video = decord.VideoReader(str(path.absolute()))
        # From the start and in order, since decord seeks wrongly in some files.
        frames = video.get_batch(range(len(video))[:max_frames]).asnumpy()
    except (decord.DECORDError, RuntimeError) as error:
        raise VideoError(f"decord cannot decode {path}. {_CURE}") from error
    if not (0 <= frames.shape[1] - height <= 1 and 0 <= frames.shape[2] - width <= 1):
        raise VideoError(f"decord reads {path} in the wrong shape. {_CURE}")
    return replace(opening, frames=frames[:, :height, :width])
