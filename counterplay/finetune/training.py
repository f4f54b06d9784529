"""The training loop, for one process or several."""

import logging
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch.utils.tensorboard import SummaryWriter

from counterplay.core import progress
from counterplay.core.errors import TrainingError
from counterplay.finetune.adapters import save_lora, trainable_weights
from counterplay.finetune.checkpoints import LOGS, LORA, Checkpoint
from counterplay.finetune.objective import Example, summed_loss
from counterplay.finetune.processes import join_processes, my_share
from counterplay.finetune.schedule import Schedule
from counterplay.finetune.settings import TrainingSettings
from counterplay.io.outputs import locked
from counterplay.simulate.wan.transformer import FunControlTransformer

log = logging.getLogger(__name__)

#: Called in every process with the steps done; its figures are logged. A resumed run repeats the call for
#: the step that it resumes from, since that one may have been cut short.
Validator = Callable[[int], Mapping[str, float]]


@dataclass(frozen=True)
class Trained:
    #: Of every step, those before a resumption included.
    losses: list[float]
    resumed_from: int


def train(
    transformer: FunControlTransformer,
    examples: Sequence[Example],
    settings: TrainingSettings,
    folder: Path,
    *,
    about: Mapping[str, str] | None = None,
    from_lora: Path | None = None,
    validate: Validator | None = None,
) -> Trained:
    """Train `transformer` in place, resuming the run in `folder` if there is one. A LoRA stays in it.

    `about` tells the task, the model and the data. It must match to resume, and is the LoRA's metadata.
    """
    processes = join_processes(on_cpu=transformer.device.type == "cpu")
    checkpoint, schedule, last = plan(len(examples), settings, folder, about or {}, processes.num_processes)
    with ExitStack() as stack:
        if processes.is_main_process:
            folder.mkdir(parents=True, exist_ok=True)
            stack.enter_context(locked(folder, wait=False))  # which also clears a killed run's drafts
        losses = checkpoint.losses()
        first = len(losses)
        learner = Learner(transformer, settings, from_lora)
        if first:
            log.info("Resuming from step %d of %d.", first, last)
            checkpoint.restore(learner.weights, learner.optimizer)
        board = None
        if processes.is_main_process:
            board = stack.enter_context(SummaryWriter(folder / LOGS, purge_step=first + 1))

        def record(figures: Mapping[str, float]) -> None:
            if board:
                for name, value in figures.items():
                    board.add_scalar(name, value, len(losses))

        def is_due(interval: int) -> bool:
            return len(losses) % interval == 0 or len(losses) == last

        def export() -> None:
            if processes.is_main_process and settings.rank:
                with checkpoint.writing(LORA) as draft:
                    save_lora(draft, transformer, {**(about or {}), "steps": str(len(losses))})

        def validate_if_due() -> None:
            if validate and is_due(validate_every):
                with progress.quietly(), torch.no_grad():
                    record({f"validation/{name}": value for name, value in validate(len(losses)).items()})

        validate_every = settings.validate_every or schedule.steps_per_epoch
        if first:  # it may have been stopped just after its checkpoint
            export()
            validate_if_due()
        for step in progress.steps(range(first, last), "Training"):
            rate = settings.rate_at(step, last)
            try:
                losses.append(learner.step(examples, schedule, step, rate))
            except torch.OutOfMemoryError as error:
                raise TrainingError(
                    f"{transformer.device} ran out of memory. Keep gradient checkpointing on, trade "
                    "`batch_size=` for `accumulation=`, or give a smaller `size=` or fewer `frames=`."
                ) from error
            record({"loss": losses[-1], "learning_rate": rate})
            must_save = is_due(settings.save_every) or (validate and is_due(validate_every))
            if processes.is_main_process and must_save:
                checkpoint.save(learner.weights, learner.optimizer, losses)
                export()
            validate_if_due()
        processes.wait_for_everyone()
    transformer.zero_grad()
    return Trained(losses, first)


def plan(
    examples: int, settings: TrainingSettings, folder: Path, about: Mapping[str, str], processes: int
) -> tuple[Checkpoint, Schedule, int]:
    """The checkpoint, the schedule and the number of steps. Raises if `folder` holds another run."""
    if not examples:
        raise TrainingError("There are no clips to train on.")
    schedule = Schedule(examples, settings.batch_size * settings.accumulation * processes, settings.seed)
    last = settings.steps or settings.epochs * schedule.steps_per_epoch
    identity: dict[str, Any] = {
        **about,
        "the number of clips": examples,
        "the total batch": schedule.batch,
        "`rank=`": settings.rank,
        "`learning_rate=`": settings.learning_rate,
        "`seed=`": settings.seed,
        "the weight decay": settings.weight_decay,
        "the annealing's length": last if settings.anneal else None,
    }
    checkpoint = Checkpoint(folder, identity)
    if (done := len(checkpoint.losses())) > last:
        raise TrainingError(
            f"{folder} already holds {done} steps, more than the {last} asked for. "
            "Ask for at least as many, or choose another output folder."
        )
    return checkpoint, schedule, last


class Learner:
    """Takes optimiser steps. The weights that learn are float32, whatever the others are."""

    def __init__(
        self, transformer: FunControlTransformer, settings: TrainingSettings, from_lora: Path | None = None
    ) -> None:
        self.weights = trainable_weights(transformer, settings, from_lora)
        self.optimizer = torch.optim.AdamW(self.weights.values(), weight_decay=settings.weight_decay)
        self._transformer, self._batch_size = transformer, settings.batch_size
        self._processes = join_processes(on_cpu=transformer.device.type == "cpu")
        self._is_mixed = transformer.patch_embedding.weight.dtype == torch.bfloat16
        if settings.gradient_checkpointing:
            transformer.enable_gradient_checkpointing()
        # The gradients and the loss are views of one buffer, which is summed over the processes once a step.
        # Unlike DistributedDataParallel, that lets a process sit out an epoch's last, short batch.
        sizes = [weight.numel() for weight in self.weights.values()]
        self._sums = torch.zeros(sum(sizes) + 1, device=transformer.device)
        *gradients, self._loss = self._sums.split([*sizes, 1])
        for weight, gradient in zip(self.weights.values(), gradients, strict=True):
            weight.grad = gradient.view_as(weight)

    def step(self, examples: Sequence[Example], schedule: Schedule, step: int, rate: float) -> float:
        """Returns the mean loss over all processes' clips."""
        positions = schedule.positions(step)
        mine = my_share(positions)
        self._sums.zero_()
        for start in range(0, len(mine), self._batch_size):
            by_shape = defaultdict(list)
            for position in mine[start : start + self._batch_size]:
                example = examples[schedule.example_at(position)]
                shape = example.latents.shape
                by_shape[shape].append((example, *schedule.noise_at(position, shape)))
            for batch in by_shape.values():
                with torch.autocast(self._sums.device.type, torch.bfloat16, enabled=self._is_mixed):
                    loss = summed_loss(self._transformer, batch) / len(positions)
                loss.backward()
                self._loss += loss.detach()
        if self._processes.num_processes > 1:
            torch.distributed.all_reduce(self._sums)
        if not self._sums.sum().isfinite():
            raise TrainingError(
                f"The loss or its gradient is not finite at step {step + 1}. What was saved before is "
                "intact. Train into another folder with a lower `learning_rate=`."
            )
        self.optimizer.param_groups[0]["lr"] = rate
        self.optimizer.step()
        return self._loss.item()
