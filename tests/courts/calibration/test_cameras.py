import numpy as np
import pytest

from tests.courts.marking import SIZE, camera_at, opencv_pixels

LENSES = [(), (0.8,), (-0.3,), (-0.356, 0.147, -0.032), (-0.2, 0.1, 0.05)]


def wide(terms):
    return camera_at([50, -15, 8], 900, court="soccer", distortion=terms, principal_point=(670, 350))


@pytest.mark.parametrize("terms", LENSES)
def test_points_in_view_project_as_in_opencv(terms):
    world = np.random.default_rng(0).uniform([40, 10, 0], [62, 68, 3], (50, 3))
    assert wide(terms).project(0, world) == pytest.approx(opencv_pixels(wide(terms), world), abs=1e-6)


@pytest.mark.parametrize("terms", LENSES)
def test_every_pixel_has_a_ray_that_comes_back_to_it(terms):
    camera = wide(terms)
    pixels = np.vstack([camera.principal_point, np.random.default_rng(0).uniform(-1, 2, (500, 2)) * SIZE])
    assert camera.project(0, camera.centres[0] + camera.rays(0, pixels)) == pytest.approx(pixels, abs=1e-6)


@pytest.mark.parametrize("terms", LENSES)
def test_far_off_points_do_not_fold_back_into_the_picture(terms):
    touchline = np.column_stack([np.linspace(50, 2000, 4000), np.zeros(4000)])
    across = wide(terms).project(0, touchline)[:, 0]
    assert (np.diff(across[np.isfinite(across)]) > 0).all()


def test_the_sky_has_no_place_and_what_is_behind_has_no_pixel():
    assert np.isnan(wide((-0.3,)).locate(0, np.array([640, 0]))).all()
    assert np.isnan(wide((-0.3,)).project(0, np.array([50, -40]))).all()
