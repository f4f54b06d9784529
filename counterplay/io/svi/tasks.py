"""The benchmark's video tasks. Other code asks a `Task` what it needs, and never compares its name."""

from dataclasses import dataclass
from typing import Literal

from counterplay.core.errors import ScoringError

TaskName = Literal["t7", "t8"]


@dataclass(frozen=True)
class Task:
    #: As commands and stored files spell it.
    name: TaskName
    #: Whether every player's box is shown in every frame. If not, only the goals in captions.json are: the
    #: first and last box of a few players, with an instruction.
    shows_tracks: bool
    #: The sizes of its test splits. The last is scored by default.
    test_sizes: tuple[int, ...]
    #: Of the published training recipe.
    epochs: int
    #: What its data must be given as, for a message.
    layout: str

    @property
    def folder(self) -> str:
        """In a data set, above the sports."""
        return self.name.upper()


TRACKS_TASK = Task(
    "t7",
    shows_tracks=True,
    test_sizes=(100,),
    epochs=3,
    layout="the data set's folder, which holds T7/<sport>/bboxes/, or a folder of <ID>.txt box files",
)
GOALS_TASK = Task(
    "t8",
    shows_tracks=False,
    test_sizes=(100, 1000),
    epochs=5,
    layout="the data set's folder, which holds T8/basketball/captions.json, or a captions.json",
)
VIDEO_TASKS: dict[str, Task] = {task.name: task for task in (TRACKS_TASK, GOALS_TASK)}
TASK_FOLDERS = [task.folder for task in VIDEO_TASKS.values()]


def task_named(name: str) -> Task:
    if name not in VIDEO_TASKS:
        raise ScoringError(f"The task is {name!r}. Choose {' or '.join(VIDEO_TASKS)}.")
    return VIDEO_TASKS[name]
