"""Playing areas, cameras calibrated on them, and positions in metres."""

from counterplay.courts.calibration.cameras import Calibration
from counterplay.courts.catalogue import court_named
from counterplay.courts.flight import Flight, flights, grounded, point_above
from counterplay.courts.model import Court
from counterplay.courts.storage import calibration_of

__all__ = [
    "Calibration",
    "Court",
    "Flight",
    "calibration_of",
    "court_named",
    "flights",
    "grounded",
    "point_above",
]
