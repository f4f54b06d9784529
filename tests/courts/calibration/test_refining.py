from dataclasses import replace

import numpy as np
import pytest

from counterplay.core.camera import Camera
from counterplay.courts.calibration.painted_lines import Paint
from counterplay.courts.calibration.point_files import given_points
from counterplay.courts.calibration.refining import follow_shot, refine_picture
from counterplay.courts.calibration.validation import fit_points
from tests.support.calibration import camera_errors, clicks


def marked(match, noise, frame=0):
    points = given_points(clicks(match, 0, noise, frame), "clicks").points("drawn", match.size)
    return points, fit_points(points).camera


def true_motion(match, drift=0.0):
    """With the picture creeping by `drift` pixels a frame."""
    frames = range(match.frame_count)
    to_first = np.array([match.homography(0) @ np.linalg.inv(match.homography(i)) for i in frames])
    creep = np.array([[[1, 0, drift * i], [0, 1, drift * i / 2], [0, 0, 1]] for i in frames])
    return Camera(match.size, to_first @ creep)


@pytest.mark.parametrize("dark", [False, True])
def test_light_and_dark_lines_are_seen_where_they_are_painted(match, dark):
    picture, truth = match.background(0), match.calibration
    off = replace(truth, principal_point=truth.principal_point + np.array([2, -2]))
    seen = Paint(255 - picture if dark else picture).sightings(off, 0, 6)
    assert len(seen.world) > 0.6 * seen.sought
    assert np.median(seen.distances(truth)) < 0.2


def test_what_is_covered_is_not_looked_at(match):
    covered = np.zeros(match.size[::-1], bool)
    covered[:, :200] = True
    assert Paint(match.background(0), covered).sightings(match.calibration, 0, 4).pixels[:, 0].min() > 198


def test_a_picture_is_refined_without_leaving_its_points(match):
    points, camera = marked(match, 0.5)
    refined = refine_picture(camera, points, Paint(match.background(0)))
    exact = replace(points, pixels=match.calibration.project(0, points.world))
    assert exact.rms(refined) < exact.rms(camera)
    assert points.rms(refined) < points.rms(camera) + 0.3


@pytest.mark.parametrize("grain", [0, 60])
def test_a_picture_without_lines_changes_nothing(match, grain):
    points, camera = marked(match, 0.5)
    picture = np.random.default_rng(0).integers(100, 101 + grain, (*match.size[::-1], 3), np.uint8)
    assert refine_picture(camera, points, Paint(picture)) is camera


@pytest.mark.slow
@pytest.mark.parametrize("frame", [0, 30])
def test_the_lines_undo_drift_and_rough_clicks(match, frame):
    points, camera = marked(match, 1.5, frame)
    paints = {index: Paint(match.background(index), match.graphic) for index in [frame, *range(0, 45, 2)]}
    cameras, refined = follow_shot(camera, points, frame, true_motion(match, drift=0.3), paints)
    assert refined
    assert camera_errors(match, cameras).mean(axis=0).max() < 0.15


@pytest.mark.slow
def test_without_lines_the_motion_alone_carries_the_camera(match):
    points, camera = marked(match, 0)
    blank = Paint(np.zeros((*match.size[::-1], 3), np.uint8))
    cameras, refined = follow_shot(camera, points, 0, true_motion(match), {0: blank, 44: blank})
    assert not refined
    assert camera_errors(match, cameras).max() < 0.01
