"""The drawn match is no real footage, so each fake of it is held against the match itself."""

import json
from types import SimpleNamespace

import numpy as np
import pytest

from counterplay.io.video import Clip
from counterplay.metrics.realism.cues import CUES
from counterplay.metrics.realism.people import merged
from counterplay.metrics.realism.scoring import PARTS, REFERENCE, likeliest_sport, realism_of, scores_of
from counterplay.metrics.realism.sighting import sight
from counterplay.results.catalogue import REALISM_PARTS
from counterplay.trackers import load_detector
from tests.support import fakes

SPORTS = json.loads(REFERENCE.read_bytes())["sports"]


def measured(frames, scene):
    clip = Clip(frames, scene.manifest.fps)
    return realism_of(clip, sight(clip, load_detector()))


@pytest.fixture(scope="module")
def true(scene):
    return measured(scene.frames, scene)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fake", "part"),
    [
        pytest.param(fakes.frozen, "motion", marks=pytest.mark.thorough),
        pytest.param(fakes.to_and_fro, "motion", marks=pytest.mark.thorough),
        (fakes.cutout, "gait"),
        (fakes.rippled, "bodies"),
        pytest.param(fakes.flickering, "flicker", marks=pytest.mark.thorough),
        pytest.param(fakes.shuffled, "kits", marks=pytest.mark.thorough),
        pytest.param(fakes.backwards, "gait", marks=pytest.mark.thorough),
    ],
)
def test_a_fake_scores_low_in_the_part_that_is_wrong(scene, true, fake, part):
    values = measured(fake(scene), scene)
    assert values["realism"] < 0.4 and values["realism"] < true["realism"] / 2
    assert values[f"realism_{part}"] < 0.5 < true[f"realism_{part}"]


def test_a_video_with_nobody_has_none_and_a_short_one_is_not_judged(scene):
    assert realism_of(Clip(scene.frames, scene.manifest.fps), None)["realism"] == 0
    assert realism_of(Clip(scene.frames[:10], scene.manifest.fps), None) == {}


@pytest.mark.parametrize("sport", SPORTS)
def test_no_fault_ever_raises_the_score_or_hides_behind_the_other_parts(sport):
    rng, usual = np.random.default_rng(0), {name: mean for name, (mean, _) in SPORTS[sport].items()}
    assert scores_of(usual, sport)["realism"] > 0.95
    for name, cue in [*CUES.items()] * 5:
        cues = {each: mean + rng.normal() * spread for each, (mean, spread) in SPORTS[sport].items()}
        worse = cues | {name: usual[name] + (cue.fault or 1) * 7 * SPORTS[sport][name][1]}
        before, after = scores_of(cues, sport), scores_of(worse, sport)
        assert 0 < after["realism"] <= after[f"realism_{cue.part}"] < 0.4
        assert after["realism"] < before["realism"] <= 1


@pytest.mark.parametrize(
    ("ground", "player_height", "sport"),
    [
        ((214, 186, 137), 0.1, "basketball"),  # wood, from far off
        ((190, 182, 198), 0.2, "basketball"),  # a grey floor
        ((214, 221, 175), 0.18, "basketball"),  # a greenish one
        ((82, 77, 32), 0.08, "soccer"),  # under floodlights
        ((98, 107, 94), 0.15, "soccer"),  # dull turf
        ((176, 174, 163), 0.11, "hockey"),  # yellowed ice
    ],
)
def test_the_sport_is_told_from_grounds_as_they_are_broadcast(ground, player_height, sport):
    assert likeliest_sport(np.array(ground), player_height) == sport


@pytest.mark.parametrize(
    ("gone", "lost"), [(np.s_[:0], 0), (np.s_[20:28], 0), (np.s_[20:], 1), (np.s_[:25], 1)]
)
def test_only_someone_who_stays_away_counts_as_merged(scene, gone, lost):
    """Two stand in mid-picture. While the second is hidden their track ends, and another goes on from it."""
    boxes = np.tile([(180.0, 100, 195, 140), (200, 100, 215, 140), (200, 100, 215, 140)], (45, 1, 1))
    shown = np.ones((45, 3), bool)
    shown[gone.start or 0 :, 1] = shown[: 45 if gone.stop is None else gone.stop, 2] = False
    camera = SimpleNamespace(carry=lambda boxes, source, target: boxes)
    clip = Clip(scene.frames, scene.manifest.fps)
    sighting = SimpleNamespace(is_player=shown, boxes=boxes, clip=clip, fps=15, camera=camera)
    assert merged(sighting) == pytest.approx(lost / (shown.sum() / 15))


def test_the_store_knows_every_part():
    assert {f"realism_{part}" for part in PARTS} == {*REALISM_PARTS}
