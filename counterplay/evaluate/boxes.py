"""A split's box metrics, from a tracker's files to the summary."""

import logging
import os
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from counterplay.core.arrays import Array
from counterplay.core.box_tables import BoxTable
from counterplay.core.boxes import LARGEST_FRACTION
from counterplay.core.errors import ScoringError
from counterplay.core.parallel import in_parallel
from counterplay.core.progress import steps
from counterplay.evaluate.box_reading import BoxReader, each_notice_once, without_a_broken_video
from counterplay.evaluate.video_rules import BatchScores, VideoRules
from counterplay.io.svi.splits import ClipSet, SplitClip, some_of
from counterplay.metrics.last_frame_miou import LAST_FRAME
from counterplay.metrics.pairing import Protocol
from counterplay.results.catalogue import TASKS
from counterplay.results.figures import spreads
from counterplay.results.runs import ClipResult, Status

log = logging.getLogger(__name__)

#: The strict protocol's name in a stored run. Its number rises whenever a rule changes.
STRICT = "strict-1"

#: Clips are scored in batches: large enough to share out NumPy's overhead, small enough to stay in the cache.
_BATCH_CLIPS, _BATCH_BYTES = 32, 2_000_000
_FOREIGN = (
    "is not in the benchmark's format, the only one that the official protocol reads by itself. Name its "
    "format with `box_format=` (for MOTChallenge: `box_format='mot', size=(W, H)`), or score it under strict."
)


@dataclass(frozen=True)
class BoxScores:
    #: Every clip of the split. The values are the benchmark's CSV columns.
    clips: dict[str, ClipResult]
    #: The keys of the benchmark's summary.json, and `missing`. Without a scored clip it has only counts.
    summary: dict[str, Any]
    #: T7: for each frame, the mean over clips of its items' mean IoU, or None if there is no item.
    iou_over_time: list[float | None]


class _Totals:
    """What the batches show of the split as a whole."""

    def __init__(self) -> None:
        self.last_frame = 0
        self.cut: list[str] = []
        self.foreign: list[Path] = []
        self.native = 0
        self._sums, self._counts = np.zeros(0), np.zeros(0)

    def add(self, batch: BatchScores, foreign: list[Path], native: int, counted: Array) -> None:
        self.last_frame = max(self.last_frame, batch.last_frame)
        self.cut += batch.cut
        self.foreign += foreign
        self.native += native
        clip, frame, overlap = batch.frames
        wanted = counted[clip] & (frame >= 0)
        sums = np.bincount(frame[wanted], overlap[wanted], minlength=len(self._sums))
        counts = np.bincount(frame[wanted], minlength=len(self._sums))
        more = (0, len(sums) - len(self._sums))
        self._sums, self._counts = np.pad(self._sums, more) + sums, np.pad(self._counts, more) + counts

    def iou_over_time(self) -> list[float | None]:
        pairs = zip(self._sums.tolist(), self._counts.tolist(), strict=True)
        return [total / count if count else None for total, count in pairs]


def score_boxes(
    rules: VideoRules,
    split: ClipSet,
    predictions: Mapping[str, Path],
    reader: BoxReader,
    failures: Mapping[str, str],
    generated: Collection[str] | None,
) -> BoxScores:
    """Score a tracker's box files, given by clip.

    `failures` are clips whose video could not be tracked, with the reason. `generated` are the clips that
    have a video: without a prediction such a clip is `failed`, and any other is `missing`. Where the videos
    are not known, `official` takes every clip to have one, and `strict` none.
    """
    protocol = reader.protocol
    check_ids(split, {*predictions, *failures})
    refuse_the_reference(split, predictions.values())
    paths = {clip: path for clip, path in predictions.items() if clip not in failures}
    if generated is None:
        generated = split.clips if protocol == "official" else ()

    def verdict(clip: str, failure: str | None) -> tuple[Status, str | None]:
        if clip in failures:
            return "failed", failures[clip]
        if clip not in paths:
            return "failed" if clip in generated else "missing", "There is no prediction."
        return "failed" if failure else "evaluated", failure

    def measure(clips: list[SplitClip]) -> tuple[BatchScores, list[Path], int]:
        clips = [without_a_broken_video(clip) if clip.id in failures else clip for clip in clips]
        files = [paths.get(clip.id) for clip in clips]
        predicted, errors = reader.predictions(files)
        batch = rules.score_batch(clips, predicted, reader)
        batch.failures.update({place: str(error) for place, error in errors.items()})
        readable = [None if place in errors else path for place, path in enumerate(files)]
        return batch, *(_foreign(predicted, readable) if reader.as_published else ([], 0))

    _keep_freed_memory()
    groups = _groups(split, paths)
    results: dict[str, ClipResult] = {}
    totals = _Totals()
    with each_notice_once():
        batches = steps(in_parallel(measure, groups), "Scoring boxes", len(groups))
        for clips, (batch, foreign, native) in zip(groups, batches, strict=True):
            rows = zip(*(column.tolist() for column in batch.columns.values()), strict=True)
            for place, (clip, row) in enumerate(zip(clips, rows, strict=True)):
                status, note = verdict(clip.id, batch.failures.get(place))
                # A clip with nothing to read was measured as an empty prediction, which scores 0.
                counts = status == "evaluated" or protocol == "strict"
                values = dict(zip(batch.columns, row, strict=True)) if counts else {}
                results[clip.id] = ClipResult(status, values, note=note)
            totals.add(batch, foreign, native, np.array([bool(results[clip.id].values) for clip in clips]))
    _give_notices(results, totals, protocol)
    ending = {} if rules.task.shows_tracks else {"last_frame": totals.last_frame}
    return BoxScores(results, _summary(split.task.name, results, protocol) | ending, totals.iou_over_time())


def refuse_the_reference(split: ClipSet, files: Iterable[Path]) -> None:
    """Raise if one of a method's files is a box file or a real clip of the split, under any name."""
    own = {
        _identity(path): path for clip in split.clips.values() for path in (clip.boxes, clip.video) if path
    }
    for path in files:
        if (identity := _identity(path)) and identity in own:
            raise ScoringError(
                f"{path} is the reference's own file {own[identity]}, which would be scored against itself. "
                "Give the folder of what your method made."
            )


def _identity(path: Path) -> tuple[int, int] | None:
    status = _status(path)
    return (status.st_dev, status.st_ino) if status and status.st_ino else None


def _status(path: Path) -> os.stat_result | None:
    try:
        return path.stat()
    except OSError:
        return None  # Reading it names the cause.


def check_ids(split: ClipSet, given: set[str]) -> None:
    strays = sorted(given - split.clips.keys())
    if len(strays) == len(given):
        raise ScoringError(
            f"No prediction is for a clip of the split {split.name}. Its ids are {some_of(split.clips)}; the "
            f"predictions' are {some_of(strays) or 'none'}. Name each file after its clip, or give `split=`."
        )
    if strays:
        log.warning("Not in the split %s, so not scored: %s.", split.name, some_of(strays))


def _groups(split: ClipSet, paths: Mapping[str, Path]) -> list[list[SplitClip]]:
    largest = max((status.st_size for path in paths.values() if (status := _status(path))), default=0)
    count = min(_BATCH_CLIPS, 1 + _BATCH_BYTES // max(largest, 1))
    clips = list(split.clips.values())
    return [clips[start : start + count] for start in range(0, len(clips), count)]


def _keep_freed_memory() -> None:
    # glibc gives memory back after every batch, and faulting it in again takes a third of the time. It keeps
    # as much as the largest block that it has seen freed. This one is never touched, so it costs nothing.
    np.empty(30_000_000, np.uint8)


def _foreign(predicted: BoxTable, paths: Sequence[Path | None]) -> tuple[list[Path], int]:
    """The files that the published reader made nonsense of (pixels, or text but no box), and how many
    others had a box."""
    rows = np.bincount(predicted.clip, minlength=predicted.clips)
    in_pixels = predicted.box[:, 3] > LARGEST_FRACTION
    foreign = 2 * np.bincount(predicted.clip[in_pixels], minlength=predicted.clips) > rows
    for clip in np.flatnonzero(rows == 0).tolist():
        if path := paths[clip]:
            foreign[clip] = bool(path.read_bytes().strip())
    files = [path for path, is_foreign in zip(paths, foreign, strict=True) if path and is_foreign]
    return files, int(predicted.any(~foreign[predicted.clip]).sum())


def _give_notices(results: Mapping[str, ClipResult], totals: _Totals, protocol: Protocol) -> None:
    if totals.foreign and not totals.native:
        raise ScoringError(f"{totals.foreign[0]} {_FOREIGN}")
    if totals.foreign:
        log.warning("%s %s Files like it: %d.", totals.foreign[0], _FOREIGN, len(totals.foreign))
    if totals.cut:
        log.warning(
            "Only frames 0 to %d are scored in %s, though the reference boxes go on. To score longer clips, "
            "give a reference with the real clips in clips/ and the boxes in bboxes/.",
            LAST_FRAME,
            some_of(totals.cut),
        )
    matched = [result.values["num_matched"] for result in results.values() if "num_matched" in result.values]
    if matched and not any(matched):
        log.warning(
            "No target has a box in frame %d, where it is scored: all are lost, or the videos end sooner.",
            totals.last_frame,
        )
    effect = "scored 0" if protocol == "strict" else "are left out of the means"
    for status, verb in (("failed", "failed"), ("missing", "are missing")):
        if clips := [clip for clip, result in results.items() if result.status == status]:
            first = f"{clips[0]}: {results[clips[0]].note}"
            log.warning("%d of %d clips %s, and %s. %s", len(clips), len(results), verb, effect, first)


def _summary(task: str, results: Mapping[str, ClipResult], protocol: Protocol) -> dict[str, Any]:
    counts = Counter(result.status for result in results.values())
    return {
        # The published scorer never sees a clip that has no video.
        "total_videos": len(results) - (counts["missing"] if protocol == "official" else 0),
        **{status: counts[status] for status in ("evaluated", "failed", "missing")},
        **spreads(results, TASKS[task].box_metrics),
    }
