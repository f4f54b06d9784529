import cv2
import numpy as np
import pytest

from counterplay.core.boxes import feet
from counterplay.trackers import Detections
from counterplay.trackers.association.overlaps import resolve_overlaps
from counterplay.trackers.scanning.filtering import KeyFrameView
from counterplay.trackers.tracklet import Tracklet

RED, GREEN, WHITE, SKIN = (170, 20, 30), (20, 120, 50), (240, 240, 240), (120, 80, 60)
IN_THE_OPEN = [(30 + 50 * index, index % 2) for index in range(6)]
CROWD = [(350, 0), (362, 1), (374, 0)]


def second_pass(kits, socks=SKIN, doubtful=()):
    """Six players stand alone, and three so close that the detector has drawn one box round them."""
    picture = np.zeros((100, 420, 3), np.uint8)
    for x, team in IN_THE_OPEN + CROWD:
        for top, bottom, half, colour in ((20, 30, 4, SKIN), (30, 56, 8, kits[team]), (56, 80, 6, socks)):
            cv2.rectangle(picture, (x - half, top), (x + half - 1, bottom - 1), colour, cv2.FILLED)
    boxes = np.array([[x - 12, 20, x + 12, 80] for x, _ in IN_THE_OPEN] + [[338, 20, 386, 80]], float)
    boxes, scores = np.vstack([boxes, *doubtful]), np.array([0.95] * 7 + [0.45] * len(doubtful))
    found, ones = Detections(boxes, scores, np.zeros(len(boxes), bool)), np.ones(4)
    view = KeyFrameView(
        picture, np.zeros_like(picture), np.ones(4), picture.any(axis=2), found, np.array([0, 0, 60.0])
    )
    participants = [
        (Tracklet(np.arange(4), np.tile(box, (4, 1)), ones, np.zeros((4, 0)), ones, ones), team)
        for box, (_, team) in zip(boxes, IN_THE_OPEN, strict=False)
    ]
    return resolve_overlaps(dict.fromkeys(range(4), view), participants)


def test_one_box_round_three_players_becomes_three():
    detections, teams = second_pass([RED, GREEN])
    across = feet(detections[0].boxes)[:, 0]
    order = np.argsort(across)
    assert across[order] == pytest.approx([x for x, _ in IN_THE_OPEN + CROWD], abs=4)
    assert teams[order].tolist() == [team for _, team in IN_THE_OPEN + CROWD]


def test_players_within_the_bounds_of_another_group_are_found_once():
    round_the_huddle = [[320, 2, 410, 12], [400, 2, 410, 98]]
    found = second_pass([RED, GREEN], doubtful=round_the_huddle)[0][0]
    across = np.sort(feet(found.boxes[found.scores > 0.5])[:, 0])
    assert across == pytest.approx([x for x, _ in IN_THE_OPEN + CROWD], abs=4)


@pytest.mark.parametrize(
    ("kits", "socks"), [([RED, RED], SKIN), ([WHITE, GREEN], WHITE)], ids=["one kit", "socks"]
)
def test_colours_that_mislead_are_not_used(kits, socks):
    assert second_pass(kits, socks) is None
