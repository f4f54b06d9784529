"""ATI: a job file, and x, y and visibility as (players, 121, 1, 3) in an .npz saved by torch."""

import io
from pathlib import Path

import numpy as np
import yaml

from counterplay.conditioning.exports.base import FIRST_FRAME, Export, ExportFormat

_FRAMES, _SAMPLES = 81, 121
#: It divides all three channels by this, visibility included.
_QUANTISATION = 8


def _write(export: Export, draft: Path, home: Path) -> None:
    import torch

    # Frame k reads sample floor(1.5 k), so that sample holds frame k itself. The unread ones lie between.
    frames = np.arange(_FRAMES)
    points, visible = export.points(np.interp(np.arange(_SAMPLES), frames * 3 // 2, frames))
    samples = np.dstack([points, visible]).transpose(1, 0, 2)[:, :, None]
    archive = io.BytesIO()
    np.savez_compressed(archive, array=np.ascontiguousarray(_QUANTISATION * samples, np.float32))
    torch.save(archive.getvalue(), draft / "tracks.pth")
    job = {"image": str(home / FIRST_FRAME), "text": export.prompt, "track": str(home / "tracks.pth")}
    (draft / "job.yaml").write_text(yaml.safe_dump([job]), encoding="utf-8")


METHOD = ExportFormat(size=None, frames=_FRAMES, fps=16, write=_write, needs_torch=True)
