"""Which frames the detector sees, and what is known of the others."""

from fractions import Fraction
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from counterplay import track_clip
from counterplay.core.errors import CounterplayError
from counterplay.core.pictures import large_regions, regions
from counterplay.io.video import Clip
from counterplay.trackers import Detections
from counterplay.trackers.scanning.key_frames import scan
from tests.support.data import hota


@pytest.mark.thorough
def test_every_frame_is_seen_on_request(match, clip, blob_detector, tmp_path):
    tracks = track_clip(clip, tmp_path, detector=blob_detector, duration=2, every_frame=True).tracks.players
    true = match.tracks.players
    assert set(tracks.frame[tracks.seen]) == set(range(30))
    assert hota(true[true.frame < 30], tracks) > 50


def test_every_frame_needs_a_detector(match, clip, tmp_path):
    with pytest.raises(CounterplayError, match="`boxes=` or `every_frame=`"):
        track_clip(clip, tmp_path, boxes=match.tracks.players, every_frame=True)


@pytest.mark.parametrize(
    ("count", "fps"), [(2, 15), (29, 15), (30, 10), (31, 15), (32, 60), (34, 240), (35, 5)]
)
def test_key_frames_span_any_clip(count, fps):
    nobody = SimpleNamespace(name="nobody", detect=lambda _: Detections.concatenate([]))
    clip = Clip(np.full((count, 64, 64, 3), (40, 140, 40), np.uint8), Fraction(fps))
    keys = list(scan(clip, nobody).detections)
    assert (keys[0], keys[-1]) == (0, count - 1)
    assert 0 < np.diff(keys).min() <= np.diff(keys).max() <= max(fps / 3, 1) + 0.5


@pytest.mark.parametrize("share", [0, 0.02, 0.4, 0.7, 1])
def test_regions_of_large_masks_are_opencvs(share):
    mask = np.random.default_rng(0).random((190, 230)) < share
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    assert np.array_equal(regions(mask)[0], labels)
    assert np.array_equal(regions(mask)[1][1:], stats[1:])
    assert np.array_equal(large_regions(mask, 3), (stats[labels, cv2.CC_STAT_AREA] > 3) & mask)
