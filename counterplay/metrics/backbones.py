"""The networks that describe whole frames, for subject consistency, and stretches of video, for Fréchet."""

import math
from pathlib import Path
from typing import Any

import numpy as np
import PIL.Image

from counterplay.core.arrays import Array
from counterplay.core.errors import InstrumentError
from counterplay.core.installation import check_extra
from counterplay.core.pictures import resized
from counterplay.models.pretrained import instrument_name, loading, whole_model

DEFAULT_FRAME_BACKBONE = "facebook/dinov2-small"
#: Something-Something's classes differ in motion. Those of Kinetics can mostly be told from one frame.
DEFAULT_VIDEO_BACKBONE = "MCG-NJU/videomae-base-finetuned-ssv2"
#: The frames in a stretch, for a network that has no length of its own. Also a batch of single frames.
_STRETCH = 16


class Backbone:
    """A transformers network for video or for pictures, by hub name or folder.

    It sees the whole picture, squeezed to its own shape, where its processor would cut off the wings.
    """

    def __init__(self, source: str | Path) -> None:
        check_extra("metrics", "A backbone")
        from transformers import AutoConfig, AutoImageProcessor, AutoVideoProcessor

        source = str(source)
        cure = (
            f"Give the hub name or the folder of a network such as {DEFAULT_VIDEO_BACKBONE} for "
            f"`video_backbone=`, or {DEFAULT_FRAME_BACKBONE} for either that or `frame_backbone=`."
        )
        with loading("backbone", source, cure):
            config = AutoConfig.from_pretrained(source, trust_remote_code=False)
            config = getattr(config, "vision_config", config)
            self.sees_video = hasattr(config, "num_frames")
            self._length = config.num_frames if self.sees_video else _STRETCH
            processors = AutoVideoProcessor if self.sees_video else AutoImageProcessor
            self._processor = processors.from_pretrained(source, trust_remote_code=False)
            self._size, self._model = _input_size(self._processor), _without_head(source, config)
            self.name = instrument_name(source)
            blank = np.zeros((self._length if self.sees_video else 1, 8, 8, 3), np.uint8)
            tried = self._features(blank)
        self._checked(tried)

    def of_frames(self, frames: Array) -> Array:
        """A row for each frame. Only for a network of pictures."""
        batches = (frames[first : first + _STRETCH] for first in range(0, len(frames), _STRETCH))
        return self._checked(np.concatenate([self._features(batch) for batch in batches]))

    def of_stretches(self, frames: Array) -> Array:
        """A row for each of the `stretches`. From single frames, that is their mean and mean change."""
        places = stretches(len(frames), self._length)
        if self.sees_video:
            return self._checked(np.concatenate([self._features(frames[each]) for each in places]))
        features = self.of_frames(frames)[places]
        return np.hstack([features.mean(axis=1), np.abs(np.diff(features, axis=1)).mean(axis=1)])

    def _features(self, frames: Array) -> Array:
        import torch

        pictures = [PIL.Image.fromarray(resized(frame, self._size)) for frame in frames]
        given = {"videos": [pictures]} if self.sees_video else {"images": pictures}
        inputs = self._processor(**given, do_resize=False, do_center_crop=False, return_tensors="pt")
        with torch.inference_mode():
            output = self._model(**inputs.to(self._model.device))
        if not self.sees_video:
            return output.pooler_output.flatten(1).cpu().numpy()
        return (output.logits if "logits" in output else output.last_hidden_state.mean(1)).cpu().numpy()

    def _checked(self, features: Array) -> Array:
        if not (np.isfinite(features).all() and features.any(axis=1).all()):
            raise InstrumentError(f"The backbone {self.name} gives zeros or NaN. Check its weights.")
        return features


def stretches(count: int, length: int) -> Array:
    """Rows of frame numbers: the fewest evenly spread runs that cover a video. A shorter video is slowed."""
    if count < length:
        return np.arange(length)[None] * count // length
    starts = np.linspace(0, count - length, math.ceil(count / length)).round().astype(int)
    return starts[:, None] + np.arange(length)


def _input_size(processor: Any) -> tuple[int, int]:
    size = processor.crop_size if getattr(processor, "do_center_crop", False) else processor.size
    return size.get("width") or size["shortest_edge"], size.get("height") or size["shortest_edge"]


def _without_head(source: str, config: Any) -> Any:
    """A video classifier keeps its own way of pooling, and gives what its last layer would be given."""
    import torch
    from transformers import AutoModel, AutoModelForVideoClassification

    if not any(name.endswith("ForVideoClassification") for name in config.architectures or ()):
        return whole_model(AutoModel, source, config=config, dtype=torch.float32)
    model = whole_model(AutoModelForVideoClassification, source, dtype=torch.float32)
    model.classifier = torch.nn.Identity()
    return model
