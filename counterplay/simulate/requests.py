"""A benchmark clip as a generator's request."""

import numpy as np

from counterplay.conditioning.control import held_to, prompt_for_goals, prompt_for_tracks
from counterplay.core.errors import ScoringError
from counterplay.core.tracks import Tracks
from counterplay.io.svi.captions import Caption
from counterplay.io.svi.official_boxes import published_tracks
from counterplay.io.svi.splits import ClipSet, SplitClip
from counterplay.io.video import Clip, read_clip
from counterplay.simulate.base import Request


def read_real(clip: SplitClip) -> Clip:
    if clip.video is None:
        raise ScoringError(f"Clip {clip.id} has no video in clips/. Unpack the rest of the data set.")
    return read_clip(clip.video)


def request_for(split: ClipSet, clip: SplitClip, real: Clip) -> Request:
    """Of the `real` clip, only the first frame, the rate and the length are passed on."""
    if clip.background is None:
        raise ScoringError(f"Clip {clip.id} has no video in backgrounds/. Unpack the rest of the data set.")
    empty = read_clip(clip.background, size=real.size, max_frames=len(real)).frames
    background = empty[np.minimum(np.arange(len(real)), len(empty) - 1)]
    if split.task.shows_tracks and clip.boxes:
        tracks = held_to(published_tracks(clip.boxes), len(real))
        prompt = prompt_for_tracks(split.sport) if split.sport else None
    elif clip.caption:
        tracks, prompt = straight_to(clip.caption, len(real)), prompt_for_goals(clip.caption)
    else:
        raise ScoringError(f"Clip {clip.id} has no entry in captions.json. Take it out of the split's list.")
    return Request(
        first_frame=real.frames[0],
        background=background,
        fps=float(real.fps),
        tracks=tracks,
        goals=clip.caption,
        prompt=prompt,
        sport=split.sport,
    )


def straight_to(goals: Caption, frame_count: int) -> Tracks:
    """Each target's box, sliding evenly from its start to its end."""
    return Tracks.concatenate(
        Tracks(range(frame_count), number, np.linspace(target.start, target.end, frame_count))
        for number, target in enumerate(goals.targets, start=1)
        if target.is_scored
    )
