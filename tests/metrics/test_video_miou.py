import json
from pathlib import Path

import numpy as np
import pytest

from counterplay.core.tracks import Tracks
from counterplay.io.svi.official_boxes import read_published
from counterplay.metrics import VideoMiou, video_miou
from counterplay.metrics.video_miou import pair_whole_tracks, paired_miou

GOLDEN = Path(__file__).parents[1] / "golden" / "t7"
EXPECTED = json.loads((GOLDEN / "expected.json").read_text())


def as_listed(path):
    return read_published(path).tracks() if path.exists() else strips()


def strips(*rows):
    """Boxes of height 1 from (frame, id, left, right), so that areas are lengths."""
    frame, track_id, left, right = np.array(rows, float).reshape(-1, 4).T
    return Tracks(frame, track_id, np.column_stack([left, 0 * left, right, 0 * left + 1]))


@pytest.mark.parametrize("filtered", [True, False])
@pytest.mark.parametrize("clip", EXPECTED["clips"])
def test_it_equals_the_official_scorer(clip, filtered):
    expected = (EXPECTED if filtered else EXPECTED["without_frame0_filter"])["clips"][clip]
    reference, predicted = (as_listed(GOLDEN / side / f"{clip}.txt") for side in ("gt", "pred"))
    score = video_miou(reference, predicted, first_frame_only=filtered)
    if expected["status"] == "failed":
        assert (score.pairs, score.holistic, score.frame_average) == ({}, 0, 0)
        return
    assert score.holistic == pytest.approx(expected["holistic_video_miou"], abs=1e-9)
    assert score.frame_average == pytest.approx(expected["avg_frame_miou"], abs=1e-9)
    assert (score.items, score.frames) == (expected["total_pairs"], expected["num_frames"])
    assert len(score.pairs) == expected["num_tracks_matched"]
    if filtered:
        assert {str(theirs): ours for ours, theirs in score.pairs.items()} == expected["pred_to_gt"]


@pytest.mark.parametrize(
    ("reference", "predicted", "expected"),
    [
        pytest.param([(0, 1, 0, 4)], [(0, 5, 0, 2)], {1: 5}, id="exactly a half"),
        pytest.param([(0, 1, 0, 4)], [(0, 5, 0, 1.99)], {}, id="under a half"),
        pytest.param([(0, 1, 0, 4)], [(0, 6, 0, 3), (0, 5, 1, 4)], {1: 5}, id="later predicted row"),
        pytest.param([(0, 2, 0, 3), (0, 1, 1, 4)], [(0, 5, 0, 4)], {1: 5}, id="later reference row"),
        pytest.param([(0, 1, 0, 4), (1, 1, 0, 4)], [(1, 5, 0, 4)], {}, id="one chance"),
        pytest.param([(0, 1, 0, 4), (1, 2, 0, 4)], [(0, 5, 0, 3), (1, 5, 0, 4)], {1: 5}, id="taken"),
        pytest.param([(3, 1, 0, 4)], [(0, 5, 8, 9), (3, 5, 0, 4)], {1: 5}, id="latecomer"),
    ],
)
def test_pairing(reference, predicted, expected):
    assert video_miou(strips(*reference), strips(*predicted), first_frame_only=False).pairs == expected


def test_whole_tracks_are_paired_by_their_total_intersection():
    reference = strips((0, 1, 0, 7), (0, 2, 7, 10), (5, 3, 0, 4), (5, 4, 20, 24))
    predicted = strips((0, 5, 3, 10), (0, 6, 0, 3), (4, 7, 0, 4), (5, 7, 3, 9), (5, 8, 30, 34))
    assert pair_whole_tracks(reference, predicted) == {1: 6, 2: 5, 3: 7}
    assert pair_whole_tracks(reference, strips()) == pair_whole_tracks(strips(), predicted) == {}


def test_subsets_and_the_frame_limit():
    reference = strips((0, 1, 0, 4), (0, 2, 10, 12), (81, 1, 0, 4))
    predicted = strips((0, 5, 0, 3), (0, 6, 10, 12), (81, 5, 2, 6), (81, 6, 10, 11))
    pairs = {1: 5, 2: 6}
    assert video_miou(reference, predicted) == VideoMiou(5 / 6, (3 / 4 + 1) / 2, pairs, items=2, frames=1)
    assert video_miou(reference, predicted, frame_limit=None).holistic == (3 + 2 + 2) / (4 + 2 + 6 + 1)
    assert paired_miou(reference.of(1), predicted.of(5), pairs) == (3 + 2) / (4 + 6)
    assert paired_miou(reference.of(1), predicted.of(6), pairs) == 0


def test_nothing_to_score():
    assert video_miou(strips(), strips()) == VideoMiou(0, 0, {}, 0, 0)
    assert video_miou(strips(), strips((0, 1, 0, 1))) == VideoMiou(0, 0, {}, 1, 1)
    assert paired_miou(strips(), strips(), {1: 1}) == 0


@pytest.mark.parametrize("seed", range(10))
def test_properties(seed):
    rng = np.random.default_rng(seed)
    frame, track_id = np.divmod(np.arange(60), 6)
    corner = rng.uniform(0, 0.8, (60, 2))
    reference = Tracks(frame, track_id, np.hstack([corner, corner + rng.uniform(0.1, 0.2, (60, 2))]))
    predicted = reference.replace(box=reference.box + rng.normal(0, 0.005, (60, 4)))[rng.random(60) < 0.9]
    score = video_miou(reference, predicted).holistic
    assert 0 < score < 1
    assert video_miou(reference, reference).holistic == pytest.approx(1)

    renamed = predicted.replace(id=100 - predicted.id)[rng.permutation(len(predicted))]
    assert video_miou(reference[rng.permutation(60)], renamed).holistic == pytest.approx(score)

    in_pixels = [tracks.replace(box=tracks.pixels((832, 480)) + 7) for tracks in (reference, predicted)]
    assert video_miou(*in_pixels).holistic == pytest.approx(score)

    assert video_miou(reference, Tracks.concatenate([predicted, strips((3, 99, 0, 0.1))])).holistic < score
