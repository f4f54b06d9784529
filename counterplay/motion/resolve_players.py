"""Resolving the players' part of a play: fit it to the scene, move them in metres, make boxes, check."""

from dataclasses import replace

from counterplay.core.tracks import Tracks
from counterplay.motion.changes import changed_frames
from counterplay.motion.checks import problems_of
from counterplay.motion.field import Field
from counterplay.motion.lost_tracks.problems import lost_track_problems
from counterplay.motion.lost_tracks.search import complete_tracks
from counterplay.motion.schedule import Schedule
from counterplay.motion.to_boxes import to_boxes
from counterplay.motion.trajectories import Trajectories
from counterplay.plays.opening import PlaySource, play_for
from counterplay.plays.play import Play
from counterplay.scene.folder import Scene


def resolve_players(scene: Scene, source: PlaySource, sport: str | None = None) -> Trajectories:
    """The trajectories without the ball."""
    asked = play_for(scene, source)
    completion = complete_tracks(scene, asked)
    field = replace(Field.of(scene), scene=completion.scene)
    schedule = Schedule(field)
    if isinstance(asked, Play):
        schedule.apply_play(asked)
        play, (tracks, goal_boxes) = asked, to_boxes(schedule, asked)
    else:
        play, tracks, goal_boxes = Play(), asked.players.sorted(), {}
    changes = changed_frames(field.scene, tracks)
    if play is not asked:
        schedule.apply_boxes(tracks, changes)
    problems = [*problems_of(schedule, tracks), *lost_track_problems(scene, completion, tracks, changes)]
    return Trajectories(
        play=play,
        is_boxes=play is not asked,
        field=field,
        sport=play.sport or field.sport or sport,
        tracks=tracks,
        paths=schedule.paths,
        motions=schedule.motions,
        changes=changes,
        stored_changes=changes if field.scene is scene else changed_frames(scene, tracks),
        goal_boxes=goal_boxes,
        problems=sorted(problems, key=lambda problem: problem.start),
    )


def script(scene: Scene, play: PlaySource) -> Tracks:
    """Work out the players' tracks as a play would have them, and log its problems.

    Args:
        scene: The scene that the play is for.
        play: A play, complete tracks, or the file of either.

    Returns:
        Every player's boxes. Those whom the play does not name keep their real ones.

    Example:
        ```python
        late = script(scene, Play().delay(3, 0.5)).of(3)
        ```
    """
    resolved = resolve_players(scene, play)
    resolved.warn()
    return resolved.tracks
