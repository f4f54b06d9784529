"""The rules in which one video task differs from another."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from counterplay.core.arrays import Array
from counterplay.core.box_tables import BoxTable
from counterplay.evaluate.box_reading import BoxReader
from counterplay.evaluate.clip_pair import ClipPair
from counterplay.io.svi.splits import SplitClip
from counterplay.io.svi.tasks import Task
from counterplay.metrics.embedder import Embedder


@dataclass(frozen=True)
class BatchScores:
    """The box metrics of some clips, before the protocol says how a failure counts."""

    columns: dict[str, Array]
    #: By the clip's place in the batch.
    failures: dict[int, str]
    last_frame: int
    #: The clips whose reference boxes were not all counted.
    cut: list[str]
    #: The clip, the frame and the IoU of each frame that has an item, if every frame is scored.
    frames: tuple[Array, Array, Array] = (np.zeros(0, int), np.zeros(0, int), np.zeros(0))


class VideoRules(ABC):
    task: Task
    #: What `metrics=` takes for this task, besides those of every video task.
    own_metrics: tuple[str, ...]

    @abstractmethod
    def score_batch(self, clips: Sequence[SplitClip], predicted: BoxTable, reader: BoxReader) -> BatchScores:
        """The box metrics of these clips."""

    @abstractmethod
    def similarity(self, pair: ClipPair, embedder: Embedder, in_place: bool) -> dict[str, float]:
        """One clip's feature similarity, by the benchmark's CSV columns."""
