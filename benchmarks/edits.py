"""Two players sent off their real paths in real clips: the scores, beside those of doing nothing.

Each is sent into open space, at least three body heights off the real path. Doing nothing is the
`edited_miou` of the unedited clip and of the empty background, against the same script.
"""

import sys

import numpy as np

from counterplay import Play, simulate_play
from counterplay.conditioning.suggestion import suggest_play
from counterplay.core.boxes import feet, heights
from counterplay.evaluate.what_if import score_tracks, track_players
from counterplay.io.pictures import write_png
from counterplay.io.video import read_clip
from counterplay.trackers import load_detector
from tests.support.data import RUNS, clip_path, close_ups, tracked

CLIPS = ["basketball_rebound", "soccer_counter_pan", "hockey_zone_pan"]


def furthest(scene, scripted, player):
    """How far the player gets from their real place on the screen, in body heights."""
    real, moved = scene.tracks.of(player), scripted.of(player)
    _, ours, theirs = np.intersect1d(moved.frame, real.frame, return_indices=True)
    boxes = real.pixels(scene.size)[theirs]
    return np.linalg.norm(feet(moved.pixels(scene.size)[ours]) - feet(boxes), axis=1).max() / np.median(
        heights(boxes)
    )


def through_the_huddle(scene):
    """The hardest kind of play to score: two players walk through the pile under the basket."""
    first = scene.tracks.players.at(0)
    starts = feet(first.pixels(scene.size))
    red, green = (
        int(first.id[np.linalg.norm(starts - spot, axis=1).argmin()]) for spot in ((870, 470), (645, 470))
    )
    return (
        Play()
        .move(red, [(2.7, (640, 500)), (5.3, (400, 520))])
        .move(green, [(2.7, (450, 470)), (5.3, (250, 480))])
    )


def main():
    detector = load_detector()
    for name in sys.argv[1:] or CLIPS:
        scene, folder = tracked(clip_path(name), detector), RUNS / "edits" / name
        play = suggest_play(scene, players=2)
        result = simulate_play(scene, play, folder, score=True, detector=detector)
        frames, step = read_clip(result.video).frames, round(scene.fps / 15)
        strips = []
        for player in play.players:
            strips.append(close_ups(frames, result.tracks.of(player), range(40 * step, 54 * step, step)))
            strips.append(close_ups(frames, scene.tracks.of(player), range(10 * step, 80 * step, 5 * step)))
        write_png(folder / "close_ups.png", np.vstack(strips))

        # The scene's own tracks are what the tracker finds in the unedited clip.
        real = scene.tracks.players
        unedited = score_tracks(real, result.tracks, real)
        empty = score_tracks(
            real, result.tracks, track_players(read_clip(scene.folder / "background.mp4"), detector)
        )
        distances = " and ".join(f"{furthest(scene, result.tracks, player):.1f}" for player in play.players)
        print(
            f"{name:20} {distances} heights off: video_miou {result.scores.video_miou:.3f}, edited_miou "
            f"{result.scores.edited_miou:.3f} "
            f"(unedited {unedited.edited_miou:.3f}, empty {empty.edited_miou:.3f})",
            flush=True,
        )
        if name == "basketball_rebound":
            hard = simulate_play(
                scene, through_the_huddle(scene), folder / "huddle", score=True, detector=detector
            ).scores
            print(
                f"  through the huddle: video_miou {hard.video_miou:.3f}, edited {hard.edited_miou:.3f}",
                flush=True,
            )


if __name__ == "__main__":
    main()
