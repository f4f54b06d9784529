"""A transformers language model as a judge of text."""

from collections.abc import Mapping

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from counterplay.metrics.judges.base import NoAnswer
from counterplay.metrics.judges.local import precision
from counterplay.models.devices import first_line
from counterplay.models.pretrained import instrument_name, loading, whole_model

_MOST_TOKENS = 32_768


class LanguageJudge:
    def __init__(self, source: str, *, most_tokens: int = _MOST_TOKENS) -> None:
        self._most_tokens = most_tokens
        cure = (
            "Give the hub name or the folder of a chat model, the URL of an endpoint, or a file of replies."
        )
        with loading("judge", source, cure):
            self._tokenizer = AutoTokenizer.from_pretrained(source, trust_remote_code=False)
            if not self._tokenizer.chat_template:
                raise ValueError("it has no chat template")
            self._model = whole_model(AutoModelForCausalLM, source, dtype=precision())
            self.name = instrument_name(source)

    def grade(self, prompt: str, sampling: Mapping[str, float]) -> str:
        chat = [{"role": "user", "content": prompt}]
        inputs = self._tokenizer.apply_chat_template(
            chat, add_generation_prompt=True, return_dict=True, return_tensors="pt"
        ).to(self._model.device)
        length = inputs["input_ids"].shape[1]
        context = getattr(self._model.config, "max_position_embeddings", length + _MOST_TOKENS)
        if (room := min(context - length, self._most_tokens)) < 1:
            raise NoAnswer(f"the prompt has {length} tokens, and the model takes {context}")
        try:
            with torch.inference_mode():
                tokens = self._model.generate(
                    **inputs, max_new_tokens=room, do_sample=bool(sampling), **sampling
                )[0, length:]
        except Exception as error:  # each model fails in its own way, as when memory runs out
            raise NoAnswer(first_line(error)) from error
        if len(tokens) == room:
            raise NoAnswer(f"the reply was cut off after {room} tokens")
        return self._tokenizer.decode(tokens, skip_special_tokens=True)
