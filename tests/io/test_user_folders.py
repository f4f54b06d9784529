import platformdirs
import pytest
from platformdirs.macos import MacOS
from platformdirs.unix import Unix
from platformdirs.windows import Windows

from counterplay.io.user_folders import cache_folder, default_store


@pytest.mark.parametrize(
    ("system", "data", "cache"),
    [
        (Unix, ".local/share/counterplay", ".cache/counterplay"),
        (MacOS, "Library/Application Support/counterplay", "Library/Caches/counterplay"),
        (Windows, "AppData/Local/counterplay", "AppData/Local/counterplay/Cache"),
    ],
)
@pytest.mark.parametrize("variables", [False, True])
def test_the_systems_folders_are_used_unless_the_release_left_its_own(
    system, data, cache, variables, tmp_path, monkeypatch
):
    for name in ("COUNTERPLAY_CACHE", "XDG_CACHE_HOME", "XDG_DATA_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr(platformdirs, "PlatformDirs", system)
    monkeypatch.setattr("platformdirs.windows.get_win_folder", lambda _: str(tmp_path / "AppData/Local"))
    assert (default_store(), cache_folder()) == (tmp_path / data / "results.db", tmp_path / cache)

    old_data, old_cache = ("data", "cache") if variables else (".local/share", ".cache")
    if variables:
        monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / old_data))
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / old_cache))
    for folder in (old_data, old_cache):
        (tmp_path / folder / "counterplay").mkdir(parents=True)
    (store := tmp_path / old_data / "counterplay/results.db").touch()
    assert (default_store(), cache_folder()) == (store, tmp_path / old_cache / "counterplay")
