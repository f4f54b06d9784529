"""A first play for any scene, to start from."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.spatial import ConvexHull

from counterplay.core.arguments import checked
from counterplay.core.arrays import Array
from counterplay.core.boxes import iou, window
from counterplay.core.ground_paths import Course
from counterplay.plays.play import Play
from counterplay.scene.folder import Scene


@dataclass(frozen=True)
class SuggestionTuning:
    detours: tuple[float, ...] = (3.3, 4.5, 6.0)  # body heights on the screen from a player's real end
    brisk: float = 1.6  # body heights a second
    seconds: float = 5.3  # the longest that a run lasts
    same_colour: float = 35  # levels out of 255 within which two patches are the same surface
    framing: float = 0.46  # the share of the picture, from its middle, within which a run stays
    room_weight: float = 4  # the merit of keeping a body height from everyone
    pace_weight: float = 0.6  # the cost of missing `brisk` by a body height a second


TUNING = SuggestionTuning()


@checked
def suggest_play(scene: Scene, players: int = 1) -> Play:
    """Make a first play that sends the best-seen players into open space, well off their real paths.

    Args:
        scene: Any scene.
        players: How many to move.

    Returns:
        The play, which is empty if there is no room.

    Example:
        ```python
        play = suggest_play(scene, players=2)
        ```
    """
    everyone = (*scene.players, *scene.referees)
    courses = {each: Course.of(scene.tracks.of(each), scene.ground, scene.fps) for each in everyone}
    last = min(scene.frame_count - 1, round(TUNING.seconds * scene.fps))
    frames = np.linspace(0, last, 17).round().astype(int)
    traffic = {player: course.place(frames) for player, course in courses.items()}
    trodden = _trodden_ground(np.concatenate([courses[each].places for each in scene.players]))

    play = Play()
    present = [it for it in scene.players if courses[it].frames[0] == 0 and courses[it].frames[-1] >= last]
    clearness = {player: _clearness(scene, player) for player in present}
    for _ in range(players if last else 0):
        options = [
            (clearness[player] + merit, player, run)
            for player in present
            if player not in play.players
            for merit, run in _runs(scene, frames, player, traffic, trodden)
        ]
        if options:
            _, player, traffic[player] = max(options, key=lambda option: option[0])
            pixels = scene.ground.project(frames, traffic[player]).round()
            path = [(round(frames[at] / scene.fps, 2), pixels[at]) for at in (8, 16) if frames[at]]
            play = play.move(player, path)
    return play


def _trodden_ground(places: Array) -> ConvexHull:
    """Within a step of where the players go, which is surely playing surface."""
    return ConvexHull(np.concatenate([places + step for step in ([0.8, 0], [-0.8, 0], [0, 0.2], [0, -0.2])]))


def _is_on_surface(scene: Scene, frames: Array, run: Array, trodden: ConvexHull) -> bool:
    """Where the run leaves trodden ground, the ground must have the colour that it has at its start."""
    beyond = (run @ trodden.equations[:, :2].T + trodden.equations[:, 2] > 0).any(axis=1)
    pixels = np.clip(scene.ground.project(frames, run), 0, scene.size)

    def colour(step: int) -> Array:
        around = window(np.hstack([pixels[step] - 15, pixels[step] + 15]), scene.size)
        return np.median(scene.frames[frames[step]][around][::3, ::3].reshape(-1, 3), axis=0)

    tried = np.flatnonzero(beyond)[::-3]
    return all(np.abs(colour(step) - colour(0)).max() < TUNING.same_colour for step in tried)


def _clearness(scene: Scene, player: int) -> float:
    """The share of frames in which nobody overlaps the player, doubled."""
    own, others = scene.tracks.of(player), scene.tracks[scene.tracks.id != player]
    overlaps = [iou(box, others.at(frame).box).sum() for frame, box in zip(own.frame, own.box, strict=True)]
    return 2 * float(np.mean(np.equal(overlaps, 0)))


def _runs(
    scene: Scene, frames: Array, player: int, traffic: dict[int, Array], trodden: ConvexHull
) -> list[tuple[float, Array]]:
    ground, real, last = scene.ground, traffic[player], int(frames[-1])
    end = ground.project(last, real[-1])
    others = np.reshape([path for other, path in traffic.items() if other != player], (-1, len(frames), 2))
    runs = []
    for detour, angle in product(TUNING.detours, np.linspace(0, 2 * np.pi, 20, endpoint=False)):
        goal = end + detour * ground.body_height(last, end) * np.array([np.cos(angle), np.sin(angle)])
        if ground.body_height(last, goal) <= 1:
            continue
        run = np.linspace(real[0], ground.locate(last, goal), len(frames))
        shares = ground.project(frames, run)[1:] / scene.size
        if (np.abs(shares - 0.5) < TUNING.framing).all() and _is_on_surface(scene, frames, run, trodden):
            speed = np.linalg.norm(run[-1] - run[0]) * scene.fps / frames[-1]
            room = np.linalg.norm((others - run)[:, 3:] * [1, 0.4], axis=2).min(initial=1)
            # A run across the picture shows the change best.
            across = abs(run[-1, 0] - run[0, 0]) / (np.linalg.norm(run[-1] - run[0]) + 1e-9)
            merit = across + TUNING.room_weight * room - TUNING.pace_weight * abs(speed - TUNING.brisk)
            runs.append((merit, run))
    return runs
