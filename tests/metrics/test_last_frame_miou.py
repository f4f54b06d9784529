import json
from pathlib import Path

import numpy as np
import pytest

from counterplay.core.boxes import iou
from counterplay.core.tracks import Tracks
from counterplay.io.svi.captions import Captions, Target
from counterplay.io.svi.official_boxes import read_published
from counterplay.metrics.last_frame_miou import match_targets

GOLDEN = Path(__file__).parents[1] / "golden" / "t8"
EXPECTED = json.loads((GOLDEN / "expected.json").read_text())["clips"]
LEFT, MIDDLE, RIGHT, NOWHERE = np.array([[0, 0, 0.2, 1], [0.4, 0, 0.6, 1], [0.8, 0, 1, 1], [0, 0, 0, 0]])


def listed(boxes):
    return [None if box is None else box.tolist() for box in boxes]


@pytest.mark.parametrize("clip", [clip for clip, each in EXPECTED.items() if each["status"] == "evaluated"])
def test_each_target_gets_the_published_iou(clip):
    targets = Captions(GOLDEN / "captions.json").get(clip).targets
    matched = match_targets(targets, read_published(GOLDEN / "pred" / f"{clip}.txt").tracks(), "official")
    pairs = zip(targets, matched, strict=True)
    overlaps = [0 if box is None else iou(target.end, box) for target, box in pairs if target.is_scored]
    assert overlaps == pytest.approx(EXPECTED[clip]["iou_scores"], abs=1e-9)


def test_strict_follows_the_player_and_official_looks_at_the_place():
    targets = [Target(MIDDLE, NOWHERE), Target(LEFT, RIGHT)]
    predicted = Tracks([0, 9, 9], [1, 1, 2], [LEFT, MIDDLE, RIGHT])
    assert listed(match_targets(targets, predicted, "strict", 9)) == listed([None, MIDDLE])
    assert listed(match_targets(targets, predicted, "official", 9)) == listed([None, RIGHT])
    assert listed(match_targets(targets, predicted, "strict", 0)) == listed([None, LEFT])


@pytest.mark.parametrize("protocol", ["official", "strict"])
def test_nothing_to_match(protocol):
    assert match_targets([Target(LEFT, RIGHT)], Tracks([], [], []), protocol) == [None]
    assert match_targets([], Tracks([0], [1], [LEFT]), protocol) == []
