import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from counterplay.core.boxes import clipped, feet, heights, standing_at
from counterplay.core.camera import Camera, Ground
from counterplay.core.curves import smoothed
from counterplay.core.ground_paths import Course
from counterplay.core.pictures import projected
from counterplay.core.tracks import Tracks


@pytest.fixture(scope="module")
def ground(match):
    pitch = np.array([match.homography(frame) for frame in range(match.frame_count)])
    camera = Camera(match.size, pitch[20] @ np.linalg.inv(pitch))
    return Ground.fit(camera, match.tracks.players.frame, match.tracks.players.pixels(match.size))


def test_heights_follow_the_true_perspective(match, ground):
    players = match.tracks.players
    boxes = players.pixels(match.size)
    assert np.median(np.abs(ground.body_height(players.frame, feet(boxes)) / heights(boxes) - 1)) < 0.05


def test_even_steps_on_the_pitch_are_even_steps_on_the_ground(match, ground):
    run = np.linspace(match.positions(1)[0], match.positions(8)[0], 9)
    frames = np.arange(9) * 5
    pixels = projected(np.array([match.homography(frame) for frame in frames]), run)
    steps = np.diff(ground.locate(frames, pixels), axis=0)
    assert np.abs(steps - steps.mean(axis=0)).max() < 0.12 * np.linalg.norm(steps.mean(axis=0))


def test_one_person_in_one_spot_gives_a_usable_ground():
    ground = Ground.fit(Camera.fixed((640, 360), 3), np.arange(3), np.tile([300.0, 200, 330, 280], (3, 1)))
    near, at, far = ground.body_height(0, np.array([[315.0, 340], [315, 280], [315, 200]]))
    assert near > at > far > 0
    assert at == pytest.approx(80, abs=0.5)
    assert ground.project(0, ground.locate(0, np.array([10.0, 300]))) == pytest.approx([10, 300])


def test_a_course_goes_on_where_the_picture_cuts_his_box():
    size, frames = (400, 300), np.arange(40)
    points = np.column_stack([np.full(40, 200.0), np.linspace(200, 340, 40)])
    boxes = standing_at(points, 0.12 * points[:, 1], 0.3 * points[:, 1])
    ground = Ground(Camera.fixed(size, 40), np.array([0, 0.3, 0]))
    course = Course.of(Tracks.from_pixels(frames, 1, clipped(boxes, size), size), ground, fps=15)
    assert np.abs(ground.project(frames, course.places) - points).max() < 2


@pytest.mark.parametrize("seed", range(5))
def test_smoothing_keeps_steady_motion_and_damps_noise(seed):
    rng = np.random.default_rng(seed)
    steps = np.unique(np.r_[0, rng.integers(0, 60, 35), 60])
    line = rng.normal(size=2) * np.arange(61)[:, None]
    assert smoothed(steps, line[steps], 1.0, span=3) == pytest.approx(line, abs=1e-6)
    noise = rng.normal(size=(len(steps), 2))
    assert np.std(smoothed(steps, line[steps] + noise, 1.0, span=3) - line) < 0.7 * noise.std()


@pytest.mark.parametrize("focal", [700, 1500, 2800])
def test_a_pan_gives_the_focal_length_away(focal):
    lens = np.array([[focal, 0, 400], [0, focal, 225], [0, 0, 1.0]])
    turns = Rotation.from_euler("yx", np.linspace([-8, 1], [8, -1], 9), degrees=True).as_matrix()
    assert Camera((800, 450), lens @ turns @ np.linalg.inv(lens)).focal_length == pytest.approx(focal)
