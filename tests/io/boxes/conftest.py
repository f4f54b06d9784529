import pytest

from tests.support.data import DATA


@pytest.fixture
def saved(tmp_path):
    def save(content, name="boxes.txt"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def data():
    if not (DATA / "exports").is_dir():
        pytest.skip("the third-party box files are absent")
    return DATA
