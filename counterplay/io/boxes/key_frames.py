"""Interpolating the key frames in which annotation tools store a track."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from counterplay.core.arrays import Array, Boxes
from counterplay.core.limits import LAST_FRAME, MOST_BOXES
from counterplay.core.tracks import Role, Tracks
from counterplay.io.boxes.base import BoxRows


def filled(
    keys: BoxRows, columns: dict[str, Array], shown: Array, goes_on: Array, end: float | None, step: int = 1
) -> Tracks:
    """A box for every `step`th frame, from checked key frames and their other `columns`.

    A key has a box in its own frame if `shown`, and in the frames up to the track's next key if `goes_on`.
    After the last key it stands still until the frame `end`, if that is given.
    """
    if end is not None and end > LAST_FRAME:
        raise keys.source.error(
            f"it says that the video ends in frame {end:.6g}, over the limit of {LAST_FRAME:,}. Mend that."
        )
    order = np.lexsort((keys.frame, keys.id))
    has_next = np.diff(keys.id[order], append=np.inf) == 0
    following = np.arange(len(order))
    following[order[has_next]] = np.roll(order, -1)[has_next]
    span = keys.frame[following] - keys.frame
    reach = np.where(span > 0, span, 1 if end is None else np.maximum(end + 1 - keys.frame, 1))
    counts = np.where(goes_on, np.ceil(reach / step), 1) * shown
    if counts.sum() > MOST_BOXES:
        keys.refuse(
            counts == counts.max(),
            lambda row: f"this key frame would stand for {counts[row]:.0f} boxes. Check the frame numbers.",
        )
    counts = counts.astype(int)
    key = np.repeat(np.arange(len(order)), counts)
    offset = step * (np.arange(len(key)) - np.repeat(counts.cumsum() - counts, counts))
    share = (offset / np.maximum(span[key], 1))[:, None]
    box = keys.box[key] + share * (keys.box[following[key]] - keys.box[key])
    every = replace(keys, frame=keys.frame[key] + offset, id=keys.id[key], box=box)
    return every.tracks(0, **{name: column[key] for name, column in columns.items()})


def each_track(rows: Tracks) -> Iterator[Tracks]:
    """By id, each in order of frame. One sort serves them all, where `Tracks.of` would search for each."""
    rows = rows[np.lexsort((rows.frame, rows.id))]
    edges = [*np.unique(rows.id, return_index=True)[1], len(rows)]
    return (rows[first:stop] for first, stop in pairwise(edges))


def run_ends(track: Tracks) -> Array:
    """Whether each row of one sorted track is the last before a gap, or the last of all."""
    return np.diff(track.frame, append=-1) != 1


def label_of(track: Tracks) -> str:
    """Annotation tools label a whole track, so its commonest role stands for all."""
    return Role(int(np.bincount(track.role).argmax())).name.lower()


def upright(box: Boxes, degrees: Array, pivot: Array) -> Boxes:
    """The upright boxes around pixel boxes that are turned clockwise about a pivot."""
    points = box[:, [0, 2, 2, 0]] + 1j * box[:, [1, 1, 3, 3]]
    centre = pivot[:, :1] + 1j * pivot[:, 1:]
    turned = centre + (points - centre) * np.exp(1j * np.radians(degrees))[:, None]
    sides = np.stack([turned.real, turned.imag], axis=1)
    return np.where(degrees[:, None] == 0, box, np.hstack([sides.min(axis=2), sides.max(axis=2)]))
