from dataclasses import replace

import numpy as np

from counterplay.trackers import Detections, ObjectClass

BOXES, SCORES = np.arange(12.0).reshape(3, 4), np.array([0.9, 0.8, 0.7])
PERSON, PLAYER, GOALKEEPER, OFFICIAL, BALL = ObjectClass


def test_a_detector_may_tell_only_balls_from_people():
    found = Detections(BOXES, SCORES, np.array([False, True, False]))
    assert found.classes.tolist() == [PERSON, BALL, PERSON]
    assert found.is_ball.tolist() == [False, True, False]
    assert replace(found, is_ball=~found.is_ball).classes.tolist() == [BALL, PERSON, BALL]


def test_classes_go_with_their_boxes():
    found = Detections(BOXES, SCORES, classes=[GOALKEEPER, BALL, OFFICIAL])
    assert found.people.classes.tolist() == [GOALKEEPER, OFFICIAL]
    both = Detections.concatenate([found[np.array([2, 0])], replace(found, scores=SCORES / 2)[found.is_ball]])
    assert both.classes.tolist() == [OFFICIAL, GOALKEEPER, BALL]
