"""Choosing the key frames on which the detector runs, and carrying its boxes between them by flow."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np
from scipy.optimize import linear_sum_assignment

from counterplay.core.arrays import Array
from counterplay.core.boxes import areas, clipped, iou
from counterplay.core.pictures import size_of
from counterplay.core.progress import steps
from counterplay.io.video import Clip
from counterplay.trackers.detectors import Detections, Detector
from counterplay.trackers.scanning.tiling import Tiler
from counterplay.trackers.scenery.camera_motion import flowed
from counterplay.trackers.scenery.surface import Surface, find_surface

#: The most pixels that careful full passes spend on the clip, on average.
_PIXELS_PER_FRAME = 320_000
_PIXELS_PER_SECOND = 6_400_000
_TRIFLING_PIXELS_PER_FRAME = 100_000
_CAREFUL_KEYS_PER_SECOND = (3, 15)
_QUICK_KEYS_PER_SECOND = (5, 10)
#: Frames from one quick key frame to the next, where the rates above allow it.
_QUICK_STRIDE = 3
#: Below this rate people move too far between frames for flow; a shorter clip has no full passes to spare.
_LEAST_FPS, _LEAST_FRAMES = 10, 30
#: Pixels. A small picture is hard to follow by flow, and leaves time for closer key frames.
_SMALL_PICTURE = 320_000
#: Boxes that flow brings this close together, from the full passes on either side, show one person.
_SAME_PERSON_IOU = 0.25


class Effort(Enum):
    #: Every other key frame gets a full pass. In the rest, flow carries people and only crowds are looked at.
    QUICK = auto()
    #: More key frames, each with a full pass. Scores are measured with this.
    CAREFUL = auto()
    EVERY_FRAME = auto()


@dataclass(frozen=True)
class Scan:
    surface: Surface
    #: For key frames, in order, that include the first and the last.
    detections: dict[int, Detections]


def scan(clip: Clip, detector: Detector, effort: Effort) -> Scan:
    surface, count, fps = find_surface(clip.frames), len(clip), float(clip.fps)
    is_quick = effort is Effort.QUICK and fps >= _LEAST_FPS and count >= _LEAST_FRAMES
    keys = _key_frames(count, _quick_stride(clip))
    detected = [*keys[:-2:2], keys[-1]]
    candidates = detected if is_quick else range(count)
    probes = sorted({candidates[quarters * len(candidates) // 4] for quarters in (1, 3)})
    tiler = Tiler(clip.frames, surface, detector, probes)

    cost = tiler.cost(count // 2)
    careful = _key_frames(count, 1 if effort is Effort.EVERY_FRAME else _careful_stride(cost, fps))
    # Where full passes are tiny, or so large that they are few already, flow has nothing to save.
    if is_quick and len(careful) > len(detected) and len(careful) * cost > count * _TRIFLING_PIXELS_PER_FRAME:
        found = _with_flow_between(clip.frames, tiler, keys, detected)
    else:
        keys, found = careful, _without_flow(tiler, careful)
    return Scan(surface, dict(zip(keys, steps(found, "Detecting players", len(keys)), strict=True)))


def _key_frames(count: int, stride: int) -> list[int]:
    return sorted({*range(0, count, stride), count - 1})


def _quick_stride(clip: Clip) -> int:
    fewest, most = _QUICK_KEYS_PER_SECOND
    stride = _QUICK_STRIDE - 1 if math.prod(clip.size) <= _SMALL_PICTURE else _QUICK_STRIDE
    return max(1, min(max(stride, round(clip.fps / most)), round(clip.fps / fewest)))


def _careful_stride(pixels_per_pass: float, fps: float) -> int:
    fewest, most = _CAREFUL_KEYS_PER_SECOND
    affordable = math.ceil(pixels_per_pass / min(_PIXELS_PER_FRAME, _PIXELS_PER_SECOND / fps) - 0.1)
    return max(1, min(max(affordable, round(fps / most)), round(fps / fewest)))


def _fewest_in_a_crowd(key: int, keys: list[int]) -> int:
    """Plays start, and scores are paired, in the first frame; and no frame beyond an end can correct it."""
    return 2 if key in (keys[0], keys[-1]) else 3


def _without_flow(tiler: Tiler, keys: list[int]) -> Iterator[Detections]:
    earlier = Detections.concatenate([])
    for key, found in zip(keys, tiler.detect_whole(keys), strict=True):
        earlier = tiler.detect_crowds(key, found, earlier, _fewest_in_a_crowd(key, keys))
        yield earlier


def _with_flow_between(
    frames: Array, tiler: Tiler, keys: list[int], detected: list[int]
) -> Iterator[Detections]:
    fresh = tiler.detect_whole([key for key in detected if key not in tiler.probed])
    passes = (tiler.probed[key] if key in tiler.probed else next(fresh) for key in detected)
    earlier = tiler.detect_crowds(0, next(passes), Detections.concatenate([]), _fewest_in_a_crowd(0, keys))
    yield earlier
    for start, end, found in zip(detected, detected[1:], passes, strict=False):
        between = keys[keys.index(start) + 1 : keys.index(end)]
        onwards = _propagated(earlier, frames[start : end + 1])
        later = tiler.detect_crowds(end, found, onwards[-1], _fewest_in_a_crowd(end, keys))
        backwards = _propagated(later, frames[min(between, default=end) : end + 1][::-1])
        for key in between:
            progress = (key - start) / (end - start)
            agreed, everyone = _mixed(onwards[key - start], backwards[end - key], progress)
            yield tiler.detect_crowds(key, agreed, everyone, _fewest_in_a_crowd(key, keys))
        yield (earlier := later)


def _propagated(found: Detections, frames: Array) -> list[Detections]:
    """The people of the first frame, in each of the frames, for as long as they stay in the picture."""
    people = found.people
    if len(people) == 0 or len(frames) == 1:
        return [people] * len(frames)
    path = clipped(flowed(frames, people.boxes), size_of(frames[0]))
    later = (replace(people, boxes=boxes)[areas(boxes) > 0.5 * areas(people.boxes)] for boxes in path)
    return [people, *later]


def _mixed(onwards: Detections, backwards: Detections, progress: float) -> tuple[Detections, Detections]:
    """Those whom both full passes vouch for; and those together with the ones that only one does."""
    overlaps = iou(onwards.boxes[:, None], backwards.boxes)
    overlaps[overlaps < _SAME_PERSON_IOU] = 0
    gains = overlaps * onwards.scores[:, None] * backwards.scores
    rows, columns = linear_sum_assignment(gains, maximize=True)
    rows, columns = (side[overlaps[rows, columns] > 0] for side in (rows, columns))
    agreed = Detections(
        (1 - progress) * onwards.boxes[rows] + progress * backwards.boxes[columns],
        (1 - progress) * onwards.scores[rows] + progress * backwards.scores[columns],
        classes=onwards.classes[rows],
    )
    sides = (onwards, rows), (backwards, columns)
    left_over = [side[np.setdiff1d(np.arange(len(side)), used)] for side, used in sides]
    sure = [side[side.scores > 0.8] for side in left_over]
    return agreed, Detections.concatenate([agreed, max(sure, key=len)])
