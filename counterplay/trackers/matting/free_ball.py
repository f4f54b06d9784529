"""Following the ball just far enough to leave it in the background, and out of the players' mattes.

It is found where it flies free, and followed from there in among the players' feet and hands.
"""

from dataclasses import dataclass, replace
from itertools import product

import cv2
import numpy as np

from counterplay.core.arrays import Array, Boxes, Image, Mask
from counterplay.core.boxes import grown, heights, window
from counterplay.core.camera import Camera
from counterplay.core.pictures import projected, regions, size_of
from counterplay.trackers.matting.foreground import STRONG, PlateComparison

#: The radii that a ball can have, in body heights.
RADII = (0.035, 0.12)
#: Body heights a second.
_FASTEST, _SLOWEST = 14.0, 0.5
_LONGEST_CONTACT_SECONDS = 2.0
_LEAST_LIKENESS = 0.36


@dataclass(frozen=True, eq=False)
class BallSpot:
    centre: Array
    radius: float
    colour: Array
    #: From its dark side or patches to its light ones, in RGB.
    shades: Array
    #: A typical player's height in this frame.
    scale: float
    #: The distance to the nearest person's box, in pixels.
    clearance: float


def free_spots(seen: PlateComparison, people: Boxes, on_surface: Mask) -> list[BallSpot]:
    """Small round things of a ball's colour that are clear of everybody. The stands are full of such."""
    spots = spots_among(seen.frame, seen.surplus > 1.5 * STRONG, people)
    return [spot for spot in spots if on_surface[int(spot.centre[1] + 0.5), int(spot.centre[0] + 0.5)]]


def spots_among(frame: Image, things: Mask, people: Boxes) -> list[BallSpot]:
    if len(people) == 0:
        return []
    scale = float(np.median(heights(people)))
    labels, stats = regions(things)
    radii = np.sqrt(stats[:, 4] / np.pi)
    is_round = (stats[:, 4] > 0.33 * stats[:, 2:4].max(axis=1) ** 2) & (radii > max(RADII[0] * scale, 1.5))
    reach = grown(people, 0.02, 0.02, 0.02)
    spots = []
    for label in np.flatnonzero(is_round & (radii < RADII[1] * scale)):
        left, top, width, height, _ = stats[label]
        centre = np.array([left + (width - 1) / 2, top + (height - 1) / 2])
        clearance = float(np.linalg.norm(centre - centre.clip(reach[:, :2], reach[:, 2:]), axis=1).min())
        if clearance > 0:
            place = np.s_[top : top + height, left : left + width]
            pixels = frame[place][labels[place] == label]
            dark, colour, light = np.percentile(pixels, [20, 50, 90], axis=0)
            shades = np.array([dark, light])
            spots.append(BallSpot(centre, float(radii[label]), colour, shades, scale, clearance))
    return [spot for spot in spots if _is_ball_coloured(spot.shades[1])]


def _is_ball_coloured(lit_side: Array) -> bool:
    """White, yellow or orange."""
    red, green, blue = lit_side
    return bool(min(red, green) > 150 or (red > 130 and red > green + 35 and green > blue))


def follow_ball(
    spots: list[list[BallSpot]], frames: Array, empty: Array, camera: Camera, fps: float
) -> dict[int, BallSpot]:
    """The ball in the frames where it can be told. `empty` shows the frames without their players."""
    ball = ball_in_flight(spots, camera, fps)
    for (start, model), step in product(sorted(ball.items()), (1, -1)):
        for frame in range(start + step, start + step * round(_LONGEST_CONTACT_SECONDS * fps), step):
            if frame in ball or not 0 <= frame < len(frames):
                break
            expected = _expected(ball, frame, step, camera)
            if (centre := _best_match(frames[frame], empty[frame], model, expected, fps)) is None:
                break
            ball[frame] = replace(model, centre=centre)
    return ball


def ball_in_flight(
    spots: list[list[BallSpot]], camera: Camera, fps: float, clear: float = 0.45
) -> dict[int, BallSpot]:
    """The ball where it moves free. A short flight must get `clear` body heights from everybody."""
    flights = sorted(_flights(spots, camera, fps), key=len, reverse=True)
    # A shoe or a racket's head is round too, but never far from its owner, nor apart from them for long.
    for flight in flights:
        furthest = max(spot.clearance / spot.scale for spot in flight.values())
        if furthest > (clear if len(flight) < fps else 0.25):
            return _with_like_flights(flight, flights)
    return {}


def _with_like_flights(first: dict[int, BallSpot], flights: list[dict[int, BallSpot]]) -> dict[int, BallSpot]:
    ball = dict(first)
    for flight in flights:
        known, new = (np.median([spot.colour for spot in path.values()], axis=0) for path in (ball, flight))
        growth = np.divide(*(np.median([spot.radius for spot in path.values()]) for path in (flight, ball)))
        if not ball.keys() & flight.keys() and _alike(known, new) and 0.55 < growth < 1.8:
            ball |= flight
    return ball


def _alike(colour: Array, other: Array) -> bool:
    return bool(np.abs(colour - other).max() < 60)


def _flights(spots: list[list[BallSpot]], camera: Camera, fps: float) -> list[dict[int, BallSpot]]:
    """Chains of like spots that move steadily over the ground."""
    chains: list[dict[int, BallSpot]] = []
    open_chains: list[dict[int, BallSpot]] = []
    for frame, present in enumerate(spots):
        free, continued = list(present), []
        for chain in sorted(open_chains, key=len, reverse=True):
            last = chain[frame - 1]
            expected = _expected(chain, frame, 1, camera)
            slack = last.scale * (_FASTEST / fps if len(chain) == 1 else 0.06 + 2.0 / fps)
            near = [spot for spot in free if np.linalg.norm(spot.centre - expected) < slack]
            near = [spot for spot in near if _alike(spot.colour, last.colour)]
            near = [spot for spot in near if 0.6 < spot.radius / last.radius < 1.6]
            if near:
                chain[frame] = near[int(np.argmin([np.linalg.norm(spot.centre - expected) for spot in near]))]
                free.remove(chain[frame])
                continued.append(chain)
        started = [{frame: spot} for spot in free]
        chains += started
        open_chains = continued + started

    def speed(chain: dict[int, BallSpot]) -> float:
        first, last = min(chain), max(chain)
        way = chain[last].centre - projected(camera.between(first, last), chain[first].centre)
        return float(np.linalg.norm(way) / chain[last].scale * fps / (last - first))

    return [chain for chain in chains if len(chain) >= max(3, 0.15 * fps) and speed(chain) > _SLOWEST]


def _expected(path: dict[int, BallSpot], frame: int, step: int, camera: Camera) -> Array:
    known = frame - step, frame - 2 * step if frame - 2 * step in path else frame - step
    last, before = (projected(camera.between(at, frame), path[at].centre) for at in known)
    return 2 * last - before


def _best_match(frame: Image, empty: Image, model: BallSpot, expected: Array, fps: float) -> Array | None:
    """The place near `expected` that has the ball's colour, and round which that colour stops."""
    slack = model.scale * (0.06 + 2.0 / fps)
    reach = 1.5 * slack + 2 * model.radius
    place = window(np.hstack([expected - reach, expected + reach]), size_of(frame))
    if min(frame[place].shape[:2]) < 4 * model.radius:
        return None
    pixels = frame[place].astype(np.float32)
    contrast = max(float(np.linalg.norm(model.colour - np.median(empty[place], axis=(0, 1)))), 40)
    dark, light = model.shades
    along = np.clip((pixels - dark) @ (light - dark) / (np.sum((light - dark) ** 2) + 1), 0, 1)[..., None]
    likeness = np.exp(-(((pixels - dark - along * (light - dark)) / (0.33 * contrast)) ** 2).sum(axis=2))
    span = np.arange(-round(2 * model.radius), round(2 * model.radius) + 1)
    distance = np.hypot(span, span[:, None]) / model.radius
    disc, ring = distance <= 0.85, (distance > 1.4) & (distance < 2)
    score = cv2.filter2D(likeness, -1, disc / disc.sum() - 1.2 * ring / max(ring.sum(), 1))
    rows, columns = np.ogrid[place]
    score -= 0.15 * ((columns - expected[0]) ** 2 + (rows - expected[1]) ** 2) / slack**2
    _, best, _, (x, y) = cv2.minMaxLoc(score)
    return np.array([x + place[1].start, y + place[0].start], float) if best > _LEAST_LIKENESS else None
