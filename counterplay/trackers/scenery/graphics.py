"""Finding the broadcaster's graphics: the score, the clock, logos."""

import cv2
import numpy as np

from counterplay.core.arrays import Array, Mask
from counterplay.core.boxes import window
from counterplay.core.camera import Camera
from counterplay.core.pictures import (
    boxes_mask,
    closed,
    dilated,
    filled,
    joined_to,
    largest_channel,
    opened,
    regions,
    reprojected,
    rescaling,
    resized,
    roughness,
    shrunk,
    size_of,
)
from counterplay.trackers.scenery.surface import Surface

_WORKING_SIDE = 960
_SAMPLES = 11


def find_graphics(frames: Array, camera: Camera, surface: Surface) -> Mask:
    """The pixels that are fixed to the screen rather than to the world."""
    indices = np.unique(np.linspace(0, len(frames) - 1, _SAMPLES).astype(int))
    samples = np.array([shrunk(frames[index], _WORKING_SIDE) for index in indices])
    found = _left_behind_by_camera(samples, indices, camera)
    if found is None:
        found = _panels_on_ground(np.median(samples, axis=0).astype(np.uint8), surface)
    return resized(found.astype(np.float32), camera.size) > 0.5


def _left_behind_by_camera(samples: Array, indices: Array, camera: Camera) -> Mask | None:
    """Lasting detail that matches better where it is than where the camera should have carried it."""
    size = size_of(samples[0])
    to_working = rescaling(camera.size, size)
    in_place, carried = [], []
    for first, index in enumerate(indices):
        travels = np.array([camera.travel(other, index) for other in indices]) * to_working[0, 0]
        if travels.max() > 6:
            second = int(np.argmin(np.where(travels > 6, np.abs(travels - 40), np.inf)))
            homography = to_working @ camera.between(indices[second], index) @ np.linalg.inv(to_working)
            in_place.append(_mismatch(samples[first], samples[second]))
            carried.append(_mismatch(samples[first], reprojected(samples[second], homography, size)))
    if len(in_place) < 3:
        return None

    edges = _lasting_edges(samples)
    evidence = edges & (np.median(carried, axis=0) > 2 * np.median(in_place, axis=0) + 10)
    labels, stats = regions(closed(evidence, 8))
    counts = np.bincount(labels[evidence], minlength=len(stats))
    panels = stats[(counts > 120) & (stats[:, cv2.CC_STAT_HEIGHT] > 8), :4].astype(float)
    # A panel's level edges slide along themselves in a pan, and so give no evidence of their own.
    near = boxes_mask(np.hstack([panels[:, :2] - 8, panels[:, :2] + panels[:, 2:] + 8]), size)
    outline = closed(edges & near, 4)
    return opened(filled(closed(joined_to(outline, evidence), 7)), 1)


def _mismatch(first: Array, second: Array) -> Array:
    return cv2.blur(largest_channel(cv2.absdiff(first, second)), (5, 5))


def _lasting_edges(samples: Array) -> Mask:
    typical = np.sort(samples, axis=0)[len(samples) // 2]
    votes = sum((roughness(sample) > 30).view(np.uint8) for sample in samples)
    return (votes >= 0.75 * len(samples)) & (roughness(typical) > 30)


def _panels_on_ground(picture: Array, surface: Surface) -> Mask:
    """With a fixed camera nothing is left behind, so look for upright rectangles low over the ground."""
    width, height = size_of(picture)
    labels, stats = regions(opened(filled(opened(~surface.has_ground_colour(picture), 2)), 5))
    found = np.zeros((height, width), bool)
    for label, (left, top, across, down, area) in enumerate(stats[1:], 1):
        is_panel = area > 0.88 * across * down and across > 1.5 * down and area > 0.003 * found.size
        if is_panel and top > 0.7 * height:
            place = window(np.array([left, top, left + across, top + down]), (width, height))
            found[place] |= labels[place] == label
    return dilated(found, 1)
