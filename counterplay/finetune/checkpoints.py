"""A training run's state, in one file that is only ever replaced whole."""

import json
import os
from collections.abc import Mapping
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save

from counterplay.core.errors import ModelError, OutputError, TrainingError
from counterplay.core.wording import counted
from counterplay.io.outputs import check_output, output_file
from counterplay.simulate.wan.lora import read_lora

COMMAND = "finetune"
STATE, LORA, LOGS = "state.safetensors", "lora.safetensors", "logs"
_MOMENTS = ("step", "exp_avg", "exp_avg_sq")


@dataclass(frozen=True)
class Checkpoint:
    folder: Path
    #: All that the weights depend on, by the names that a user knows, such as `rank=`.
    identity: Mapping[str, Any]
    #: The file that the run is for. Without a state, nothing shows that it is this run's to replace.
    result: str = LORA

    @property
    def path(self) -> Path:
        return self.folder / STATE

    def losses(self) -> list[float]:
        """Of the steps taken so far. Raises if the folder holds any other run, or a file in the way."""
        losses = self._saved_losses()
        check_output(self.folder, by=COMMAND, names=[STATE, LORA], recognise=_a_runs_files)
        if os.path.lexists(self.folder / LOGS) and not (self.folder / LOGS).is_dir():
            raise OutputError(
                f"{self.folder / LOGS} is in the way of the logs. Move it, or choose another output folder."
            )
        return losses

    def _saved_losses(self) -> list[float]:
        further = "; `from_lora=` trains a LoRA further" if self.result == LORA else ""
        if (self.folder / self.result).exists() and not self.path.exists():
            raise TrainingError(
                f"{self.folder} holds {self.result}, but no {STATE} to resume from. Choose another output "
                f"folder{further}."
            )
        if not self.path.exists():
            return []
        try:
            with safe_open(self.path, "pt") as file:
                saved, losses = json.loads(file.metadata()["identity"]), file.get_tensor("losses")
        except (SafetensorError, OSError, KeyError, TypeError, ValueError) as error:
            raise TrainingError(
                f"{self.path} is not the state of a training run, or is damaged. Choose another output "
                f"folder{further}."
            ) from error
        if changes := [
            f"{name} was {was}, and is now {value}"
            for name, value in self.identity.items()
            if (was := saved.get(_key(name))) != value
        ]:
            raise TrainingError(
                f"{self.folder} holds {counted(len(losses), 'step')} of another run: {'; '.join(changes)}. "
                "Repeat that run's command to resume it, or choose another output folder."
            )
        return losses.tolist()

    def save(
        self, weights: Mapping[str, torch.Tensor], optimizer: torch.optim.AdamW, losses: list[float]
    ) -> None:
        tensors = {"losses": torch.tensor(losses)}
        for name, weight in weights.items():
            tensors[name] = weight.detach().contiguous()
            tensors |= {f"{name}/{moment}": optimizer.state[weight][moment] for moment in _MOMENTS}
        identity = {_key(name): value for name, value in self.identity.items()}
        with self.writing(STATE) as draft:
            # `save_file` would make it readable by its owner alone.
            draft.write_bytes(save(tensors, {"identity": json.dumps(identity)}))

    def restore(self, weights: Mapping[str, torch.Tensor], optimizer: torch.optim.AdamW) -> None:
        tensors, state = load_file(self.path), {}
        for index, (name, weight) in enumerate(weights.items()):
            weight.data.copy_(tensors[name])
            state[index] = {moment: tensors[f"{name}/{moment}"].clone() for moment in _MOMENTS}
        optimizer.load_state_dict(optimizer.state_dict() | {"state": state})

    def writing(self, name: str) -> AbstractContextManager[Path]:
        return output_file(self.folder / name, by=COMMAND, recognise=_a_runs_files)


def _key(name: str) -> str:
    """A state file knows each argument by its flag."""
    return "--" + name.strip("`=").replace("_", "-") if name.startswith("`") else name


def _a_runs_files(folder: Path) -> list[str]:
    """Without a ledger, a state is known by its metadata, and a LoRA by being that state's."""
    names = []
    with (
        suppress(SafetensorError, ModelError, OSError, KeyError, TypeError, ValueError),
        safe_open(folder / STATE, "pt") as state,
    ):
        identity, steps = json.loads(state.metadata()["identity"]), len(state.get_tensor("losses"))
        names.append(STATE)
        with safe_open(folder / LORA, "pt") as lora:
            about = dict(lora.metadata())
        is_behind = int(about.pop("steps")) < steps  # the run was stopped between the two files
        is_the_same = (
            torch.equal(weight, state.get_tensor(key.replace(".weight", ".default.weight")).bfloat16())
            for key, weight in read_lora(folder / LORA).items()
        )
        if about.items() <= identity.items() and (is_behind or all(is_the_same)):
            names.append(LORA)
    return names
