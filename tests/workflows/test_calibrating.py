import json
import shutil
from functools import partial

import numpy as np
import pytest

from counterplay import Scene, calibrate, draw_preview, positions_of, track_clip
from counterplay.courts.calibration.point_files import read_points
from counterplay.courts.calibration.validation import fit_points
from counterplay.courts.storage import calibration_of, write_calibration
from counterplay.io.pictures import write_png
from counterplay.notebook.moments import scene_html
from tests.kills import leftovers, states_at_each_rename
from tests.support.calibration import camera_errors, clicks, player_errors
from tests.support.data import DATA

SAMPLES = [
    "badminton_courtsi",
    "badminton_denmark",
    "soccer_worldcup2014",
    "table_tennis_courtsi",
    "tennis_courtsi",
]


def shared(name):
    if not (DATA / name).exists():
        pytest.skip(f"{name} is third-party data")
    return DATA / name


@pytest.mark.slow
def test_a_pan_calibrated_on_its_first_frame_places_the_players(match, scene, tmp_path):
    folder = shutil.copytree(scene.folder, tmp_path / "scene")
    done = calibrate(folder, clicks(match, 0, noise=1), court="drawn")
    cameras = calibration_of(Scene(folder))
    assert np.nanmean(player_errors(match, match.tracks.players, cameras)) < 0.25
    assert camera_errors(match, cameras).mean(axis=0).max() < 0.05
    assert done.overlay.shape == (3 * 240, 416, 3)
    assert done.written == [folder / "calibration.png", folder / "calibration.json"]


def test_lines_that_miss_the_paint_are_warned_of_and_nothing_is_written_unasked(match, tmp_path, caplog):
    write_png(tmp_path / "frame.png", match.frame(0))
    marks = {name: np.add(pixel, 15).tolist() for name, pixel in clicks(match, 0, noise=0).items()}
    calibrate(tmp_path / "frame.png", marks, court="drawn")
    assert "Few of the drawn lines" in caplog.text
    assert [path.name for path in tmp_path.iterdir()] == ["frame.png"]


@pytest.mark.slow
@pytest.mark.parametrize("name", SAMPLES)
def test_real_frames_match_their_recorded_cameras(name):
    path = shared(f"courts/{name}.json")
    recorded, done = json.loads(path.read_bytes())["check"], calibrate(path.with_suffix(".jpg"), path)
    assert done.rms_px < recorded["rms_px"] + 0.3
    assert done.focal_px == pytest.approx(recorded["focal_px"], rel=0.03)
    assert done.camera_centre == pytest.approx(recorded["camera_centre_m"], rel=0.03, abs=0.2)


@pytest.mark.slow
def test_a_net_sports_court_needs_neither_points_nor_a_name():
    path = shared("courts/badminton_denmark.json")
    corners, cameras = (
        json.loads(path.read_bytes())["keypoints"],
        calibrate(path.with_suffix(".jpg")).calibration,
    )
    assert cameras.court.name == "badminton"
    for corner in corners:
        assert np.linalg.norm(cameras.project(0, corner["world"]) - corner["pixel"]) < 5


@pytest.mark.slow
def test_a_real_wide_lens_is_fitted_from_left_handed_and_partly_wrong_labels():
    points = read_points(shared("clips/soccer_fixed_left_mit_keypoints.xml")).points(None, (3072, 1728))
    fit = fit_points(points, free_lens=True)
    assert len(fit.left_out) >= 3
    assert all("14.84" in name or "53.16" in name for name in fit.left_out)
    assert np.median(fit.points.ground_errors(fit.camera)) < 0.5
    assert fit.camera.centres[0, 1] < 0


@pytest.fixture
def short(match, clip, tmp_path):
    true = match.tracks.players
    return track_clip(clip, tmp_path / "scene", boxes=true[true.frame < 2], duration=2 / match.fps).folder


@pytest.mark.slow
def test_a_kill_at_any_rename_leaves_the_old_calibration_and_overlay_or_the_new(match, short, tmp_path):
    def contents(folder):
        Scene(folder)
        return [(folder / name).read_bytes() for name in ("calibration.json", "calibration.png")]

    calibrate(short, clicks(match, 0, noise=0), court="drawn")
    old, again = contents(short), partial(calibrate, points=clicks(match, 0, noise=1), court="drawn")
    states = states_at_each_rename(short, partial(again, short), tmp_path / "states")
    new = contents(short)
    assert old != new
    for state in states:
        assert contents(state) in (old, new)
        again(state)
        assert (contents(state), leftovers(state)) == (new, [])


@pytest.mark.slow
def test_a_calibration_with_no_ledger_is_kept_against_a_bad_fit_and_replaced_by_a_good(match, short):
    write_calibration(short / "calibration.json", match.calibration.of_frames(np.arange(2)))
    (short / "calibration.old.json").write_text("mine")
    true, marks = (short / "calibration.json").read_bytes(), clicks(match, 0, noise=0)
    assert calibrate(
        short, {name: np.add(at, 20).tolist() for name, at in marks.items()}, court="drawn"
    ).rejected
    kept = calibrate(short, marks, court="drawn").replaced
    assert (kept.read_bytes(), (short / "calibration.old.json").read_text()) == (true, "mine")
    assert not (short / "calibration.doubtful.png").exists()
    kept.replace(short / "calibration.json")
    assert calibrate(short, marks, court="drawn").replaced.read_bytes() == true


@pytest.mark.slow
def test_a_doubt_is_told_at_each_use_and_shown_in_a_notebook(match, short, caplog):
    calibrate(
        short,
        {name: np.add(at, 20).tolist() for name, at in clicks(match, 0, noise=0).items()},
        court="drawn",
    )
    scene = Scene(short)
    for use in (positions_of, draw_preview, positions_of):
        caplog.clear()
        use(scene)
        assert "is doubtful" in caplog.text
    assert "is doubtful" in scene_html(scene)
