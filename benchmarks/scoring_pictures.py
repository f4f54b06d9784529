"""The pictures of the scoring and fine-tuning tutorials. Give the folder in which both were followed."""

import sys
from pathlib import Path

import imageio.v3 as iio
import numpy as np

from counterplay import Scene
from counterplay.io.video import read_clip
from counterplay.overlays.drawing import INK, WHAT_IF, draw_box, draw_label

IMAGES = Path(__file__).parents[1] / "docs" / "images"


def baselines(folder: Path) -> np.ndarray:
    """The last frame of each video, cropped to the boxes that it was asked to follow."""
    scene = Scene(folder / "reference" / "part0")
    last = scene.tracks.at(scene.frame_count - 1)
    boxes = last.pixels(scene.size)[np.isin(last.id, scene.players)]
    top, bottom = max(0, int(boxes[:, 1].min()) - 30), int(boxes[:, 3].max()) + 15
    frames = {
        "ceiling": scene.frames[-1],
        "cutout": read_clip(folder / "videos" / "part0" / "generated.mp4").frames[-1],
        "frozen": scene.frames[0],
    }
    rows = []
    for name, frame in frames.items():
        picture = np.array(frame)
        for box in boxes:
            draw_box(picture, box, WHAT_IF)
        rows.append(picture[top:bottom])
        draw_label(rows[-1], name, np.zeros(2), INK, points=18)
    return np.vstack(rows)


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    iio.imwrite(IMAGES / "baselines.jpg", baselines(folder), quality=78)
    iio.imwrite(IMAGES / "toy.jpg", iio.imread(folder / "toy" / "toy.png"), quality=75)
