"""Wan-Move: points in pixels, (1, 81, players, 2), and when each is in view, (1, 81, players)."""

from pathlib import Path

import numpy as np

from counterplay.conditioning.exports.base import Export, ExportFormat


def _write(export: Export, draft: Path, home: Path) -> None:
    points, visible = export.points(np.arange(METHOD.frames))
    np.save(draft / "play_tracks.npy", np.ascontiguousarray(points[None], np.float32))
    np.save(draft / "play_visibility.npy", visible[None])


METHOD = ExportFormat(size=(832, 480), frames=81, fps=16, write=_write)
