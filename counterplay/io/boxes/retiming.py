"""Resampling boxes to other frames or to another frame rate."""

import math
from dataclasses import replace
from fractions import Fraction

import numpy as np

from counterplay.core.arrays import Array
from counterplay.core.limits import LAST_FRAME, MOST_BOXES
from counterplay.core.tracks import Tracks
from counterplay.io.boxes.base import BoxFile, BoxSource

#: This near a frame, a moment is that frame's. Timestamps are often rounded to milliseconds.
_NEAR = 0.06


def at_positions(rows: Tracks, positions: Array, step: int = 1) -> Tracks:
    """Frame `n` gets the boxes at `positions[n]`, a frame of `rows` or a moment between two.

    A box slides to where its track is `step` frames later, and stands still if it is not there.
    """
    positions = np.where(abs(positions - np.rint(positions)) < _NEAR, np.rint(positions), positions)
    rows = rows[(rows.frame > positions.min() - step) & (rows.frame <= positions.max() + step)]
    rows = rows[np.lexsort((rows.frame, rows.id))]
    goes_on = (np.diff(rows.id, append=np.inf) == 0) & (np.diff(rows.frame, append=0) <= step)
    ends = np.where(goes_on, np.roll(rows.frame, -1), rows.frame + 1)

    first, stop = np.searchsorted(positions, [rows.frame, ends])
    counts = stop - first
    row = np.repeat(np.arange(len(rows)), counts)
    frame = np.arange(len(row)) + np.repeat(first - (counts.cumsum() - counts), counts)
    share = (positions[frame] - rows.frame[row]) / (ends - rows.frame)[row]
    box = rows.box[row] + share[:, None] * (rows.box[row + goes_on[row]] - rows.box[row])
    return rows[row].replace(frame=frame, box=box).sorted()


def at_rate(boxes: BoxFile, fps: Fraction) -> BoxFile:
    """Renumbered for a video of this rate. A file that states none is taken to have it already."""
    if boxes.fps is None or boxes.fps == fps or not len(boxes.rows):
        return replace(boxes, fps=fps)
    ratio, source = fps / boxes.fps, BoxSource(boxes.path)
    count = math.ceil((int(boxes.rows.frame.max()) + 1) * ratio)
    source.check_count(count, LAST_FRAME, f"frames at {float(fps):g} fps")
    source.check_count(math.ceil(len(boxes.rows) * ratio), MOST_BOXES, f"boxes at {float(fps):g} fps")
    rows = at_positions(boxes.rows, np.arange(count) / float(ratio), boxes.step)
    stated = boxes.frame_count and math.ceil(boxes.frame_count * ratio)
    return replace(boxes, rows=rows, fps=fps, frame_count=stated, step=1)
