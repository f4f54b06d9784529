"""Training and scoring the toy, which shows on a CPU that conditioning, trainer and sampler work together."""

import json
from contextlib import suppress
from dataclasses import InitVar, asdict, dataclass, fields, replace
from fractions import Fraction
from pathlib import Path

import cv2
import numpy as np

from counterplay.core.arrays import Array, Boxes, Image
from counterplay.core.errors import TrainingError
from counterplay.core.pictures import size_of
from counterplay.core.showing import Shown
from counterplay.finetune.checkpoints import LORA
from counterplay.finetune.settings import TrainingSettings
from counterplay.finetune.toy.evaluation import evaluate
from counterplay.finetune.toy.model import CONFIG, WEIGHTS, load_toy, new_toy, train_on_goals, train_on_tracks
from counterplay.finetune.toy.world import FRAMES, ToyPlay, toy_plays
from counterplay.io.inputs import parse_json
from counterplay.io.outputs import output_folder
from counterplay.io.outputs.ownership import no_newer_than
from counterplay.io.pictures import write_png
from counterplay.io.svi.tasks import GOALS_TASK, TRACKS_TASK, Task
from counterplay.io.video import write_video
from counterplay.overlays.drawing import INK, WHITE, draw_box, draw_label

FIGURES, SHEET, VIDEO = "toy.json", "toy.png", "toy.mp4"
_FILES = [CONFIG, WEIGHTS, LORA, FIGURES, SHEET, VIDEO]

_TRACKS, _GOALS, _UNSEEN = range(3)
_RECIPE = TrainingSettings(rank=None, learning_rate=2e-3, anneal=True, batch_size=8)
_LORA_RECIPE = replace(_RECIPE, rank=16, learning_rate=3e-3)
_ZOOM, _PLAYS_FILMED, _FPS = 2, 4, Fraction(5)


@dataclass(frozen=True)
class ToyScores(Shown):
    """Means over unseen plays, from the generated pixels. All but `miou_fast` use the `official` preset.

    Attributes:
        miou_before: T7's Video mIoU before training.
        miou_after: The same after training.
        miou_shuffled: The same with another play's control video.
        miou_fast: `miou_after` with the `fast` preset.
        passes_official: How many times each of the transformer's blocks ran for one video.
        passes_fast: The same with the `fast` preset.
        t8_without_lora: T8's last-frame mIoU; and `t8_with_lora`, with the LoRA.
        t8_clip_without_lora: Video mIoU of those T8 videos; and `t8_clip_with_lora`, with the LoRA.

    Example:
        `train_toy("toy").miou_after`
    """

    miou_before: float
    miou_after: float
    miou_shuffled: float
    miou_fast: float
    passes_official: float
    passes_fast: float
    t8_without_lora: float
    t8_with_lora: float
    t8_clip_without_lora: float
    t8_clip_with_lora: float
    #: The run's folder. It is no field, so that `asdict` gives the figures alone.
    output: InitVar[Path | None] = None

    def __post_init__(self, output: Path | None) -> None:
        vars(self)["_output"] = output

    @property
    def video(self) -> Path | None:
        """Some of the unseen plays, as asked for and as generated."""
        return output / VIDEO if (output := vars(self)["_output"]) else None


def train_toy(
    output: str | Path, *, seed: int = 0, steps: int = 800, lora_steps: int = 500, plays: int = 24
) -> ToyScores:
    """Train a small Wan transformer on T7, then a LoRA on T8, and score both. It takes minutes on a CPU.

    Args:
        output: The folder for the model, the LoRA, `toy.json`, `toy.png` and `toy.mp4`.
        seed: Decides the plays, the noise and the first weights.
        steps: Of training on T7.
        lora_steps: Of training on T8.
        plays: How many unseen plays to score on; at least 2.

    Returns:
        The scores. Their `video` is the path of `toy.mp4`.

    Example:
        ```python
        print(counterplay.train_toy("toy/").miou_after)
        ```
    """
    if plays < 2:
        raise TrainingError(f"plays is {plays}. Give 2 or more, so that control videos can be swapped.")
    tracks = replace(_RECIPE, steps=steps, seed=seed, save_every=steps)
    goals = replace(_LORA_RECIPE, steps=lora_steps, seed=seed, save_every=steps)

    with output_folder(Path(output), by="toy", names=_FILES, recognise=_recognised) as folder:
        toy, unseen = new_toy(seed), list(toy_plays(plays, (_UNSEEN, seed)))
        before = evaluate(toy, unseen, TRACKS_TASK)
        # As many plays as steps, so that each is seen `batch_size` times.
        train_on_tracks(toy, toy_plays(steps, (_TRACKS, seed)), tracks, folder)
        train_on_goals(folder, toy_plays(lora_steps, (_GOALS, seed)), goals)

        toy = load_toy(folder)
        after, fast = evaluate(toy, unseen, TRACKS_TASK), evaluate(toy, unseen, TRACKS_TASK, "fast")
        shuffled = evaluate(toy, unseen, TRACKS_TASK, shuffled=True)
        plain = evaluate(toy, unseen, GOALS_TASK)
        adapted = evaluate(load_toy(folder, lora=True), unseen, GOALS_TASK)
        scores = ToyScores(
            miou_before=before.miou,
            miou_after=after.miou,
            miou_shuffled=shuffled.miou,
            miou_fast=fast.miou,
            passes_official=after.passes,
            passes_fast=fast.passes,
            t8_without_lora=plain.last_frame_miou,
            t8_with_lora=adapted.last_frame_miou,
            t8_clip_without_lora=plain.miou,
            t8_clip_with_lora=adapted.miou,
            output=Path(output),
        )
        (folder / FIGURES).write_text(json.dumps({"seed": seed, **asdict(scores)}, indent=2) + "\n")

        filmed = unseen[:_PLAYS_FILMED]
        rows = {
            "asked": [play.video for play in filmed],
            "T7 control": [_control(play, TRACKS_TASK) for play in filmed],
            "before training": before.videos,
            "after training": after.videos,
            "wrong control": shuffled.videos,
            "T8 control": [_control(play, GOALS_TASK) for play in filmed],
            "T8 without LoRA": plain.videos,
            "T8 with LoRA": adapted.videos,
        }
        first_play = [(0, frame) for frame in range(0, FRAMES, 3)]
        write_png(folder / SHEET, _sheet(rows, filmed, first_play))
        moments = ([(play, frame) for play in range(len(filmed))] for frame in range(FRAMES))
        write_video(folder / VIDEO, (_sheet(rows, filmed, columns) for columns in moments), _FPS)
    return scores


def _recognised(folder: Path) -> list[str]:
    with suppress(OSError, ValueError, TypeError):
        if {field.name for field in fields(ToyScores)} <= set(parse_json((folder / FIGURES).read_bytes())):
            return no_newer_than(folder, _FILES, last=[VIDEO])
    return []


def _control(play: ToyPlay, task: Task) -> Array:
    return ((play.inputs(task)[0] + 1) * 127.5).astype(np.uint8)


def _sheet(rows: dict[str, list[Array]], plays: list[ToyPlay], columns: list[tuple[int, int]]) -> Image:
    """Each column is one frame of one play."""
    strips = []
    for label, videos in rows.items():
        tiles = [_tile(videos[play][frame], plays[play].tracks.at(frame).box) for play, frame in columns]
        margin = np.full_like(tiles[0][:, ::2], INK)
        draw_label(margin, label, np.divide(size_of(margin), 2), INK, align=(0.5, 0.5))
        strips.append(np.hstack([margin, *tiles]))
    heading = np.full_like(strips[0][:24], INK)
    for column, (play, frame) in enumerate(columns):
        at = np.array([(column + 1) * tiles[0].shape[1], len(heading)])
        draw_label(heading, f"play {play}, frame {frame}", at, INK)
    return np.vstack([heading, *strips])


def _tile(picture: Image, asked: Boxes) -> Image:
    tile = picture.repeat(_ZOOM, axis=0).repeat(_ZOOM, axis=1)
    for box in asked:
        draw_box(tile, box * np.tile(size_of(tile), 2), WHITE)
    return cv2.copyMakeBorder(tile, 2, 2, 2, 2, cv2.BORDER_CONSTANT, value=INK)
