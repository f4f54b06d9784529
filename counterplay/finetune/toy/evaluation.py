"""The toy's videos of unseen plays, with their scores and their cost."""

from dataclasses import dataclass

import numpy as np

from counterplay.core.arrays import Array, Image
from counterplay.core.box_tables import BoxTable
from counterplay.core.pictures import opened, regions, size_of
from counterplay.core.progress import quietly, steps
from counterplay.core.tracks import Tracks
from counterplay.finetune.toy.world import KITS, ToyPlay
from counterplay.io.svi.tasks import Task
from counterplay.metrics import video_miou
from counterplay.metrics.last_frame_miou import last_frame_mious
from counterplay.simulate.wan.pipeline import FunControlPipeline
from counterplay.simulate.wan.settings import PRESETS

#: In pixels: under a quarter of the smallest player.
_SPECK = 40


@dataclass(frozen=True, eq=False)
class ToyEvaluation:
    videos: list[Array]
    #: Means over the plays.
    miou: float
    last_frame_miou: float
    #: How many times each of the transformer's blocks ran for one video.
    passes: float


def evaluate(
    toy: FunControlPipeline,
    plays: list[ToyPlay],
    task: Task,
    preset: str = "official",
    *,
    shuffled: bool = False,
) -> ToyEvaluation:
    """With `shuffled`, each play gets the control video of the one before it."""
    runs: list[None] = []
    blocks = toy.transformer.blocks
    hooks = [block.register_forward_hook(lambda *_: runs.append(None)) for block in blocks]
    videos = []
    for index, play in enumerate(steps(plays, "Generating unseen plays")):
        control, context, prompt = play.inputs(task)
        if shuffled:
            control = plays[index - 1].inputs(task)[0]
        with quietly():
            videos.append(toy(control, context, prompt, recipe=PRESETS[preset], seed=index))
    for hook in hooks:
        hook.remove()
    return ToyEvaluation(
        videos,
        miou=float(np.mean(list(map(whole_clip_miou, plays, videos)))),
        last_frame_miou=float(np.mean(list(map(last_frame_miou, plays, videos)))),
        passes=len(runs) / len(blocks) / len(plays),
    )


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
