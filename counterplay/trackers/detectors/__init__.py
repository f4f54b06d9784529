"""Choosing and loading a detector."""

import logging
from collections.abc import Callable
from fnmatch import fnmatchcase
from pathlib import Path

from counterplay.core.errors import DetectorError
from counterplay.core.installation import InstallError
from counterplay.trackers.detectors.base import Detections, Detector, ObjectClass
from counterplay.trackers.detectors.frame_network import PACKAGED_NAME, FrameNetwork
from counterplay.trackers.detectors.hub import HubDetector
from counterplay.trackers.detectors.yolo import YoloDetector

__all__ = ["Detections", "Detector", "ObjectClass", "load_detector"]

log = logging.getLogger(__name__)


def load_detector(name: str | Path | Detector | None = None, *, device: str | None = None) -> Detector:
    """Load a detector of people and balls.

    Args:
        name: By default `"counterplay"`, the packaged network, which runs on the CPU. Otherwise a fine-tuned
            copy of it (`*.onnx`), Ultralytics weights (`*.pt`), or the hub name or folder of a transformers
            detector. On a CPU the last runs through ONNX Runtime, if it converts.
        device: Such as `"cpu"` or `"cuda:1"`. By default it is the first GPU that works, if any. On a GPU,
            a transformers model takes batches of 8 in half precision.

    Returns:
        A `Detector`.

    Example:
        ```python
        found = load_detector().detect(scene.frames[0])
        ```
    """
    if name is None or isinstance(name, str | Path):
        source = PACKAGED_NAME if name is None else str(name)
        # A new detector is a `NamedDetector` in a file of its own, and an entry here. The first match counts.
        loaders: dict[str, Callable[..., Detector]] = {
            PACKAGED_NAME: FrameNetwork,
            "*.onnx": FrameNetwork,
            "*.pt": YoloDetector,
            "*": HubDetector,
        }
        load = next(loader for pattern, loader in loaders.items() if fnmatchcase(source, pattern))
        return load(source, device=device)
    if device is not None:
        raise DetectorError(f"The detector {name.name} is loaded already. Give its name, or no device.")
    return name


def load_recorded_detector(name: str | None) -> Detector:
    """The detector that a scene records. A `.pt` file can run code, so a scene cannot choose one."""
    if name is not None and name.endswith(".pt"):
        reason = "Such weights are loaded only when named with `detector=`, so the default detector is used."
        log.warning("The scene was tracked with %s. %s", name, reason)
        return load_detector()
    try:
        return load_detector(name)
    except InstallError as error:
        log.warning("The scene was tracked with %s, but is scored with the default detector. %s", name, error)
        return load_detector()
