"""How often a marker with a `goal_side` is on the wrong side of own opponent, and whether the play says so.

python -m benchmarks.marking [SCENE...]    calibrated scenes; without any, seeded drawn matches

Each player marks each opponent within 10 m, from the side of a goal to which the marker starts at least 1 m
nearer. `soccer_wide_shot` lasts 5.4 s, and was calibrated from model-labelled points.
"""

import sys
import tempfile
from itertools import permutations
from pathlib import Path

import numpy as np

from counterplay import Play, Scene, track_clip
from counterplay.courts.storage import CALIBRATION, write_calibration
from counterplay.drawn import DrawnMatch
from counterplay.motion.field import Field
from counterplay.motion.resolve import resolve_players

#: Metres: a marker starts at least this much nearer the goal than the opponent, and at most this far away.
HEAD_START, NEAR = 1.0, 10.0


def pairs(scene):
    """Every marker, opponent and end of the court for which the marker starts on the goal side."""
    field = Field.of(scene)
    paths = field.real_paths
    for end in (0, field.court.length):
        goal = np.array([end, field.court.width / 2])
        for marker, opponent in permutations(scene.players, 2):
            first, second = paths[marker][0], paths[opponent][0]
            lead = np.linalg.norm(second - goal) - np.linalg.norm(first - goal)
            if (
                scene.teams[marker] != scene.teams[opponent]
                and lead > HEAD_START
                and np.linalg.norm(first - second) < NEAR
            ):
                yield marker, opponent, goal


def outcome(scene, marker, opponent, goal):
    """The share of frames on the wrong side, the median metres between them, and whether it is warned of."""
    resolved = resolve_players(scene, Play(units="metres").mark(marker, opponent, goal_side=goal))
    own, theirs = resolved.paths[marker], resolved.paths[opponent]
    lead = np.linalg.norm(theirs - goal, axis=1) - np.linalg.norm(own - goal, axis=1)
    is_warned = any(problem.kind == "goal_side" for problem in resolved.problems)
    return (lead[np.isfinite(lead)] < 0).mean(), np.nanmedian(np.linalg.norm(own - theirs, axis=1)), is_warned


def drawn_scene(seed, folder):
    match = DrawnMatch(seed, size=(416, 240))
    scene = track_clip(match.save(folder / f"{seed}.mp4"), folder / str(seed), boxes=match.tracks.players)
    write_calibration(scene.folder / CALIBRATION, match.calibration)
    return scene


def report(name, scenes):
    wrong, gaps, warned = np.array([outcome(scene, *pair) for scene in scenes for pair in pairs(scene)]).T
    print(
        f"{name}: {len(wrong)} pairs, wrong side in {wrong.mean():.1%} of frames; "
        f"ever in {(wrong > 0).sum()}, of which {((wrong > 0) & (warned == 0)).sum()} in silence; "
        f"median distance {np.median(gaps):.2f} m"
    )


if __name__ == "__main__":
    for name in sys.argv[1:]:
        report(name, [Scene(name)])
    if not sys.argv[1:]:
        with tempfile.TemporaryDirectory() as folder:
            report("drawn", [drawn_scene(seed, Path(folder)) for seed in range(1, 4)])
