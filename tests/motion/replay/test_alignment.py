from dataclasses import replace

import numpy as np
import pandas as pd

from counterplay import read_recording
from counterplay.motion.replay.alignment import AlignedRecording, assign_players


def assignment(match, recorded, real, pairs=None):
    """Of people who stand still, each given as (team, x, y), under a camera that sees the whole pitch."""
    rows = [(time, name, *person) for name, person in recorded.items() for time in (0, 3)]
    recording = read_recording(pd.DataFrame(rows, columns=["t", "id", "team", "x", "y"]))
    aligned = AlignedRecording(
        recording, replace(match.calibration, focals=match.calibration.focals / 10), 15, "none"
    )
    paths = {number: np.tile(person[1:], (45, 1)).astype(float) for number, person in real.items()}
    kits = {number: person[0] for number, person in real.items()}
    return assign_players(aligned, paths, kits, {"a": 0, "b": 1}, pairs or {}).originals


def test_the_total_distance_is_least_and_kits_are_kept(match):
    recorded = {"p": ("a", 24, 10), "q": ("a", 27, 10), "r": ("b", 25, 11)}
    real = {1: (0, 25, 10), 2: (0, 18, 10), 3: (1, 40, 10)}
    assert assignment(match, recorded, real) == {"p": 2, "q": 1, "r": 3}
    assert assignment(match, recorded, real, {"p": 1}) == {"p": 1, "q": 2, "r": 3}


def test_only_a_goalkeeper_takes_the_goalkeepers_kit(match):
    recorded = {"keeper": ("a", 2, 12), "back": ("a", 6, 12), "wing": ("a", 7, 3), "far": ("b", 54, 12)}
    real = {1: (None, 6, 12), 2: (0, 30, 10), 3: (1, 31, 10), 4: (None, 28, 24)}
    assert assignment(match, recorded, real) == {"keeper": 1, "back": 2, "wing": 2, "far": 3}
