import subprocess
import sys
from dataclasses import astuple

import numpy as np
import pytest

from counterplay.core.tracks import Tracks
from counterplay.io.boxes import read_boxes
from counterplay.metrics.tracking import tracking_scores
from tests.support.data import DATA

#: By trackeval 1.3.0: HOTA, MOTA, IDF1 and id switches.
TRACKEVAL = {
    "soccer_women/botsort": "43.978 42.082 60.126 7",
    "soccer_women/bytetrack": "45.915 35.476 63.210 21",
    "soccer_youth/botsort": "55.546 75.794 67.492 16",
    "soccer_youth/bytetrack": "46.814 30.278 56.948 43",
    "tud_campus/test": "39.140 52.646 55.766 7",
    "basketball_3x3/botsort": "65.432 32.440 69.374 1",
}
ONE = Tracks(range(4), 1, [[0.1, 0.1, 0.3, 0.5]] * 4)


@pytest.mark.skipif(not (DATA / "mot").is_dir(), reason="the third-party box files are absent")
@pytest.mark.parametrize("pair", TRACKEVAL)
def test_real_trackers_score_as_in_trackeval(pair):
    path = DATA / "mot" / f"{pair}.txt"
    size = {"tud_campus": (640, 480), "basketball_3x3": (1280, 720)}.get(path.parent.name)
    scores = tracking_scores(read_boxes(path.with_name("gt.txt"), size=size), read_boxes(path, size=size))
    *shares, switches = astuple(scores)
    assert " ".join([*(f"{100 * share:.3f}" for share in shares), str(switches)]) == TRACKEVAL[pair]


def test_one_switch_halfway():
    # Every box is found, and each half shares half of the track: HOTA is the root of 1 times 1/2.
    assert astuple(tracking_scores(ONE, ONE.replace(id=[8, 8, 9, 9]))) == pytest.approx(
        (0.5**0.5, 0.75, 0.5, 1)
    )


@pytest.mark.parametrize("double", [0, 2])
def test_of_two_ids_on_one_box_the_more_confident_is_matched(double):
    predicted = Tracks.concatenate([ONE[:1].replace(id=double, confidence=0.1), ONE])
    assert tracking_scores(ONE, predicted).id_switches == 0


@pytest.mark.parametrize("sides", [(ONE, ONE[:0]), (ONE[:0], ONE), (ONE[:0], ONE[:0])])
def test_an_empty_side_scores_0(sides):
    assert astuple(tracking_scores(*sides)) == (0, 0, 0, 0)


def test_a_copy_scores_1_whatever_its_ids_and_order():
    random = np.random.default_rng(0)
    frame, track = np.nonzero(random.random((20, 5)) < 0.7)
    origin = random.random((len(frame), 2))
    tracks = Tracks(frame, track, np.c_[origin, origin + 0.1])
    copy = tracks.replace(id=10**9 - track)[random.permutation(len(frame))]
    assert astuple(tracking_scores(tracks, copy)) == pytest.approx((1, 1, 1, 0))


@pytest.mark.slow
def test_scoring_loads_no_torch():
    script = (
        "import sys; from counterplay.metrics.tracking import Tracks, tracking_scores;"
        "assert 'trackers' not in sys.modules and 'supervision' not in sys.modules;"
        "one = Tracks([0], [1], [[0, 0, 1, 1]]);"
        "print(tracking_scores(one, one).hota, 'torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["1.0", "False"]
