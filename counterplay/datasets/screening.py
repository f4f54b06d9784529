"""Telling play from the rest of a broadcast before it is tracked. The cheapest checks come first."""

import cv2
import numpy as np

from counterplay.core.arrays import Array, Image
from counterplay.core.boxes import heights
from counterplay.core.pictures import largest_channel, resized, roughness, scaled_size, shrunk, size_of
from counterplay.datasets.manifest import Reason
from counterplay.trackers import Detector
from counterplay.trackers.scenery.surface import Surface, find_surface

_SAMPLES, _WORKING_SIDE = 7, 320
#: Out of 255: what compression alone may change in a picture that stands still.
_STILL = 12
#: Play shows a third of the width by a quarter of the height that is mostly plain ground. A crowd does not.
#: The first is for every frame, however crowded the court; the second for the usual one.
_LEAST_GROUND, _USUAL_GROUND = 0.5, 0.62
#: Out of 255. The gaps in a crowd are plain too, but dark.
_PLAIN, _LIT = 16, 70
#: A person's share of the picture's height. The nearest in a wide view of basketball takes a third.
_CLOSE_UP = 0.42
_SURE, _PROBE_SIDE = 0.7, 832
#: Pixels: a median filter this wide wipes out the painted lines.
_LINE_BLUR = 5


def screen(frames: Array, length: int, detector: Detector) -> Reason | None:
    """Why these frames of one shot are no clip of play; None if they may be."""
    if len(frames) < length:
        return "too_short"
    sampled = [frames[index] for index in np.linspace(0, length - 1, _SAMPLES).astype(int)]
    size = size_of(frames[0])
    small = np.stack([resized(frame, scaled_size(size, _WORKING_SIDE / max(size))) for frame in sampled])
    if np.ptp(small, axis=0).max() <= _STILL:
        return "still"
    surface = find_surface(small)
    ground = [_plainest_ground(frame, surface) for frame in small]
    if min(ground) < _LEAST_GROUND or np.median(ground) < _USUAL_GROUND:
        return "no_surface"
    # Ice or grass fills a close-up too, so only the people's size tells.
    if np.median([_tallest(frame, detector) for frame in sampled[1::2]]) > _CLOSE_UP:
        return "close_up"
    return None


def _plainest_ground(frame: Image, surface: Surface) -> float:
    unlined = cv2.medianBlur(frame, _LINE_BLUR)
    is_plain = roughness(unlined) < _PLAIN
    ground = surface.has_ground_colour(unlined) & is_plain & (largest_channel(unlined) > _LIT)
    width, height = size_of(frame)
    patch = (max(width // 3, 1), max(height // 4, 1))
    return float(cv2.blur(ground.astype(np.float32), patch, borderType=cv2.BORDER_CONSTANT).max())


def _tallest(frame: Image, detector: Detector) -> float:
    view = np.ascontiguousarray(shrunk(frame, _PROBE_SIDE))
    people = detector.detect(view).people
    return float(heights(people.boxes[people.scores > _SURE]).max(initial=0) / len(view))
