"""Tracks in metres, as a table."""

import logging
from pathlib import Path

import numpy as np
import pandas as pd

from counterplay.core.arguments import checked
from counterplay.core.errors import CourtError, OutputError
from counterplay.core.tracks import Role, Tracks
from counterplay.courts.positions import ground_paths, speeds
from counterplay.courts.storage import required_calibration
from counterplay.io.outputs import output_file
from counterplay.scene.folder import Scene

log = logging.getLogger(__name__)


@checked
def positions_of(scene: Scene | str | Path, tracks: Tracks | None = None) -> pd.DataFrame:
    """Measure where everyone stands in a calibrated scene. The ball is left out.

    Args:
        scene: A scene, or its folder.
        tracks: Other tracks of the same camera, such as a simulated play's. Their ids give their teams.

    Returns:
        A row for each person in each frame: `frame`, `time` (s), `id`, `team` (0, 1 or empty), `role` (player
            or referee), `x` and `y` (m, smoothed over a stride), `speed` (m/s), and `zone` (empty in none).

    Example:
        ```python
        positions_of("scene").groupby("id").speed.max()
        ```
    """
    scene = scene if isinstance(scene, Scene) else Scene(scene)
    calibration = required_calibration(scene, "measuring positions")
    tracks = scene.tracks if tracks is None else tracks
    people = tracks[tracks.role != Role.BALL].sorted()
    if len(stray := people.frame[(people.frame < 0) | (people.frame >= len(calibration))]):
        raise CourtError(
            f"The tracks have a box in frame {stray[0]}, but {scene.folder} has only the frames 0 to "
            f"{len(calibration) - 1}. Give tracks of this scene."
        )
    if len(set(zip(people.frame, people.id, strict=True))) < len(people):
        raise CourtError("The tracks have two boxes for one id in one frame. Give each person their own id.")
    measured = np.empty((len(people), 3))
    for number, path in ground_paths(people, calibration, scene.fps).items():
        rows = people.id == number
        measured[rows] = np.column_stack([path, speeds(path, scene.fps)])[people.frame[rows]]
    if lost := np.unique(people.id[np.isnan(measured[:, 0])]).tolist():
        log.warning("Some boxes of the ids %s are above the horizon, so they have no position.", lost)
    teams = scene.teams
    return pd.DataFrame(
        {
            "frame": people.frame,
            "time": people.frame / scene.fps,
            "id": people.id,
            "team": pd.array([teams.get(number) for number in people.id.tolist()], "Int64"),
            "role": pd.array([Role(role).name.lower() for role in people.role], "string"),
            **dict(zip(("x", "y", "speed"), measured.T, strict=True)),
            "zone": pd.array(calibration.court.zones_at(measured), "string"),
        }
    )


def write_positions(scene: Scene | str | Path, output: Path) -> pd.DataFrame:
    if output.suffix.lower() != ".csv":
        raise OutputError(f"Positions are written as CSV, so {output} must end in .csv.")
    table = positions_of(scene)
    with output_file(output, by="positions") as draft:
        table.round({"time": 6, "x": 3, "y": 3, "speed": 3}).to_csv(draft, index=False)
    return table
