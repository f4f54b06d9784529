"""Filtering detections: a box round two people is dropped, and a moving figure without a box gets one."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, replace

import cv2
import numpy as np

from counterplay.core.arrays import Array, Boxes, Image, Mask
from counterplay.core.boxes import areas, at_border, feet, grown, heights, iou, share_inside, widths
from counterplay.core.camera import Camera, Ground
from counterplay.core.parallel import in_parallel
from counterplay.core.pictures import (
    boxes_mask,
    closed,
    opened,
    pixels_of,
    regions,
    rescaling,
    shrunk,
    size_of,
)
from counterplay.core.tracks import Tracks
from counterplay.io.video.clip import Clip, blank_frames, stack_frames
from counterplay.trackers.detectors import Detections
from counterplay.trackers.matting.clean_plates import CleanPlates
from counterplay.trackers.matting.foreground import STRONG, PlateComparison, shading_at
from counterplay.trackers.scenery.surface import Surface

#: Movement is looked for at a scale that makes a typical person this tall.
_WORKING_HEIGHT = 44
#: Enough to carry a track on, and too little to start one.
_BLOB_SCORE = 0.62


@dataclass(frozen=True)
class KeyFrameView:
    """One key frame: its picture, what moves in it, its detections, and a body's height at each pixel."""

    picture: Image
    #: The same without anyone in it.
    empty: Image
    #: From the clip's pixels to the picture's, for the four sides of a box.
    scale: Array
    moving: Mask
    found: Detections
    #: (a, b, c): someone with their feet at (x, y) is a·x + b·y + c pixels tall.
    height_plane: Array


#: By key frame.
Views = Mapping[int, KeyFrameView]


def filter_detections(
    detections: dict[int, Detections], clip: Clip, camera: Camera, surface: Surface, graphics: Mask
) -> tuple[dict[int, Detections], Views]:
    """The people in each key frame; and small views of those frames, if there were enough to compare."""
    people = {key: _without_groups(found.people) for key, found in detections.items()}
    keys = np.array(list(people))
    on_surface = {
        key: found.boxes[(found.scores > 0.5) & (surface.depth(key, feet(found.boxes)) > 0)]
        for key, found in people.items()
    }
    rows = np.repeat(np.arange(len(keys)), [len(boxes) for boxes in on_surface.values()])
    boxes = np.concatenate(list(on_surface.values()))
    whole = ~at_border(boxes, camera.size)
    if whole.sum() < 5 or len(keys) < 5:
        return people, {}
    ground = Ground.fit(camera, keys[rows][whole], boxes[whole])

    side = max(round(max(camera.size) * _WORKING_HEIGHT / np.median(heights(boxes))), 320)
    small = stack_frames(in_parallel(lambda key: shrunk(clip.frames[key], side), keys), len(keys))
    size = size_of(small[0])
    scaling, scale = rescaling(camera.size, size), np.tile(np.divide(size, camera.size), 2)
    small_graphics = cv2.resize(graphics.view(np.uint8), size, interpolation=cv2.INTER_NEAREST).view(bool)
    small_camera = Camera(size, scaling @ camera.to_reference[keys] @ np.linalg.inv(scaling))
    key_rate, present = (
        float(clip.fps) * len(keys) / len(clip),
        Tracks.from_pixels(rows, 0, boxes, camera.size),
    )
    plates = CleanPlates(small, key_rate, small_camera, present, small_graphics, shadow=None)
    empty, changed = blank_frames(len(keys), small.shape[1:]), blank_frames(len(keys), small.shape[1:3])
    row_of = {key: row for row, key in enumerate(people)}

    def filtered(key: int) -> Detections:
        found, row = people[key], row_of[key]
        seen = PlateComparison(small[row], plates.view(row), found.boxes * scale, small_graphics)
        empty[row], changed[row] = seen.empty, seen.surplus > int(0.7 * STRONG)
        moving = seen.surplus > STRONG
        moving &= ~boxes_mask(grown(found.boxes[found.scores > 0.5], 0.03, 0.03, 0.05) * scale, size)
        if moving.any():
            light, same_hue = shading_at(seen, *pixels_of(moving))
            moving[moving] = ~(same_hue & (light > 0.6) & (light < 1))
        return _with_blobs(found, _person_shaped(moving, scale, key, ground, surface))

    def view(key: int) -> KeyFrameView:
        found, row = replace(people[key], boxes=people[key].boxes * scale), row_of[key]
        plane = ground.height_plane_at(key) * [1, 1, scale[0]]
        return KeyFrameView(small[row], empty[row], scale, changed[row].view(bool), found, plane)

    people = dict(zip(people, list(in_parallel(filtered, people)), strict=True))
    return people, _KeyFrameViews(row_of.keys(), view)


class _KeyFrameViews(Mapping[int, KeyFrameView]):
    """Made when asked for, so that a long clip's pictures can stay on disk."""

    def __init__(self, frames: Collection[int], view: Callable[[int], KeyFrameView]) -> None:
        self._frames, self._view = frames, view

    def __getitem__(self, frame: int) -> KeyFrameView:
        return self._view(frame)

    def __iter__(self) -> Iterator[int]:
        return iter(self._frames)

    def __len__(self) -> int:
        return len(self._frames)


def _without_groups(found: Detections) -> Detections:
    """Drop a box drawn round two people who each have their own."""
    boxes = found.boxes
    holds = (share_inside(boxes, boxes[:, None]) > 0.8) & (areas(boxes) < 0.75 * areas(boxes)[:, None])
    holds &= found.scores > np.minimum(found.scores[:, None] - 0.15, 0.6)
    apart = share_inside(boxes, boxes[:, None]) < 0.6
    apart &= apart.T
    apart_from_a_held = holds.astype(np.float32) @ apart > 0  # Floats multiply far faster than truth values.
    return found[~np.any(apart_from_a_held & holds, axis=1)]


def _person_shaped(moving: Mask, scale: Array, key: int, ground: Ground, surface: Surface) -> Boxes:
    stats = regions(closed(moving & closed(opened(closed(moving, 1), 1), 2), 2))[1][1:]
    boxes = np.hstack([stats[:, :2], stats[:, :2] + stats[:, 2:4]]) / scale
    expected = np.maximum(ground.body_height(key, feet(boxes)), 1)
    stature, solidity = heights(boxes) / expected, stats[:, 4] / stats[:, 2:4].prod(axis=1)
    plausible = (stature > 0.55) & (stature < 1.3)
    plausible &= (widths(boxes) > 0.18 * expected) & (widths(boxes) < expected)
    return boxes[plausible & (solidity > 0.28) & (surface.depth(key, feet(boxes)) > -0.3 * expected)]


def _with_blobs(found: Detections, blobs: Boxes) -> Detections:
    """A blob backs up a doubtful detection if there is one, since the detector draws the better box."""
    backs = iou(found.boxes[:, None], blobs) > 0.4
    backed = replace(found, scores=np.maximum(found.scores, (_BLOB_SCORE + 0.1) * backs.any(axis=1)))
    new = blobs[~backs.any(axis=0)]
    return Detections.concatenate([backed, Detections(new, np.full(len(new), _BLOB_SCORE))])
