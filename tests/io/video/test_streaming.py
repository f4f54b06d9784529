from fractions import Fraction

import av
import numpy as np
import pytest

from counterplay.io.video.streaming import ResampledVideo


def counting(path, rate, count, **container):
    """Frame n has the grey level 2n."""
    with av.open(str(path), "w", **container) as file:
        stream = file.add_stream("libx264", rate, {"g": "12", "crf": "1", "preset": "veryfast"})
        stream.width, stream.height = 32, 16
        for index in range(count):
            file.mux(stream.encode(av.VideoFrame.from_ndarray(np.full((16, 32, 3), 2 * index, np.uint8))))
        file.mux(stream.encode())
    return path


@pytest.mark.parametrize(("suffix", "rate"), [("mp4", 25), ("mkv", Fraction(30000, 1001)), ("ts", 50)])
def test_a_frame_is_the_same_wherever_the_reading_began(tmp_path, suffix, rate):
    video = ResampledVideo(counting(tmp_path / f"a.{suffix}", rate, 120), Fraction(15), (16, 16))
    whole = np.array(list(video.frames()))
    assert whole.shape[1:] == (16, 16, 3)
    assert len(whole) == video.rough_length == round(120 / rate * 15)
    shown = whole.mean(axis=(1, 2, 3)) / 2
    assert np.abs(shown - np.arange(len(whole)) * float(rate) / 15).max() < 1.1
    for first in (1, 14, 29, len(whole) - 1):
        assert np.array_equal(list(video.frames(first)), whole[first:])
    assert list(video.frames(len(whole) + 3)) == []
