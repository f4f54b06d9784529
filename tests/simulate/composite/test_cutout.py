import numpy as np

from counterplay.simulate.composite.cutout import silhouette


def test_specks_and_pinholes_go_but_a_shoe_and_the_gap_under_an_arm_stay():
    wanted = np.zeros((120, 80), bool)
    wanted[10:100, 20:50], wanted[30:50, 24:30], wanted[108:116, 50:62] = True, False, True
    body = wanted.copy()
    body[60:62, 35:37], body[4:6, 70:72] = False, True
    assert np.array_equal(silhouette(body, height=100), wanted)
