"""How much of DAVIS's published masks a scene removes."""

import zipfile

import cv2
import numpy as np

from tests.support.data import DATA


def davis_cover(scene):
    """The share of the published masks that is removed."""
    with zipfile.ZipFile(DATA / "clips" / "tennis_davis_masks.zip") as archive:
        names = sorted(name for name in archive.namelist() if name.endswith(".png"))
        masks = [
            cv2.imdecode(np.frombuffer(archive.read(name), np.uint8), cv2.IMREAD_GRAYSCALE) > 0
            for name in names
        ]
    removed = [scene.mattes[index].traces_of(scene.players) for index in range(len(masks))]
    return np.sum(np.logical_and(masks, removed)) / np.sum(masks), np.mean(removed)
