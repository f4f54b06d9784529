"""Providers' data, through kloppy."""

import io
import re
import warnings
from collections.abc import Iterator
from typing import Any

import pandas as pd

from counterplay.core.installation import check_extra
from counterplay.recordings.axes import Axes
from counterplay.recordings.clocks import one_after_another
from counterplay.recordings.recording import Recording, RecordingError
from counterplay.recordings.roles import BALL, KEEPER, PLAYER, REFEREE
from counterplay.recordings.samples import assemble

USUAL_PITCH = (105.0, 68.0)
#: How each of SkillCorner's two files shows itself in its first lines.
_SKILLCORNER = {
    "match file": r'\A\s*\{(?s:.*)"home_team"\s*:',
    "frames": r'\A\s*[\[{](?s:.*)"possession"\s*:',
}


def skillcorner_file(text: str) -> str | None:
    return next((kind for kind, mark in _SKILLCORNER.items() if re.search(mark, text[:100_000])), None)


def read_skillcorner(name: str, match: str, frames: str) -> Recording:
    """kloppy is handed the content: given a name, it would fetch one that looks like an address."""
    check_extra("kloppy", "Reading SkillCorner's files")
    from kloppy import skillcorner

    try:
        with warnings.catch_warnings(action="ignore"):  # of who attacks which way, which is not used
            dataset = skillcorner.load(*(io.BytesIO(text.strip().encode()) for text in (match, frames)))
    except Exception as error:  # kloppy checks little, so it raises whatever the content leads it to
        raise RecordingError(
            f"{name}: kloppy cannot read them ({repr(error)[:200]}). Give the provider's files unchanged."
        ) from error
    return read_dataset(name, dataset)


def read_dataset(name: str, dataset: Any) -> Recording:
    """From a TrackingDataset in any of kloppy's coordinate systems and orientations."""
    from kloppy.exceptions import MissingDimensionError

    metadata = dataset.metadata
    pitch = metadata.pitch_dimensions
    stated = pitch.pitch_length, pitch.pitch_width
    size = stated if all(stated) else USUAL_PITCH
    try:
        rows = list(_rows(dataset, size))
    except MissingDimensionError as error:
        raise RecordingError(
            f"{name} does not say how large its pitch is. Load it with pitch_length and pitch_width."
        ) from error
    columns = ["frame", "period", "time", "player", "team", "role", "x", "y", "z"]
    samples = pd.DataFrame(rows, columns=columns).set_index("frame")
    samples = samples.assign(time=one_after_another(samples.time, samples.period))
    axes = Axes("metres", "corner", "down" if _has_y_down(metadata) else "up", size=size)
    provider = metadata.provider.value if metadata.provider else "a data set"
    read_as = f"{provider}, through kloppy, on a pitch of {size[0]:g} x {size[1]:g} m"
    return assemble(
        name, read_as, samples, axes, lambda problem, at: RecordingError(f"{name}, frame {at}: {problem}")
    )


def _has_y_down(metadata: Any) -> bool:
    """kloppy turns over the y of Metrica's CSV without saying so, and every transform carries that along."""
    from kloppy.domain import Provider, VerticalOrientation

    # Metrica's other format, EPTS, is read as it should be, and has ids of its own for the teams.
    teams = {team.team_id for team in metadata.teams}
    is_metrica_csv = metadata.provider == Provider.METRICA and teams == {"home", "away"}
    is_declared_down = metadata.coordinate_system.vertical_orientation == VerticalOrientation.TOP_TO_BOTTOM
    return bool(is_declared_down != is_metrica_csv)


def _rows(dataset: Any, size: tuple[float, float]) -> Iterator[tuple[Any, ...]]:
    pitch = dataset.metadata.pitch_dimensions
    for frame in dataset.frames:
        moment = frame.frame_id, frame.period.id if frame.period else 0, frame.timestamp.total_seconds()
        is_turned = _is_turned(frame, dataset.metadata.orientation)
        points = [
            (str(who.player_id), who.team.ground.value if who.team else "", _role(who), data.coordinates)
            for who, data in frame.players_data.items()
        ]
        for player, team, role, point in [*points, (BALL, "", BALL, frame.ball_coordinates)]:
            if point is not None and point.x is not None:
                place = pitch.to_metric_base(point, *size)
                x, y = (size[0] - place.x, size[1] - place.y) if is_turned else (place.x, place.y)
                yield *moment, player, team, role, x, y, getattr(place, "z", None) or 0.0


def _role(player: Any) -> str:
    from kloppy.domain import Ground, PositionType

    if player.team and player.team.ground == Ground.REFEREE:
        return REFEREE
    return KEEPER if player.starting_position == PositionType.Goalkeeper else PLAYER


def _is_turned(frame: Any, orientation: Any) -> bool:
    """Whether an orientation that keeps a team attacking one way has given this frame a half turn.

    kloppy forgets which way the match was played, so the home team is taken to start from the left.
    """
    from kloppy.domain import AttackingDirection, Orientation
    from kloppy.exceptions import OrientationError

    if orientation in (None, Orientation.NOT_SET, Orientation.HOME_AWAY, Orientation.AWAY_HOME):
        return False
    owner = frame.ball_owning_team
    try:
        shown = AttackingDirection.from_orientation(orientation, frame.period, owner, owner)
        return bool(shown != AttackingDirection.from_orientation(Orientation.HOME_AWAY, frame.period))
    except OrientationError:  # a period, such as a shoot-out, that kloppy does not turn either
        return False
