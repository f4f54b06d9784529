"""The drawn match: tracks and background against the truth, and moved legs against legs drawn afresh.

PSNR is taken wherever a player or their shadow changes the true picture. Two players are then moved, and the
pictures of their legs go to runs/drawn/legs_*.png. `--every-frame 0 1 2` compares key frames with detection
in every frame, for those seeds.
"""

import argparse
from fractions import Fraction

import numpy as np

from counterplay import simulate_play, track_clip
from counterplay.conditioning.suggestion import suggest_play
from counterplay.core.ground_paths import Course
from counterplay.core.pictures import projected
from counterplay.drawn import DrawnMatch
from counterplay.io.pictures import write_png
from counterplay.io.video import read_clip, write_video
from counterplay.metrics import video_miou
from counterplay.trackers import load_detector
from tests.support.data import RUNS, close_ups, hota, tracked
from tests.support.drawn_truth import background_psnr, stride


def drawn_afresh(match, scene, scripted, moved):
    """The match with the moved players on their scripted paths, and each one's id in it."""
    true_ids = video_miou(scene.tracks.players, match.tracks.players).pairs
    to_pitch = np.linalg.inv([match.homography(frame) for frame in range(match.frame_count)])
    paths = {}
    for player in moved:
        course = Course.of(scripted.of(player), scene.ground, scene.fps)
        paths[true_ids[player]] = projected(to_pitch, scene.ground.project(course.frames, course.places))
    return match.with_paths(paths), true_ids


def compare_with_every_frame(match, clip, scene, detector):
    thorough = track_clip(
        clip, RUNS / "scenes" / f"{clip.stem}_every_frame", detector=detector, every_frame=True
    )
    ours, best = (hota(match.tracks.players, each.tracks.players) for each in (scene, thorough))
    print(f"  with --every-frame: HOTA {best:.1f}, so key frames lose {best - ours:.1f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seeds", nargs="*", type=int, default=[0, 1, 2])
    parser.add_argument(
        "--every-frame", action="store_true", help="compare with that setting, and leave the legs"
    )
    arguments = parser.parse_args()
    detector = load_detector()
    RUNS.mkdir(exist_ok=True)
    for seed in arguments.seeds:
        match, clip = DrawnMatch(seed), RUNS / f"drawn_{seed}.mp4"
        write_video(clip, match.frames(), Fraction(match.fps))
        scene = tracked(clip, detector)
        print(
            f"seed {seed}: HOTA {hota(match.tracks.players, scene.tracks.players):.1f}, "
            f"background {background_psnr(match, scene.background):.1f} dB"
        )
        if arguments.every_frame:
            compare_with_every_frame(match, clip, scene, detector)
            continue
        play = suggest_play(scene, players=2)
        result = simulate_play(scene, play, RUNS / "drawn" / str(seed))
        afresh, true_ids = drawn_afresh(match, scene, result.tracks, play.players)
        videos, strips = (read_clip(result.video).frames, list(afresh.frames())), []
        for player in play.players:
            track = afresh.tracks.of(true_ids[player])
            (our_rate, our_swing), (rate, swing) = (stride(afresh, frames, track) for frames in videos)
            print(
                f"  player {player}: {our_rate:.1f} steps/s (afresh {rate:.1f}), "
                f"swing {our_swing:.2f} ({swing:.2f})"
            )
            strips += [close_ups(frames, track, range(36, 50)) for frames in videos]
        write_png(RUNS / "drawn" / f"legs_{seed}.png", np.vstack(strips))


if __name__ == "__main__":
    main()
