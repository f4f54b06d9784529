"""A player is drawn in a known kit and seen from one side, by a fit whose arms are in the wrong place."""

import numpy as np
import pytest

from counterplay.bodies import skeleton
from counterplay.bodies.appearance import learn_appearance
from counterplay.bodies.drawing import draw_body
from counterplay.bodies.fitting import Fit
from counterplay.bodies.footage import Footage
from counterplay.bodies.look import CONTACT_SHADOW, USUAL_LIGHT, Look
from counterplay.bodies.mesh import Mesh, texel_points
from counterplay.bodies.outfit import ARMS, TRUNK, Outfit, ring_places
from counterplay.bodies.views import VIEWS, View
from counterplay.scene.mattes import Matte
from counterplay.simulate.painting import lay, within

NAVY, PALE, WHITE = (30, 40, 100), (170, 200, 235), (235, 235, 235)
SKIN, GRASS = (205, 155, 120), (80, 125, 50)
SIZE, CAMERA = (80, 90), np.array([[40.0, 0, 0, 40], [0, -8, -39, 80], [0, 0.98, -0.2, 0]])
AHEAD, ASIDE, UP = np.moveaxis(texel_points(), -1, 0)
SHIRT = TRUNK[:, None] & (UP > 1) & (UP < 1.5)
NUMBER = SHIRT & (AHEAD < 0) & (np.abs(ASIDE) < 0.14) & (np.abs(UP - 1.32) < 0.13)
NUMBER &= (np.abs(np.abs(ASIDE) - 0.07) > 0.02) | (np.abs(UP - 1.32) > 0.07)
FRONT = SHIRT & (AHEAD > 0.05) & (np.abs(ASIDE) < 0.08)
SIDE_ON, AWAY = (-10, 0, 10, 20), (65, 80, 95, 110)


class FixedCamera:
    def cameras(self, frames, places):
        return np.array([CAMERA] * len(frames))


def posed(degrees, elbow, wrist):
    """Both arms' bones point these ways, forwards and up."""
    bones = skeleton.bones_of(rest := skeleton.rest_pose())
    for joints, (ahead, up) in ((skeleton.ELBOWS, elbow), (skeleton.WRISTS, wrist)):
        bones[joints] = [[ahead, 0.2, up], [ahead, -0.2, up]]
    return skeleton.turned(skeleton.assembled(rest[skeleton.PELVIS], bones), np.radians(degrees))


def learnt(headings, sleeves, *prints):
    outfit = Outfit.plain(NAVY, WHITE, WHITE, SKIN, (30, 25, 20), (20, 20, 20))
    outfit.rings[ARMS & (ring_places() < 0.2)] = sleeves
    texture = outfit.texture()
    for where, colour in prints:
        texture[where] = colour
    look = Look(
        texture.clip(0, 255).astype(np.uint8), outfit.thickness(0), USUAL_LIGHT, CONTACT_SHADOW[None], 0.7
    )
    ground = np.full((len(headings), *SIZE[::-1], 3), GRASS, np.uint8)
    frames, mattes = ground.copy(), []
    for frame, heading in zip(frames, headings, strict=True):
        transforms = skeleton.bone_transforms(posed(heading, (0.1, -1), (1, 0)))
        lay(frame, body := draw_body(look, np.array([transforms] * 2), np.array([CAMERA] * 2), SIZE))
        covered = within(body.colours, body.place, np.s_[0 : SIZE[1], 0 : SIZE[0]])[..., 3] > 0.4
        mattes.append(Matte.from_owners([1], covered - 1, covered))
    footage, rows = (
        Footage(frames, ground, None, mattes.__getitem__, FixedCamera(), 15),
        np.arange(len(frames)),
    )
    poses = np.array([posed(each, (-0.45, -1), (0.7, -1)) for each in headings])
    fit = Fit(rows, np.zeros((len(rows), 2)), poses, 1.0, np.ones(len(rows)))
    views = [View(footage, 1, fit, row, Mesh.padded(VIEWS.padding), 1) for row in rows]
    return learn_appearance(footage, sorted(views, key=lambda view: -view.quality), look.shadows).look.texture


def assert_shows(texels, colour):
    assert np.percentile(np.abs(texels - np.array(colour)).max(axis=-1), 80) < 60


@pytest.mark.parametrize("headings", [SIDE_ON, AWAY])
def test_neither_sleeves_nor_number_spread_round_the_shirt_nor_the_shirt_onto_the_arms(headings):
    texture = learnt(headings, PALE, (NUMBER, WHITE))
    assert_shows(texture[FRONT & (UP > 1.2)], NAVY)
    assert_shows(texture[ARMS & (np.abs(ring_places() - 0.06) < 0.04)], PALE)
    assert_shows(texture[ARMS & (np.abs(ring_places() - 0.4) < 0.08)], SKIN)


def test_hoops_go_on_round_the_side_that_is_not_seen():
    texture = learnt(
        AWAY, WHITE, (SHIRT & (np.abs(UP[..., None] - [1.12, 1.3, 1.48]).min(axis=-1) < 0.05), WHITE)
    )
    assert_shows(texture[FRONT & (np.abs(UP - 1.3) < 0.02)], WHITE)
    assert_shows(texture[FRONT & (np.abs(UP - 1.21) < 0.012)], NAVY)


@pytest.mark.parametrize(("lowest", "on_front"), [(1.0, WHITE), (1.2, NAVY)], ids=["stripe", "number"])
def test_a_stripe_is_repeated_on_the_front_but_not_a_narrow_number(lowest, on_front):
    texture = learnt(AWAY, NAVY, (SHIRT & (AHEAD < 0) & (np.abs(ASIDE) < 0.05) & (lowest < UP), WHITE))
    assert_shows(texture[FRONT & (np.abs(ASIDE) < 0.015) & (np.abs(UP - 1.25) < 0.1)], on_front)


def test_bare_arms_that_hide_much_of_a_vest_do_not_become_its_colour():
    texture = learnt(SIDE_ON, SKIN, (SHIRT & (np.abs(AHEAD - 0.01) < 0.03) & (np.abs(ASIDE) > 0.1), SKIN))
    assert_shows(texture[FRONT & (UP > 1.2)], NAVY)
