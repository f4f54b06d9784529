"""Timestamps that jump either way lose no frame and invent none, in every reader."""

import math
from fractions import Fraction

import av
import numpy as np
import pytest

from counterplay.io.video import read_clip, stream_frames
from counterplay.io.video.decoding import VideoFile
from counterplay.io.video.streaming import ResampledVideo
from tests.io.video.test_reading import encode, numbered, numbers

#: Seconds until MPEG's 33 bits of timestamp start again from 0.
WRAP = 2**33 / 90_000


def joined(folder, pieces, rate=30):
    """Recordings joined byte for byte, from the first time and number of frames of each."""
    pictures, data = iter(numbered(sum(count for _, count in pieces))), b""
    for begins, count in pieces:
        images, times = [next(pictures) for _ in range(count)], begins + np.arange(count) / rate
        data += encode(folder / "piece.ts", images, rate, times=times).read_bytes()
    (folder / "joined.ts").write_bytes(data)
    return folder / "joined.ts"


def assert_read_in_order(path, count, starts, rate=30):
    every = list(range(count))
    clip, streamed = read_clip(path), ResampledVideo(path, Fraction(rate), (96, 16))
    assert (clip.fps, numbers(clip.frames), clip.numbers.tolist()) == (rate, every, every)
    assert numbers(list(stream_frames(path))) == numbers(list(streamed.frames())) == every
    assert len(VideoFile(path).times(Fraction(0), math.inf, math.inf)) == streamed.rough_length == count
    for first in starts:
        part = read_clip(path, start=first / rate, duration=10 / rate)
        assert numbers(part.frames) == every[first : first + 10]
        assert numbers(list(streamed.frames(first))) == every[first:]


@pytest.mark.parametrize(
    "begins",
    [(1, 1), (600, 1), (1, 2.9), (1, 4.5), (1, 601), (WRAP - 1, WRAP + 1), (90_000, 1), (1, 90_000)],
    ids=["again", "back", "overlap", "a pause", "minutes", "wrap", "a day back", "a day on"],
)
def test_joined_recordings(tmp_path, begins):
    assert_read_in_order(joined(tmp_path, [(time, 60) for time in begins]), 120, [55, 60, 90, 119])


@pytest.mark.parametrize("seed", range(6))
def test_any_pieces_in_any_order(tmp_path, seed):
    random = np.random.default_rng(seed)
    pieces = [(1 + 50 * random.integers(4), random.integers(3, 70)) for _ in range(random.integers(2, 6))]
    count = sum(count for _, count in pieces)
    assert_read_in_order(joined(tmp_path, pieces), count, random.integers(count, size=3).tolist())


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.flv", "a.ts"])
@pytest.mark.parametrize("before", [1, 29, 59])
def test_a_gap_of_minutes_in_one_recording(tmp_path, name, before):
    times = np.arange(60) / 30 + 300 * (np.arange(60) >= before)
    assert_read_in_order(encode(tmp_path / name, numbered(60), 30, times=times), 60, [27, 45])


def test_the_jump_is_told_only_where_it_shifts_what_was_read(tmp_path, caplog):
    path = joined(tmp_path, [(1, 60), (1, 60)])
    read_clip(path, duration=1)
    assert not caplog.messages
    read_clip(path, start=3)
    assert "joined.ts has timestamps that jump at 2.00 s" in caplog.text


def test_one_wrong_timestamp_loses_no_frame(tmp_path):
    sound, path = encode(tmp_path / "a.mkv", numbered(60), 30), tmp_path / "b.mkv"
    with av.open(str(sound)) as source, av.open(str(path), "w") as copy:
        stream = copy.add_stream_from_template(source.streams.video[0])
        for index, packet in enumerate(packet for packet in source.demux() if packet.size):
            packet.pts, packet.stream = packet.pts + 20_000 * (index == 27), stream
            copy.mux(packet)
    assert numbers(list(stream_frames(path))) == list(range(60))
    read = numbers(read_clip(path).frames)
    assert (sorted(read), set(read)) == (read, set(range(60)))
    assert len(read) <= 61  # Its own moment stays empty, like a dropped frame's.


@pytest.mark.parametrize("name", ["a.mp4", "a.ts"])
def test_the_steps_of_a_slow_video_are_no_jumps(tmp_path, name):
    clip = read_clip(encode(tmp_path / name, numbered(8), Fraction(1, 5)), start=20)
    assert (clip.fps, numbers(clip.frames)) == (Fraction(1, 5), [4, 5, 6, 7])


def test_recordings_at_two_rates_lose_no_frame_of_the_commoner(tmp_path):
    fast, slow = np.split(numbered(100), [60])
    pieces = [encode(tmp_path / "fast.ts", fast, 30), encode(tmp_path / "slow.ts", slow, 25)]
    (tmp_path / "both.ts").write_bytes(b"".join(piece.read_bytes() for piece in pieces))
    clip = read_clip(tmp_path / "both.ts")
    assert (clip.fps, len(clip), set(numbers(clip.frames))) == (30, 60 + 48, set(range(100)))


@pytest.mark.parametrize("cut", range(13, 18))
def test_a_trimmed_video_whose_first_frame_is_stored_after_later_ones(tmp_path, cut):
    times = (np.arange(40) - cut) / 30
    path = encode(tmp_path / "a.mp4", numbered(40), 30, times=times, options={"b_strategy": "0"})
    assert numbers(read_clip(path).frames) == numbers(list(stream_frames(path))) == list(range(cut, 40))


def test_a_stall_of_a_variable_rate_keeps_its_length(tmp_path):
    steps = np.array([*range(20), *range(64, 84)])
    clip = read_clip(encode(tmp_path / "a.mp4", numbered(40), 30, times=steps / 30))
    assert numbers(clip.frames) == clip.numbers.tolist() == [*range(20), *[19] * 44, *range(20, 40)]
