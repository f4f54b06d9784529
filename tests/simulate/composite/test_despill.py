import numpy as np

from counterplay.simulate.composite.despill import learn_palette, without_spill

WOOD, GREEN = np.array([205, 150, 110]), np.array([70, 170, 40])
KIT, SKIN, OLIVE = (170, 20, 30), (185, 125, 105), (130, 155, 65)  # olive is as bright as the skin


def view(legs, ground):
    body = np.ones((60, 20, 4), np.float32)
    body[:30, :, :3], body[30:, :, :3] = KIT, legs
    body[..., :3] += np.random.default_rng(0).normal(0, 1.5, (60, 20, 3))
    return body, np.full((60, 20, 3), ground, np.uint8)


def test_a_leg_stained_by_the_sideline_gets_its_skin_back_and_the_kit_stays():
    views = [view(SKIN, WOOD), view(OLIVE, GREEN)]
    mended = without_spill(*views[1], WOOD, learn_palette(views, WOOD))
    assert np.abs(mended[30:, :, :3].mean(axis=(0, 1)) - SKIN).max() < 15
    assert np.abs(mended[:30] - views[1][0][:30]).max() < 1


def test_green_socks_stay_green():
    views = [view(OLIVE, WOOD), view(OLIVE, GREEN)]
    assert np.abs(without_spill(*views[1], WOOD, learn_palette(views, WOOD)) - views[1][0]).max() < 3
