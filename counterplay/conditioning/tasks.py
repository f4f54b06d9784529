"""What each benchmark task lets a generator see: whole tracks, or end boxes and words."""

from counterplay.conditioning.control import goal_slots, track_slots
from counterplay.core.tracks import Tracks
from counterplay.io.svi.captions import Caption
from counterplay.io.svi.tasks import GOALS_TASK, TRACKS_TASK, Task


def task_of(asked: Tracks | Caption) -> Task:
    return GOALS_TASK if isinstance(asked, Caption) else TRACKS_TASK


def slots_of(asked: Tracks | Caption, frame_count: int) -> Tracks:
    """The boxes that the control video shows of tracks or of goals, each with its colour slot as its id."""
    return goal_slots(asked, frame_count) if isinstance(asked, Caption) else track_slots(asked, frame_count)
