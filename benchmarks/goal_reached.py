"""Goals in metres on real clips, rendered by `composite` and tracked afresh.

Each of `soccer_counter_pan` and `basketball_college` gets two random goals.
"""

import shutil
import sys
from pathlib import Path

import numpy as np

from counterplay import Play, Scene, calibrate, positions_of, simulate_play
from counterplay.courts import calibration_of
from counterplay.io.pictures import write_png
from counterplay.io.video import read_clip
from counterplay.trackers import load_detector
from tests.support.data import RUNS, clip_path, close_ups, tracked


def random_goals(scene, count=2):
    """Seeded: for players who are there throughout, free spots in view, 3 to 6 m from their real ends."""
    table, camera, last = positions_of(scene), calibration_of(scene), scene.frame_count - 1
    ends = table[table.frame == last].set_index("id")[["x", "y"]]
    rng, goals = np.random.default_rng(0), {}
    while len(goals) < count:
        player = int(rng.choice(sorted(set(ends.index) & set(scene.tracks.players.at(0).ids) - set(goals))))
        spot = ends.loc[player].to_numpy() + rng.uniform(-6, 6, 2)
        gaps = np.linalg.norm([*ends.to_numpy(), *goals.values()] - spot, axis=1)
        in_view = (np.abs(camera.project(last, spot) / scene.size - [0.5, 0.6]) < [0.4, 0.3]).all()
        far_enough = 3 <= np.linalg.norm(spot - ends.loc[player]) <= 6
        if in_view and far_enough and gaps.min() > 1.5 and camera.court.contains(spot, 0):
            goals[player] = spot.round(1)
    return goals


def main():
    detector = load_detector()
    for name in sys.argv[1:] or ["soccer_counter_pan", "basketball_college"]:
        folder = RUNS / "goals" / name
        shutil.copytree(tracked(clip_path(name), detector).folder, folder / "scene", dirs_exist_ok=True)
        calibrate(folder / "scene", Path(__file__).parent / "points" / f"{name}.json")
        scene, play = Scene(folder / "scene"), Play(units="metres")
        for player, spot in random_goals(scene).items():
            play = play.goal(player, spot.tolist())
        result = simulate_play(scene, play, folder / "out", score=True, detector=detector)
        frames = read_clip(result.video).frames
        strips = [close_ups(frames, result.tracks.of(player), range(3, 81, 7), 180) for player in play.goals]
        write_png(folder / "close_ups.png", np.vstack(strips))
        distances = result.scores.goal_distances.items()
        print(name, {player: metres and round(metres, 2) for player, metres in distances}, flush=True)


if __name__ == "__main__":
    main()
