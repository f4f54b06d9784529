"""Points off the ground: a ball, a body, and a ball's flight. The method is CourtSI's."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from counterplay.core.arrays import Array
from counterplay.core.camera import Frames
from counterplay.core.errors import CourtError
from counterplay.courts.calibration.cameras import Calibration

GRAVITY = np.array([0, 0, -9.81])


def point_above(
    calibration: Calibration, frames: Frames, pixels: ArrayLike, spots: ArrayLike, z: float | None = None
) -> Array:
    """Place points in 3D, from their pixels and the pixels of the ground under them.

    Args:
        calibration: The scene's.
        frames: The frame of the pixels, or of each.
        pixels: (..., 2): where the points are seen.
        spots: (..., 2): the pixels under them. One beside its point's ray counts as the nearest under it.
        z: The height of the spots in metres, if they are not on the floor.

    Returns:
        (..., 3) points in metres.

    Example:
        ```python
        ball = point_above(calibration, 40, (640, 200), (640, 420))
        ```
    """
    centres, rays = calibration.centres[frames], calibration.rays(frames, np.asarray(pixels))
    offsets = calibration.locate(frames, np.asarray(spots), z) - centres[..., :2]
    depths = (offsets * rays[..., :2]).sum(axis=-1) / (rays[..., :2] ** 2).sum(axis=-1)
    if not (depths > 0).all():
        raise CourtError(
            "A spot is above the horizon or not in its point's direction. Mark the ground under it."
        )
    return centres + depths[..., None] * rays


def grounded(calibration: Calibration, frame: int, body: ArrayLike, height: float = 0.0) -> Array:
    """Mend the depth of a mesh or skeleton that was estimated from one picture. No pixel changes.

    Args:
        calibration: The scene's.
        frame: The frame that shows the body.
        body: (n, 3) points, in the court's metres.
        height: How far above the floor its lowest point is, in metres.

    Returns:
        The points, slid along their rays until the lowest is at that height.

    Example:
        ```python
        joints = grounded(calibration, 40, joints)
        ```
    """
    centre = calibration.centres[frame]
    offsets = np.asarray(body, float) - centre
    wanted, lowest = calibration.court.floor + height - centre[2], offsets[:, 2].min()
    if not wanted * lowest > 0:
        raise CourtError(
            f"The body's lowest point cannot be {height:g} m above the floor: the camera would see it on the "
            "other side of the horizon. Give its points in the court's axes, with Z up."
        )
    return centre + offsets * wanted / lowest


@dataclass(frozen=True, eq=False)
class Flight:
    """Constant acceleration from one contact to the next. Make one with `through` or `seen`.

    Example:
        ```python
        flight = Flight.through([0, 0.5, 1], [(0, 0, 1), (3, 0, 2.2), (6, 0, 1)])
        flight.at(0.25)  # the ball's place after a quarter of a second
        ```
    """

    start: float
    """In seconds, as is `stop`."""
    stop: float
    position: Array
    """(3,) metres at the start, where it also has the `velocity`."""
    velocity: Array
    acceleration: Array
    miss: float
    """In metres: how far it passes from the worst of the points or rays that it was fitted to."""

    @classmethod
    def through(cls, times: ArrayLike, points: ArrayLike) -> "Flight":
        """From three or more (n, 3) points. The acceleration is fitted too, which takes in drag and spin."""
        times, points = _enough(times, points)
        elapsed = times - times.min()
        terms = np.column_stack([np.ones(len(times)), elapsed, elapsed**2 / 2])
        fit = np.linalg.lstsq(terms, points)[0]
        miss = float(np.linalg.norm(terms @ fit - points, axis=1).max())
        return cls(float(times.min()), float(times.max()), fit[0], fit[1], fit[2], miss)

    @classmethod
    def seen(cls, calibration: Calibration, frames: ArrayLike, pixels: ArrayLike, fps: float) -> "Flight":
        """From the ball's (n, 2) pixels alone, under gravity alone, which gives the scale.

        This method is ours, not CourtSI's. Drag biases the depth, so it does not suit a shuttlecock.
        """
        frames, pixels = _enough(frames, pixels)
        rows, elapsed = frames.astype(int), (frames - frames.min())[:, None] / fps
        rays = calibration.rays(rows, pixels)
        # Each takes an offset from the camera to its part across the ray.
        across = np.eye(3) - rays[:, :, None] * rays[:, None] / (rays**2).sum(axis=1)[:, None, None]
        terms = np.concatenate([across, across * elapsed[..., None]], axis=2)
        wanted = (across @ (calibration.centres[rows] - GRAVITY * elapsed**2 / 2)[..., None])[..., 0]
        fit, _, rank, _ = np.linalg.lstsq(terms.reshape(-1, 6), wanted.ravel())
        places = fit[:3] + fit[3:] * elapsed + GRAVITY * elapsed**2 / 2
        depths = ((places - calibration.centres[rows]) * rays).sum(axis=1)
        if rank < 6 or depths.min() <= 0:
            raise CourtError("These pixels are not those of a falling ball. Give those of one flight only.")
        miss = float(np.linalg.norm(terms @ fit - wanted, axis=1).max())
        return cls(float(frames.min() / fps), float(frames.max() / fps), fit[:3], fit[3:], GRAVITY, miss)

    def at(self, times: ArrayLike) -> Array:
        """The ball's (..., 3) places in metres at these seconds, as in `flight.at([0.25, 0.5])`."""
        elapsed = np.asarray(times, float)[..., None] - self.start
        return self.position + self.velocity * elapsed + self.acceleration * elapsed**2 / 2


def flights(times: ArrayLike, points: ArrayLike, contacts: Sequence[float]) -> list[Flight]:
    """Fit one flight from each contact to the next.

    Args:
        times: (n,) seconds.
        points: (n, 3) metres. A point marked at a contact belongs to the flights on both sides.
        contacts: When the ball was hit or bounced, in seconds.

    Returns:
        The flights, in order.

    Example:
        ```python
        serve, bounce = flights(times, points, contacts=[0.6])
        ```
    """
    times, points = _enough(times, points)
    edges = sorted({times.min(), *contacts, times.max()})
    spans = [(times >= start - 1e-9) & (times <= stop + 1e-9) for start, stop in pairwise(edges)]
    return [Flight.through(times[span], points[span]) for span in spans]


def _enough(times: ArrayLike, values: ArrayLike) -> tuple[Array, Array]:
    times, values = np.asarray(times, float), np.asarray(values, float)
    if len(times) != len(values) or not (np.isfinite(times).all() and np.isfinite(values).all()):
        raise CourtError("A flight needs one finite point for each finite time.")
    if len(set(times)) < 3:
        raise CourtError(
            f"A flight needs the ball at three different times or more, not only at {times.tolist()}."
        )
    return times, values
