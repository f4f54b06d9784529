"""Detection with a transformers model: through ONNX Runtime on a CPU, through torch on a GPU."""

import hashlib
import json
import logging
import os
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from itertools import chain
from pathlib import Path

import cv2
import numpy as np
from filelock import FileLock
from scipy.special import expit, softmax

from counterplay.core.arrays import Array, Image, Size
from counterplay.core.errors import DetectorError
from counterplay.core.installation import check_extra, has_extra, imports_explained, require
from counterplay.core.parallel import in_parallel
from counterplay.core.pictures import size_of
from counterplay.io.outputs import updated_folder
from counterplay.io.user_folders import cache_folder
from counterplay.models.devices import choose_device, has_nvidia_driver
from counterplay.trackers.detectors.base import MIN_SCORE, Detections, NamedDetector
from counterplay.trackers.detectors.onnx_model import Forward, ModelSpec, open_graph

_SPEC, _GRAPH = "recipe.json", "model.onnx"
#: Models whose boxes are known to hold with an 8-bit backbone. Others stay in floating point.
_QUANTISED = {"facebook/detr-resnet-50"}
#: Part of a quantised model's name in the cache. Count it up when the conversion changes.
_QUANTISED_SUFFIX = "-int8-2"
_GPU_BATCH = 8
_STRETCH = 0.03

log = logging.getLogger(__name__)


class HubDetector(NamedDetector):
    def __init__(self, name: str, *, device: str | None = None, exact: bool = False) -> None:
        # A scene records the name, and may be scored from another working folder.
        self.name = str(Path(name).resolve()) if Path(name).is_dir() else name
        self.requested_device = device
        if device not in (None, "cpu"):
            check_extra("detectors", f"The detector {name} with `device={device!r}`")
        # A copy that was converted earlier runs on a CPU without the extra.
        seeks_gpu = has_nvidia_driver() and has_extra("detectors")
        device = choose_device(device) if device or seeks_gpu else "cpu"
        self.is_quantised = name in _QUANTISED and not exact and device == "cpu"
        self._spec, self._forward = _load(name, device, quantised=self.is_quantised, exact=exact)
        #: How many pictures of about one size go through the model together. It pays only on a GPU.
        self.batch_size = 1 if device == "cpu" else _GPU_BATCH

    def detect(self, image: Image) -> Detections:
        return self._detect_batch([image])[0]

    def detect_each(self, images: Iterable[Image]) -> Iterator[Detections]:
        batches = _alike_in_size(images, self.batch_size)
        if self.batch_size > 1:
            return chain.from_iterable(map(self._detect_batch, batches))
        # Separate pictures share out a CPU's cores better than the parts of one do.
        return chain.from_iterable(in_parallel(self._detect_batch, batches, most=2))

    def _detect_batch(self, images: list[Image]) -> list[Detections]:
        size = self._spec.fixed_size or size_of(images[0])
        fitted = (cv2.resize(image, size, interpolation=cv2.INTER_AREA) for image in images)
        logits, shapes = self._forward(np.concatenate([self._spec.normalised(image) for image in fitted]))
        return list(map(self._read, logits, shapes, map(size_of, images)))

    def _read(self, logits: Array, shapes: Array, size: Size) -> Detections:
        spec = self._spec
        # DETR has an extra "no object" class; later models judge each class on its own.
        chances = softmax(logits, axis=1) if logits.shape[1] > spec.class_count else expit(logits)
        person = chances[:, spec.people].max(axis=1)
        ball = chances[:, spec.balls].max(axis=1, initial=0)
        centres, halves = shapes[:, :2], shapes[:, 2:] / 2
        boxes = np.hstack([centres - halves, centres + halves]) * np.tile(size, 2)
        classes = np.take(spec.people_classes or [0], chances[:, spec.people].argmax(axis=1), mode="clip")
        found = Detections(boxes, np.maximum(person, ball).astype(float), ball > person, classes=classes)
        return found[found.scores >= MIN_SCORE]


def _alike_in_size(images: Iterable[Image], most: int) -> Iterator[list[Image]]:
    """Runs of pictures that can be stretched to one size unnoticed. Padding would need a mask."""
    batch: list[Image] = []
    for image in images:
        if batch and not np.allclose(size_of(image), size_of(batch[0]), rtol=_STRETCH):
            yield batch
            batch = []
        batch.append(image)
        if len(batch) == most:
            yield batch
            batch = []
    if batch:
        yield batch


def _load(name: str, device: str, *, quantised: bool, exact: bool) -> tuple[ModelSpec, Forward]:
    if device != "cpu":
        from counterplay.trackers.detectors.hub_torch import TorchModel

        model = TorchModel(name, device, half=not exact and device.startswith("cuda"))
        return model.spec, model.forward

    folder = cache_folder() / "onnx" / (_cache_key(name) + _QUANTISED_SUFFIX * quantised)
    if not os.path.lexists(folder / _SPEC):
        check_extra("detectors", f"The detector {name}")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise DetectorError(
            f"Cannot keep converted models in {folder.parent}: {error.strerror}. "
            "Set COUNTERPLAY_CACHE to a folder that you can write to."
        ) from error
    with FileLock(f"{folder}.lock"):
        if not (folder / _SPEC).exists():
            with imports_explained():
                from counterplay.trackers.detectors.hub_torch import ExportFailed, TorchModel

            model = TorchModel(name, device="cpu")
            log.info("Converting %s for ONNX Runtime. This happens once.", name)
            folder.mkdir(exist_ok=True)
            try:
                with updated_folder(folder, by="conversion") as draft:
                    model.export(draft / _GRAPH, fused=quantised)
                    if quantised:
                        from counterplay.trackers.detectors.quantisation import quantise_backbone

                        quantise_backbone(draft / _GRAPH, model.spec)
                    (draft / _SPEC).write_text(json.dumps(asdict(model.spec)))
            except ExportFailed as error:
                log.warning("%s does not convert to ONNX (%s). Running it with torch instead.", name, error)
                return model.spec, model.forward
    require("onnxruntime")  # or the copy would be blamed
    try:
        return ModelSpec(**json.loads((folder / _SPEC).read_text())), open_graph(folder / _GRAPH)
    except Exception as error:  # the runtime's errors share no base class
        raise DetectorError(
            f"The converted copy of {name} does not load ({type(error).__name__}). "
            f"Delete {folder}, and it is made again."
        ) from error


def _cache_key(name: str) -> str:
    """A hub model is known by its name; a folder by its files, so that retraining converts it again."""
    identity = [name]
    if Path(name).is_dir():
        files = sorted(path for path in Path(name).resolve().iterdir() if path.is_file())
        identity = [f"{path}:{path.stat().st_size}:{path.stat().st_mtime_ns}" for path in files]
    return hashlib.sha256("\n".join(identity).encode()).hexdigest()[:16]
