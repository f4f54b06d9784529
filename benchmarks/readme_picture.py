"""The README's animation, from the output of `make demo`."""

from pathlib import Path

import imageio.v3 as iio
import numpy as np
from PIL import Image

from counterplay.core.pictures import shrunk
from counterplay.io.video import read_clip

ROOT = Path(__file__).parents[1]

if __name__ == "__main__":
    clip = read_clip(ROOT / "demo" / "compare.mp4")
    frames = [Image.fromarray(shrunk(frame, 760)) for frame in clip.frames[::2]]
    palette = frames[len(frames) // 2].quantize(64, Image.Quantize.FASTOCTREE)
    few_colours = [
        frame.quantize(palette=palette, dither=Image.Dither.NONE).convert("RGB") for frame in frames
    ]
    target = ROOT / "docs" / "images" / "demo.gif"
    target.parent.mkdir(exist_ok=True)
    iio.imwrite(target, np.stack(few_colours), duration=round(2000 / clip.fps), loop=0, optimize=True)
