"""A model's files, in a folder or on the Hugging Face hub. Only `download` uses the network."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from counterplay.core.errors import ModelError
from counterplay.io.inputs import parse_json, read_bytes
from counterplay.models.devices import first_line


def is_local(model: Path | str) -> bool:
    """False for a hub name. Raises for anything else that is not there."""
    if model and Path(model).expanduser().exists():
        return True
    if isinstance(model, Path) or not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*(?<!\.safetensors)", model):
        raise ModelError(f"There is no model at {model}. Give a folder, or a hub name such as owner/name.")
    return False


def hub_cache() -> Path:
    from huggingface_hub import constants

    return Path(constants.HF_HUB_CACHE)


def cached_file(repository: str, names: Iterable[str]) -> Path | None:
    """The first of these files of a hub repository that has been downloaded."""
    from huggingface_hub import errors, try_to_load_from_cache

    with suppress(errors.HFValidationError):  # `download` says what is wrong with the name
        found = (try_to_load_from_cache(repository, name) for name in names)
        return next((Path(path) for path in found if isinstance(path, str)), None)
    return None


def download(repository: str, patterns: list[str], what: str) -> Path:
    """The folder in the hub's cache that then holds the files."""
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(repository, allow_patterns=patterns))
    except Exception as error:  # the hub's own, its HTTP client's and the disk's share no base class
        raise ModelError(
            f"Cannot download the {what} from {repository}: {first_line(error)}. "
            "Check the name and the connection, or give a folder that holds the model."
        ) from error


def shards(main: Path) -> list[Path]:
    """The files of weights that `main` is, or is the index of."""
    if not main.name.endswith(".index.json"):
        return [main]
    names = read_json(main).get("weight_map")
    if not isinstance(names, dict) or not names:
        raise ModelError(f"{main} has no weight_map. Download it again.")
    return [main.parent / name for name in sorted(set(map(str, names.values())))]


def read_json(path: Path) -> dict[str, Any]:
    try:
        content = parse_json(read_bytes(path))
    except (OSError, ValueError) as error:
        raise ModelError(f"Cannot read {path}: {error}. Mend it, or download it again.") from error
    if not isinstance(content, dict):
        raise ModelError(f"{path} is not a JSON object. Mend it, or download it again.")
    return content


def metadata_of(path: Path) -> dict[str, str] | None:
    """Of a .safetensors file. None unless it is there and whole."""
    from safetensors import SafetensorError, safe_open

    with suppress(SafetensorError, OSError), safe_open(path, "np") as file:
        return file.metadata() or {}
    return None
