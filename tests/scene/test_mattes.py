import numpy as np
import pytest

from counterplay.scene.mattes import Matte, Mattes


@pytest.mark.parametrize("people", [1, 126, 127, 300])
def test_mattes_come_back_as_they_were_saved(people, tmp_path):
    rng = np.random.default_rng(people)
    ids = (np.arange(people) * 1000 - 2).tolist()
    owners, bodies = rng.integers(-1, people, (90, 70)), rng.random((90, 70)) < 0.5
    mattes = Mattes(ids)
    mattes[4] = Matte.from_owners(ids, owners, bodies)
    mattes.save(tmp_path / "mattes.zip")

    matte, last = Mattes.load(tmp_path / "mattes.zip")[4], owners == people - 1
    assert last.any()
    assert (matte.trace(ids[-1]) == last).all()
    assert (matte.body(ids[-1]) == last & bodies).all()
    assert (matte.traces_of(ids) == (owners >= 0)).all()
    assert (matte.bodies_of([ids[0], ids[-1]]) == ((owners == 0) | last) & bodies).all()
