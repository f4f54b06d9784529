"""Which players a play takes off their real boxes, and in which frames."""

import numpy as np
from scipy.ndimage import label

from counterplay.core.arrays import Mask
from counterplay.core.boxes import iou
from counterplay.core.tracks import Tracks
from counterplay.scene.folder import Scene

ChangedFrames = dict[int, Mask]

#: A stretch of changed boxes that never falls below this IoU is rounding, or another tracker's opinion.
_SAME_PLACE = 0.8


def changed_frames(scene: Scene, script: Tracks) -> ChangedFrames:
    """For each player whom the script changes or adds, the frames in which it does."""
    real, changed = scene.tracks.players, {}
    for player in sorted({*real.ids, *script.ids}):
        boxes = np.zeros((2, scene.frame_count, 4))
        for version, track in enumerate((real.of(player), script.of(player))):
            boxes[version, track.frame] = track.box
        differs = np.abs(boxes[0] - boxes[1]).max(axis=1) > 2e-5
        stretches = label(differs)[0]
        away = np.isin(stretches, stretches[differs & (iou(boxes[0], boxes[1]) < _SAME_PLACE)])
        if away.any():
            changed[player] = away
    return changed
