"""The camera's motion, and the ground plane as estimated without a calibration."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import least_squares

from counterplay.core.arrays import Array, Boxes, Size
from counterplay.core.boxes import feet, heights
from counterplay.core.pictures import projected, translation

Frames = int | Array


@dataclass(frozen=True)
class CameraConfig:
    """Focal lengths and pans are in picture widths."""

    usual_focal: float = 1.4  # a main camera's, for when it does not pan enough to tell
    least_focal: float = 0.7
    most_focal: float = 4.0
    least_pan: float = 0.05
    horizon_heights: float = 0.8  # picture heights from the players up to the usual horizon
    height_error_share: float = 0.08  # of a box
    level_pull: float = 2  # towards a level horizon
    horizon_pull: float = 0.25  # towards the usual one
    least_depth_ratio: float = 1.5  # of a step across to a step away from the camera, on screen


_CONFIG = CameraConfig()


@dataclass(frozen=True, eq=False)
class Camera:
    """A camera that pans and zooms about a fixed point."""

    size: Size
    #: (frames, 3, 3): from each frame's pixels to those of one reference frame.
    to_reference: Array

    @classmethod
    def fixed(cls, size: Size, frames: int) -> "Camera":
        return cls(size, np.tile(np.eye(3), (frames, 1, 1)))

    @cached_property
    def from_reference(self) -> Array:
        return np.linalg.inv(self.to_reference)

    def between(self, source: Frames, target: Frames) -> Array:
        return self.from_reference[target] @ self.to_reference[source]

    def carry(self, boxes: Boxes, source: Frames, target: Frames) -> Boxes:
        """Where boxes would be in frame `target` if they stood still from frame `source`."""
        homography = self.between(source, target)
        centres, halves = (boxes[..., :2] + boxes[..., 2:]) / 2, (boxes[..., 2:] - boxes[..., :2]) / 2
        moved = projected(homography, centres)
        zoom = np.linalg.norm(projected(homography, centres + np.array([0, 1])) - moved, axis=-1)
        return np.concatenate([moved - halves * zoom[..., None], moved + halves * zoom[..., None]], axis=-1)

    @cached_property
    def focal_length(self) -> float:
        """In the reference frame's pixels: the length at which each homography is a pure rotation."""
        centring = translation(-self.size[0] / 2, -self.size[1] / 2)
        turns = centring @ self.from_reference @ np.linalg.inv(centring)
        turns /= turns[:, 2:, 2:]
        # A rotation's rows are at right angles, which gives shift + f² · keystone = 0 across and down.
        shifts, keystones = turns[:, :2, 2], np.einsum("nij,nj->ni", turns[:, :2, :2], turns[:, 2, :2])
        side = max(self.size)
        if np.abs(shifts).max() < _CONFIG.least_pan * side:
            return _CONFIG.usual_focal * side
        inverse_square = -(shifts * keystones).sum() / (shifts**2).sum()
        limits = 1 / _CONFIG.most_focal**2, 1 / _CONFIG.least_focal**2
        return float(np.clip(inverse_square * side**2, *limits) ** -0.5 * side)

    def travel(self, source: int, target: int) -> float:
        """How far the picture's corners move between two frames, in pixels."""
        corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * self.size
        moved = projected(self.between(source, target), corners)
        return float(np.linalg.norm(moved - corners, axis=1).mean())


@dataclass(frozen=True, eq=False)
class Ground:
    """The ground plane, found from people's sizes alone, and measured in body heights.

    A person's height in the picture is linear in the position of their feet, and nil at the horizon. That
    fixes the plane up to the focal length: straight runs at constant speed are right, and depth is
    approximate. The first coordinate runs to the right, the second away from the camera.
    """

    camera: Camera
    #: (a, b, c): someone at (x, y) in the reference frame is a·x + b·y + c pixels tall.
    height_plane: Array

    @classmethod
    def fit(cls, camera: Camera, frames: Array, boxes: Boxes) -> "Ground":
        """Fit to pixel boxes of whole, upright people. One person in one spot is enough."""
        terms = np.einsum("nij,nj->ni", _height_maps(camera)[frames], _homogeneous(feet(boxes)))
        measured = heights(boxes)
        typical = np.median(measured / terms[:, 2])
        centre = np.median(terms[:, :2] / terms[:, 2:], axis=0)
        usual_slope = typical / (_CONFIG.horizon_heights * camera.size[1])

        def plane(values: Array) -> Array:
            slopes = values[:2] * usual_slope
            return np.array([*slopes, values[2] * typical - slopes @ centre])

        def residuals(values: Array) -> Array:
            errors = (terms @ plane(values) / measured - 1) / _CONFIG.height_error_share
            robust = np.sign(errors) * np.sqrt(np.log1p(errors**2) / len(errors))
            # A level horizon above the picture decides what the boxes leave open.
            return np.append(robust, [values[0] * _CONFIG.level_pull, (values[1] - 1) * _CONFIG.horizon_pull])

        bounds = ([-1, 0.15, 0.3], [1, 8, 3])
        return cls(camera, plane(least_squares(residuals, [0, 1, 1], bounds=bounds).x))

    def body_height(self, frames: Frames, points: Array) -> Array:
        """The height in pixels of a typical person with their feet at `points`; not positive in the sky."""
        return (self.height_plane_at(frames) * _homogeneous(points)).sum(axis=-1)

    def height_plane_at(self, frames: Frames) -> Array:
        return self.height_plane @ self._height_maps[frames]

    def locate(self, frames: Frames, points: Array) -> Array:
        """Pixels to the ground."""
        return projected(self._to_ground[frames], points)

    def project(self, frames: Frames, places: Array) -> Array:
        """The ground to pixels."""
        return projected(np.linalg.inv(self._to_ground[frames]), places)

    @cached_property
    def _height_maps(self) -> Array:
        return _height_maps(self.camera)

    @cached_property
    def _to_ground(self) -> Array:
        width, height = self.camera.size
        central = self.height_plane @ [width / 2, height / 2, 1]
        # Even from straight above, a step away from the camera is no longer on screen than a step across.
        focal = max(self.camera.focal_length, _CONFIG.least_depth_ratio * central / self.height_plane[1])
        return np.array([[1, 0, -width / 2], [0, 0, focal], self.height_plane]) @ self.camera.to_reference


def _homogeneous(points: Array) -> Array:
    return np.concatenate([points, np.ones_like(points[..., :1])], axis=-1)


def _height_maps(camera: Camera) -> Array:
    """The homographies to the reference, scaled so that `height_plane @ map` is each frame's own plane."""
    unit = camera.to_reference / np.cbrt(np.linalg.det(camera.to_reference))[:, None, None]
    return unit / np.sqrt(np.abs(np.linalg.det(unit[:, :2, :2])))[:, None, None]
