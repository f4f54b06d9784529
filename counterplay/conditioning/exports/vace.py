"""VACE's "move anything": the real first frame is kept, and the rest is generated from a layout."""

from fractions import Fraction
from itertools import chain
from pathlib import Path

import numpy as np

from counterplay.conditioning.exports.base import CRISP, Export, ExportFormat
from counterplay.io.video import write_video

_BLACK, _WHITE = 0, 255


def _write(export: Export, draft: Path, home: Path) -> None:
    first, fps = export.first_frame, Fraction(METHOD.fps)
    # To VACE a colour means a class, not a person, so all keep its default.
    layout = export.outlines(_WHITE, np.full((len(export.players), 3), _BLACK), thickness=2)
    write_video(draft / "src_video.mp4", chain([first], layout), fps, crf=CRISP)
    mask = (np.full_like(first, _WHITE if frame else _BLACK) for frame in range(METHOD.frames))
    write_video(draft / "src_mask.mp4", mask, fps, crf=CRISP)


METHOD = ExportFormat(size=(832, 480), frames=81, fps=16, write=_write, takes_entrants=True)
