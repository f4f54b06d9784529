"""The ball on the drawn match: where it is found against the truth, and a scripted pass seen in the pixels.

python -m benchmarks.ball [SEED ...]

The ball counts as shown where half of it or more is in view. It is found from the true boxes for 20 seeds,
and from our tracks for two. What a pass leaves behind is mostly a smudge where the real ball touched a white
sock, and now and then the ball itself in front of a shirt.
"""

import sys
from fractions import Fraction

import numpy as np

from counterplay import Play, Scene, find_ball, simulate_play, track_clip
from counterplay.core.boxes import heights
from counterplay.drawn import DrawnMatch
from counterplay.io.video import read_clip, write_video
from tests.support.ball import balls_after_a_pass, furthest_player, misses, true_ball
from tests.support.data import RUNS


def in_view(match):
    """For each frame with the ball in the picture, whether half of it or more shows."""
    ball = true_ball(match)
    shown = np.array([(match.mattes(frame) == ball.ids[0]).sum() for frame in ball.frame])
    return shown >= 0.5 * np.pi / 4 * heights(ball.pixels(match.size)) ** 2


def report(name, match, scene):
    errors = misses(match, scene, find_ball(scene, forget=True, output=RUNS / "ball" / f"{name}.png").tracks)
    print(
        f"{name}: within 5 px in {(errors <= 5).mean():.1%} of {len(errors)} frames "
        f"({(errors[in_view(match)] <= 5).mean():.1%} of those in view), "
        f"not found in {np.isnan(errors).sum()}, median error {np.nanmedian(errors):.2f} px"
    )


def main(seeds):
    (RUNS / "ball").mkdir(parents=True, exist_ok=True)
    for seed in seeds:
        match, folder = DrawnMatch(seed), RUNS / "ball" / f"true_{seed}"
        if not (folder / "scene.json").exists():
            write_video(folder.with_suffix(".mp4"), match.frames(), Fraction(15))
            track_clip(folder.with_suffix(".mp4"), folder, boxes=match.tracks.players)
        report(folder.name, match, Scene(folder))
        receiver = furthest_player(match, 15)
        run = simulate_play(folder, Play().pass_to(receiver, 1, flight=1), f"{folder}_pass")
        held, others = balls_after_a_pass(match, receiver, read_clip(run.video).frames, range(30, 81, 2))
        print(f"  after a pass: held in {(held > 0).sum()} of {len(held)}, elsewhere in {(others > 0).sum()}")
    for detected in sorted(RUNS.glob("scenes/drawn_?")):  # made by benchmarks.drawn
        report(detected.name, DrawnMatch(int(detected.name[-1])), Scene(detected))


if __name__ == "__main__":
    main([int(seed) for seed in sys.argv[1:]] or range(2, 22))
