import cv2
import numpy as np

from counterplay.trackers import Detections, ObjectClass
from counterplay.trackers.scanning.tiling import Tiler
from counterplay.trackers.scenery.surface import Surface

SIZE, GRASS = (2400, 800), (40, 140, 40)
#: The left edges of small far people.
PEOPLE = {100: ObjectClass.GOALKEEPER, 1195: ObjectClass.PLAYER, 2000: ObjectClass.OFFICIAL}
PEOPLE |= {2013: ObjectClass.PLAYER, 2026: ObjectClass.GOALKEEPER}


class ShirtReader:
    """A shirt's blue, in steps of 60, is its class."""

    name, pictures = "shirts", 0

    def detect(self, image):
        self.pictures += 1
        _, _, stats, centres = cv2.connectedComponentsWithStats((image[..., 0] > 220).view(np.uint8))
        boxes = np.hstack([stats[1:, :2], stats[1:, :2] + stats[1:, 2:4]]).astype(float)
        columns, rows = centres[1:].round().astype(int).T
        return Detections(boxes, np.full(len(boxes), 0.95), classes=np.rint(image[rows, columns, 2] / 60))


def test_classes_survive_the_merging_of_tiles():
    frames = np.full((1, *SIZE[::-1], 3), GRASS, np.uint8)
    for left, kind in PEOPLE.items():
        frames[0, 100:130, left : left + 10] = (255, 0, 60 * kind)
    outline = np.array([[0, 0], [SIZE[0], 0], SIZE, [0, SIZE[1]]], np.float32)
    tiler = Tiler(frames, Surface(SIZE, [outline], [np.array(GRASS)]), reader := ShirtReader(), probes=[0])
    [merged] = tiler.detect_whole([0])
    assert reader.pictures > 3  # the probe, the whole surface, and tiles
    assert merged.classes[merged.boxes[:, 0].argsort()].tolist() == list(PEOPLE.values())
