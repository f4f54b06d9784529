"""Shots, surface, camera and graphics, against what the drawn match knows."""

import numpy as np
import pytest

from counterplay.core.boxes import feet
from counterplay.core.camera import Camera
from counterplay.core.pictures import dilated, projected
from counterplay.drawn import DrawnMatch
from counterplay.trackers.scenery.camera_motion import estimate_camera
from counterplay.trackers.scenery.graphics import find_graphics
from counterplay.trackers.scenery.shots import find_shots
from counterplay.trackers.scenery.surface import find_surface


@pytest.fixture(scope="module")
def frames(match):
    return np.array(list(match.frames()))


def test_cuts_are_found(frames):
    close_up = frames[:12, 100:220, 100:308].repeat(2, axis=1).repeat(2, axis=2)
    assert find_shots(np.concatenate([frames[:20], close_up, frames[20:]])) == [
        range(20),
        range(20, 32),
        range(32, 57),
    ]


def test_a_pan_and_a_flash_are_no_cuts(frames):
    flashed = frames.copy()
    flashed[17] = np.minimum(flashed[17], 175) + 80
    assert find_shots(flashed) == [range(45)]
    assert find_shots(frames[::4]) == [range(12)]


def test_the_surface_holds_the_players_and_not_the_stands(match, frames):
    surface = find_surface(frames)
    assert surface.is_grass
    for frame in (0, 22, 44):
        assert (surface.depth(frame, feet(match.tracks.players.at(frame).pixels(match.size))) > 0).all()
        assert (surface.depth(frame, np.array([[20.0, 15], [200, 15], [400, 15]])) < -10).all()


def test_a_sky_of_a_similar_shade_is_not_ground():
    picture = np.empty((180, 320, 3), np.uint8)
    picture[:60], picture[60:80], picture[80:] = (183, 215, 255), (15, 25, 15), (86, 101, 83)
    picture[160:, :50] = (183, 215, 255)
    assert find_surface(np.array([picture] * 3)).outlines[0][:, 1].min() == pytest.approx(80, abs=3)


def test_the_camera_is_followed_to_within_a_pixel(match, frames):
    camera = estimate_camera(
        frames, {frame: match.tracks.at(frame).pixels(match.size) for frame in range(45)}
    )
    points = np.array([[100.0, 90], [300, 90], [200, 200]])
    true_motion = match.homography(44) @ np.linalg.inv(match.homography(0))
    assert np.abs(projected(true_motion, points) - points).max() > 15
    assert np.abs(projected(camera.between(0, 44), points) - projected(true_motion, points)).max() < 1


def test_a_fixed_camera_is_exactly_fixed(frames):
    noise = np.random.default_rng(0).integers(0, 4, (10, *frames.shape[1:]), dtype=np.uint8)
    camera = estimate_camera(frames[0] // 2 + noise, {0: np.zeros((0, 4))})
    assert (camera.to_reference == np.eye(3)).all()


def test_a_blank_clip_has_a_fixed_camera():
    camera = estimate_camera(np.full((4, 90, 160, 3), 90, np.uint8), {0: np.zeros((0, 4))})
    assert (camera.to_reference == np.eye(3)).all()


@pytest.mark.parametrize("panning", [True, False])
def test_the_score_graphic_is_found_and_little_else(panning):
    match = DrawnMatch(fps=3, frames=12)
    indices = range(12) if panning else [0] * 4
    frames = np.array([match.frame(index) for index in indices])
    camera = Camera(
        match.size,
        np.linalg.inv([match.homography(index) @ np.linalg.inv(match.homography(0)) for index in indices]),
    )
    found = find_graphics(frames, camera, find_surface(frames))
    assert found[match.graphic].mean() > 0.97
    assert (found & ~dilated(match.graphic, 4)).sum() < 0.05 * match.graphic.sum()
