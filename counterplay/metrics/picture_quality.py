"""How closely a video's pixels match the real clip's, for the players and for the rest."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from counterplay.core.arrays import Array, Image
from counterplay.core.pictures import boxes_mask, size_of
from counterplay.core.tracks import Tracks
from counterplay.metrics.perceptual import Lpips

#: Decibels: what identical pictures score.
PSNR_CAP = 60.0
#: SSIM as Wang et al. (2004) define it, and the radius of its Gaussian window in pixels.
_SSIM = {"gaussian_weights": True, "use_sample_covariance": False, "data_range": 255, "channel_axis": 2}
_RADIUS = 5


@dataclass(frozen=True)
class _PixelMetric:
    #: A value for each pixel of two pictures.
    compare: Callable[[Image, Image], Array]
    #: From a region's mean of those to its score.
    score: Callable[[float], float]
    #: The pixels along the picture's edges that are left out.
    margin: int = 0


def picture_quality(
    real_frames: Array, generated_frames: Array, players: Tracks, *, lpips: Lpips | None = None
) -> dict[str, float]:
    """PSNR, SSIM and, given a model, LPIPS, in the boxes (`psnr_players`) and outside (`psnr_background`).

    Each is a mean over the frames in which the region has pixels; without any it has no key. A video that is
    shorter than the real clip has no value at all, and frames beyond the real clip's end are ignored.
    """
    if len(generated_frames) < len(real_frames):
        return {}
    measures = {
        "psnr": _PixelMetric(_squared_errors, _psnr),
        "ssim": _PixelMetric(_similarities, lambda mean: min(max(mean, 0.0), 1.0), margin=_RADIUS),
    }
    if lpips:
        measures["lpips"] = _PixelMetric(lpips.distances, lambda mean: min(mean, 1.0))

    scores = defaultdict(list)
    for frame, (real, generated) in enumerate(zip(real_frames, generated_frames, strict=False)):
        _check_alike(real, generated)
        width, height = size = size_of(real)
        inside = boxes_mask(players.at(frame).pixels(size), size)
        for name, measure in measures.items():
            values = measure.compare(real, generated)
            kept = np.s_[measure.margin : height - measure.margin, measure.margin : width - measure.margin]
            for region, mask in (("players", inside[kept]), ("background", ~inside[kept])):
                if mask.any():
                    mean = cv2.mean(values[kept], mask.view(np.uint8))[0]
                    scores[f"{name}_{region}"].append(measure.score(mean))
    return {key: float(np.mean(values)) for key, values in scores.items()}


def _check_alike(real: Image, generated: Image) -> None:
    if real.shape != generated.shape or not real.dtype == generated.dtype == np.uint8:
        raise ValueError(
            f"Both videos must be uint8 and of one size, not {real.dtype} {real.shape} "
            f"and {generated.dtype} {generated.shape}."
        )


def _squared_errors(real: Image, generated: Image) -> Array:
    return _channel_mean(np.square(cv2.absdiff(real, generated), dtype=np.float32))


def _psnr(mean_squared_error: float) -> float:
    if mean_squared_error == 0:
        return PSNR_CAP
    return float(np.clip(10 * np.log10(255**2 / mean_squared_error), 0, PSNR_CAP))


def _similarities(real: Image, generated: Image) -> Array:
    from skimage.metrics import structural_similarity

    if min(size_of(real)) <= 2 * _RADIUS:  # no pixel is beyond the margin
        return np.zeros(real.shape[:2])
    pair = real.astype(np.float32), generated.astype(np.float32)  # uint8 would go to float64, which is slower
    return _channel_mean(structural_similarity(*pair, full=True, **_SSIM)[1])


def _channel_mean(values: Array) -> Array:
    return (values[..., 0] + values[..., 1] + values[..., 2]) / 3
