"""The vision model behind feature similarity."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import PIL.Image

from counterplay.core.arrays import Array, Image
from counterplay.core.errors import InstrumentError
from counterplay.core.installation import check_extra
from counterplay.models.pretrained import instrument_name, loading, whole_model

DEFAULT_EMBEDDER = "google/siglip2-so400m-patch14-384"
_BATCH = {"cpu": 16, "cuda": 128}


class Embedder:
    """SigLIP2, or another transformers vision model with a pooled output, by hub name or folder."""

    def __init__(self, name: str | Path | None = None) -> None:
        check_extra("metrics", "Feature similarity")
        import torch
        from transformers import AutoConfig, AutoImageProcessor, AutoModel

        source = str(name or DEFAULT_EMBEDDER)
        cure = "Give the hub name or the folder of a SigLIP2 model, such as google/siglip2-base-patch16-224."
        with loading("embedder", source, cure):
            config = AutoConfig.from_pretrained(source, trust_remote_code=False)
            self._processor = AutoImageProcessor.from_pretrained(source, trust_remote_code=False)
            tower = getattr(config, "vision_config", config)  # the text tower is most of the file
            self._model = whole_model(AutoModel, source, config=tower, dtype=torch.float32)
            self.name = instrument_name(source)
            self._width = self._pooled([np.zeros((16, 16, 3), np.uint8)]).shape[1]

    def embed(self, crops: Sequence[Image]) -> Array:
        """One unit vector for each RGB crop, as rows."""
        batch = _BATCH[self._model.device.type]
        parts = [self._pooled(crops[first : first + batch]) for first in range(0, len(crops), batch)]
        vectors = np.concatenate([np.empty((0, self._width)), *parts])
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        if not (np.isfinite(lengths) & (lengths > 0)).all():
            raise InstrumentError(f"The embedder {self.name} gives zeros or NaN. Check its weights.")
        return vectors / lengths

    def _pooled(self, crops: Sequence[Image]) -> Array:
        import torch

        device = self._model.device
        # Given arrays, the processor would take a crop three pixels high for one with its channels first.
        inputs = self._processor(images=[PIL.Image.fromarray(crop) for crop in crops], return_tensors="pt")
        with torch.inference_mode(), torch.autocast("cuda", torch.float16, enabled=device.type == "cuda"):
            return self._model(**inputs.to(device)).pooler_output.flatten(1).float().cpu().numpy()
