"""A recorded goal replayed in the drawn match, or in the calibrated scenes that are named.

The recording is Last Row's Liverpool goal. The error is between the scripted and the recorded positions.
"""

import sys
from fractions import Fraction
from pathlib import Path

import numpy as np

from counterplay import Scene, read_recording, replay_recording, simulate_play, track_clip
from counterplay.conditioning import script
from counterplay.courts.storage import CALIBRATION, write_calibration
from counterplay.drawn import DrawnMatch
from counterplay.io.pictures import write_png
from counterplay.io.video import read_clip, write_video
from tests.support.data import RUNS
from tests.support.replay import RECORDING, distances


def drawn_scene(folder):
    folder.mkdir(parents=True, exist_ok=True)
    match = DrawnMatch()
    write_video(folder / "match.mp4", match.frames(), Fraction(match.fps))
    scene = track_clip(folder / "match.mp4", folder / "scene", boxes=match.tracks.players)
    write_calibration(scene.folder / CALIBRATION, match.calibration)
    return scene


def main():
    if not RECORDING.exists():
        raise SystemExit(f"{RECORDING} is missing. Set COUNTERPLAY_DATA to the folder that holds tracking/.")
    recording = read_recording(RECORDING)
    for name in sys.argv[1:] or ["drawn"]:
        folder = RUNS / "replay" / Path(name).name
        scene = drawn_scene(folder) if name == "drawn" else Scene(name)
        replay = replay_recording(scene, recording, folder / "play.yaml")
        frames = read_clip(simulate_play(scene, folder / "play.yaml", folder / "out").video).frames
        shown = frames[np.linspace(0, len(frames) - 1, 6).round().astype(int)]
        write_png(folder / "frames.png", np.vstack([np.hstack(row) for row in np.split(shown, 3)]))
        errors = distances(scene, script(scene, replay.play), recording, replay)
        waypoints = sum(len(edit.path) for edit in replay.play.players.values())
        print(
            f"{folder.name}: {replay.start:.1f}-{replay.end:.1f} s, flip {replay.flip}; "
            f"{len(replay.ids)} players, {waypoints} waypoints, {len(replay.play.ball)} ball events; "
            f"in view {replay.in_view:.0%}, ball {replay.ball_in_view or 0:.0%}; "
            f"{np.nanmean(errors):.2f} m from the recording on average, {np.nanmax(errors):.2f} m at most. "
            f"Look at {folder / 'frames.png'}"
        )


if __name__ == "__main__":
    main()
