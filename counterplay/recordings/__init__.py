"""Tracking data from elsewhere, in metres and seconds."""

from counterplay.recordings.reading import read_recording
from counterplay.recordings.recording import Recording

__all__ = ["Recording", "read_recording"]
