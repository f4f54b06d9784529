import numpy as np

from counterplay.simulate.composite.cutout import silhouette


def test_a_reflection_is_no_part_of_the_body_however_close_the_crop():
    for room in (4, 8, 40):
        empty = np.full((110 + room, 60, 3), (210, 160, 110), np.uint8)
        picture, body = empty.copy(), np.zeros(empty.shape[:2], bool)
        body[10:110, 20:40] = True
        picture[body], picture[110:, 20:40] = (20, 110, 40), (190, 145, 100)
        solid = silhouette(picture, empty, body, np.array([20.0, 10, 40, 110]), np.zeros((0, 4)))
        assert solid[body].mean() > 0.99
        assert not solid[110:].any()
