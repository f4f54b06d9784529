"""MagicMotion: masks in the first frame, then boxes, or for goals sparse boxes; and a job file."""

import csv
from colorsys import hsv_to_rgb
from fractions import Fraction
from functools import partial
from itertools import chain
from pathlib import Path

import cv2
import numpy as np

from counterplay.conditioning.exports.base import CRISP, FIRST_FRAME, Export, ExportFormat
from counterplay.core.arrays import Array, Image
from counterplay.core.boxes import window
from counterplay.io.video import write_video

#: The frames that its own sparse example keeps.
_SPARSE = (1, 48)


def _write(export: Export, draft: Path, home: Path) -> None:
    colours = _colours(len(export.players))
    boxes = (
        picture if frame in _SPARSE or not export.inputs.goals else np.zeros_like(picture)
        for frame, picture in enumerate(export.outlines(0, colours, min(export.size) // 100), start=1)
    )
    frames = chain([_masks(export, colours)], boxes)
    write_video(draft / "trajectory.mp4", frames, Fraction(METHOD.fps), crf=CRISP)
    job = {
        "validation_prompt": export.prompt,
        "validation_images": home / FIRST_FRAME,
        "validation_trajectory_maps": home / "trajectory.mp4",
        "output_path": home / "generated.mp4",
        "controlnet_weights": 1.0,
        "seed": 0,
    }
    with (draft / "job.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([job.keys(), job.values()])


def _colours(count: int) -> Array:
    """Evenly round the hues, and every other one darker."""
    shares = [hsv_to_rgb(index / count, 1, 0.6 if index % 2 else 1) for index in range(count)]
    return np.rint(np.multiply(shares, 255)).astype(np.uint8)


def _masks(export: Export, colours: Array) -> Image:
    scene = export.scene
    matte, picture = scene.mattes[0], np.zeros_like(scene.frames[0])
    for player, colour in zip(export.players, colours, strict=True):
        body = matte.body(player)
        if not body.any():  # hidden, or too like the ground: what is free of the box stands in
            box = window(scene.tracks.of(player).pixels(scene.size)[0], scene.size)
            body[box] = ~matte.bodies(box)
        picture[body] = colour
    return export.fitted(picture, partial(cv2.resize, interpolation=cv2.INTER_NEAREST_EXACT))


METHOD = ExportFormat(size=(720, 480), frames=49, fps=8, write=_write)
