"""Sending a detector to a cluster's workers, and naming it in a stored run."""

from functools import partial
from pathlib import Path

import cv2

from counterplay.cluster.jobs import Reloadable
from counterplay.io.digests import digest_of
from counterplay.models.pretrained import instrument_name
from counterplay.trackers import Detector, load_detector
from counterplay.trackers.detectors.base import NamedDetector
from counterplay.trackers.revision import TRACKER_REVISION

#: What the tracker raises on a shot that it cannot make sense of.
TRACKER_ERRORS = (ArithmeticError, IndexError, ValueError, cv2.error)


def for_workers(detector: Detector) -> Reloadable[Detector]:
    """One of ours travels as its name, and any other as itself."""
    load = partial(load_detector, detector)
    if isinstance(detector, NamedDetector):
        load = partial(load_detector, detector.name, device=detector.requested_device)
    return Reloadable(detector, load, tracking_instruments)


def tracking_instruments(detector: Detector) -> dict[str, str]:
    name = instrument_name(detector.name)
    if Path(detector.name).is_file():
        name = f"{Path(detector.name).name}@{digest_of(Path(detector.name))[:12]}"
    precision = " (int8)" if getattr(detector, "is_quantised", False) else ""
    return {"detector": name + precision, "tracker": f"counterplay {TRACKER_REVISION}"}
