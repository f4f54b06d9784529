"""The processes that `accelerate launch` started, or this one alone."""

import atexit
from collections.abc import Callable, Sequence
from datetime import timedelta
from typing import TypeVar

from accelerate import PartialState
from accelerate.utils import gather_object

from counterplay.core.errors import BoxFileError, ScoringError, TrainingError, VideoError
from counterplay.core.progress import steps
from counterplay.io.svi.splits import SplitClip

Item = TypeVar("Item")
Result = TypeVar("Result")

# Some wait while others encode a data set or generate videos.
_PATIENCE = timedelta(days=1)
_MOST_EXPLAINED, _MOST_NAMED = 3, 200


def join_processes(*, on_cpu: bool) -> PartialState:
    """From then on, `PartialState()` is the same."""
    processes = PartialState(cpu=on_cpu, timeout=_PATIENCE)
    atexit.register(processes.destroy_process_group)
    return processes


def my_share(items: Sequence[Item]) -> Sequence[Item]:
    processes = PartialState()
    return items[processes.process_index :: processes.num_processes]


def shared_map(work: Callable[[Item], Result], items: Sequence[Item], label: str) -> list[Result]:
    """Each process does a share of the work, and all get every result, in order."""
    mine = [(index, work(items[index])) for index in steps(my_share(range(len(items))), label)]
    results = dict(gather_object(mine))
    return [results[index] for index in range(len(items))]


def each_clip(work: Callable[[SplitClip], Result], clips: Sequence[SplitClip], label: str) -> list[Result]:
    """`shared_map` over a data set, which names all its bad clips at once."""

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
