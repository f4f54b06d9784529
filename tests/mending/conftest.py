import shutil

import pytest

from counterplay import Scene


@pytest.fixture
def own(scene, tmp_path):
    """A copy of the true scene. Its ids 1 to 5 are one team and 6 to 10 the other, at 15 fps."""
    return Scene(shutil.copytree(scene.folder, tmp_path / "scene"))
