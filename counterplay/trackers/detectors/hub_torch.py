"""Loading a transformers detector with torch, and converting it to ONNX."""

import warnings
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import torch
import transformers

from counterplay.core.arrays import Array
from counterplay.core.errors import DetectorError
from counterplay.core.installation import broken_library
from counterplay.trackers.detectors.attention import fuse_attention
from counterplay.trackers.detectors.base import ObjectClass, known_classes, memory_explained
from counterplay.trackers.detectors.onnx_model import ModelSpec, open_graph


class ExportFailed(Exception):
    """The model cannot be traced, or the traced graph gives other answers."""


class _LogitsAndBoxes(torch.nn.Module):
    def __init__(self, model: torch.nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, pixels: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        output = self.model(pixel_values=pixels)
        return output.logits, output.pred_boxes


class TorchModel:
    def __init__(self, name: str, device: str, *, half: bool = False) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            model, report = transformers.AutoModelForObjectDetection.from_pretrained(
                name, output_loading_info=True, dtype=torch.float32, trust_remote_code=False
            )
            processor = transformers.AutoImageProcessor.from_pretrained(name, trust_remote_code=False)
        except Exception as error:  # the hub, the network and the weight readers each have their own errors
            cause = (str(error).splitlines() or [type(error).__name__])[0].rstrip(".")
            raise broken_library(error) or DetectorError(
                f"The detector {name} could not be loaded: {cause}. Give the hub name or the folder of a "
                "transformers object detector, or ultralytics weights ending in .pt."
            ) from error
        if report["missing_keys"]:
            raise DetectorError(
                f"The detector {name} lacks {len(report['missing_keys'])} of its weights, such as "
                f"{min(report['missing_keys'])}. Give a model that was trained for object detection."
            )
        classes = known_classes(model.config.id2label, name)
        people = {index: kind for index, kind in classes.items() if kind != ObjectClass.BALL}
        size = processor.size
        self.spec = ModelSpec(
            mean=list(processor.image_mean) if processor.do_normalize else [0.0] * 3,
            std=list(processor.image_std) if processor.do_normalize else [1.0] * 3,
            fixed_size=[size["width"], size["height"]] if size.get("width") else None,
            class_count=len(model.config.id2label),
            people=list(people),
            balls=[index for index in classes if index not in people],
            people_classes=list(people.values()),
        )
        self._device, self._half = device, half
        with memory_explained(device):
            self._module = _LogitsAndBoxes(model).eval().to(device)

    def forward(self, pixels: Array) -> list[Array]:
        kind = torch.device(self._device).type
        precision = torch.autocast(kind, torch.float16) if self._half else nullcontext()
        with memory_explained(self._device), torch.inference_mode(), precision:
            outputs = self._module(torch.from_numpy(pixels).to(self._device))
        answer = [output.float().cpu().numpy() for output in outputs]
        if self._half and not all(np.isfinite(part).all() for part in answer):
            self._half = False  # this model overflows in half precision
            return self.forward(pixels)
        return answer

    def export(self, path: Path, *, fused: bool = False) -> None:
        """Write the model as ONNX, and check it at another size, since tracing can freeze sizes in."""
        traced, checked = self._noise(448, 320), self._noise(405, 277)
        try:
            expected = self.forward(checked)[1]
            if fused:
                fuse_attention(self._module.model)
            with warnings.catch_warnings(action="ignore"):
                torch.onnx.export(
                    self._module,
                    (torch.from_numpy(traced),),
                    str(path),
                    input_names=["pixels"],
                    dynamic_axes=None if self.spec.fixed_size else {"pixels": {2: "height", 3: "width"}},
                    opset_version=17,
                    dynamo=False,
                )
            agree = np.allclose(open_graph(path)(checked)[1], expected, atol=1e-3)
        except Exception as error:
            raise ExportFailed(type(error).__name__) from error
        if not agree:
            raise ExportFailed("its boxes change")

    def _noise(self, width: int, height: int) -> Array:
        width, height = self.spec.fixed_size or (width, height)
        return np.random.default_rng(0).standard_normal((1, 3, height, width), np.float32)
