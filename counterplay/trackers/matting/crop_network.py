"""The crop network: for the person in a box, a soft matte, the joints and a vector of their appearance."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from counterplay.core.arrays import Array, Boxes, Image
from counterplay.core.boxes import middles
from counterplay.core.pictures import zoomed
from counterplay.models.onnx_graphs import packaged_session
from counterplay.scene.mattes import Window

CROP_SIZE = (96, 128)
#: A box is scaled to fit these pixels of the crop.
_BOX_SIZE = (76, 100)
#: Pixels to a cell of the joints' heat maps, and of the mark that shows the network the box.
JOINT_STRIDE = 4
APPEARANCE_SIZE = 64
#: COCO's, in its order. Left and right are the person's own.
JOINTS = (
    "nose",
    *(
        f"{side}_{part}"
        for part in ("eye", "ear", "shoulder", "elbow", "wrist", "hip", "knee", "ankle")
        for side in ("left", "right")
    ),
)


def crop_placement(box: Boxes) -> tuple[float, Array]:
    """The scale and the shift that take a frame's pixels to the crop's."""
    scale = 1 / float(np.max((box[2:] - box[:2]) / _BOX_SIZE, initial=0.02))
    return scale, np.divide(CROP_SIZE, 2) - middles(box) * scale


def box_mark(box: Boxes) -> Array:
    """How much of each cell a box in the crop's pixels covers."""
    sides = []
    for axis, length in enumerate(CROP_SIZE):
        starts = np.arange(0, length, JOINT_STRIDE)
        covered = np.minimum(box[axis + 2], starts + JOINT_STRIDE) - np.maximum(box[axis], starts)
        sides.append(np.maximum(covered / JOINT_STRIDE, 0))
    return np.outer(sides[1], sides[0]).astype(np.float32)


@dataclass(frozen=True, eq=False)
class CloseUp:
    """What the network makes of one person."""

    #: The crop that it saw, and the person's opacity in it.
    crop: Image
    opacity: Array
    #: Logits, for each joint and cell.
    heat_maps: Array
    #: Of unit length. Its product with another is near 1 where both show the same person.
    appearance: Array
    #: As `crop_placement` gives them.
    scale: float
    shift: Array

    def matte_in(self, place: Window) -> Array:
        """The person's opacity, from 0 to 1, in a window of the frame."""
        rows, columns = place
        size = (columns.stop - columns.start, rows.stop - rows.start)
        if not all(size):
            return np.zeros(size[::-1], np.float32)
        return zoomed(
            self.opacity, 1 / self.scale, -self.shift / self.scale - (columns.start, rows.start), size
        )

    @property
    def joints(self) -> Array:
        """(17, 3): each of the `JOINTS` in the frame's pixels, and the network's trust in it, up to 1."""
        count, rows, columns = self.heat_maps.shape
        chances = softmax(self.heat_maps.reshape(count, -1), axis=1)
        cells = np.stack(np.meshgrid(np.arange(columns), np.arange(rows)), axis=-1).reshape(-1, 2)
        # Only round the peak, since a second one is the other leg.
        chances *= np.abs(cells - cells[chances.argmax(axis=1), None]).max(axis=2) <= 2
        trust = chances.sum(axis=1, keepdims=True)
        points = (chances @ cells / trust + 0.5) * JOINT_STRIDE
        return np.hstack([(points - self.shift) / self.scale, trust])


def close_ups(frame: Image, boxes: Boxes) -> list[CloseUp]:
    """One for each box, in pixels, round a person in an RGB frame."""
    if len(boxes) == 0:
        return []
    placements = list(map(crop_placement, boxes))
    crops = np.array([zoomed(frame, scale, shift, CROP_SIZE) for scale, shift in placements])
    marks = [
        box_mark(box * scale + np.tile(shift, 2))
        for box, (scale, shift) in zip(boxes, placements, strict=True)
    ]
    answers = packaged_session("crop_network").run(None, {"pictures": crops, "marks": np.array(marks)})
    return [
        CloseUp(*parts, *placement) for *parts, placement in zip(crops, *answers, placements, strict=True)
    ]
