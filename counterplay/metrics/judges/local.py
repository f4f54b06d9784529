"""A transformers video-language model as the judge."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForImageTextToText

from counterplay.core.arrays import Array, Image
from counterplay.core.installation import check_extra
from counterplay.core.wording import counted
from counterplay.metrics.judges.base import NoAnswer
from counterplay.metrics.judges.features import remember_features
from counterplay.metrics.judges.prompter import Prompter
from counterplay.metrics.judges.trained import ADAPTER, CARD, JudgeCard
from counterplay.metrics.questions import Question
from counterplay.models.devices import first_line, probe_cuda
from counterplay.models.pretrained import instrument_name, loading, whole_model

_MOST_TOKENS = 4096

log = logging.getLogger(__name__)


class CutOff(NoAnswer):
    """The reply had not ended when its tokens were used up."""

    def __init__(self, text: str, tokens: int) -> None:
        super().__init__(f"the reply was cut off after {tokens} tokens")
        self.text = text


class LocalJudge:
    """`source` is a model, or a folder of `finetune_judge`, whose card then gives the `picture_side`."""

    def __init__(
        self,
        source: str,
        *,
        video: bool = True,
        picture_side: int | None = None,
        most_tokens: int = _MOST_TOKENS,
    ) -> None:
        self._most_tokens = most_tokens
        cure = (
            "Give the hub name or the folder of a transformers video-language model, "
            "the URL of an endpoint, or a file of answers."
        )
        if (Path(source) / CARD).is_file():
            check_extra("judges", "A trained judge")
            cure = f"Its {CARD} must name the model that it was trained on."
        with loading("judge", source, cure):
            card = JudgeCard.in_folder(Path(source))
            base, picture_side = (card.model, card.picture_side) if card else (source, picture_side)
            self._prompter = Prompter(base, picture_side)
            self._processor = self._prompter.processor
            if video and not self._prompter.takes_video:
                raise ValueError("it takes no video")
            self.name = instrument_name(base)
            self._model = whole_model(AutoModelForImageTextToText, base, dtype=precision())
            remember_features(self._model, self.name)
            if card:
                self._add_lora(Path(source), card)
            elif picture_side:
                self.name += f" at {picture_side} px"

    def answer(self, question: Question, frames: Array) -> str:
        return self._reply(lambda: self._prompter.about_video(question.text, frames))

    def answer_about(self, text: str, picture: Image) -> str:
        # Some chat templates put a space before every reply, and a position after a space does not parse.
        return self._reply(lambda: self._prompter.about_pictures([text], [picture])).strip()

    def _add_lora(self, folder: Path, card: JudgeCard) -> None:
        from peft import PeftModel

        if self.name.rpartition("@")[2] != card.model_name.rpartition("@")[2]:
            raise ValueError(f"it was trained on {card.model_name}, and {card.model} is {self.name}")
        if not (folder / ADAPTER).is_file():  # peft would look for it on the hub
            raise ValueError(f"it has no {ADAPTER}")
        self._model = PeftModel.from_pretrained(self._model, folder).get_base_model().eval()
        self.name = card.judge_name(folder)
        if card.steps_left:
            notice = "The training of the judge %s has %s left. Repeat its command to finish it."
            log.warning(notice, folder, counted(card.steps_left, "step"))

    def _reply(self, prompt: Callable[[], Any]) -> str:
        try:
            inputs = prompt().to(self._model.device, self._model.dtype)
            with torch.inference_mode():
                tokens = self._model.generate(
                    **inputs, do_sample=False, max_new_tokens=self._most_tokens, use_cache=True
                )
        except Exception as error:  # each model fails in its own way, as when memory runs out
            raise NoAnswer(first_line(error)) from error
        tokens = tokens[0, inputs["input_ids"].shape[1] :]
        text = self._processor.decode(tokens, skip_special_tokens=True)
        if len(tokens) == self._most_tokens:
            raise CutOff(text, len(tokens))
        return text


def precision(device: str | None = None) -> torch.dtype:
    """The type of number to run a language model in, by default on the best device."""
    cuda = probe_cuda()
    if gpu := cuda.gpu_at(device or cuda.default_device):
        # Models trained in bfloat16 can overflow float16.
        return torch.bfloat16 if gpu.bfloat16 else torch.float16
    # Twice as fast on a processor that has it, and far slower on others. Older torch cannot tell.
    features: dict[str, object] = getattr(torch.cpu, "get_capabilities", dict)()
    return torch.bfloat16 if features.get("avx512_bf16") else torch.float32
