"""Choosing the shot that becomes a scene, with the user's own boxes on it."""

import logging
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import numpy as np

from counterplay.core.arrays import Size
from counterplay.core.boxes import middles
from counterplay.core.errors import BoxFileError, CounterplayError, SceneError
from counterplay.core.limits import MOST_PLAYERS
from counterplay.core.tracks import Role, Tracks
from counterplay.core.wording import counted
from counterplay.io.boxes.base import BoxFile, BoxSource
from counterplay.io.boxes.formats import load
from counterplay.io.boxes.key_frames import each_track
from counterplay.io.scene_files import BOXES
from counterplay.io.video import Clip, read_clip
from counterplay.io.video.originals import probe_original
from counterplay.io.video.timing import exact_rate
from counterplay.scene.folder import Scene
from counterplay.trackers.given_boxes.choosing import BOXES_ON, place_boxes
from counterplay.trackers.given_boxes.numberings import Selection
from counterplay.trackers.scenery.shots import find_shots

#: Size, rate and length of the benchmark's clips.
_PRESETS = {"svi": ((832, 480), Fraction(15), 81)}
_SHORTEST_SIDE = 64

log = logging.getLogger(__name__)


class InputShot(NamedTuple):
    clip: Clip
    #: Their times in the source.
    other_shots: list[tuple[float, float]]
    #: The user's own, in the clip's frames: players, referees, and at most one ball a frame.
    tracks: Tracks | None


def read_shot(
    source: Path,
    *,
    start: float,
    duration: float | None,
    fps: float | Fraction | None,
    preset: str | None,
    boxes: Tracks | str | Path | None,
    box_format: str | None,
    size: Size | None,
    first_frame: int | None,
    boxes_on: str | None = None,
) -> InputShot:
    """The arguments are those of `track_clip`."""
    if boxes_on is not None and boxes is None:
        raise CounterplayError("`boxes_on=` describes your own boxes. Give them with `boxes=`.")
    if boxes_on not in (None, *BOXES_ON):
        raise CounterplayError(f"`boxes_on=` is {boxes_on!r}. Choose from: {', '.join(BOXES_ON)}.")
    whole = _read(source, start, duration, fps, preset)
    shot, others = _longest_shot(whole, source)
    kept = shot[: _PRESETS[preset][2]] if preset else shot
    clip = whole.part(kept.start, kept.stop)
    if boxes is None:
        return InputShot(clip, others, None)

    original = probe_original(source, exact_rate(fps or whole.fps))
    if isinstance(boxes, Tracks):
        origin = BoxSource(Path("The tracks"))
        given = BoxFile(origin.path, "svi", boxes)
    else:
        origin = BoxSource(
            Path(boxes), box_format, size, first_frame, True, original.geometry.shown, "box_format"
        )
        given = _with_what_its_scene_states(load(origin).scored())
    tracks = place_boxes(given, Selection(original, whole, kept), origin, boxes_on)
    return InputShot(clip, others, _for_a_scene(tracks, origin, clip))


def ball_points(tracks: Tracks | None, size: Size) -> dict[int, tuple[float, float]]:
    """The centre of the ball in pixels, by frame, where the tracks of an `InputShot` have it."""
    if tracks is None:
        return {}
    ball = tracks[tracks.role == Role.BALL]
    centres = np.clip(middles(ball.pixels(size)), 0, size).round(2)
    return {frame: (x, y) for frame, (x, y) in zip(ball.frame.tolist(), centres.tolist(), strict=True)}


def _read(
    source: Path, start: float, duration: float | None, fps: float | Fraction | None, preset: str | None
) -> Clip:
    rate = None if fps is None else exact_rate(fps)
    if preset is None:
        clip = read_clip(source, start=start, duration=duration, fps=rate)
    elif preset not in _PRESETS:
        raise CounterplayError(f"There is no preset named {preset!r}. Choose from: {', '.join(_PRESETS)}.")
    else:
        size, preset_rate, count = _PRESETS[preset]
        if rate and not source.is_dir():
            raise CounterplayError(f"`preset={preset!r}` sets the rate to {preset_rate}. Leave `fps=` out.")
        seconds = duration if duration is not None else float((count + 1) / preset_rate)
        rate = rate if source.is_dir() else preset_rate
        clip = read_clip(source, start=start, duration=seconds, fps=rate, size=size)
        picked = np.rint(np.arange(0, len(clip) - 0.5, float(clip.fps / preset_rate))).astype(int)
        assert clip.numbers is not None
        clip = Clip(clip.frames[picked], preset_rate, clip.start, clip.numbers[picked])
        if len(clip) < count:
            shortfall = f"{len(clip)} of the {count} frames"
            log.warning("%s gives only %s that `preset=%r` asks for.", source, shortfall, preset)
    if len(clip) < 2 or min(clip.size) < _SHORTEST_SIDE:
        raise SceneError(
            f"{source} gives {counted(len(clip), 'frame')} of {clip.size[0]}x{clip.size[1]}. "
            f"A scene needs at least 2 frames, of at least {_SHORTEST_SIDE} pixels a side."
        )
    return clip


def _longest_shot(clip: Clip, source: Path) -> tuple[range, list[tuple[float, float]]]:
    """Its frames, and the other shots' times in the source."""

    def times(shot: range) -> tuple[float, float]:
        return round(clip.start + shot.start / clip.fps, 2), round(clip.start + shot.stop / clip.fps, 2)

    shots = find_shots(clip.frames)
    longest = max(shots, key=len)
    others = [times(shot) for shot in shots if shot != longest]
    if others:
        used, *rest = (f"{first:.2f}-{last:.2f} s" for first, last in (times(longest), *others))
        choice = f"Using the longest, {used}; the others are {', '.join(rest)}"
        cure = "Choose one with `start=` and `duration=`"
        log.warning("%s has %d shots. %s. %s.", source, len(shots), choice, cure)
    return longest, others


def _with_what_its_scene_states(boxes: BoxFile) -> BoxFile:
    """A scene's own box file has the size, rate and length of that scene."""
    if boxes.path.name != BOXES:
        return boxes
    try:
        manifest = Scene(boxes.path.parent).manifest
    except SceneError:
        return boxes
    return replace(boxes, size=boxes.size or manifest.size, fps=manifest.fps, frame_count=manifest.frames)


def _for_a_scene(tracks: Tracks, origin: BoxSource, clip: Clip) -> Tracks:
    """With one role for each id, its commonest, and with one ball."""
    ids, track = np.unique(tracks.id, return_inverse=True)
    votes = np.zeros((len(ids), len(Role)), int)
    np.add.at(votes, (track, tracks.role), 1)
    tracks = tracks.replace(role=votes.argmax(axis=1)[track])
    people = tracks[tracks.role != Role.BALL]
    if len(people.players) == 0:
        end = clip.start + float(len(clip) / clip.fps)
        raise BoxFileError(
            f"{origin.path} has no box of a player inside the picture from {clip.start:.2f} to {end:.2f} s. "
            "Choose the part that has boxes with `start=` and `duration=`."
        )
    if len(people.ids) > MOST_PLAYERS:
        raise BoxFileError(
            f"{origin.path} has {len(people.ids):,} players in this shot, over the limit of "
            f"{MOST_PLAYERS:,}. Give each player one id throughout, "
            "or choose a part with `start=` and `duration=`."
        )
    return Tracks.concatenate([people, _one_ball(tracks[tracks.role == Role.BALL], origin)]).sorted()


def _one_ball(balls: Tracks, origin: BoxSource) -> Tracks:
    """Where a frame has several, the one that travels furthest: a spare ball lies still."""
    travel = {int(ball.id[0]): np.ptp(ball.box, axis=0).sum() for ball in each_track(balls)}
    balls = balls[np.argsort([-travel[number] for number in balls.id.tolist()], kind="stable")]
    kept = balls[np.unique(balls.frame, return_index=True)[1]]
    if len(kept) < len(balls):
        origin.warn("some frames have more than one ball. Taking the one that travels furthest.")
    return kept
