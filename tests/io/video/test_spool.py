import pickle
from pathlib import Path

import numpy as np
import pytest

from counterplay.io.video import spool as spooling
from counterplay.io.video.spool import spool

STATUS = Path("/proc/self/status")


def spooled(frames):
    return spool((frame.data for frame in frames), frames.shape[1:])


def mapped_megabytes():
    sizes = dict(line.split(":", 1) for line in STATUS.read_text().splitlines())
    return sum(int(sizes[name].split()[0]) for name in ("RssFile", "RssShmem")) / 1024


@pytest.mark.parametrize("seed", range(3))
def test_a_spool_reads_and_writes_like_an_array_while_its_pages_come_and_go(seed, monkeypatch):
    monkeypatch.setattr(spooling, "RESIDENT_BYTES", 20_000)
    rng = np.random.default_rng(seed)
    plain = rng.integers(0, 256, (20, 40, 50, 3), np.uint8)
    frames = spooled(plain)
    for first, last in np.sort(rng.integers(0, 20, (40, 2))):
        for key in (first, np.s_[first:last], np.s_[first, 3:9], np.s_[::3, ::2], [first, last]):
            assert np.array_equal(frames[key], plain[key])
        held = frames[last]
        frames[first] = plain[first] = rng.integers(0, 256)
        held[5] = plain[last, 5] = rng.integers(0, 256)
    assert np.array_equal(list(frames), plain)
    assert np.array_equal(pickle.loads(pickle.dumps(frames))[3], plain[3])
    assert frames.mean() == plain.mean()
    assert {type(frames[0]), type(frames // 2), type(frames.max(axis=0))} == {np.ndarray}


@pytest.mark.skipif(not STATUS.exists(), reason="reads Linux's account of the process")
def test_going_through_a_long_clip_keeps_little_of_it_in_memory():
    frames = spooled(np.broadcast_to(np.ones((500, 500, 4), np.uint8), (200, 500, 500, 4)))
    before = mapped_megabytes()
    assert sum(int(frame.max()) for frame in frames[10:]) == 190
    assert mapped_megabytes() - before < 60
