"""A play's problems, without making its video."""

from pathlib import Path

from counterplay.core.arguments import checked
from counterplay.core.tracks import Tracks
from counterplay.motion.problems import Problem
from counterplay.motion.resolve import resolve_play
from counterplay.plays.play import Play
from counterplay.scene.folder import Scene


@checked
def check_play(scene: Scene | str | Path, play: Play | Tracks | str | Path) -> list[Problem]:
    """Find what is impossible or suspect in the changes that a play makes. Nothing is logged.

    Args:
        scene: A scene, or its folder.
        play: A play, complete tracks, or the file of either. The ball is judged only if it is passed or shot.

    Returns:
        The problems, in order of time.

    Example:
        ```python
        for problem in check_play("scene", Play().pace(3, 3.0)):
            print(problem.kind, problem.text)
        ```
    """
    scene = scene if isinstance(scene, Scene) else Scene(scene)
    return sorted(resolve_play(scene, play, carried_ball=False).problems, key=lambda problem: problem.start)
