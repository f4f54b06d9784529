"""Turning a converted detector's backbone into 8-bit integers, which run about 1.6 times faster."""

import logging
from pathlib import Path

import cv2
import numpy as np
import onnx
import onnxruntime
from onnxruntime import quantization

from counterplay.core.arrays import Array, Image
from counterplay.trackers.detectors.onnx_model import ModelSpec

_CALIBRATION_PICTURES = 4
_OPERATORS = ("Conv", "Add", "Relu", "MaxPool")


class _Pictures(quantization.CalibrationDataReader):
    def __init__(self, inputs: list[Array]) -> None:
        self._inputs = iter(inputs)

    def get_next(self) -> dict[str, Array] | None:
        return next(({"pixels": pixels} for pixels in self._inputs), None)


def quantise_backbone(graph: Path, spec: ModelSpec) -> None:
    """The transformer and the heads stay in floating point: in integers they stretch the boxes."""
    target, options = graph.with_stem("quantised"), onnxruntime.SessionOptions()
    options.log_severity_level = 3
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = str(target.with_name("folded.onnx"))
    onnxruntime.InferenceSession(str(graph), options, providers=["CPUExecutionProvider"])
    nodes = onnx.load(options.optimized_model_filepath).graph.node
    backbone = [node.name for node in nodes if "backbone" in node.name and node.op_type in _OPERATORS]
    root = logging.getLogger()
    handlers, level = root.handlers[:], root.level
    root.setLevel(logging.ERROR)  # the quantiser gives advice through the root logger, and so sets it up
    try:
        quantization.quantize_static(
            options.optimized_model_filepath,
            str(target),
            _Pictures([spec.normalised(picture) for picture in _calibration_pictures()]),
            per_channel=True,
            reduce_range=True,  # full-range weights overflow on processors without VNNI
            activation_type=quantization.QuantType.QUInt8,
            nodes_to_quantize=backbone,
        )
    finally:
        root.handlers[:] = handlers
        root.setLevel(level)
    target.replace(graph)


def _calibration_pictures() -> list[Image]:
    """Overlapping ellipses of every size, which have the statistics of photographs and need no download."""
    pictures = []
    for rng in map(np.random.default_rng, range(_CALIBRATION_PICTURES)):
        picture = np.zeros((384, 512, 3), np.uint8)
        for radius in np.sort(2 / np.sqrt(rng.uniform(1e-4, 1, 3000)))[::-1]:
            colour = np.clip(rng.uniform(0, 255) + rng.normal(0, 50, 3), 0, 255)
            centre = rng.uniform(0, 512), rng.uniform(0, 384)
            shape = centre, (2 * radius, 2 * radius * rng.uniform(0.3, 3)), rng.uniform(0, 180)
            cv2.ellipse(picture, shape, colour.tolist(), cv2.FILLED, cv2.LINE_AA)
        pictures.append(picture)
    return pictures
