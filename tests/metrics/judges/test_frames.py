from fractions import Fraction

import av
import numpy as np
import pytest

from counterplay.io.video import stream_frames, write_video
from counterplay.metrics.judges import judge_frames

SPEC_FRAMES = [0, 5, 10, 16, 21, 26, 32, 37, 42, 48, 53, 58, 64, 69, 74, 80]


def counting_video(path, count):
    """Frame n is grey of level 3n."""
    write_video(path, (np.full((60, 100, 3), 3 * n, np.uint8) for n in range(count)), Fraction(15), crf=0)
    return path


def numbers(frames):
    return np.rint(frames[:, 50:, 90:].mean(axis=(1, 2, 3)) / 3).tolist()


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return counting_video(tmp_path_factory.mktemp("frames") / "count.mp4", 81)


def test_without_a_box_the_specs_frames_are_untouched(video):
    every = np.stack(list(stream_frames(video)))
    assert np.array_equal(judge_frames(video, reencode=True), every[SPEC_FRAMES])


def test_a_short_video_repeats_frames_and_the_box_with_them(tmp_path):
    frames = judge_frames(counting_video(tmp_path / "short.mp4", 4), (0.1, 0.1, 0.5, 0.5))
    assert numbers(frames) == [0] * 5 + [1] * 5 + [2] * 5 + [3]
    assert (frames[:, 6, 10, 0] == 255).tolist() == [True] * 5 + [False] * 11


def ffmpeg_outline(x, y, width, height):
    graph = av.filter.Graph()
    source = graph.add_buffer(width=100, height=60, format="yuv444p", time_base=Fraction(1, 15))
    box = graph.add("drawbox", f"x={x}:y={y}:w={width}:h={height}:color=red@1.0:t=3")
    graph.link_nodes(source, box, graph.add("buffersink")).configure()
    graph.push(av.VideoFrame.from_ndarray(np.zeros((3, 60, 100), np.uint8), "yuv444p"))
    return graph.pull().to_ndarray()[0] > 0


@pytest.mark.parametrize(
    ("box", "pixels"),
    [
        ((0.109, 0.21, 0.401, 0.79), (10, 12, 29, 34)),
        ((-0.055, -0.02, 0.3, 0.5), (-5, -1, 35, 31)),
        ((0.8, 0.5, 1.205, 1.11), (80, 30, 40, 36)),
        ((0.5, 0.5, 0.5, 0.59), (50, 30, 1, 5)),
    ],
)
def test_the_outline_is_ffmpegs_and_on_frame_0_only(video, box, pixels):
    expected = judge_frames(video)
    expected[0, ffmpeg_outline(*pixels)] = (255, 0, 0)
    assert np.array_equal(judge_frames(video, box), expected)


def test_reencoding_keeps_the_frames_and_softens_the_outline(video):
    box = (0.11, 0.21, 0.4, 0.8)
    exact, encoded = judge_frames(video, box), judge_frames(video, box, reencode=True)
    assert numbers(encoded) == SPEC_FRAMES
    assert 0 < np.abs(encoded[0].astype(int) - exact[0]).mean() < 5
    assert encoded[0][exact[0, ..., 0] == 255].mean(axis=0) == pytest.approx([255, 0, 0], abs=60)
