from dataclasses import replace

import numpy as np
import pytest

from counterplay.core.errors import CourtError
from counterplay.courts.calibration.point_files import given_points
from counterplay.courts.calibration.validation import fit_points
from counterplay.courts.line_check import VisibleLines
from tests.courts.marking import CORNERS, SIX, camera_at, marks
from tests.support.calibration import blamed, clicks, spoiled

CAMERA = camera_at([43, 7, 10], 1500)


def shifted(points, name, by):
    return replace(points, pixels=points.pixels + np.outer(points.names == name, by))


@pytest.mark.parametrize("seed", range(6))
def test_any_camera_is_recovered_from_four_exact_points(seed):
    rng = np.random.default_rng(seed)
    centre = rng.uniform([30, -20, 4], [90, 30, 25])
    truth = camera_at(centre, centre[0] * rng.uniform(15, 35))
    names = CORNERS if seed % 2 else [*CORNERS[:3], "net_top_left"]
    camera = fit_points(marks(truth, names)).camera
    assert camera.focals == pytest.approx(truth.focals, rel=1e-3)
    assert camera.centres == pytest.approx(truth.centres, abs=0.05)


@pytest.mark.slow
def test_a_wide_lens_and_its_principal_point_are_recovered():
    truth = camera_at([30, 1, 6], 650, distortion=(-0.3, 0.08), principal_point=(665, 340))
    points = marks(truth)
    fit = fit_points(points, free_lens=True)
    assert points.rms(fit.camera) < 0.1
    assert fit.camera.principal_point == pytest.approx([665, 340], abs=5)
    assert fit.camera.centres == pytest.approx(truth.centres, abs=0.1)


@pytest.mark.parametrize(("names", "axis"), [(CORNERS, 0), (CORNERS, 1), (SIX, 1)])
def test_a_mirrored_labelling_is_named(names, axis):
    with pytest.raises(CourtError, match=r"p\.json: the labelling is mirrored"):
        fit_points(marks(CAMERA, names, noise=1).mirrored(axis))


@pytest.mark.parametrize("axis", [0, 1])
def test_axes_of_either_hand_are_turned_to_keep_the_camera_on_the_near_side(axis):
    points = replace(marks(CAMERA, CORNERS).mirrored(axis), either_handed=True)
    assert fit_points(points).camera.centres == pytest.approx(CAMERA.centres, abs=0.05)


def test_a_labelling_turned_half_round_is_warned_of(caplog):
    fit_points(marks(CAMERA, CORNERS).mirrored(0).mirrored(1))
    assert "far side" in caplog.text


@pytest.mark.parametrize("name", ["far_left_corner", "net_top_right"])
def test_one_badly_placed_point_of_a_few_is_named(name):
    with pytest.raises(CourtError, match=rf"{name} is badly placed.* (49|50|51) px away"):
        fit_points(shifted(marks(CAMERA, SIX, noise=0.2), name, [30, -40]))


@pytest.mark.slow
@pytest.mark.parametrize("count", [5, 6])
def test_a_right_mark_is_never_blamed_for_a_wrong_one(match, count):
    rng, lines = np.random.default_rng(count), VisibleLines({0: match.frame(0)}, "soccer")
    seen = [
        given_points(clicks(match, seed, noise=0.5), "p").points("drawn", match.size) for seed in range(4)
    ]
    trials = [spoiled(points, count, rng) for points in seen]
    assert [blamed(*trial, lines) for trial in trials] == ["alone"] * len(trials)
    assert "another" not in [blamed(*trial) for trial in trials]


def test_where_five_marks_cannot_tell_none_is_singled_out():
    """Any four of them fit a camera about as well."""
    points = shifted(marks(CAMERA, [*CORNERS, "far_t"], noise=0.5), "near_left_corner", [-70, 70])
    with pytest.raises(CourtError, match=r"cannot tell which\. It is .*near_left_corner") as refusal:
        fit_points(points)
    assert len(refusal.value.suspects) > 1


def test_wrong_points_among_many_are_named_and_left_out(caplog):
    fit = fit_points(shifted(shifted(marks(CAMERA, noise=0.5), "far_t", [25, 0]), "near_t", [-300, -200]))
    assert fit.left_out == ["far_t", "near_t"]
    assert "far_t by 2" in caplog.text
    assert fit.camera.focals == pytest.approx(CAMERA.focals, rel=0.01)


@pytest.mark.parametrize(
    ("points", "cause"),
    [
        (marks(CAMERA, CORNERS[:3]), "has 3 point"),
        (marks(CAMERA, ["far_centre_mark", "far_t", "near_t", "near_centre_mark"]), "one line of the court"),
        (replace(marks(CAMERA, CORNERS), pixels=np.ones((4, 2))), "one line in the picture"),
        (marks(CAMERA, [*CORNERS, "far_left"]), "far_left_corner and far_left are the same spot"),
        (shifted(marks(CAMERA, CORNERS), "far_left_corner", [0, 120]), "with more than four points"),
    ],
)
def test_points_that_give_no_camera_say_why(points, cause):
    with pytest.raises(CourtError, match=cause):
        fit_points(points)


def test_distortion_needs_more_points():
    with pytest.raises(CourtError, match="`distortion=True` needs at least 8"):
        fit_points(marks(CAMERA, SIX), free_lens=True)
