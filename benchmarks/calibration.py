"""Calibration on five real frames, a wide lens, the drawn match and real pans.

python -m benchmarks.calibration [samples] [no_clicks] [lens] [drawn] [pans]

Overlays are written to runs/calibration/. Look at them.

The samples' points and recorded figures come with them, but the `courtsi` points are model-labelled. `lens`
fits distortion and a free principal point to the 38 points that come with `soccer_fixed_left_mit`. `drawn`
takes six clicks in frame 0, each 1.5 px off; the true camera gives the players the same errors, so any rise
comes from their boxes. `pans` uses benchmarks/points and counts paint within 10 px. In `soccer_counter_pan`'s
last frame, the far goal line and part of the arc are a few pixels off.
"""

import json
import shutil
import sys
from pathlib import Path

import numpy as np

from counterplay import Scene, calibrate
from counterplay.courts.calibration.point_files import read_points
from counterplay.courts.calibration.validation import fit_points
from counterplay.drawn import DrawnMatch
from tests.support.calibration import CLICK_NOISE, camera_errors, clicks, player_errors
from tests.support.data import DATA, RUNS, clip_path, tracked

OUTPUT = RUNS / "calibration"
#: Model-labelled landmarks in one frame of each real pan.
POINTS = Path(__file__).with_name("points")


def _lines(done):
    return "off the paint" if done.lines_px is None else f"{done.lines_px:.2f} px"


def samples():
    for path in sorted((DATA / "courts").glob("*.json")):
        recorded = json.loads(path.read_bytes())["check"]
        done = calibrate(path.with_suffix(".jpg"), path, output=OUTPUT / f"{path.stem}.png")
        print(
            f"{path.stem}: {done.rms_px:.2f} px (recorded {recorded['rms_px']}), focal length "
            f"{done.focal_px / recorded['focal_px'] - 1:+.1%}, lines {_lines(done)}"
        )


def no_clicks():
    for name in ("tennis_courtsi", "badminton_courtsi", "badminton_denmark"):
        path = DATA / "courts" / f"{name}.json"
        cameras = calibrate(path.with_suffix(".jpg"), output=OUTPUT / f"{name}_found.png").calibration
        corners = read_points(path).points(None, cameras.size).errors(cameras)[:4]
        print(f"{name} with no clicks: {cameras.court.name}, corners within {corners.max():.1f} px")


def lens():
    """Each of the authors' points, the wrong ones included, is placed by a camera fitted without it."""
    points = read_points(DATA / "clips" / "soccer_fixed_left_mit_keypoints.xml").points(
        "soccer", (3072, 1728)
    )
    points = points.mirrored(1)
    errors = []
    for row in range(len(points)):
        left_out = np.arange(len(points)) == row
        errors += (
            points[left_out].ground_errors(fit_points(points[~left_out], free_lens=True).camera).tolist()
        )
    print(
        f"soccer_fixed_left_mit, leaving out each of {len(errors)} points: median {np.median(errors):.2f} m, "
        f"mean {np.mean(errors):.2f} m, worst {np.max(errors):.2f} m"
    )


def drawn():
    for seed in (0, 1):
        match, scene = DrawnMatch(seed), _copy(RUNS / f"drawn_{seed}.mp4")
        marks = clicks(match, seed)
        fitted, second = calibrate(scene, marks, court="drawn").calibration, round(match.fps)
        print(f"drawn_{seed}, from {len(marks)} clicks in frame 0, each {CLICK_NOISE} px off:")
        for name, errors in {
            "the camera alone": camera_errors(match, fitted),
            "true boxes": player_errors(match, match.tracks.players, fitted),
            "true boxes and the true camera": player_errors(match, match.tracks.players, match.calibration),
            "DETR's tracks": player_errors(match, scene.tracks.players, fitted),
            "DETR's tracks and the true camera": player_errors(
                match, scene.tracks.players, match.calibration
            ),
        }.items():
            print(
                f"  {name}: {np.nanmean(errors):.3f} m; first second {np.nanmean(errors[:, :second]):.3f}, "
                f"last {np.nanmean(errors[:, -second:]):.3f}"
            )


def pans():
    for path in sorted(POINTS.glob("*.json")):
        done = calibrate(_copy(clip_path(path.stem)), path)
        print(f"{path.stem}: points {done.rms_px:.2f} px, lines {_lines(done)}; see {done.written[0]}")


def _copy(clip):
    return Scene(shutil.copytree(tracked(clip).folder, OUTPUT / clip.stem, dirs_exist_ok=True))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (samples, no_clicks, lens, drawn, pans)}
    for name in sys.argv[1:] or parts:
        parts[name]()
