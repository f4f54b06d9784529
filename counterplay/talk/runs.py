"""Opening the folder that `simulate` wrote as a story."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from counterplay.conditioning.inputs import generator_inputs
from counterplay.core.arrays import Image
from counterplay.core.errors import TalkError
from counterplay.core.notices import silently
from counterplay.core.tracks import Tracks
from counterplay.io.boxes import read_boxes
from counterplay.io.inputs import check_version, parse_json
from counterplay.io.scene_files import MANIFEST
from counterplay.io.video import read_clip
from counterplay.motion.changes import changed_frames
from counterplay.motion.resolve import resolve_players, with_ball
from counterplay.motion.trajectories import Trajectories
from counterplay.plays.play import Play
from counterplay.scene.folder import Scene
from counterplay.simulate.base import load_generator
from counterplay.simulate.run_files import RECORD, RECORD_VERSION, SCRIPTED_BOXES, VIDEO
from counterplay.simulate.scene_requests import request_for
from counterplay.talk.story import Story
from counterplay.trackers.ball.storage import ball_of

#: The share of the picture within which two boxes are the same, but for the rounding of a box file.
_SAME = 1e-3


class _Record(BaseModel):
    version: int = 1
    scene: Path
    fingerprint: str
    generator: str
    play: dict[str, object] | str


def open_run(folder: Path, roster: Path | None = None) -> Story:
    record = _record_of(folder)
    scene = _scene_of(folder, record)
    play = folder / SCRIPTED_BOXES if isinstance(record.play, str) else Play.load(folder / RECORD)
    if roster and isinstance(play, Play):
        play = play.with_roster(roster)
    with silently():  # `simulate` has said it all
        resolved = _as_generated(
            resolve_players(scene, play), read_boxes(folder / SCRIPTED_BOXES, format="svi")
        )
    is_ghost = record.generator == "ghost"

    def render(ghost: bool) -> Iterable[Image]:
        if ghost and not is_ghost:
            maker = load_generator("ghost")
            whole = with_ball(resolved, ball_of(scene))
            return maker.generate(request_for(generator_inputs(whole), maker))
        clip = read_clip(folder / VIDEO, size=scene.size)
        if len(clip) != scene.frame_count:
            counts = f"{len(clip)} frames, and its scene {scene.frame_count}"
            raise TalkError(f"{folder / VIDEO} has {counts}. {_again(folder, scene.folder)}")
        return clip.frames

    return Story(resolved, render, is_ghost=is_ghost)


def _record_of(folder: Path) -> _Record:
    if not (folder / RECORD).is_file():
        what = "a scene" if (folder / MANIFEST).is_file() else f"no run: it has no {RECORD}"
        what = f"is {what}" if folder.exists() else "does not exist"
        raise TalkError(f"{folder} {what}. Give the folder that `simulate_play()` wrote.")
    try:
        record = _Record.model_validate(parse_json((folder / RECORD).read_bytes()))
    except (OSError, ValueError):
        raise TalkError(f"{folder / RECORD} is damaged. Make the run again with `simulate_play()`.") from None
    check_version(folder / RECORD, record.version, RECORD_VERSION, TalkError)
    return record


def _scene_of(folder: Path, record: _Record) -> Scene:
    """Where the record has it, or else in or beside the run, as after both were copied to another machine."""
    name = Path(str(record.scene).replace("\\", "/")).name
    homes = (folder / name, *(parent / name for parent in folder.absolute().parents[:2]))
    scenes = [Scene(each) for each in (record.scene, *homes) if (each / MANIFEST).is_file()]
    for scene in scenes:
        if scene.tracks.players.fingerprint() == record.fingerprint:
            return scene
    if scenes:
        cure = _again(folder, scenes[0].folder)
        raise TalkError(f"The tracks of {scenes[0].folder} have changed since {folder} was made. {cure}")
    raise TalkError(
        f"{folder} was made of the scene {record.scene}, which is gone. Put it back, or beside the run."
    )


def _again(folder: Path, scene: Path) -> str:
    arguments = f"{str(scene)!r}, play={str(folder / RECORD)!r}, output={str(folder)!r}"
    return f"Make it again: `simulate_play({arguments})`."


def _as_generated(resolved: Trajectories, boxes: Tracks) -> Trajectories:
    """The video has the last word. Another calibration or release may plan the same play otherwise."""
    planned, boxes = resolved.tracks.sorted(), boxes.sorted()
    if len(planned) == len(boxes) and np.allclose(planned.box, boxes.box, rtol=0, atol=_SAME):
        return resolved
    changes = changed_frames(resolved.scene, boxes)
    paths = resolved.field.real_paths | resolved.field.paths(boxes, changes)
    paths = {each: path for each, path in paths.items() if each in boxes.ids or each not in changes}
    return replace(resolved, tracks=boxes, paths=paths, changes=changes, futures=())
