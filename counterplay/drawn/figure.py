"""A footballer posed from a skeleton, and the ball.

A pose is built for a person of 1.8 m in their own axes (forward, left, up), then scaled and put on the pitch.
"""

from dataclasses import dataclass

import numpy as np

from counterplay.core.arrays import Array
from counterplay.drawn.choreography import BALL_RADIUS
from counterplay.drawn.lens import CENTRE
from counterplay.drawn.motion import BodyMotion
from counterplay.drawn.solids import Body, Colour, Limb, Solid

SKINS: list[Colour] = [(240, 196, 164), (226, 172, 134), (198, 140, 100), (150, 100, 68), (108, 72, 52)]
HAIRS: list[Colour] = [(28, 24, 24), (48, 34, 28), (84, 56, 36), (134, 76, 40), (196, 160, 92)]
_BOOTS: list[Colour] = [(28, 28, 32), (28, 28, 32), (240, 240, 236), (250, 140, 40), (236, 226, 70)]
_FORWARD, _LEFT, _UP = np.eye(3)


@dataclass(frozen=True)
class Kit:
    shirt: Colour
    shorts: Colour
    socks: Colour


TEAM_KITS = (
    Kit(shirt=(222, 40, 48), shorts=(244, 244, 244), socks=(222, 40, 48)),
    Kit(shirt=(58, 130, 240), shorts=(26, 40, 98), socks=(240, 242, 248)),
)
REFEREE_KIT = Kit(shirt=(38, 38, 42), shorts=(28, 28, 32), socks=(32, 32, 36))


@dataclass(frozen=True)
class PersonLook:
    kit: Kit
    skin: Colour
    hair: Colour
    boots: Colour
    stature: float

    @classmethod
    def random(cls, kit: Kit, rng: np.random.Generator) -> "PersonLook":
        tone = int(rng.integers(len(SKINS)))
        hair = HAIRS[rng.integers(len(HAIRS) if tone < 2 else 2)]
        return cls(kit, SKINS[tone], hair, _BOOTS[rng.integers(len(_BOOTS))], rng.uniform(1.72, 1.92))


def person(look: PersonLook, motion: BodyMotion) -> Body:
    effort = 1.1 * np.tanh(motion.speed / 3.2)
    # The hips are lowest in mid-stance and highest in flight, twice in each cycle.
    pelvis = np.outer(0.95 - effort * (0.05 + 0.022 * np.cos(2 * motion.phase + 0.5)), _UP)
    spine = _hanging(np.pi - 0.02 - 0.2 * effort)
    twist = 0.3 * effort * np.sin(motion.phase)
    across = np.outer(-np.sin(twist), _FORWARD) + np.outer(np.cos(twist), _LEFT)
    limbs = [*_trunk(look, pelvis, spine, across), _head(look, pelvis + 0.56 * spine, motion)]
    for side, phase in ((1, motion.phase), (-1, motion.phase + np.pi)):
        limbs += _leg(look, pelvis + side * 0.09 * _LEFT, side, phase, effort)
        limbs += _arm(look, pelvis + 0.485 * spine + side * 0.185 * across, side, phase, effort)
    body = Body(limbs)
    _put_on_pitch(body, motion, look.stature / 1.8)
    return body


def ball(centres: Array) -> Body:
    spin = np.append(0, np.cumsum(np.diff(centres[:, 0]))) / BALL_RADIUS
    solids: list[Solid] = [((255, 255, 255), [(centres, BALL_RADIUS)])]
    for angle in np.arange(3) * 2 * np.pi / 3:
        patch = centres + 0.6 * BALL_RADIUS * _hanging(angle - spin)
        solids.append(((70, 74, 92), [(patch, 0.24 * BALL_RADIUS)]))
    return Body([solids])


def _trunk(look: PersonLook, pelvis: Array, spine: Array, across: Array) -> list[Limb]:
    seat = [(pelvis + side * 0.07 * _LEFT - 0.01 * _FORWARD, 0.112) for side in (1, -1)]
    waist = [(pelvis + 0.13 * spine + side * 0.05 * _LEFT, 0.108) for side in (1, -1)]
    chest = [(pelvis + 0.39 * spine + side * 0.065 * across, 0.125) for side in (1, -1)]
    shoulders = [(pelvis + 0.495 * spine + side * 0.15 * across, 0.06) for side in (1, -1)]
    collar = (pelvis + 0.53 * spine, 0.06)
    return [[(look.kit.shorts, seat)], [(look.kit.shirt, [*waist, *chest, *shoulders, collar])]]


def _head(look: PersonLook, neck: Array, motion: BodyMotion) -> Limb:
    skull = neck + 0.18 * _UP + 0.025 * _FORWARD
    to_camera = CENTRE[:2] - motion.position
    turned = np.arctan2(to_camera[:, 1], to_camera[:, 0]) - motion.heading
    # The face is painted over the hair, so it has to shrink away as the head turns from the camera.
    face = np.clip(1 + 1.3 * np.cos(turned), 0, 1)
    chin = skull + 0.05 * _FORWARD - 0.085 * _UP
    hair = [(skull + 0.015 * _UP - 0.018 * _FORWARD, 0.092), (skull + 0.035 * _FORWARD + 0.045 * _UP, 0.068)]
    solids: list[Solid] = [
        (look.skin, [(neck + 0.01 * _UP, 0.05), (skull, 0.05)]),
        (look.skin, [(skull - 0.015 * _UP, 0.088), (chin, 0.048)]),
        (look.hair, hair),
        (look.skin, [(skull + 0.045 * _FORWARD - 0.022 * _UP, 0.07 * face), (chin, 0.048 * face)]),
    ]
    for side in (1, -1):
        in_view = np.clip(3 * np.cos(turned - side * 0.6), 0, 1)
        solids.append(((60, 42, 36), [(skull + 0.082 * _FORWARD + side * 0.035 * _LEFT, 0.013 * in_view)]))
    return solids


def _leg(look: PersonLook, hip: Array, side: int, phase: Array, effort: Array) -> list[Limb]:
    """The thigh swings forward through phase 0, heel tucked up, and bears the weight through pi."""
    thigh = effort * (0.22 + 0.52 * np.sin(phase))
    tuck, load = np.cos((phase + 0.3) / 2) ** 4, np.sin(phase / 2) ** 6
    shin = thigh - 0.04 - effort * (0.25 + 1.5 * effort * tuck + 0.35 * load)
    foot = np.pi / 2 - 0.3 + np.where(shin < 0, shin * np.clip(-shin, 0, 1), shin)
    knee = hip + 0.44 * _hanging(thigh) + side * 0.012 * _LEFT
    ankle = knee + 0.43 * _hanging(shin)
    toe = ankle + 0.16 * _hanging(foot) + side * 0.025 * _LEFT
    heel = ankle + 0.04 * _hanging(foot - 2.0)
    upper: Limb = [
        (look.skin, [(_between(hip, knee, 0.4), 0.083), (knee, 0.057)]),
        (look.kit.shorts, [(hip, 0.098), (_between(hip, knee, 0.42), 0.092)]),
    ]
    lower: Limb = [
        (look.skin, [(knee, 0.055), (_between(knee, ankle, 0.3), 0.055)]),
        (look.kit.socks, [(_between(knee, ankle, 0.32), 0.062), (ankle, 0.038)]),
        (look.boots, [(heel, 0.046), (toe, 0.034)]),
    ]
    return [upper, lower]


def _arm(look: PersonLook, shoulder: Array, side: int, phase: Array, effort: Array) -> list[Limb]:
    swing = -effort * (0.2 + 0.68 * np.sin(phase))
    bend = 0.22 + effort * (1.4 - 0.25 * np.sin(phase))
    elbow = shoulder + 0.29 * _hanging(swing) + np.outer(side * (0.05 + 0.04 * effort), _LEFT)
    forearm = _hanging(swing + bend) - np.outer(side * 0.15 * effort, _LEFT)
    wrist, hand = (elbow + 0.23 * forearm, 0.029), (elbow + 0.27 * forearm, 0.04)
    upper: Limb = [
        (look.skin, [(_between(shoulder, elbow, 0.4), 0.05), (elbow, 0.042)]),
        (look.kit.shirt, [(shoulder, 0.064), (_between(shoulder, elbow, 0.42), 0.058)]),
    ]
    return [upper, [(look.skin, [(elbow, 0.043), wrist]), (look.skin, [hand])]]


def _put_on_pitch(body: Body, motion: BodyMotion, scale: float) -> None:
    body.radii *= scale
    forward, left, up = np.moveaxis(body.centres * scale, -1, 0)
    sunk = np.minimum((up - body.radii).min(axis=1, keepdims=True), 0)
    cos, sin = np.cos(motion.heading)[:, None], np.sin(motion.heading)[:, None]
    x, y = motion.position.T[..., None]
    body.centres = np.dstack([x + cos * forward - sin * left, y + sin * forward + cos * left, up - sunk])


def _hanging(angle: Array) -> Array:
    """The direction of a bone that has swung forward by `angle` from straight down."""
    return np.outer(np.sin(angle), _FORWARD) - np.outer(np.cos(angle), _UP)


def _between(start: Array, end: Array, share: float) -> Array:
    return start + share * (end - start)
