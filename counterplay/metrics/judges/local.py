"""A transformers video-language model as the judge."""

from typing import Any

import torch
from PIL import Image as Pillow
from transformers import AutoModelForImageTextToText, AutoProcessor
from transformers.video_utils import VideoMetadata

from counterplay.core.arrays import Array, Image
from counterplay.metrics.judges.base import SYSTEM_TEXT, NoAnswer
from counterplay.metrics.questions import Question
from counterplay.models.devices import first_line, probe_cuda
from counterplay.models.pretrained import instrument_name, loading, whole_model

_MOST_TOKENS = 4096
#: Some models are told each frame's time. 16 frames of one of the benchmark's clips come at about this rate.
_FPS = 3


class LocalJudge:
    def __init__(self, source: str, *, video: bool = True) -> None:
        cure = (
            "Give the hub name or the folder of a transformers video-language model, "
            "the URL of an endpoint, or a file of answers."
        )
        with loading(f"The judge {source}", cure):
            self._processor = AutoProcessor.from_pretrained(source, trust_remote_code=False)
            if video and getattr(self._processor, "video_processor", None) is None:
                raise ValueError("it takes no video")
            self._model = whole_model(AutoModelForImageTextToText, source, dtype=_precision())
            self.name = instrument_name(source)

    def answer(self, question: Question, frames: Array) -> str:
        count = len(frames)
        timing = VideoMetadata(count, fps=_FPS, duration=count / _FPS, frames_indices=list(range(count)))
        video = {"type": "video", "video": frames}
        return self._reply(question.text, video, do_sample_frames=False, video_metadata=[timing])

    def answer_about(self, text: str, picture: Image) -> str:
        # Some chat templates put a space before every reply, and a position after a space does not parse.
        return self._reply(text, {"type": "image", "image": Pillow.fromarray(picture)}).strip()

    def _reply(self, text: str, shown: dict[str, Any], **processing: Any) -> str:
        try:
            tokens = self._generate(text, shown, processing)
        except Exception as error:  # each model fails in its own way, as when memory runs out
            raise NoAnswer(first_line(error)) from error
        if len(tokens) == _MOST_TOKENS:
            raise NoAnswer(f"the reply was cut off after {_MOST_TOKENS} tokens")
        return self._processor.decode(tokens, skip_special_tokens=True)

    def _generate(self, text: str, shown: dict[str, Any], processing: dict[str, Any]) -> torch.Tensor:
        chat = [
            {"role": "system", "content": [{"type": "text", "text": SYSTEM_TEXT}]},
            {"role": "user", "content": [shown, {"type": "text", "text": text}]},
        ]
        inputs = self._processor.apply_chat_template(
            chat,
            add_generation_prompt=True,
            tokenize=True,
            return_dict=True,
            return_tensors="pt",
            processor_kwargs=processing,
        ).to(self._model.device, self._model.dtype)
        with torch.inference_mode():
            tokens = self._model.generate(**inputs, do_sample=False, max_new_tokens=_MOST_TOKENS)
        return tokens[0, inputs["input_ids"].shape[1] :]


def _precision() -> torch.dtype:
    cuda = probe_cuda()
    if gpu := cuda.gpu_at(cuda.default_device):
        # Models trained in bfloat16 can overflow float16.
        return torch.bfloat16 if gpu.bfloat16 else torch.float16
    # Twice as fast on a processor that has it, and far slower on others. Older torch cannot tell.
    features: dict[str, object] = getattr(torch.cpu, "get_capabilities", dict)()
    return torch.bfloat16 if features.get("avx512_bf16") else torch.float32
