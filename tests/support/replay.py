"""What the tests share with `benchmarks/replay.py`."""

import numpy as np

from counterplay.core.boxes import at_border, feet
from counterplay.courts.storage import calibration_of
from tests.support.data import DATA

RECORDING = DATA / "tracking" / "lastrow_liverpool_goal.csv"


def distances(scene, scripted, recording, replay):
    """Metres from the foot of each whole scripted box to where the recording has that player."""
    calibration, found = calibration_of(scene), []
    size = np.array([calibration.court.length, calibration.court.width])
    flipped = [replay.flip in ("x", "both"), replay.flip in ("y", "both")]
    for name, player in replay.ids.items():
        track = scripted.of(player)
        track = track[~at_border(track.pixels(scene.size), scene.size)]
        recorded = recording.players[name].at(replay.start + track.frame / scene.fps) * size / recording.size
        places = calibration.locate(track.frame, feet(track.pixels(scene.size)))
        found.append(np.linalg.norm(places - np.where(flipped, size - recorded, recorded), axis=1))
    return np.concatenate(found)
