"""What the tests share with `benchmarks/limb_motion.py`."""

import tempfile
from fractions import Fraction
from pathlib import Path

import cv2
import numpy as np

from counterplay.core.boxes import heights
from counterplay.core.pictures import size_of
from counterplay.io.video import read_clip, write_video
from counterplay.simulate import Request, load_generator


def floor(name, frames, background, tracks, fps):
    """The floor's video, and the boxes of the players that it shows."""
    request = Request(first_frame=frames[0], background=background, fps=fps, tracks=tracks)
    video = np.array(list(load_generator(name).generate(request)))
    if name == "frozen":
        start = tracks.at(0)
        return video, start.concatenate(start.replace(frame=frame) for frame in range(len(video)))
    return video, tracks[np.isin(tracks.id, tracks.at(0).id)]


def reencoded(frames, tracks):
    with tempfile.TemporaryDirectory() as folder:
        write_video(Path(folder) / "copy.mp4", frames, Fraction(15), crf=23)
        return read_clip(Path(folder) / "copy.mp4").frames, tracks


def jittered(frames, tracks):
    """Each side of each box is off by 4% of its height."""
    size = size_of(frames[0])
    boxes = tracks.pixels(size)
    boxes += np.random.default_rng(0).normal(0, 0.04, boxes.shape) * heights(boxes)[:, None]
    return frames, tracks.replace(box=boxes / np.tile(size, 2))


def noisy(frames, tracks):
    rng = np.random.default_rng(0)
    grain = (rng.integers(-20, 21, frame.shape, np.int16) for frame in frames)
    return np.array([cv2.add(*pair, dtype=cv2.CV_8U) for pair in zip(frames, grain, strict=True)]), tracks


def flickering(frames, tracks):
    gains = np.random.default_rng(0).uniform(0.85, 1.15, len(frames))
    return np.array([cv2.convertScaleAbs(f, alpha=g) for f, g in zip(frames, gains, strict=True)]), tracks


def panned(frames, tracks):
    """The camera swings from side to side and zooms in and out."""
    size, phases = np.array(size_of(frames[0])), np.arange(len(frames)) / 5
    zooms = 1.2 + 0.1 * np.sin(0.7 * phases)[:, None]
    shifts = (1 - zooms) / 2 + np.outer(np.sin(phases), [0.05, 0.01])
    video = [
        cv2.warpAffine(frame, np.column_stack([zoom * np.eye(2), shift * size]), size.tolist())
        for frame, zoom, shift in zip(frames, zooms, shifts, strict=True)
    ]
    boxes = tracks.box * zooms[tracks.frame] + np.tile(shifts[tracks.frame], 2)
    return np.array(video), tracks.replace(box=boxes)


def shuffled(frames, tracks):
    """The boxes follow their frames, as if the tracker never slipped."""
    order = np.random.default_rng(0).permutation(len(frames))
    return frames[order], tracks.replace(frame=np.argsort(order)[tracks.frame])
