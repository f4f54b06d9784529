"""What each benchmark task lets a generator see: whole tracks, or end boxes and words."""

from dataclasses import dataclass

from counterplay.conditioning.control import goal_slots, track_slots
from counterplay.core.tracks import Tracks
from counterplay.io.svi.captions import Caption
from counterplay.io.svi.splits import Task


@dataclass(frozen=True)
class TaskInputs:
    #: As commands and stored files spell it.
    name: Task
    #: Whether every player's box is shown in every frame. If not, only the goals are: the first and last box
    #: of a few players, with an instruction.
    shows_tracks: bool


TRACKS_TASK = TaskInputs("t7", shows_tracks=True)
GOALS_TASK = TaskInputs("t8", shows_tracks=False)
TASK_INPUTS: dict[str, TaskInputs] = {task.name: task for task in (TRACKS_TASK, GOALS_TASK)}


def task_of(asked: Tracks | Caption) -> TaskInputs:
    return GOALS_TASK if isinstance(asked, Caption) else TRACKS_TASK


def slots_of(asked: Tracks | Caption, frame_count: int) -> Tracks:
    """The boxes that the control video shows of tracks or of goals, each with its colour slot as its id."""
    return goal_slots(asked, frame_count) if isinstance(asked, Caption) else track_slots(asked, frame_count)
