"""`limb_motion` of real clips, of the floors, and of videos spoilt in ways that must not fool it."""

import sys

import numpy as np

from counterplay.core.pictures import resized
from counterplay.drawn import DrawnMatch
from counterplay.metrics.limb_motion import limb_likeness, limb_motion
from tests.support.data import clip_path, tracked
from tests.support.spoiled_videos import flickering, floor, jittered, noisy, panned, reencoded, shuffled

CLIPS = [
    "basketball_college",
    "basketball_nba_pan",
    "basketball_rebound",
    "hockey_zone_pan",
    "soccer_counter_pan",
    "soccer_freekick",
]
FRAMES, SIZE = 81, (832, 480)


def videos(frames, background, tracks, fps):
    for spoil in (reencoded, jittered, noisy, panned, shuffled):
        yield f"real, {spoil.__name__}", spoil(frames, tracks)
    yield "frozen", floor("frozen", frames, background, tracks, fps)
    cutout = floor("cutout", frames, background, tracks, fps)
    yield "cutout", cutout
    for spoil in (reencoded, jittered, noisy, flickering, panned):
        yield f"cutout, {spoil.__name__}", spoil(*cutout)


def footage(name):
    """Frames, background, players and rate."""
    if name == "drawn":
        match = DrawnMatch(size=SIZE, frames=FRAMES)
        background = np.array([match.background(frame) for frame in range(FRAMES)])
        return np.array(list(match.frames())), background, match.tracks.players, match.fps
    scene = tracked(clip_path(name))
    frames, background = (
        np.array([resized(frame, SIZE) for frame in video[:FRAMES]])
        for video in (scene.frames, scene.background)
    )
    players = scene.tracks.players
    return frames, background, players[players.frame < FRAMES], scene.fps


if __name__ == "__main__":
    for name in sys.argv[1:] or ["drawn", *CLIPS]:
        frames, background, tracks, fps = footage(name)
        real = limb_motion(frames, tracks, fps)
        print(f"{name}: limb_motion of the real clip {real:.4f}; likeness to it")
        for label, video in videos(frames, background, tracks, fps):
            print(f"  {label:20} {limb_likeness(real, limb_motion(*video, fps)):.2f}", flush=True)
