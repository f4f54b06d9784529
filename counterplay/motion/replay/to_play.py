"""An aligned recording as an ordinary play."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from counterplay.core.arrays import Array
from counterplay.motion.field import Field
from counterplay.motion.replay.alignment import AlignedRecording
from counterplay.motion.replay.ball_events import ball_events
from counterplay.motion.schedule import Schedule
from counterplay.plays.play import Play
from counterplay.scene.folder import Scene

#: Metres that a scripted run may stray from the recorded one.
TOLERANCE = 0.2


def new_ids(scene: Scene, originals: Mapping[str, int]) -> dict[str, int]:
    """Well clear of the scene's own, so that a play's copies are told at a glance."""
    first = 100 * (max(scene.manifest.people) // 100 + 1) + 1
    return {name: first + index for index, name in enumerate(originals)}


def replay_play(scene: Scene, aligned: AlignedRecording, originals: Mapping[str, int]) -> Play:
    """Nobody in the scene stands where the recording starts, so all are removed and copies run instead.

    Each gains a waypoint where they stray most when the play is resolved, until all keep within tolerance.
    """
    field, ids = Field(scene, aligned.calibration), new_ids(scene, originals)
    original_of = {ids[name]: original for name, original in originals.items()}
    paths = {
        ids[name]: _from(int(scene.tracks.of(original).frame[0]), aligned.players[name])
        for name, original in originals.items()
    }
    keys = {each: np.flatnonzero(np.isfinite(path[:, 0]))[[0, -1]].tolist() for each, path in paths.items()}

    def play_for(players: list[int]) -> dict[str, Any]:
        copies, edits = {}, {}
        for player in players:
            start, *waypoints = (
                {"t": round(frame / scene.fps, 3), "to": paths[player][frame].round(2).tolist()}
                for frame in sorted(keys[player])
            )
            copies[player] = {"of": original_of[player], "at": start["to"]}
            edits[player] = {"path": waypoints}
        return {"units": "metres", "copies": copies, "players": edits}

    straying = list(paths)
    while straying:
        schedule = Schedule(field)
        schedule.apply_play(Play.model_validate(play_for(straying)))
        errors = {each: np.linalg.norm(schedule.paths[each] - paths[each], axis=1) for each in straying}
        straying = [player for player, error in errors.items() if np.nanmax(error) > TOLERANCE]
        for player in straying:
            keys[player].append(int(np.nanargmax(errors[player])))

    content = play_for(list(paths))
    content["players"] = {player: {"remove": True} for player in scene.players} | content["players"]
    return Play.model_validate(content | {"ball": ball_events(aligned.ball, paths, scene.fps)})


def _from(entry: int, path: Array) -> Array:
    """A copy exists from the original's first frame on, and waits at its first place until it is recorded."""
    known = np.flatnonzero(np.isfinite(path[:, 0]))
    frames = np.arange(entry, max(known[-1], entry + 1) + 1)
    filled = np.full_like(path, np.nan)
    filled[frames] = np.column_stack([np.interp(frames, known, axis) for axis in path[known].T])
    return filled
