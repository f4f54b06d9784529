import pickle

import diskcache
import pytest

from counterplay.core.errors import OutputError
from counterplay.evaluate import cache
from counterplay.evaluate.cache import open_cache


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("COUNTERPLAY_CACHE", str(tmp_path))
    monkeypatch.setattr(cache, "_code_digest", lambda: "today")
    return tmp_path / "scores" / "values"


def test_a_value_reaches_a_worker_exactly_but_not_other_code(monkeypatch):
    with open_cache() as opened:
        opened[["clip", {"fit": "crop"}]] = {"hota": 0.1 + 0.2}
        with pickle.loads(pickle.dumps(opened)) as sent:
            assert sent[["clip", {"fit": "crop"}]] == {"hota": 0.1 + 0.2}
        monkeypatch.setattr(cache, "_code_digest", lambda: "tomorrow")
        assert ["clip", {"fit": "crop"}] not in opened


def test_a_pickle_is_never_loaded(folder):
    with open_cache() as opened, diskcache.Cache(folder) as plain:
        opened["reply"] = "B"
        (key,) = plain
        plain[key] = {"only a pickle holds a set"}
        assert opened.get("reply") is None


def test_a_damaged_cache_is_named_with_the_cure(folder):
    folder.mkdir(parents=True)
    (folder / "cache.db").write_bytes(b"no database" * 100)
    with pytest.raises(OutputError, match=r"scores.values.*Delete that folder"), open_cache():
        pass
