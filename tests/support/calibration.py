"""What the tests share with `benchmarks/calibration.py`."""

import numpy as np

from counterplay.core.boxes import feet
from counterplay.courts.positions import ground_paths

CLICK_NOISE = 1.5


def clicks(match, seed, noise=CLICK_NOISE, frame=0):
    """Up to six of the landmarks in view, marked a little off."""
    rng, truth = np.random.default_rng(seed), match.calibration
    pixels = {name: truth.project(frame, spot) for name, spot in truth.court.landmarks.items()}
    seen = [name for name, pixel in pixels.items() if (np.abs(pixel / match.size - 0.5) < 0.49).all()]
    return {name: (pixels[name] + rng.normal(0, noise, 2)).tolist() for name in seen[:6]}


def player_errors(match, tracks, calibration):
    """(tracks, frames) metres from each track to the player whose true box is nearest; NaN if absent."""
    true_feet = np.full((len(match.teams), match.frame_count, 2), np.inf)
    true = match.tracks.players
    true_feet[true.id - 1, true.frame] = feet(true.pixels(match.size))
    places = np.array([match.court_positions(player)[:, :2] for player in match.teams])
    errors = []
    for number, path in ground_paths(tracks, calibration, match.fps).items():
        own = tracks[tracks.id == number]
        nearest = np.linalg.norm(true_feet[:, own.frame] - feet(own.pixels(match.size)), axis=-1).argmin(
            axis=0
        )
        errors.append(np.full(match.frame_count, np.nan))
        errors[-1][own.frame] = np.linalg.norm(path[own.frame] - places[nearest, own.frame], axis=1)
    return np.array(errors)


def camera_errors(match, calibration):
    """The same for the camera alone: the pixel of each true position, put back on the ground."""
    truth, frames = match.calibration, np.arange(match.frame_count)
    places = np.array([match.court_positions(player)[:, :2] for player in match.teams])
    return np.linalg.norm(calibration.locate(frames, truth.project(frames, places)) - places, axis=-1)
