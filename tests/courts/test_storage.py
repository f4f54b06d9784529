import json
import shutil

import numpy as np
import pytest

from counterplay import Scene, track_clip
from counterplay.core.errors import CourtError
from counterplay.courts.storage import (
    CALIBRATION,
    calibration_of,
    read_calibration,
    required_calibration,
    write_calibration,
)
from tests.courts.marking import camera_at

CAMERA = camera_at(
    [50, -15, 8], 900, court="soccer:100x64", distortion=(-0.3, 0.1), principal_point=(670, 350)
)


@pytest.fixture
def path(tmp_path):
    write_calibration(tmp_path / "camera.json", CAMERA)
    return tmp_path / "camera.json"


def test_a_calibration_comes_back_as_it_was(path):
    places, read = np.array([[40, 10], [60, 50]]), read_calibration(path)
    assert read.project(0, places) == pytest.approx(CAMERA.project(0, places), abs=1e-9)
    assert (read.court.length, read.size) == (100, CAMERA.size)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 2}, "Upgrade"),
        ({"version": "1"}, "damaged"),
        ({"focals": [900, 900]}, "differ in number"),
        ({"focals": [0]}, "damaged at focals"),
        ({"centres": [[1, 2, float("nan")]]}, "damaged at centres"),
        ({"rotations": [[1, 2]]}, "damaged at rotations"),
        ({"court": "moon"}, "no court named"),
    ],
)
def test_a_damaged_or_newer_file_is_named(path, change, cause):
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(CourtError, match=rf"camera\.json.*{cause}"):
        read_calibration(path)


@pytest.mark.parametrize("data", [b"", b"[]", b'{"version": 1', b"\xff\x00\x01", b"[" * 100_000], ids=len)
def test_other_files_are_not_calibrations(path, data):
    path.write_bytes(data)
    with pytest.raises(CourtError, match="not a calibration"):
        read_calibration(path)


def test_a_scene_without_one_is_told_the_command(scene):
    assert calibration_of(scene) is None
    with pytest.raises(CourtError, match=r"`calibrate\("):
        required_calibration(scene, "this")


def test_another_clip_of_the_same_size_and_length_does_not_inherit_it(calibrated_scene, tmp_path):
    folder = shutil.copytree(calibrated_scene.folder, tmp_path / "scene")
    assert len(calibration_of(Scene(folder))) == calibrated_scene.frame_count
    shutil.copy(folder / "background.mp4", folder / "clip.mp4")
    with pytest.raises(CourtError, match="made for another clip"):
        calibration_of(Scene(folder))


@pytest.mark.slow
def test_tracking_again_keeps_it_only_for_the_same_clip(match, clip, tmp_path, caplog):
    def track(start):
        return track_clip(clip, tmp_path, boxes=match.tracks.players, start=start, duration=0.3)

    write_calibration(
        track(0).folder / CALIBRATION, match.calibration.of_frames(np.arange(Scene(tmp_path).frame_count))
    )
    written = (tmp_path / CALIBRATION).read_bytes()
    assert calibration_of(track(0)) is not None
    assert calibration_of(track(1)) is None
    assert (tmp_path / "calibration.old.json").read_bytes() == written
    assert "Calibrate the scene again" in caplog.text
