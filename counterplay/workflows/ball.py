"""Showing where a scene's ball was found, and steering the search."""

from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from counterplay.core.arguments import checked
from counterplay.core.arrays import Array, Image
from counterplay.core.boxes import grown, middles, widths
from counterplay.core.errors import OutputError, SceneError
from counterplay.core.notices import warning_once
from counterplay.core.pictures import resized, scaled_size
from counterplay.core.tracks import Tracks
from counterplay.io.outputs import output_file
from counterplay.io.pictures import write_png
from counterplay.motion.ball.holders import NOBODY
from counterplay.motion.ball.possession import Possession
from counterplay.motion.ball.trajectory import stretches
from counterplay.motion.field import Field
from counterplay.overlays import drawing
from counterplay.overlays.drawing import INK, WHAT_IF, WHITE
from counterplay.scene.folder import Scene, changing
from counterplay.trackers.ball.storage import Points, ball_of, given_points, steer

_COLUMNS, _ROWS, _TILE = 8, 4, 200


@dataclass(frozen=True)
class FoundBall:
    """Where a scene's ball is. A stretch is the times of its first and last frames, in seconds.

    Attributes:
        tracks: Its boxes. They are not `seen` where a short gap was filled in.
        missing: The stretches in which it was not found.
        carriers: Each player who has it, with the stretch.
        points: The time and the pixel of every point given so far.

    Example:
        `find_ball("scene").missing`
    """

    tracks: Tracks
    missing: list[tuple[float, float]]
    carriers: list[tuple[int, float, float]]
    points: list[tuple[float, float, float]]


@warning_once()
@checked
def find_ball(
    scene: Scene | str | Path,
    points: Iterable[tuple[float, float, float]] = (),
    *,
    forget: bool = False,
    output: str | Path | None = None,
) -> FoundBall:
    """Find the ball, and who has it.

    Args:
        scene: A scene, or its folder.
        points: Each a time and the pixel of the ball's centre then. They are kept in the scene, and replace
            an earlier point in the same frame.
        forget: Whether to drop the points that were given before.
        output: A PNG file for close-ups of up to 32 moments. A white box is filled in, and not seen.

    Returns:
        The ball's boxes, gaps and carriers.

    Example:
        ```python
        print(find_ball("scene", [(1.2, 410, 305)]).missing)
        ```
    """
    scene = scene if isinstance(scene, Scene) else Scene(scene)
    if output is not None and Path(output).suffix.lower() != ".png":
        raise OutputError(f"The ball is shown in a PNG picture. Give {output} the ending .png.")
    new = _by_frame(scene, points)
    with changing(scene) if new or forget else nullcontext():
        given = ({} if forget else given_points(scene)) | new
        ball = steer(scene, given) if new or forget else ball_of(scene)
    if output is not None:
        with output_file(Path(output), by="ball") as draft:
            write_png(draft, _close_ups(scene, ball))
    holders = Possession.of(Field.of(scene), ball, None).holders if ball else np.zeros(0, int)
    found = np.isin(np.arange(scene.frame_count), ball.frame)
    carriers = [
        (player, *times)
        for player in set(holders.tolist()) - {NOBODY}
        for times in stretches(found & (holders == player), scene.fps)
    ]
    return FoundBall(
        ball,
        stretches(~found, scene.fps),
        sorted(carriers, key=lambda spell: spell[1]),
        [(round(frame / scene.fps, 3), *given[frame]) for frame in sorted(given)],
    )


def _by_frame(scene: Scene, points: Iterable[tuple[float, float, float]]) -> Points:
    by_frame: Points = {}
    width, height = scene.size
    for time, x, y in points:
        if not 0 <= time <= scene.duration + 0.005:
            raise SceneError(
                f"{scene.folder} lasts {scene.duration:.2f} s, so it has no moment at {time:g} s. "
                "A point is the time, then x and y."
            )
        if not (0 <= x <= width and 0 <= y <= height) or (0 < x < 1 and 0 < y < 1):
            raise SceneError(
                f"[{x:g}, {y:g}] is not a pixel of the {width}x{height} picture. "
                f"Read it off `draw_preview({str(scene.folder)!r}, at={time:g})`."
            )
        frame = min(round(time * scene.fps), scene.frame_count - 1)
        if by_frame.setdefault(frame, (x, y)) != (x, y):
            raise SceneError(f"Two points fall in the frame at {time:g} s, and there is one ball. Keep one.")
    return by_frame


def _close_ups(scene: Scene, ball: Tracks) -> Image:
    frames = np.unique(np.linspace(0, scene.frame_count - 1, _COLUMNS * _ROWS).round().astype(int))
    tiles = [_close_up(scene, frame, ball.at(frame)) for frame in frames]
    tiles += [np.zeros_like(tiles[0])] * (-len(tiles) % _COLUMNS)
    return np.vstack([np.hstack(tiles[at : at + _COLUMNS]) for at in range(0, len(tiles), _COLUMNS)])


def _close_up(scene: Scene, frame: int, ball: Tracks) -> Image:
    """Or the whole frame, if the ball was not found in it."""
    tile, note = np.zeros((_TILE, _TILE, 3), np.uint8), "not found"
    if ball:
        box: Array = ball.pixels(scene.size)[0]
        (x, y), side = middles(box), round(float(12 * widths(box)))
        patch = cv2.getRectSubPix(scene.frames[frame], (side, side), (x - 0.5, y - 0.5))
        tile = cv2.resize(patch, (_TILE, _TILE), interpolation=cv2.INTER_CUBIC)
        marked = (grown(box, 0.4, 0.4, 0.4) - [x, y, x, y]) * _TILE / side + _TILE / 2
        drawing.draw_box(tile, marked, WHAT_IF if ball.seen[0] else WHITE)
        note = f"[{x:.0f}, {y:.0f}]" if ball.seen[0] else "filled in"
    else:
        whole = resized(scene.frames[frame], scaled_size(scene.size, _TILE / max(scene.size)))
        tile[-whole.shape[0] :, : whole.shape[1]] = whole
    drawing.draw_label(tile, f"{frame / scene.fps:.2f} s  {note}", np.zeros(2), INK, align=(0, 0))
    return tile
