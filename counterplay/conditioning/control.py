"""The two videos and the prompt that SVI-Bench's generator is conditioned on.

Videos are float32 of shape (frames, height, width, 3), in the VAE's scale of -1 to 1. The released LoRAs were
trained on exactly these pictures, so the benchmark's oddities are kept.
"""

import json
from functools import lru_cache

import cv2
import numpy as np

from counterplay.core.arrays import Array, Boxes, Image, Size
from counterplay.core.boxes import heights, widths
from counterplay.core.tracks import Tracks
from counterplay.io.svi.captions import Caption

# fmt: off
PALETTE = np.vstack([
    np.divide([
        (31, 119, 180), (255, 127, 14), (44, 160, 44), (214, 39, 40), (148, 103, 189), (140, 86, 75),
        (227, 119, 194), (127, 127, 127), (188, 189, 34), (23, 190, 207), (255, 192, 0), (0, 128, 128),
        (128, 0, 128),
    ], 255),
    [
        (.8, .8, 0), (0, 0, .8), (.8, .4, 0), (0, .8, .4), (.6, 0, .6), (.4, .6, .8), (.8, .6, .4),
        (.2, .6, .2), (.6, .8, 1), (1, .5, .5), (.7, .5, .9), (0, .7, .7), (.7, 0, 0), (.5, .9, .5),
        (.2, .2, .9), (.9, .7, .3), (.9, .3, .7),
    ],
]).astype(np.float32)
# fmt: on

#: Slot 7 has the canvas's own grey, and shows only through this noise.
_GRAIN, _GRAIN_SEED = 0.1, 42
_THINNEST = 0.01


def track_slots(tracks: Tracks, frame_count: int) -> Tracks:
    """What T7 draws, with each box's colour slot as its id. Frame 0 stays blank."""
    slots = tracks.replace(id=np.searchsorted(tracks.ids, tracks.id))
    return slots[(slots.frame > 0) & (slots.frame < frame_count)]


def goal_slots(goals: Caption, frame_count: int) -> Tracks:
    """What T8 draws: each target's start box in the first frame and its end box in the last."""
    return Tracks.concatenate(
        Tracks([0, frame_count - 1], slot, [target.start, target.end])
        for slot, target in enumerate(goals.targets)
    )


def held_to(tracks: Tracks, frame_count: int) -> Tracks:
    """A box file that ends early has its last frame repeated."""
    last = int(tracks.frame.max(initial=0))
    repeats = (tracks.at(last).replace(frame=frame) for frame in range(last + 1, frame_count))
    return Tracks.concatenate([tracks, *repeats])


def is_drawn(boxes: Boxes) -> Array:
    return (boxes[:, :2] >= 0).all(axis=1) & (np.minimum(widths(boxes), heights(boxes)) >= _THINNEST)


def control_video(
    slots: Tracks, size: Size, frame_count: int, *, source_size: Size | None = None, device: str = "cpu"
) -> Array:
    """Filled, grainy boxes on grey. With a `source_size` they are drawn at that size, then fitted.

    torch's random numbers depend on the `device`. The benchmark's own runs use CUDA's.
    """
    video = np.zeros((frame_count, size[1], size[0], 3), np.float32)
    width, height = source_size or size
    drawn = slots[is_drawn(slots.box)]
    for frame in np.unique(drawn.frame):
        canvas, boxes = np.zeros((height, width, 3), np.float32), drawn.at(frame).sorted()
        corners = (boxes.box.astype(np.float32) * np.array([width, height] * 2, np.float64)).astype(int)
        for slot, (left, top, right, bottom) in zip(boxes.id, corners, strict=True):
            left, top = min(left, width - 1), min(top, height - 1)
            patch = canvas[top : max(bottom, top + 1), left : max(right, left + 1)]
            patch[:] = 2 * np.clip(PALETTE[slot % len(PALETTE)] + _grain(patch.shape, device), -1, 1) - 1
        video[frame] = covering(canvas, size).clip(-1, 1)
    return video


def context_video(first_frame: Image, background: Array, frame_count: int) -> Array:
    """The real first frame, then the background, whose last frame repeats if it is short."""
    video = np.empty((frame_count, *first_frame.shape), np.float32)
    for frame in range(frame_count):
        video[frame] = signed(background[min(frame, len(background) - 1)] if frame else first_frame)
    return video


def prompt_for_tracks(sport: str | None) -> str:
    return f"a realistic {sport or 'sports'} game video"


def prompt_for_goals(goals: Caption) -> str:
    instruction = goals.instruction or prompt_for_tracks("basketball")
    players = json.dumps([target.specification for target in goals.targets])
    return f"Instructions: {instruction} Player_specifications: {players}"


def signed(pixels: Array) -> Array:
    """From 0..255 to -1..1."""
    return pixels.astype(np.float32) * np.float32(2 / 255) - 1


def covering(picture: Array, size: Size) -> Array:
    """Scaled until it covers `size`, without antialiasing, and cropped about its centre."""
    height, width = picture.shape[:2]
    if (width, height) == size:
        return picture
    scale = max(size[0] / width, size[1] / height)
    scaled = cv2.resize(picture, (round(width * scale), round(height * scale)))
    top, left = (scaled.shape[0] - size[1]) // 2, (scaled.shape[1] - size[0]) // 2
    return scaled[top : top + size[1], left : left + size[0]]


@lru_cache(maxsize=512)
def _grain(shape: tuple[int, ...], device: str) -> Array:
    import torch

    generator = torch.Generator(device).manual_seed(_GRAIN_SEED)
    return _GRAIN * torch.randn(shape, generator=generator, device=device).cpu().numpy()
