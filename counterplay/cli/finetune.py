"""The `finetune` command."""

import os
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import counterplay
from counterplay.cli.options import Output, StoreUrl, parse_size
from counterplay.cli.terminal import Answer
from counterplay.core.errors import TrainingError


def _panel(title: str) -> Callable[..., Any]:
    return lambda help, metavar=None: Option(help=help, metavar=metavar, rich_help_panel=title)


_data, _recipe, _running, _validation = map(_panel, ["Data", "Recipe", "Running", "Validation"])
_FOR_A_JUDGE = {
    *("model", "picture_side", "rank", "learning_rate", "epochs", "steps", "batch_size", "accumulation"),
    *("device", "gradient_checkpointing", "save_every"),
}


def finetune(
    output: Annotated[Path, Output(help="The run's folder. A run in it is resumed.")],
    data: Annotated[
        Path | None, Argument(help="A data set in the benchmark's layout, or a folder of scenes.")
    ] = None,
    toy: Annotated[bool, Option("--toy", help="Instead, show on a CPU that a small model learns.")] = False,
    judge: Annotated[
        bool, Option("--judge", help="Instead, train a video-language model on DATA's spatial questions.")
    ] = False,
    task: Annotated[str | None, _data("t8 learns from captions.json. Default: t7.", "t7|t8")] = None,
    split: Annotated[str | None, _data("Or a file of ids. Default: train, or else all.", "NAME")] = None,
    sport: Annotated[str | None, _data("For T7's prompt. Default: the folder's.", "NAME")] = None,
    size: Annotated[str | None, _data("Multiples of 16, to crop clips to. Default: 832x480.", "WxH")] = None,
    frames: Annotated[int | None, _data("The most of a clip: 4k+1, at least 9. Default: 81.")] = None,
    reader: Annotated[str | None, _data("decord is an extra. Default: pyav.", "pyav|decord")] = None,
    picture_side: Annotated[int | None, _data("With --judge: the longer side. Default: 1024.")] = None,
    model: Annotated[str | None, _recipe("A hub name, a folder, or small. Default: SVI-Bench's.")] = None,
    from_lora: Annotated[Path | None, _recipe("Train this LoRA further. Use the result instead.")] = None,
    rank: Annotated[int | None, _recipe("Alpha equals it. Default: 32, or that of --from-lora.")] = None,
    learning_rate: Annotated[float | None, _recipe("A third of it for 5 steps. Default: 1e-4.")] = None,
    epochs: Annotated[int | None, _recipe("Default: 3 for T7, 5 for T8.")] = None,
    steps: Annotated[int | None, _recipe("Instead of --epochs.")] = None,
    batch_size: Annotated[int | None, _recipe("Clips that a process takes at once. Default: 1.")] = None,
    accumulation: Annotated[int | None, _recipe("Batches to a step, in each process. Default: 1.")] = None,
    seed: Annotated[int, _recipe("Decides the order, the noise and the first weights.")] = 0,
    device: Annotated[str | None, _running("cpu suits only a small --model. Default: a GPU.")] = None,
    dtype: Annotated[
        str | None,
        _running("Of all but the LoRA, which is float32. Default: bfloat16 on CUDA.", "bfloat16|float32"),
    ] = None,
    gradient_checkpointing: Annotated[bool | None, _running("Trade time for memory. Default: on.")] = None,
    save_every: Annotated[int | None, _running("In steps. Default: 100.")] = None,
    validate_every: Annotated[int | None, _validation("In steps. Default: each epoch.")] = None,
    val_split: Annotated[str | None, _validation("Default: val.", "NAME")] = None,
    val_clips: Annotated[int | None, _validation("0 for no validation. Default: 4.")] = None,
    detector: Annotated[str | None, _validation("Default: the packaged one.")] = None,
    store: StoreUrl = None,
) -> Answer | None:
    """Train a LoRA for the wan generator. The defaults are SVI-Bench's recipe.

    With no GPU, try your data on `--model small`. It takes minutes and downloads nothing, and its videos are
    blurred. Its defaults are --size 320x192, --frames 17, --steps 200 and --learning-rate 1e-3.

    With --judge the defaults are CourtSI's: Qwen/Qwen3-VL-8B-Instruct, --learning-rate 5e-6 on a cosine,
    --epochs 1, --batch-size 8 and --accumulation 32. --json then gives `judge` and `questions`.

    --json gives `lora`, `clips`, `steps`, `resumed_from`, `loss` and `validation`; with --toy, its scores.
    """
    given = {name: value for name, value in locals().items() if value is not None}
    chosen = {name: given[name] for name in given if name not in ("output", "data", "toy", "judge", "seed")}
    if judge:
        _check_for_judge(data, toy, chosen)
    elif picture_side is not None:
        raise TrainingError("--picture-side is only for --judge. Give `size=` for the wan generator.")
    if toy == (data is not None):
        raise TrainingError("Give a data set or --toy, one of the two.")
    if toy and chosen:
        raise TrainingError(f"--toy takes only --seed. Leave out `{next(iter(chosen))}=`.")
    if data is None:
        result = asdict(counterplay.train_toy(output, seed=seed))
    elif judge:
        result = asdict(counterplay.finetune_judge(data, output, seed=seed, **chosen))
    elif _holds_only_questions(data):
        raise TrainingError(f"{data} holds questions, and no clips. Add --judge to train a judge on them.")
    else:
        chosen |= {"size": parse_size(size)} if size is not None else {}
        chosen |= {"task": task.lower()} if task else {}
        result = asdict(counterplay.finetune_lora(data, output, seed=seed, **chosen))
    is_first = os.environ.get("RANK", "0") == "0"  # of several processes, one answers
    return (result, _table(result)) if is_first else None


def _holds_only_questions(data: Path) -> bool:
    from counterplay.questions.files import BENCHMARK

    return any([*data.glob(BENCHMARK), *data.glob(f"*/{BENCHMARK}")]) and not any(data.rglob("*.mp4"))


def _check_for_judge(data: Path | None, toy: bool, chosen: dict[str, Any]) -> None:
    if toy or data is None:
        raise TrainingError("--judge needs a folder of questions, and no --toy.")
    if others := [name for name in chosen if name not in _FOR_A_JUDGE]:
        raise TrainingError(f"`{others[0]}=` is not for --judge. Leave it out.")


def _table(result: dict[str, Any]) -> str:
    rows = dict(result)
    rows |= rows.pop("validation", {})
    width = max(map(len, rows))
    return "\n".join(
        f"{name:{width}}  {value:{'.3f' if isinstance(value, float) else ''}}" for name, value in rows.items()
    )
