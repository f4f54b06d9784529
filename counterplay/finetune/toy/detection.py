"""Finding the players in a toy video by colour, and scoring their boxes as the benchmark does."""

import numpy as np

from counterplay.core.arrays import Array, Image
from counterplay.core.box_tables import BoxTable
from counterplay.core.pictures import opened, regions, size_of
from counterplay.core.tracks import Tracks
from counterplay.finetune.toy.world import KITS, ToyPlay
from counterplay.metrics import video_miou
from counterplay.metrics.last_frame_miou import last_frame_mious

#: In pixels: under a quarter of the smallest player.
_SPECK = 40


def detect_players(video: Array) -> Tracks:
    """Every patch of a kit's colour is a box. The kit is the id, so a player who changes kit is lost."""
    rows = []
    for frame, picture in enumerate(video):
        worn = _kits_worn(picture)
        for kit in range(len(KITS)):
            patches = regions(opened(worn == kit, 1))[1][1:]
            largest_first = sorted(patches[patches[:, 4] >= _SPECK], key=lambda patch: -patch[4])
            for rank, (left, top, width, height, _) in enumerate(largest_first):
                rows.append((frame, kit + rank * len(KITS), left, top, left + width, top + height))
    table = np.reshape(rows, (-1, 6))
    return Tracks.from_pixels(table[:, 0], table[:, 1], table[:, 2:], size_of(video[0]))


def whole_clip_miou(play: ToyPlay, video: Array) -> float:
    """T7's Video mIoU. A clip in which nobody is paired scores 0, where the benchmark would leave it out."""
    return video_miou(play.tracks, detect_players(video)).holistic


def last_frame_miou(play: ToyPlay, video: Array) -> float:
    """T8's last-frame mIoU, by the official rules."""
    found, last = BoxTable.of(detect_players(video)), np.array([len(video) - 1])
    columns, _ = last_frame_mious([play.goals.targets], found, "official", last)
    return columns["last_frame_miou"].item()


def _kits_worn(picture: Image) -> Array:
    """For each pixel the kit that it is at least half made of, the rest being grass, or -1."""
    grass = np.median(picture, axis=(0, 1))
    pixels, kits = picture - grass, KITS - grass
    lengths = np.linalg.norm(kits, axis=1).clip(min=1)
    along = pixels @ kits.T / lengths
    kit = along.argmax(axis=-1)
    return np.where(along.max(axis=-1) >= lengths[kit] / 2, kit, -1)
