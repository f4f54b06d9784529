"""Feature similarity, by the rules of SVI-Bench: do generated players look like the real ones?

Boxes are fractions of the real clip's picture, and the keys of a result are the benchmark's CSV columns.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from counterplay.core.arrays import Array, Boxes, Image
from counterplay.core.boxes import iou
from counterplay.core.errors import ScoringError
from counterplay.core.pictures import size_of
from counterplay.core.tracks import Tracks
from counterplay.metrics.embedder import Embedder
from counterplay.metrics.pairing import PAIRING_IOU
from counterplay.metrics.video_miou import FRAMES

Frames = Sequence[Image] | Array
#: A real crop and a generated one; None where there is no valid crop.
_Pair = tuple[Image | None, Image | None]

_LEAST_SIDE = 10


@dataclass(frozen=True)
class VideoPair:
    """The two videos, and how a protocol crops and averages them."""

    real: Frames
    generated: Frames
    strict: bool
    to_generated: Callable[[Boxes], Boxes] | None = None

    def real_crop(self, frame: int, box: Boxes) -> Image | None:
        return _crop(self.real[frame], box, _LEAST_SIDE)

    def generated_crop(self, frame: int, box: Boxes | None) -> Image | None:
        if box is None or frame >= len(self.generated):
            return None
        placed = self.to_generated(np.array([box]))[0] if self.to_generated else box
        # Under `strict` the real clip alone decides what is large enough, whatever the generator's size.
        return _crop(self.generated[frame], placed, 1 if self.strict else _LEAST_SIDE)

    def mean(self, key: str, crops: list[_Pair], vectors: Mapping[int, Array]) -> dict[str, float]:
        """The mean cosine, with 0 for each miss."""
        cosines = np.array([vectors[id(real)] @ vectors[id(made)] for real, made in _whole(crops)])
        if not self.strict:
            return {key: float(cosines.sum()) / max(len(crops), 1)}
        count = sum(real is not None for real, _ in crops)
        return {key: float(cosines.clip(0, 1).sum()) / count} if count else {}


def t7_similarity(
    embedder: Embedder,
    videos: VideoPair,
    reference: Tracks,
    predicted: Tracks,
    *,
    pairs: Mapping[int, int] | None = None,
    gt_box: bool = False,
) -> dict[str, float]:
    """Compare each reference box's crop with the generated crop at its predicted box.

    `strict` needs `pairs`, from reference id to predicted id, and leaves out a mean that has nothing to
    average. `gt_box` adds the mode that crops both videos at the reference box.
    """
    if videos.strict and pairs is None:
        raise ValueError("the strict protocol needs pairs")
    frames = min(FRAMES, len(videos.real))
    if not videos.strict:
        frames = min(frames, len(videos.generated))
        reference, pairs = reference[np.isin(reference.id, reference.at(0).id)], None

    tracked: list[_Pair] = []
    in_place: list[_Pair] = []
    detected = []
    for frame in range(frames):
        candidates = _boxes_by_id(predicted.at(frame)) if frame < len(videos.generated) else {}
        for track_id, box in _boxes_by_id(reference.at(frame)).items():
            if pairs is None:
                partner = _best_overlap(box, list(candidates.values()))
            else:
                partner = candidates.get(pairs[track_id]) if track_id in pairs else None
            detected.append(partner is not None)
            real = videos.real_crop(frame, box)
            tracked.append((real, videos.generated_crop(frame, partner)))
            if gt_box:
                in_place.append((real, videos.generated_crop(frame, box)))
    if not videos.strict:
        in_place = _whole(in_place)

    vectors = _embedded(embedder, tracked + in_place)
    result = {
        **videos.mean("iou_gated_siglip_mean", tracked, vectors),
        "detection_rate": fmean(detected or [0]),
        "iou_gated_num_pairs": len(_whole(tracked)),
        "num_frames": frames,
    }
    if gt_box:
        result |= videos.mean("gt_box_siglip_mean", in_place, vectors)
        result["gt_box_num_pairs"] = len(_whole(in_place))
    return result


def t8_similarity(
    embedder: Embedder,
    videos: VideoPair,
    end_boxes: Sequence[Boxes],
    matched: Sequence[Boxes | None],
    last_frame: int,
) -> dict[str, float]:
    """Compare each target's crop in `last_frame` with the generated crop at the box `matched` to it.

    `strict` leaves out `siglip_sim` where every target is too small in the real clip.
    """
    if last_frame >= len(videos.real):
        raise ScoringError(f"The real clip has no frame {last_frame}. Give the benchmark's whole clip.")

    crops: list[_Pair] = []
    overlaps = []
    for end, box in zip(end_boxes, matched, strict=True):
        real, generated = videos.real_crop(last_frame, end), videos.generated_crop(last_frame, box)
        crops.append((real, generated))
        seen = last_frame < len(videos.generated) if videos.strict else _whole([(real, generated)])
        if box is not None and seen:
            overlaps.append(float(iou(np.asarray(end), np.asarray(box))))
    return {
        **videos.mean("siglip_sim", crops, _embedded(embedder, crops)),
        "last_frame_miou": sum(overlaps) / len(crops),
        "detection_rate": len(overlaps) / len(crops),
        "num_gt_players": len(crops),
        "num_matched": len(overlaps),
    }


def _boxes_by_id(tracks: Tracks) -> dict[int, Boxes]:
    return dict(zip(tracks.id.tolist(), tracks.box, strict=True))


def _best_overlap(box: Boxes, candidates: list[Boxes]) -> Boxes | None:
    overlaps = iou(box, np.reshape(candidates, (-1, 4)))
    return candidates[overlaps.argmax()] if overlaps.max(initial=0) >= PAIRING_IOU else None


def _crop(picture: Image, box: Boxes, least_side: int) -> Image | None:
    size = np.tile(size_of(picture), 2)
    left, top, right, bottom = np.clip(box * size, 0, size).astype(int)
    return picture[top:bottom, left:right] if min(right - left, bottom - top) >= least_side else None


def _whole(crops: list[_Pair]) -> list[_Pair]:
    return [(real, made) for real, made in crops if real is not None and made is not None]


def _embedded(embedder: Embedder, crops: list[_Pair]) -> dict[int, Array]:
    """The vectors of whole pairs by the `id` of each crop, so that the two modes share the real ones."""
    distinct = {id(crop): crop for pair in _whole(crops) for crop in pair if crop is not None}
    return dict(zip(distinct, embedder.embed(list(distinct.values())), strict=True)) if distinct else {}
