import numpy as np
import pytest

from counterplay.datasets.cutting import cut


def video_of(lengths):
    """Shots of one grey each. A corner pixel holds the frame's number."""
    greys = np.repeat([40 + 90 * (shot % 3) for shot in range(len(lengths))], lengths)
    frames = np.tile(greys.astype(np.uint8)[:, None, None, None], (1, 36, 64, 3))
    frames[:, 0, 0, 0] = np.arange(len(frames))
    return frames


@pytest.mark.parametrize("seed", range(6))
def test_runs_cover_the_video_hold_no_cut_and_do_not_depend_on_the_start(seed):
    lengths = np.random.default_rng(seed).integers(4, 30, 5)
    frames, ends = video_of(lengths), np.cumsum(lengths)
    expected = [
        (first, list(range(first, min(first + 9, end))))
        for start, end in zip(ends - lengths, ends, strict=True)
        for first in range(start, end, 9)
    ]
    for index in (0, 1, len(expected) // 2, len(expected) - 1):
        runs = cut(lambda first: iter(frames[first:]), expected[index][0], 9)
        assert [(first, run[:, 0, 0, 0].tolist()) for first, run in runs] == expected[index:]
    assert list(cut(lambda first: iter(frames[first:]), len(frames), 9)) == []


def test_each_frame_is_read_once_and_barely_ahead():
    frames, read = video_of([100]), []

    def read_from(first):
        for index in range(first, len(frames)):
            read.append(index)
            yield frames[index]

    for first, _ in cut(read_from, 0, 21):
        assert read[-1] < first + 21 + 5
    assert read == list(range(100))
