import pytest


@pytest.fixture
def saved(tmp_path):
    def save(text, name="recording.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save
