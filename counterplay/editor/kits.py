"""The colours that tell the teams apart in the page."""

import cv2
import numpy as np
from scipy.spatial.distance import cdist

from counterplay.overlays.drawing import Colour
from counterplay.overlays.previews import TEAM_COLOURS
from counterplay.scene.folder import Scene

_BOXES = 40
#: Where a box is looked at, as shares of its width and height.
_CHEST = np.array([(x, y) for x in np.linspace(0.35, 0.65, 5) for y in np.linspace(0.22, 0.42, 5)])
_BESIDE = np.array([(-0.3, 0.9), (1.3, 0.9)])
#: The distance in RGB within one shirt.
_ALIKE = 40
#: The least between two teams, in CIELAB. In RGB, dark red and dark green would seem alike.
_APART = 35


def kit_colours(scene: Scene) -> list[Colour]:
    """For teams 0 and 1, and for players in neither: the shirts' own, if those are easy to tell apart."""
    first, second = _shirt(scene, 0), _shirt(scene, 1)
    if first and second and _difference(first, second) > _APART:
        return [first, second, TEAM_COLOURS[None]]
    return [TEAM_COLOURS[team] for team in (0, 1, None)]


def _difference(first: Colour, second: Colour) -> float:
    one, other = cv2.cvtColor(np.array([[first, second]], np.float32) / 255, cv2.COLOR_RGB2Lab)[0]
    return float(np.linalg.norm(one - other))


def _shirt(scene: Scene, team: int) -> Colour | None:
    """The commonest colour on their chests that is not the ground's."""
    tracks = scene.tracks[np.isin(scene.tracks.id, [who for who, own in scene.teams.items() if own == team])]
    if not tracks:
        return None
    tracks = tracks[np.linspace(0, len(tracks) - 1, _BOXES).astype(int)]
    boxes = tracks.pixels(scene.size)[:, None]
    spots = boxes[..., :2] + np.vstack([_BESIDE, _CHEST]) * (boxes[..., 2:] - boxes[..., :2])
    xs, ys = np.moveaxis(spots.astype(int).clip(0, np.subtract(scene.size, 1)), -1, 0)
    seen = scene.frames[tracks.frame[:, None], ys, xs].astype(float)
    ground, chests = np.median(seen[:, : len(_BESIDE)], axis=(0, 1)), seen[:, len(_BESIDE) :].reshape(-1, 3)
    chests = chests[np.linalg.norm(chests - ground, axis=1) > _ALIKE]
    if not len(chests):
        return None
    alike = cdist(chests, chests) < _ALIKE
    red, green, blue = chests[alike[alike.sum(axis=1).argmax()]].mean(axis=0).round().astype(int).tolist()
    return red, green, blue
