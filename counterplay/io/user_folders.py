"""Where the cache and the default result store lie.

Counterplay 0.1 used Linux's folders on every system. What it left there is used where it is.
"""

import os
from pathlib import Path

import platformdirs

_NAME, _STORE = "counterplay", "results.db"


def cache_folder() -> Path:
    """`$COUNTERPLAY_CACHE`, or `counterplay` in the user's cache folder."""
    if chosen := os.environ.get("COUNTERPLAY_CACHE"):
        return Path(chosen)
    earlier = _linux_folder("XDG_CACHE_HOME", ".cache")
    return earlier if os.path.lexists(earlier) else platformdirs.user_cache_path(_NAME, appauthor=False)


def default_store() -> Path:
    """`counterplay/results.db` in the user's data folder."""
    earlier = _linux_folder("XDG_DATA_HOME", ".local/share") / _STORE
    usual = platformdirs.user_data_path(_NAME, appauthor=False) / _STORE
    return earlier if os.path.lexists(earlier) else usual


def _linux_folder(variable: str, in_home: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / in_home) / _NAME
