"""Pointing out the ball, in a way that can be taken back."""

from counterplay.io.outputs import staged_file
from counterplay.io.scene_files import BALL
from counterplay.plays.places import Pair
from counterplay.scene.folder import Scene, changing
from counterplay.trackers.ball.storage import given_points, may_hold_points, steer
from counterplay.workflows.ball import find_ball


class BallPoint:
    """The point of one frame. Those of other frames stay, whoever gave them."""

    def __init__(self, scene: Scene, frame: int) -> None:
        self._frame, path = frame, scene.folder / BALL
        self.given = given_points(scene).get(frame)
        # Tracking searched the frames before they were compressed, so a new search would differ a little.
        self._unsteered = path.read_bytes() if path.is_file() and not may_hold_points(scene.folder) else None

    def put(self, scene: Scene, point: Pair | None) -> None:
        """None withdraws it."""
        with changing(scene):
            others = {frame: given for frame, given in given_points(scene).items() if frame != self._frame}
            if point is not None:
                find_ball(scene, [(self._frame / scene.fps, *point)])
            elif others or self._unsteered is None:
                steer(scene, others)
            else:
                with staged_file(scene.folder / BALL) as draft:
                    draft.write_bytes(self._unsteered)
