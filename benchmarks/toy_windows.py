"""Windows and guidance on a trained toy: `python -m benchmarks.toy_windows TOY_FOLDER`.

Twelve plays are made three times as long, in four windows. The change of the error across a seam is set
against that between other latent frames. The guide is the true video, at the default noise levels, at 0.9 and
0.8, and at 0.7 and 0.5.
"""

import sys
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from counterplay import Tracks
from counterplay.conditioning.control import signed
from counterplay.core.pictures import boxes_mask
from counterplay.finetune.toy.evaluation import whole_clip_miou
from counterplay.finetune.toy.model import load_toy
from counterplay.finetune.toy.world import FRAMES, SIZE, ToyPlay, toy_plays
from counterplay.io.pictures import write_png
from counterplay.io.svi.tasks import TRACKS_TASK
from counterplay.simulate import Request
from counterplay.simulate.wan.generator import Wan
from counterplay.simulate.wan.options import Options
from counterplay.simulate.wan.pipeline import VideoGuide
from counterplay.simulate.wan.settings import PRESETS
from counterplay.simulate.wan.windows import windows

PLAYS, LENGTH = 12, 3 * (FRAMES - 1) + 1


def there_and_back(play):
    """Three times as long: forwards, backwards and forwards again."""
    order = FRAMES - 1 - np.abs(np.arange(LENGTH) % (2 * FRAMES - 2) - FRAMES + 1)
    tracks = Tracks.concatenate(play.tracks.at(shown).replace(frame=at) for at, shown in enumerate(order))
    return ToyPlay(tracks, play.background[order], play.video[order])


def through_wan(toy, play):
    request = Request(first_frame=play.video[0], background=play.background, fps=15, tracks=play.tracks)
    wan = Wan(toy, size=SIZE, window=FRAMES, preset="fast")
    return np.array(list(wan.generate(replace(request, sport="soccer"))))


def flicker(video, play):
    """How much the error changes from each frame to the next, in levels."""
    return np.abs(np.diff(video.astype(int) - play.video, axis=0)).mean(axis=(1, 2, 3))


def measure_windows(toy, plays):
    longer = list(map(there_and_back, plays))
    videos = [through_wan(toy, play) for play in longer]
    single = np.mean([whole_clip_miou(play, through_wan(toy, play)) for play in plays])
    spliced = np.mean(list(map(whole_clip_miou, longer, videos)))
    spans = windows(LENGTH, FRAMES)
    print(f"Video mIoU: {single:.3f} in one window, {spliced:.3f} in {len(spans)}")
    changes = np.mean(list(map(flicker, videos, longer)), axis=0)
    seams = [span.stop - 1 for span in spans[:-1]]
    # The codec itself changes most where one latent frame follows another, as at each seam.
    alike = np.setdiff1d(np.arange(0, LENGTH - 1, 4), seams)
    print(
        f"Flicker: {changes[seams].mean():.2f} at seams, {changes[alike].mean():.2f} at other latent frames"
    )
    sheet = np.vstack([np.hstack(video[9:17]) for video in (longer[0].video, *videos[:4])])
    write_png(Path("runs/toy_seam.png"), cv2.resize(sheet, None, fx=2, fy=2, interpolation=cv2.INTER_NEAREST))


def measure_guidance(toy, plays):
    """The true video stands in for the composite, which is exact for blocks."""

    def miou(play, levels):
        guide = None
        if levels:
            players = [boxes_mask(play.tracks.at(frame).pixels(SIZE), SIZE) for frame in range(FRAMES)]
            guide = VideoGuide(signed(play.video), levels[0], np.where(players, levels[1], 1))
        return whole_clip_miou(play, toy(*play.inputs(TRACKS_TASK), recipe=PRESETS["fast"], guide=guide))

    for levels in (None, (Options().guide_start, Options().guide_hold), (0.9, 0.8), (0.7, 0.5)):
        print(f"Guide {levels}: Video mIoU {np.mean([miou(play, levels) for play in plays]):.3f}")


if __name__ == "__main__":
    trained, unseen = load_toy(sys.argv[1]), list(toy_plays(PLAYS, seed=(7, 7, 7)))
    measure_windows(trained, unseen)
    measure_guidance(trained, unseen)
