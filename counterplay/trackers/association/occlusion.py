"""Keeping track of people, and parts of people, that something hides."""

from dataclasses import replace
from itertools import product

import numpy as np

from counterplay.core.arrays import Array, Mask
from counterplay.core.boxes import at_border, clipped, feet, heights, share_inside
from counterplay.core.camera import Camera, Ground
from counterplay.core.tracks import Tracks
from counterplay.trackers.scenery.camera_motion import flowed
from counterplay.trackers.tracklet import Tracklet

_LONGEST_HIDDEN_SECONDS = 2.0


def with_legs_under_graphics(track: Tracklet, ground: Ground, graphics: Mask) -> Tracklet:
    """A box that ends at a graphic's edge, and is too short for its place, goes on beneath it."""
    points = feet(track.boxes)
    under = np.zeros(len(track), bool)
    for reach in (-0.03, 0.05):
        probes = points + reach * heights(track.boxes)[:, None] * [0, 1]
        columns, rows = np.clip(probes.astype(int), 0, np.array(ground.camera.size) - 1).T
        under |= graphics[rows, columns]
    if not under.any():
        return track
    typical = ground.body_height(track.frames, points)
    stature = np.median((heights(track.boxes) / typical)[~under]) if not under.all() else 1.0
    short = under & (heights(track.boxes) < 0.85 * stature * typical)
    boxes = track.boxes.copy()
    for _ in range(3):
        boxes[short, 3] = (boxes[:, 1] + stature * ground.body_height(track.frames, feet(boxes)))[short]
    return replace(track, boxes=clipped(boxes, ground.camera.size))


def with_hidden_ends(tracks: Tracks, pictures: Array, camera: Camera, fps: float) -> Tracks:
    """Someone who is first or last seen behind another, shortly inside the clip, was with them meanwhile."""
    tips = product(tracks.ids, (0, -1))
    ends = (_hidden_end(tracks, person, pictures, camera, fps, tip) for person, tip in tips)
    return Tracks.concatenate([tracks, *ends]).sorted()


def _hidden_end(tracks: Tracks, person: int, pictures: Array, camera: Camera, fps: float, tip: int) -> Tracks:
    end = tracks.of(person)[np.array([tip])]
    frame, box = int(end.frame[0]), end.pixels(camera.size)[0]
    frames = np.arange(frame) if tip == 0 else np.arange(frame + 1, len(camera.to_reference))
    if not 0 < len(frames) <= _LONGEST_HIDDEN_SECONDS * fps or at_border(box, camera.size):
        return end[:0]

    # Only someone who was followed all that time can have hidden them.
    followed = tracks.at(int(frames[tip])).id
    others = tracks[(tracks.frame == frame) & (tracks.id != person) & np.isin(tracks.id, followed)]
    cover = share_inside(box, others.pixels(camera.size))
    if len(frames) > 0.4 * fps and cover.max(initial=0) <= 0.15:
        return end[:0]
    if len(frames) <= fps:
        # Optical flow follows the person if they show, and otherwise whoever hides them.
        step = -1 if tip == 0 else 1
        boxes = flowed(pictures[frame::step], box[None])[::step, 0]
    else:
        occluder = tracks.of(others.id[cover.argmax()])
        steady = feet(camera.carry(occluder.pixels(camera.size), occluder.frame, frame))
        moved = np.column_stack([np.interp(frames, occluder.frame, axis) for axis in steady.T])
        beside = feet(box) - steady[occluder.frame == frame]
        # At a distance the person would have been seen, so they close in behind the other.
        closing = 1 - np.exp(-np.abs(frames - frame) / (0.5 * fps))
        shifts = moved - steady[occluder.frame == frame] - 0.7 * closing[:, None] * beside
        boxes = camera.carry(box + np.tile(shifts, 2), frame, frames)
    in_view = share_inside(boxes, np.array([0, 0, *camera.size])) > 0.5
    guessed = Tracks.from_pixels(frames, person, clipped(boxes, camera.size), camera.size)
    return guessed.replace(confidence=0.3, role=end.role[0], seen=False)[in_view]
