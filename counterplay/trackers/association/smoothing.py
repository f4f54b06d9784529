"""From detections on key frames to a steady box in every frame."""

import numpy as np

from counterplay.core.arrays import Array, Boxes
from counterplay.core.boxes import areas, at_border, clipped, heights, middles
from counterplay.core.camera import Camera
from counterplay.core.curves import smoothed
from counterplay.core.tracks import Tracks
from counterplay.trackers.tracklet import Tracklet

#: Seconds. Someone lost for longer at the picture's edge has left it; elsewhere they are hidden.
LONGEST_GAP_AT_BORDER = 0.5
LONGEST_GAP = 3.0
#: Seconds. Shorter wiggles of a box are damped.
_SMOOTHING = 0.07


def fill_and_smooth(track: Tracklet, camera: Camera, fps: float, stride: float) -> Tracks:
    """Interpolate on the ground rather than on the screen, so that a pan does not bend the path."""
    gaps = np.diff(track.frames) - stride
    edge = at_border(track.boxes + np.array([-3, 0, 3, 0]), camera.size)
    longest = np.where(edge[:-1] | edge[1:], LONGEST_GAP_AT_BORDER, LONGEST_GAP) * fps
    stays = np.split(np.arange(len(track)), np.flatnonzero(gaps > longest) + 1)
    return Tracks.concatenate(_one_stay(track[rows], camera, fps) for rows in stays)


def _one_stay(track: Tracklet, camera: Camera, fps: float) -> Tracks:
    frames = np.arange(track.frames[0], track.frames[-1] + 1)
    middle = int(frames[len(frames) // 2])
    steady = _with_lost_legs(camera.carry(track.boxes, track.frames, middle), track.frames / fps)
    weights = track.scores**2 * (0.3 + 0.7 * track.clarity)
    measured, steps = (steady[:, 2:] - steady[:, :2]) / 2, track.frames - frames[0]
    centres = smoothed(steps, middles(steady), weights, _SMOOTHING * fps)
    halves = np.exp(smoothed(steps, np.log(measured), weights, _SMOOTHING * fps))
    halves = np.clip(halves, measured.min(axis=0), measured.max(axis=0))
    carried = camera.carry(np.hstack([centres - halves, centres + halves]), middle, frames)
    boxes = clipped(carried, camera.size)
    confidence, seen = np.interp(frames, track.frames, track.scores), np.isin(frames, track.frames)
    return Tracks.from_pixels(frames, 0, boxes, camera.size, confidence=confidence, seen=seen)[
        areas(boxes) > 4
    ]


def _with_lost_legs(boxes: Boxes, times: Array) -> Boxes:
    """A box whose bottom jumps up while its top stays has lost its legs: a jump or a crouch moves the top."""
    firsts, stops = np.searchsorted(times, times - 0.8001), np.searchsorted(times, times + 0.8001)
    mended = boxes.copy()
    for row in np.flatnonzero(stops - firsts >= 5):
        near = slice(firsts[row], stops[row])
        around, elapsed = boxes[near], times[near] - times[row]
        if heights(boxes[row]) >= 0.86 * heights(around).max():
            continue
        usual = np.percentile(heights(around), 70)
        whole = heights(around) > 0.92 * usual
        if heights(boxes[row]) < 0.86 * usual and whole.sum() >= 3:
            top, bottom = np.polyfit(elapsed[whole], around[whole][:, [1, 3]], 1)[1]
            if bottom - boxes[row, 3] > 2 * abs(top - boxes[row, 1]):
                mended[row, 3] = min(bottom, boxes[row, 1] + usual)
    return mended
