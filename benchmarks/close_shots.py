"""Close shots of one to four drawn players, as CourtSI's pictures have, with the truth about each."""

from dataclasses import replace

import cv2
import numpy as np

from counterplay.bodies.skeleton import HEAD, PELVIS, heading_of
from counterplay.core.boxes import at_border
from counterplay.drawn import DrawnMatch
from counterplay.questions.frame_facts import FrameFacts, doubt_at
from counterplay.questions.players import Player, Subject
from tests.support.cameras import rotation_towards

SIZE, MOST_PLAYERS = (960, 540), 4
_DRAWN_SIZE, _BALL = (1280, 720), 12
#: In metres: the width of the narrowest shot, and what a shot shows beyond its outermost players.
_NARROWEST, _ROOM = 8, 4
_HEAD_RADIUS = 0.12


def close_shots(seed):
    """A picture and its facts at four moments of a match, two seconds apart, with one to four players."""
    match = DrawnMatch(seed, size=_DRAWN_SIZE, fps=0.5, frames=MOST_PLAYERS)
    random = np.random.default_rng(seed)
    for frame, count in enumerate(random.permutation(MOST_PLAYERS) + 1):
        present = match.tracks.players.at(frame)
        boxes = dict(zip(present.id.tolist(), present.pixels(match.size), strict=True))
        pelvises = {
            each: match.joints(each)[frame, PELVIS]
            for each, box in boxes.items()
            if not at_border(box, match.size)
        }
        centre = pelvises[random.choice(list(pelvises))]
        nearest = sorted(pelvises, key=lambda each: np.linalg.norm(pelvises[each] - centre))[:count]
        camera, warp = _aimed(match.calibration, frame, np.array([pelvises[it] for it in nearest]), random)
        wide = match.with_paths(dict.fromkeys(match.teams.keys() - set(nearest))).frame(frame)
        # Numbered afresh, since a shirt's number would give away the player's part of the pitch.
        kept = dict(enumerate(random.permutation(nearest).tolist(), 1))
        marks = {
            number: cv2.perspectiveTransform(boxes[each].reshape(1, 2, 2).astype(float), warp).ravel()
            for number, each in kept.items()
        }
        players = tuple(_player(camera, number, match.joints(each)[frame]) for number, each in kept.items())
        ball, pixel = _ball(camera, match.court_positions(_BALL)[frame])
        picture = cv2.warpPerspective(wide, warp, SIZE, flags=cv2.INTER_CUBIC)
        yield picture, FrameFacts(camera, 0, marks, {}, ball, pixel, players)


def _aimed(wide, frame, points, random):
    """The camera turned and zoomed to hold these points, off centre by chance, and its pixels' homography."""
    centre = wide.centres[frame]
    target = (points.min(axis=0) + points.max(axis=0)) / 2 + [*random.uniform(-1.5, 1.5, 2), 0]
    rotation = rotation_towards(target - centre)
    across, down, _ = np.abs((points - target) @ rotation.T).max(axis=0)
    width = max(_NARROWEST, 2 * across + _ROOM, (2 * down + _ROOM) * SIZE[0] / SIZE[1])
    focal = SIZE[0] * np.linalg.norm(target - centre) / (width * random.uniform(1, 1.3))
    close = replace(
        wide,
        size=SIZE,
        centres=centre[None],
        rotations=rotation[None],
        focals=np.array([focal]),
        principal_point=np.divide(SIZE, 2),
    )
    return close, _matrix(close, 0) @ np.linalg.inv(_matrix(wide, frame))


def _matrix(camera, frame):
    (x, y), focal = camera.principal_point, camera.focals[frame]
    return np.array([[focal, 0, x], [0, focal, y], [0, 0, 1]]) @ camera.rotations[frame]


def _player(camera, number, joints):
    name, doubt = f"Player {number}", doubt_at(camera, 0, joints[PELVIS])
    pelvis, head = (
        Subject(f"the {part} of {name}", joints[joint], doubt, joints[joint, 2])
        for part, joint in (("pelvis", PELVIS), ("head", HEAD))
    )
    return Player(name, joints[HEAD, 2] + _HEAD_RADIUS, pelvis, (head,), float(heading_of(joints)))


def _ball(camera, point):
    pixel = camera.project(0, point)
    if not ((pixel >= 0) & (pixel < SIZE)).all():
        return None, None
    return Subject("the ball", point, doubt_at(camera, 0, point)), pixel
