"""SVI-Bench's task T8: a few players must end at their goals, doing what a caption says."""

from collections.abc import Sequence

import numpy as np

from counterplay.core.box_tables import BoxTable
from counterplay.core.errors import VideoError
from counterplay.evaluate.box_reading import BoxReader, require_captions
from counterplay.evaluate.clip_pair import ClipPair
from counterplay.evaluate.video_rules import BatchScores
from counterplay.evaluate.video_scoring import VideoTask
from counterplay.io.svi.splits import SplitClip
from counterplay.io.svi.tasks import GOALS_TASK
from counterplay.metrics.embedder import Embedder
from counterplay.metrics.feature_similarity import t8_similarity
from counterplay.metrics.last_frame_miou import LAST_FRAME, last_frame_mious, match_targets


class GoalConditioned(VideoTask):
    task = GOALS_TASK
    own_metrics = ("goals",)

    def score_batch(self, clips: Sequence[SplitClip], predicted: BoxTable, reader: BoxReader) -> BatchScores:
        last_frames, cut = np.full(len(clips), LAST_FRAME), []
        if reader.protocol == "strict":
            reference = reader.references(clips)
            last_frames, cut = reference.last_frames, reference.cut
            require_captions(clips)
        columns, _ = last_frame_mious([one.targets for one in clips], predicted, reader.protocol, last_frames)
        aimless = np.flatnonzero(columns["num_gt_players"] == 0).tolist()
        failures = dict.fromkeys(aimless, "captions.json gives it no target with an end box.")
        return BatchScores(columns, failures, int(last_frames.max()), cut)

    def similarity(self, pair: ClipPair, embedder: Embedder, in_place: bool) -> dict[str, float]:
        if not (targets := [each for each in pair.clip.targets if each.is_scored]):
            return {}
        protocol, last = pair.reader.protocol, pair.last_frame
        if protocol == "official" and len(pair.generated) <= last:
            raise VideoError(f"{pair.video} has no frame {last}.")
        matched = match_targets(targets, pair.predicted, protocol, last)
        return t8_similarity(embedder, pair.videos, [target.end for target in targets], matched, last)


TASK = GoalConditioned()
