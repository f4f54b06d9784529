"""Finding and following players, and painting them out."""

from counterplay.trackers.association.relinking import join_tracks
from counterplay.trackers.detectors import Detections, Detector, ObjectClass, load_detector

__all__ = ["Detections", "Detector", "ObjectClass", "join_tracks", "load_detector"]
