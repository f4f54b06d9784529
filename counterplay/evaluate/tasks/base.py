"""What `score_method` asks of a task."""

from pathlib import Path
from typing import Protocol

from counterplay.evaluate.settings import ScoreSettings
from counterplay.evaluate.video_rules import VideoRules
from counterplay.evaluate.video_scoring import score_videos
from counterplay.results.runs import Run


class BenchmarkTask(Protocol):
    def score(self, reference: Path, settings: ScoreSettings) -> Run:
        """Score what `settings.method` names against the task's data at `reference`."""


class VideoTask(VideoRules):
    """A task that asks for videos. All such tasks share their stages, and differ in their rules."""

    def score(self, reference: Path, settings: ScoreSettings) -> Run:
        return score_videos(self, reference, settings)
