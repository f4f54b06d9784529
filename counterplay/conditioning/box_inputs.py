"""The boxes that a control video is drawn from, in any format."""

import logging
from contextlib import suppress
from pathlib import Path

import numpy as np

from counterplay.core.arrays import Size
from counterplay.core.boxes import LARGEST_FRACTION
from counterplay.core.errors import BoxFileError
from counterplay.core.tracks import Tracks
from counterplay.io.boxes import read_boxes
from counterplay.io.svi.official_boxes import published_tracks

log = logging.getLogger(__name__)


def boxes_to_draw(path: Path, size: Size, format: str | None, first_frame: int | None) -> Tracks:
    """The players of a box file. One in the benchmark's format may have the flaws that it puts up with."""
    try:
        players = read_boxes(path, format=format, size=size, first_frame=first_frame).players
    except BoxFileError as flaw:
        players = _as_published(path) if format in (None, "svi") and not first_frame else Tracks([], [], [])
        if not len(players):
            raise
        log.warning(
            "%s It is read as the benchmark reads it: inverted boxes and short lines are skipped, "
            "and the last of repeated boxes counts.",
            flaw,
        )
    if not len(players):
        raise BoxFileError(f"{path} holds no player's box, so there is nothing to draw.")
    return players


def _as_published(path: Path) -> Tracks:
    with suppress(BoxFileError):
        tracks = published_tracks(path)
        if (np.abs(tracks.box) <= LARGEST_FRACTION).all() and (tracks.frame >= 0).all():
            return tracks
    return Tracks([], [], [])
