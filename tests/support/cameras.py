"""Aiming an imagined camera, without the product's own geometry."""

import numpy as np


def rotation_towards(ahead):
    """Of a camera that looks this way, with a level horizon. The rows are right, down and ahead."""
    right = np.cross(ahead, [0, 0, 1])
    axes = np.array([right, np.cross(ahead, right), ahead])
    return axes / np.linalg.norm(axes, axis=1, keepdims=True)
