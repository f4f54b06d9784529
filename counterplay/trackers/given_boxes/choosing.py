"""Choosing among the ways to read a box file, or saying why none can be chosen."""

import logging
import math
from dataclasses import dataclass, replace

import numpy as np

from counterplay.core.arrays import Array, Size
from counterplay.core.boxes import areas, clipped, enclosing, middles
from counterplay.core.tracks import Tracks
from counterplay.io.boxes.base import BoxFile, BoxSource
from counterplay.io.boxes.retiming import at_positions
from counterplay.trackers.given_boxes.box_fit import box_fit
from counterplay.trackers.given_boxes.numberings import LengthMatch, Numbering, Selection, numberings
from counterplay.trackers.given_boxes.pictures import Picture, of_size, pictures

#: What the user may say that the boxes were made on.
BOXES_ON = ("clip", "video", "stored")

#: Trackers follow a few people out of the picture, but not this share of all boxes.
_MOST_OUTSIDE = 0.05
#: The `box_fit` from which boxes are seen to lie on people, and the share of it that a rival must reach.
#: On broadcasts of four sports, right boxes have over 0.8, and turned or scaled ones under 0.5.
_ON_PEOPLE, _RIVAL = 0.65, 0.8
#: With fewer tracks, one of the many guesses might fit by chance.
_FEWEST_FOR_A_GUESS = 3
#: Boxes that all keep to this much of the width and height may be of a smaller copy.
_LEAST_REACH = 0.7

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class _Reading:
    numbering: Numbering
    picture: Picture
    #: On the scene's frames.
    tracks: Tracks
    #: The lower, the better the file itself speaks for it.
    rank: tuple[LengthMatch, int]

    def __str__(self) -> str:
        turned = "" if self.picture.is_upright else ", before it is turned upright"
        return f"{self.numbering.name} (counted in {_text(self.picture.size)} pixels{turned})"


def place_boxes(
    boxes: BoxFile, selection: Selection, source: BoxSource, made_on: str | None = None
) -> Tracks:
    """The boxes that lie in the scene's frames, as fractions of its picture. `made_on` is of `BOXES_ON`."""
    if not len(boxes.rows):
        return boxes.rows
    readings = _distinct(_readings(boxes, selection, source, made_on), boxes, selection.read.size)
    seen = _seen_on_people(readings, selection) if readings[1:] or readings[0].picture.is_guess else []
    possible = seen or [each for each in readings if not each.picture.is_guess]
    if not possible:
        raise source.error(_doubt_of_size(boxes, selection.original.geometry.shown))
    # A reading that leaves the scene empty gives way, unless the file plainly means it.
    leaders = [each for each in possible if each.rank == (LengthMatch.EXACT, 0)] or possible
    chosen, *rivals = [each for each in leaders if len(each.tracks)] or leaders[:1]
    if rivals and rivals[0].rank == chosen.rank and not made_on:
        raise source.error(
            f"neither the file nor the pictures show what the boxes were made on. If on {chosen}, "
            f"{_cure(chosen, rivals[0])}. If on {rivals[0]}, {_cure(rivals[0], chosen)}."
        )
    if len(chosen.tracks):
        _tell_of_choice(chosen, possible, selection.read.size, source)
        _tell_of_misfits(chosen, boxes, source, is_seen=bool(seen))
    return chosen.tracks


def _readings(boxes: BoxFile, selection: Selection, source: BoxSource, made_on: str | None) -> list[_Reading]:
    """All that the file and the user allow."""
    readings, length = [], max(boxes.frame_count or 0, int(boxes.rows.frame.max(initial=-1)) + 1)
    candidates = _pictures(boxes, selection, source, made_on)
    for numbering in numberings(boxes, length, selection):
        if made_on and numbering.arguments != f"boxes_on={'clip' if made_on == 'clip' else 'video'!r}":
            continue
        rows = at_positions(boxes.rows, numbering.positions, boxes.step)
        for picture in candidates:
            if selection.is_cropped and numbering.of_clip != (picture.whole == picture.clip):
                continue
            tracks = rows.replace(box=picture.on_clip(rows.box, boxes.in_pixels))
            tracks = tracks[areas(clipped(tracks.box, (1, 1))) > 0]
            oddities = 2 - numbering.is_usual - picture.is_usual
            readings.append(_Reading(numbering, picture, tracks, (numbering.fit(length), oddities)))
    return readings


def _pictures(boxes: BoxFile, selection: Selection, source: BoxSource, made_on: str | None) -> list[Picture]:
    geometry = selection.original.geometry
    found = pictures(boxes, geometry, selection.read.size)
    if made_on and not all(each.is_upright for each in found):
        found = [each for each in found if each.is_upright != (made_on == "stored")]
    if made_on and selection.is_cropped:
        found = [each for each in found if (each.whole == each.clip) == (made_on == "clip")]
    if boxes.size is None:
        centres = middles(boxes.rows.box)
        holding = [each for each in found if (centres > each.size).any(axis=1).mean() <= _MOST_OUTSIDE]
        if boxes.in_pixels and not holding:
            raise source.error(_doubt_of_size(boxes, geometry.shown))
        return holding if boxes.in_pixels else found
    if fitting := of_size(found, boxes.size, geometry):
        return fitting
    # A detector's input is often squeezed to a square, but never from landscape to portrait.
    is_turned = np.subtract(*boxes.size) * np.subtract(*geometry.shown) < 0
    if made_on or (boxes.size == source.size and not is_turned):
        return [replace(each, size=boxes.size) for each in found]
    raise source.error(
        f"it was made on a picture of {_text(boxes.size)}, which has not the shape of "
        f"{selection.original.path}, {_text(geometry.shown)}. Give the video that it was made on. "
        "If that is a squeezed copy of this one, give `boxes_on='video'`."
    )


def _distinct(readings: list[_Reading], boxes: BoxFile, size: Size) -> list[_Reading]:
    """The best first, without those that are within a frame and a pixel or two of a better one."""

    def corners(reading: _Reading) -> Array:
        probes = np.array([enclosing(boxes.rows.box), boxes.rows.box[0], boxes.rows.box[-1]])
        return reading.picture.on_clip(probes, boxes.in_pixels) * np.tile(size, 2)

    def agree(one: _Reading, other: _Reading) -> bool:
        apart = abs(one.numbering.positions - other.numbering.positions).max()
        return bool(apart <= 1 and abs(corners(one) - corners(other)).max() <= 1.5)

    kept: list[_Reading] = []
    for reading in sorted(readings, key=lambda each: each.rank):
        if not any(agree(reading, better) for better in kept):
            kept.append(reading)
    return kept


def _seen_on_people(readings: list[_Reading], selection: Selection) -> list[_Reading]:
    """Those whose boxes lie on people about as well as any. None where the pictures show nothing of it."""
    judged = [it for it in readings if not it.picture.is_guess or len(it.tracks.ids) >= _FEWEST_FOR_A_GUESS]
    fits = [box_fit(selection.clip.frames, each.tracks) for each in judged]
    if max(fits, default=0) < _ON_PEOPLE:
        return []
    return [each for each, fit in zip(judged, fits, strict=True) if fit >= _RIVAL * max(fits)]


def _tell_of_choice(chosen: _Reading, possible: list[_Reading], read: Size, source: BoxSource) -> None:
    as_fitting = (each for each in possible if each is not chosen and each.rank[0] <= chosen.rank[0])
    if other := next((each for each in as_fitting if each.numbering.is_usual), None):
        source.warn(f"the boxes are taken to be made on {chosen}. If on {other}, {_cure(other, chosen)}.")
    elif chosen.picture.size != read or chosen.rank[1] or not chosen.numbering.of_clip:
        log.info("%s: the boxes were made on %s, and are placed to match.", source.path, chosen)


def _tell_of_misfits(chosen: _Reading, boxes: BoxFile, source: BoxSource, is_seen: bool) -> None:
    is_small = (enclosing(boxes.rows.box)[2:] < np.multiply(chosen.picture.size, _LEAST_REACH)).all()
    if boxes.in_pixels and boxes.size is None and is_small and not is_seen:
        source.warn(_doubt_of_size(boxes, chosen.picture.size))
    last, end = int(boxes.rows.frame.max()), math.ceil(chosen.numbering.lengths[0])
    if last >= end and (chosen.numbering.of_clip or chosen.rank[0] == LengthMatch.BEYOND):
        whose = "clip" if chosen.numbering.of_clip else "video"
        log.warning("%s goes on to frame %d, but the %s ends at %d.", source.path, last, whose, end - 1)


def _cure(wanted: _Reading, other: _Reading) -> str:
    """How to choose one reading over another."""
    if not wanted.picture.is_upright:
        return "give `boxes_on='stored'`"
    if wanted.numbering is other.numbering and other.picture.is_upright:
        return f"give `size={wanted.picture.size}`"
    arguments = wanted.numbering.arguments
    return f"give `{arguments}`" if arguments else "track that part by itself"


def _doubt_of_size(boxes: BoxFile, size: Size) -> str:
    return (
        f"the boxes reach {_text(enclosing(boxes.rows.box)[2:])}, in a picture taken to be {_text(size)}. "
        "If they were made on a copy of another size, give that with `size=(W, H)`."
    )


def _text(size: Size | Array) -> str:
    return f"{size[0]:.0f}x{size[1]:.0f}"
