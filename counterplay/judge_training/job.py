"""Training a judge, or resuming that."""

import logging
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import Any

import torch
from transformers import AutoModelForImageTextToText

from counterplay.core import progress
from counterplay.core.errors import TrainingError
from counterplay.finetune.checkpoints import COMMAND, Checkpoint
from counterplay.finetune.processes import join_processes, shared_map
from counterplay.finetune.schedule import Schedule
from counterplay.io.digests import digest_of, short_digest
from counterplay.io.outputs import check_output, locked
from counterplay.judge_training.learner import JudgeLearner
from counterplay.judge_training.recipe import DEFAULT_MODEL, LONGEST_EXAMPLE, Recipe
from counterplay.metrics.judges.features import remember_features
from counterplay.metrics.judges.local import precision
from counterplay.metrics.judges.prompter import Prompter
from counterplay.metrics.judges.trained import ADAPTER, ADAPTER_CONFIG, CARD, JudgeCard
from counterplay.models.devices import choose_device
from counterplay.models.pretrained import instrument_name, loading, whole_model
from counterplay.questions.examples import Example, read_examples

SMALL_MODEL = "HuggingFaceTB/SmolVLM2-256M-Video-Instruct"
#: A run of fewer steps has hardly moved its weights.
_FEW_STEPS = 20

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class TrainedJudge:
    """What `finetune_judge` did.

    Attributes:
        judge: The folder to give as `judge=`.
        questions: How many it was trained on.
        steps: All of the run's, those before a resumption included.
        resumed_from: The step; 0 unless an earlier run was carried on.
        loss: Of an answer's token, over the last tenth of the steps.

    Example:
        `finetune_judge("quiz", "runs/judge").judge`
    """

    judge: Path
    questions: int
    steps: int
    resumed_from: int
    loss: float


def finetune_judge(
    data: str | Path,
    output: str | Path,
    *,
    model: str | Path = DEFAULT_MODEL,
    picture_side: int = Recipe.picture_side,
    rank: int = Recipe.rank,
    learning_rate: float = Recipe.learning_rate,
    epochs: int | None = None,
    steps: int | None = None,
    batch_size: int = Recipe.batch_size,
    accumulation: int = Recipe.accumulation,
    seed: int = 0,
    gradient_checkpointing: bool | None = None,
    device: str | None = None,
    save_every: int = Recipe.save_every,
) -> TrainedJudge:
    """Train a video-language model's LoRA on spatial questions, or resume the run in `output`.

    The defaults are CourtSI's recipe.

    Args:
        data: A folder of `make_questions`, a folder of such folders, or a benchmark or ShareGPT file.
        output: The run's folder, which then serves as `judge=`.
        model: The hub name or the folder of a transformers model. `small` is SmolVLM2 of 256M weights.
        picture_side: Pictures are shrunk to this longer side, now and when it judges. A multiple of 64.
        rank: Alpha equals it.
        learning_rate: AdamW's highest, after a tenth of the steps. From there it falls along a cosine.
        epochs: By default 1.
        steps: Optimiser steps, instead of `epochs`.
        batch_size: Questions that a process takes at once.
        accumulation: Batches to a step, in each process.
        seed: Decides the order and the first weights.
        gradient_checkpointing: Trade time for memory. By default on a GPU only.
        device: By default the first GPU that works, or else the CPU, which suits only a small model.
        save_every: In steps.

    Returns:
        The judge's folder, with the loss.

    Example:
        ```python
        judge = counterplay.finetune_judge("quiz", "runs/judge").judge
        ```
    """
    if epochs is not None and steps is not None:
        raise TrainingError("Give `epochs=` or `steps=`, not both.")
    recipe = Recipe(
        rank=rank,
        learning_rate=learning_rate,
        epochs=Recipe.epochs if epochs is None else epochs,
        steps=steps,
        batch_size=batch_size,
        accumulation=accumulation,
        picture_side=picture_side,
        seed=seed,
        save_every=save_every,
    )
    examples, folder = read_examples(Path(data)), Path(output)
    source = str(
        Path(model).resolve() if Path(model).is_dir() else SMALL_MODEL if model == "small" else model
    )
    place = _place(device, source)
    processes = join_processes(on_cpu=place == "cpu")
    with ExitStack() as stack:
        if not processes.is_main_process:
            stack.enter_context(progress.quietly())
        schedule = Schedule(len(examples), batch_size * accumulation * processes.num_processes, seed)
        last = steps or recipe.epochs * schedule.steps_per_epoch
        card = JudgeCard(source, instrument_name(source), picture_side)
        checkpoint = Checkpoint(folder, _identity(examples, card, recipe, schedule, last), ADAPTER)
        checkpoint.losses()  # all that can be refused without the model is, before it is downloaded
        check_output(folder, by=COMMAND, names=[ADAPTER, ADAPTER_CONFIG, CARD])
        if last < _FEW_STEPS and steps is None:
            log.warning(
                "%d questions make only %d steps of %d. To learn from so few, lower `accumulation=` and "
                "`batch_size=`, and raise `learning_rate=`.",
                *(len(examples), last, schedule.batch),
            )
        try:
            with processes.local_main_process_first():  # one download is enough
                network, prompter = _load(card, place, examples)
            if processes.is_main_process:
                folder.mkdir(parents=True, exist_ok=True)
                stack.enter_context(locked(folder, wait=False))
            checkpointing = place != "cpu" if gradient_checkpointing is None else gradient_checkpointing
            learner = JudgeLearner(network, prompter, recipe, checkpointing=checkpointing)
            losses = checkpoint.losses()
            if first := len(losses):
                log.info("Resuming from step %d of %d.", first, last)
                checkpoint.restore(learner.weights, learner.optimizer)
            processes.wait_for_everyone()
            if first and processes.is_main_process:  # it may have been stopped just after its checkpoint
                _export(checkpoint, learner, replace(card, steps_left=last - first))
            for step in progress.steps(range(first, last), "Training"):
                batch = [examples[schedule.example_at(position)] for position in schedule.positions(step)]
                losses.append(learner.step(batch, step, recipe.rate_at(step, last)))
                if processes.is_main_process and (len(losses) % save_every == 0 or len(losses) == last):
                    checkpoint.save(learner.weights, learner.optimizer, losses)
                    _export(checkpoint, learner, replace(card, steps_left=last - len(losses)))
        except torch.OutOfMemoryError as error:
            raise TrainingError(
                f"{place} has too little memory. Trade `batch_size=` for `accumulation=`, or give a smaller "
                "`picture_side=` or `model=`."
            ) from error
        processes.wait_for_everyone()
    return TrainedJudge(folder, len(examples), last, first, fmean(losses[-max(1, last // 10) :]))


def _place(device: str | None, source: str) -> str:
    chosen = choose_device(device)
    if chosen == "cpu" and device is None and source == DEFAULT_MODEL:
        raise TrainingError(
            f"{DEFAULT_MODEL} needs a GPU, and none works here. Nothing was downloaded. "
            "For a CPU, give `model='small'`."
        )
    processes = join_processes(on_cpu=chosen == "cpu")
    if chosen == "cpu" or processes.num_processes == 1:
        return chosen
    if device not in (None, "cuda"):
        raise TrainingError(f"`device=` is {device!r}, but each process takes its own GPU. Leave it out.")
    return str(processes.device)


def _identity(
    examples: list[Example], card: JudgeCard, recipe: Recipe, schedule: Schedule, steps: int
) -> dict[str, Any]:
    """By content, so that a run can be resumed with its data and its model in other places."""

    def checked_digest(example: Example) -> str | TrainingError:
        try:
            example.read_picture()
        except TrainingError as error:  # every process must get to hear of it
            return error
        return digest_of(example.picture)

    by_picture = {example.picture: example for example in examples}
    digests = shared_map(checked_digest, list(by_picture.values()), "Reading the pictures")
    if unreadable := [digest for digest in digests if isinstance(digest, TrainingError)]:
        raise unreadable[0]
    named = dict(zip(by_picture, map(str, digests), strict=True))
    return {
        "data": short_digest(text for it in examples for text in (named[it.picture], it.question, it.answer)),
        "model": card.model_name.rpartition("@")[2],
        "the total batch": schedule.batch,
        "the number of steps": steps,
        **{f"`{name}=`": getattr(recipe, name) for name in ("picture_side", "rank", "learning_rate", "seed")},
    }


def _load(card: JudgeCard, place: str, examples: list[Example]) -> tuple[Any, Prompter]:
    cure = "Give the hub name or the folder of a transformers video-language model."
    longest = max(examples, key=lambda example: len(example.question))
    with loading("model", card.model, cure):
        prompter = Prompter(card.model, card.picture_side)
        prompt = prompter.about_pictures([longest.question], [longest.read_picture()])["input_ids"]
    if (length := prompt.shape[1] + len(prompter.reply_tokens(longest.answer))) > LONGEST_EXAMPLE:
        raise TrainingError(
            f"{longest.place}: with its picture it has {length} tokens, and the most is {LONGEST_EXAMPLE}. "
            "Shorten it, or give a smaller `picture_side=`."
        )
    # Without scaling the loss, float16 would lose small gradients.
    dtype = torch.bfloat16 if precision(place) == torch.bfloat16 else torch.float32
    with loading("model", card.model, cure):
        network = whole_model(AutoModelForImageTextToText, card.model, device=place, dtype=dtype)
    remember_features(network, card.model_name)
    return network, prompter


def _export(checkpoint: Checkpoint, learner: JudgeLearner, card: JudgeCard) -> None:
    """The card comes last: with it, the folder is a judge."""
    for name, content in (learner.adapter_files(card.model) | {CARD: card.as_json().encode()}).items():
        with checkpoint.writing(name) as draft:
            draft.write_bytes(content)
