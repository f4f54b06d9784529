"""The toy's videos of unseen plays, with their scores and their cost."""

from dataclasses import dataclass

import numpy as np

from counterplay.core.arrays import Array
from counterplay.core.progress import quietly, steps
from counterplay.finetune.toy.detection import last_frame_miou, whole_clip_miou
from counterplay.finetune.toy.world import ToyPlay
from counterplay.io.svi.tasks import Task
from counterplay.simulate.wan.pipeline import FunControlPipeline
from counterplay.simulate.wan.settings import PRESETS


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
