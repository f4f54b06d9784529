"""Videos and folders of frames, as upright RGB pictures at a constant rate."""

from counterplay.io.video.clip import Clip
from counterplay.io.video.reading import read_clip, stream_frames
from counterplay.io.video.writing import write_video

__all__ = ["Clip", "read_clip", "stream_frames", "write_video"]
