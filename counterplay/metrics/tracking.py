"""HOTA, MOTA and IDF1: how well predicted tracks find the reference's people and keep them apart."""

from dataclasses import dataclass

import numpy as np

from counterplay.core.arrays import Array
from counterplay.core.boxes import iou
from counterplay.core.tracks import Tracks


@dataclass(frozen=True)
class TrackingScores:
    """Fractions, of which 1 is best. Only MOTA can fall below 0.

    Example:
        `tracking_scores(truth, found).hota`
    """

    hota: float
    mota: float
    idf1: float
    id_switches: int


def tracking_scores(reference: Tracks, predicted: Tracks) -> TrackingScores:
    """Compute HOTA, MOTA and IDF1 with `trackers.eval`.

    Args:
        reference: The true boxes. Every row counts, so give `.players` to leave out others.
        predicted: The boxes that were found.

    Returns:
        `hota`, `mota`, `idf1` and `id_switches`. If either side is empty, all are 0.

    Example:
        ```python
        tracking_scores(read_boxes("truth.txt").players, read_boxes("found.txt")).hota
        ```
    """
    from trackers.eval import compute_clear_metrics, compute_hota_metrics, compute_identity_metrics

    frames = np.union1d(reference.frame, predicted.frame)
    real, found = _by_frame(reference, frames), _by_frame(predicted, frames)
    sequence = (
        [rows.id for rows in real],
        [rows.id for rows in found],
        [iou(these.box[:, None], those.box[None]) for these, those in zip(real, found, strict=True)],
    )
    clear = compute_clear_metrics(*sequence)
    return TrackingScores(
        hota=float(compute_hota_metrics(*sequence)["HOTA"]),
        mota=float(clear["MOTA"]),
        idf1=float(compute_identity_metrics(*sequence)["IDF1"]),
        id_switches=int(clear["IDSW"]),
    )


def _by_frame(tracks: Tracks, frames: Array) -> list[Tracks]:
    # Some trackers give one box two ids. The earlier row wins such a tie, so the more confident comes first.
    rows = tracks[np.lexsort((tracks.id, -tracks.confidence, tracks.frame))]
    starts, stops = (np.searchsorted(rows.frame, frames, side) for side in ("left", "right"))
    return [rows[start:stop] for start, stop in zip(starts, stops, strict=True)]
