"""Who is taken to have the ball, on real NBA plays as a broadcast camera would see them.

python -m benchmarks.holders [train]

The plays are the first 120 of tracking/sportvu_val.npz, whose games the costs were not set on. Each is cut to
its last five seconds but one, and filmed at 15 frames a second from beside the halfway line. The file has no
heights, so the ball bounces or is held by turns, and flies at the chest. Boxes and ball get a pixel or two of
noise. The true holder is the attacker within 1 m of a ball that moves under 6 m/s.

All these plays end in a score. To show what it costs to favour the attack, as after a steal, they are also
run with the two teams' ends exchanged.
"""

import sys

import numpy as np
from scipy.interpolate import make_interp_spline
from scipy.ndimage import gaussian_filter1d

from counterplay.courts import court_named
from counterplay.motion.ball.holders import NOBODY, likeliest_holders
from counterplay.motion.sides import defenders
from tests.support.cameras import rotation_towards
from tests.support.data import nba_plays

FPS, FRAMES, PLAYS = 15, 75, 120
CAMERA, TALL, TEAMS = np.array([14.3, -20, 9]), 2.0, np.repeat([0, 1], 5)
#: In body heights.
NOISE = 0.03


def filmed(play, random):
    """The arguments of `likeliest_holders`, and the true holders."""
    times = np.arange(len(play)) * 0.12
    play = make_interp_spline(times, play, k=1)(times[-1] - 1 - np.arange(FRAMES)[::-1] / FPS)
    ball, places = play[:, 0], play[:, 1:]
    gaps = np.linalg.norm(places - ball[:, None], axis=-1)
    gaps[:, np.bincount(TEAMS[gaps.argmin(axis=1)], minlength=2).argmax() != TEAMS] = np.inf
    is_held = (gaps.min(axis=1) < 1) & (np.linalg.norm(np.gradient(ball, axis=0), axis=1) * FPS < 6)
    seconds = np.arange(FRAMES) / FPS + random.uniform(0, 4)
    dribbled = 0.12 + np.abs(np.sin(np.pi * 1.7 * seconds))
    carried = random.choice([1.1, 1.4, 2.1], 5, p=[0.45, 0.4, 0.15])[(seconds // 2).astype(int)]
    heights = gaussian_filter1d(np.where(is_held & (seconds % 2 < 1.2), dribbled, carried), 0.7)

    axes = rotation_towards(np.append(ball.mean(axis=0), 0) - CAMERA)

    def pixels(ground, height):
        seen = (np.dstack([*ground.T, np.broadcast_to(height, ground.T[0].shape)]) - CAMERA) @ axes.T
        return seen[..., :2] / seen[..., 2:]

    feet = pixels(places, 0)
    tall = (feet - pixels(places, TALL))[..., 1:]
    centres = pixels(ball[:, None], heights)[0]
    offsets = (centres - feet) / tall + random.normal(0, NOISE, feet.shape)
    given = offsets, centres / np.median(tall), TEAMS, defenders(court_named("nba"), places, TEAMS).T, FPS
    return given, np.where(is_held, gaps.argmin(axis=1), NOBODY)


def plays(split):
    every, random = nba_plays(split), np.random.default_rng(0)
    return [filmed(play, random) for play in [each for each in every if len(each) > 52][:PLAYS]]


def shares(cases):
    """Of the frames in which someone has it: the right player, an opponent, a team-mate, and nobody."""
    found = np.concatenate([likeliest_holders(*given, in_hands=True) for given, _ in cases])
    true = np.concatenate([true for _, true in cases])
    found, true = found[true != NOBODY], true[true != NOBODY]
    kinds = np.select([found == true, found == NOBODY, TEAMS[found] != TEAMS[true]], [0, 3, 1], 2)
    return np.bincount(kinds, minlength=4) / len(kinds)


if __name__ == "__main__":
    cases = plays(*sys.argv[1:] or ["val"])
    exchanged = [((*given[:3], ~given[3], given[4]), true) for given, true in cases]
    print(f"{'':18}as played  exchanged")
    titles = ("the right player", "an opponent", "a team-mate", "nobody")
    for title, one, other in zip(titles, shares(cases), shares(exchanged), strict=True):
        print(f"{title:18}{one:9.1%}{other:11.1%}")
