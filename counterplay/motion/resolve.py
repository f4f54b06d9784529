"""Resolving a play: first the players' trajectories, then the ball's."""

from dataclasses import replace

from counterplay.core.tracks import Tracks
from counterplay.motion.ball.trajectory import script_ball
from counterplay.motion.resolve_players import resolve_players
from counterplay.motion.trajectories import Trajectories
from counterplay.plays.opening import PlaySource
from counterplay.scene.folder import Scene
from counterplay.trackers.ball.storage import ball_of


def resolve_play(
    scene: Scene, play: PlaySource, *, sport: str | None = None, carried_ball: bool = True
) -> Trajectories:
    """Work out where a play has every player and the ball. Its problems are returned, and not logged.

    Args:
        scene: The scene that the play is for.
        play: A play, complete tracks, or the file of either.
        sport: For a scene without a court, if the play names none. It tells whether the ball is handled.
        carried_ball: Whether the ball goes along with a moved player. If not, it is looked for only when
            the play has passes or shots.
    """
    resolved = resolve_players(scene, play, sport)
    moves_real_players = resolved.stored_changes.keys() - resolved.copies.keys()
    if resolved.play.ball or (carried_ball and moves_real_players):
        return with_ball(resolved, ball_of(scene))
    return resolved


def with_ball(players: Trajectories, real: Tracks) -> Trajectories:
    """Add the ball, given its `real` boxes."""
    ball = script_ball(players.field, players.play, players.tracks, players.changes, real, players.sport)
    return replace(players, ball=ball, problems=players.problems + (ball.problems if ball else []))
