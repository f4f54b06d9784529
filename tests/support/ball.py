"""What the tests share with `benchmarks/ball.py`."""

import numpy as np

from counterplay import Role
from counterplay.core.boxes import feet, grown, heights, window
from counterplay.core.pictures import dilated, regions


def centres(ball, scene):
    """(frames, 2) pixels, with NaN where it has no box."""
    boxes, points = ball.pixels(scene.size), np.full((scene.frame_count, 2), np.nan)
    points[ball.frame] = (boxes[:, :2] + boxes[:, 2:]) / 2
    return points


def true_ball(match):
    return match.tracks[match.tracks.role == Role.BALL]


def misses(match, scene, found):
    """Pixels from the truth wherever the ball is in the picture, hidden or not. NaN if not found."""
    truth = true_ball(match)
    return np.linalg.norm(centres(found, scene) - centres(truth, scene), axis=1)[truth.frame]


def white_things(match, frame, picture):
    """The centres of the white blobs on the grass that are no person or line of the true match."""
    bare, ids = match._picture(frame, []), match.mattes(frame)
    (ball,) = true_ball(match).ids
    red, green, blue = np.moveaxis(bare.astype(int), 2, 0)
    grass = (green > red + 30) & (green > blue + 30) & (red < 120)
    free = ~dilated(~grass | ((ids > 0) & (ids != ball)), 1)
    _, stats = regions(dilated(free & (picture.min(axis=2) > 150), 1))
    return stats[1:, :2] + stats[1:, 2:4] / 2


def furthest_player(match, frame):
    """From the ball, among those who are in view throughout, and clear of the graphic."""
    graphic = match.graphic
    stayers = [player for player in match.teams if len(match.tracks.of(player)) == match.frame_count]
    covered = {
        player
        for player, box in zip(
            match.tracks.id, grown(match.tracks.pixels(match.size), 0.4, 0, 0.3), strict=True
        )
        if graphic[window(box, match.size)].any()
    }
    ball = match.positions(true_ball(match).ids[0])[frame]
    return max(
        set(stayers) - covered, key=lambda player: np.linalg.norm(match.positions(player)[frame] - ball)
    )


def balls_after_a_pass(match, receiver, pictures, frames):
    """For each frame, how many balls show at the receiver's feet, and how many elsewhere."""
    counts = []
    for frame in frames:
        box = match.tracks.of(receiver).at(frame).pixels(match.size)[0]
        his = np.linalg.norm(white_things(match, frame, pictures[frame]) - feet(box), axis=1) < 0.6 * heights(
            box
        )
        counts.append((his.sum(), (~his).sum()))
    return np.array(counts).T
