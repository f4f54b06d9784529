"""Going through a data set so that all its bad clips are named at once."""

from collections.abc import Callable, Sequence

from counterplay.core.errors import BoxFileError, ScoringError, TrainingError, VideoError
from counterplay.finetune.processes import Result, shared_map
from counterplay.io.svi.splits import SplitClip

_MOST_EXPLAINED, _MOST_NAMED = 3, 200


def each_clip(work: Callable[[SplitClip], Result], clips: Sequence[SplitClip], label: str) -> list[Result]:
    def result_or_error(clip: SplitClip) -> Result | TrainingError:
        try:
            return work(clip)
        except (BoxFileError, ScoringError, TrainingError, VideoError) as error:
            return TrainingError(str(error))
        except OSError as error:
            return TrainingError(f"Cannot read {error.filename}: {error.strerror}.")

    results = shared_map(result_or_error, clips, label)
    bad = [(clip.id, it) for clip, it in zip(clips, results, strict=True) if isinstance(it, TrainingError)]
    if bad:
        reasons = " ".join(f"[{clip}] {error}" for clip, error in bad[:_MOST_EXPLAINED])
        others = ", ".join(clip for clip, _ in bad[_MOST_EXPLAINED:_MOST_NAMED])
        raise TrainingError(
            f"{len(bad)} of {len(clips)} clips cannot be used. Mend them, or take them out of the split's "
            f"list. {reasons}" + (f" The next are {others}." if others else "")
        )
    return [result for result in results if not isinstance(result, TrainingError)]
