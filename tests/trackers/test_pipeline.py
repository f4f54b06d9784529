"""The whole tracker with the real networks."""

from fractions import Fraction

import pytest

from counterplay import track_clip
from counterplay.drawn import DrawnMatch
from counterplay.io.video import read_clip, write_video
from counterplay.metrics import video_miou
from counterplay.trackers.scenery.shots import find_shots
from tests.support.data import DATA, DETR, hota
from tests.support.davis import davis_cover
from tests.support.drawn_truth import background_psnr

pytestmark = pytest.mark.slow
needs_clips = pytest.mark.skipif(not (DATA / "clips").exists(), reason="the third-party clips are not here")


@pytest.mark.parametrize(
    "detector", [None, pytest.param(DETR, marks=[pytest.mark.network, pytest.mark.thorough])]
)
def test_the_drawn_match(tmp_path, detector):
    match = DrawnMatch(seed=1)
    write_video(tmp_path / "match.mp4", match.frames(), Fraction(match.fps))
    scene = track_clip(tmp_path / "match.mp4", tmp_path / "scene", detector=detector)
    assert hota(match.tracks.players, scene.tracks.players) >= 80
    assert background_psnr(match, scene.background) >= 32
    assert len(scene.referees) == 1
    pairs = video_miou(match.tracks.players, scene.tracks.players).pairs
    assert len({(match.teams[true], scene.teams[found]) for true, found in pairs.items()}) == 2


@needs_clips
def test_what_is_removed_covers_the_published_masks(tmp_path):
    scene = track_clip(DATA / "clips" / "tennis_davis.mp4", tmp_path)
    covered, share_of_picture = davis_cover(scene)
    assert len(scene.players) == 1
    assert covered >= 0.9
    assert share_of_picture < 0.3  # not by removing everything


@pytest.mark.thorough
@needs_clips
def test_a_crowded_rebound_has_five_a_side(tmp_path):
    scene = track_clip(DATA / "clips" / "basketball_rebound.mp4", tmp_path)
    sides = list(scene.teams.values())
    assert min(sides.count(0), sides.count(1)) >= 5
    assert len(sides) <= 12


@needs_clips
def test_the_cuts_of_a_broadcast():
    clip = read_clip(DATA / "clips" / "hockey_with_cuts.mp4")
    assert [shot.start / 30 for shot in find_shots(clip.frames)] == pytest.approx([0, 2.8, 7.0], abs=0.1)
