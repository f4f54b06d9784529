"""Cameras and marks made with OpenCV, apart from the code under test."""

import cv2
import numpy as np

from counterplay.courts.calibration.cameras import Calibration
from counterplay.courts.calibration.points import Points
from counterplay.courts.catalogue import court_named
from tests.support.cameras import rotation_towards

SIZE = (1280, 720)
CORNERS = ["far_left_corner", "far_right_corner", "near_right_corner", "near_left_corner"]
SIX = [*CORNERS, "net_top_left", "net_top_right"]


def camera_at(centre, focal, *, court="tennis", distortion=(), principal_point=(640, 360)):
    """Level, and looking at the middle of the court."""
    court = court_named(court)
    return Calibration(
        court=court,
        size=SIZE,
        centres=np.array([centre], float),
        rotations=rotation_towards(court.landmark("centre") - centre)[None],
        focals=np.array([focal], float),
        principal_point=np.array(principal_point, float),
        distortion=distortion,
    )


def opencv_pixels(camera, world):
    (x, y), focal, rotation = camera.principal_point, camera.focals[0], camera.rotations[0]
    k1, k2, k3 = [*camera.distortion, 0, 0, 0][:3]
    matrix, terms = np.array([[focal, 0, x], [0, focal, y], [0, 0, 1]]), np.array([k1, k2, 0, 0, k3], float)
    return cv2.projectPoints(world, rotation, -rotation @ camera.centres[0], matrix, terms)[0][:, 0]


def marks(camera, names=None, noise=0.0, seed=0):
    names = names or list(camera.court.landmarks)
    world = np.array([camera.court.landmark(name) for name in names])
    pixels = opencv_pixels(camera, world) + np.random.default_rng(seed).normal(0, noise, (len(names), 2))
    return Points(
        origin="p.json", court=camera.court, size=SIZE, names=np.array(names), world=world, pixels=pixels
    )
