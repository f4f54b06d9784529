"""The folder of a trained judge: a LoRA as peft saves one, and a card that says how it was trained."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from counterplay.io.digests import digest_of, short_digest
from counterplay.io.inputs import parse_json
from counterplay.io.text import read_text

CARD, ADAPTER_CONFIG, ADAPTER = "judge.json", "adapter_config.json", "adapter_model.safetensors"


@dataclass(frozen=True)
class JudgeCard:
    #: The hub name or the folder of the model under the LoRA.
    model: str
    #: Its `instrument_name`, by which a folder with other weights is noticed.
    model_name: str
    picture_side: int
    #: Of its training. More than 0 if that was stopped, or is still going on.
    steps_left: int = 0

    @classmethod
    def in_folder(cls, folder: Path) -> "JudgeCard | None":
        """None for any other model. Raises ValueError or OSError if the card is damaged."""
        if not (folder / CARD).is_file():
            return None
        match card := parse_json(read_text(folder / CARD)):
            case {"model": str(model), "model_name": str(name), "picture_side": int(side)} if side > 0:
                return cls(model, name, side, int(card.get("steps_left", 0)))
        raise ValueError(f"its {CARD} needs a model, a model_name and a picture_side above 0")

    def as_json(self) -> str:
        return json.dumps(asdict(self), indent=2) + "\n"

    def judge_name(self, folder: Path) -> str:
        """From what decides its answers, so that the training's state may be deleted."""
        parts = [self.model_name, str(self.picture_side), digest_of(folder / ADAPTER)]
        return f"{folder.resolve().name}@{short_digest(parts)}"
