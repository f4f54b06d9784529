"""SVI-Bench's task T7: a video must follow every player's box in every frame."""

from collections.abc import Sequence

import numpy as np

from counterplay.core.box_tables import BoxTable
from counterplay.evaluate.box_reading import BoxReader
from counterplay.evaluate.clip_pair import ClipPair
from counterplay.evaluate.video_rules import BatchScores
from counterplay.evaluate.video_scoring import VideoTask
from counterplay.io.svi.splits import SplitClip
from counterplay.io.svi.tasks import TRACKS_TASK
from counterplay.metrics.embedder import Embedder
from counterplay.metrics.feature_similarity import t7_similarity
from counterplay.metrics.video_miou import official_video_mious, pair_whole_tracks, strict_video_mious


class MotionConditioned(VideoTask):
    task = TRACKS_TASK
    own_metrics = ("tracking", "features_in_place")

    def score_batch(self, clips: Sequence[SplitClip], predicted: BoxTable, reader: BoxReader) -> BatchScores:
        reference, failures = reader.references(clips), {}
        if reader.protocol == "official":
            scores = official_video_mious(reference.boxes, predicted)
            unpaired = np.flatnonzero(scores.columns["num_tracks_matched"] == 0).tolist()
            failures = dict.fromkeys(unpaired, "No predicted box matches a reference box in frame 0.")
            failures |= {at: f"The reference is broken. {error}" for at, error in reference.errors.items()}
        else:
            within = predicted.frame <= reference.last_frames[predicted.clip]
            scores = strict_video_mious(reference.boxes, predicted.where(within))
        frames = scores.index.clip, scores.index.frame, scores.frame_iou
        return BatchScores(scores.columns, failures, int(reference.last_frames.max()), reference.cut, frames)

    def similarity(self, pair: ClipPair, embedder: Embedder, in_place: bool) -> dict[str, float]:
        videos, tracks = pair.videos, (pair.reference, pair.predicted)
        return t7_similarity(embedder, videos, *tracks, pairs=pair_whole_tracks(*tracks), gt_box=in_place)


TASK = MotionConditioned()
