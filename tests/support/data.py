"""What the benchmarks and the tests have in common."""

import os
from pathlib import Path

import cv2
import numpy as np

from counterplay import Scene, track_clip
from counterplay.core.boxes import heights
from counterplay.core.pictures import size_of
from counterplay.metrics import tracking_scores

#: Others' clips and box files, which the repository does not hold. docs/internals/benchmarks.md lists them.
DATA = Path(os.environ.get("COUNTERPLAY_DATA", Path(__file__).parents[3] / "shared" / "data"))
RUNS = Path(__file__).parents[2] / "runs"
DETR = "facebook/detr-resnet-50"


def clip_path(name):
    path = DATA / "clips" / f"{name}.mp4"
    if not path.exists():
        raise SystemExit(f"{path} is missing. Set COUNTERPLAY_DATA to the folder that holds clips/ and mot/.")
    return path


def nba_plays(split):
    """SportVU's, each as (steps, 11, 2) metres from a corner, 0.12 s apart. The ball comes first."""
    with np.load(DATA / "tracking" / f"sportvu_{split}.npz") as stored:
        return np.split(stored["xy_cm"] / 100, stored["lengths"].cumsum()[:-1])


def hota(truth, found):
    return 100 * tracking_scores(truth, found).hota


def psnr(squared_errors):
    return float(10 * np.log10(255**2 / np.mean(squared_errors)))


def tracked(clip, detector=None):
    """The clip's scene under runs/, made if it is not there yet. Delete runs/ to measure afresh."""
    folder = RUNS / "scenes" / clip.stem
    return Scene(folder) if (folder / "scene.json").exists() else track_clip(clip, folder, detector=detector)


def close_ups(frames, track, indices, height=140):
    """A strip of enlarged views that follow one track."""
    size = size_of(frames[0])
    reach = 1.4 * np.median(heights(track.pixels(size)))
    views = []
    for index in indices:
        box = track[np.array([np.abs(track.frame - index).argmin()])].pixels(size)[0]
        view = cv2.getRectSubPix(frames[index], (round(0.8 * reach), round(reach)), (box[:2] + box[2:]) / 2)
        views.append(cv2.resize(view, (round(0.8 * height), height), interpolation=cv2.INTER_CUBIC))
    return np.hstack(views)
