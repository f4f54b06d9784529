"""Optional layers of a scene, such as poses or shirt numbers: named arrays, each in a file of its own.

Mending and tracking again leave a layer's file alone. It records the clip and the tracks that it was made
for, and is stale while the scene has others.
"""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from counterplay.core.arrays import Array
from counterplay.core.errors import SceneError
from counterplay.io.digests import digest_of
from counterplay.io.outputs import staged_file
from counterplay.io.scene_files import CLIP
from counterplay.scene.folder import UNREADABLE, Scene, changing, read_arrays

_MADE_FOR, _PREFIX = "made_for", "array_"


class Layer(NamedTuple):
    arrays: dict[str, Array]
    #: Whether the clip, a box or an id has changed since it was written.
    is_stale: bool


def write_layer(scene: Scene, name: str, arrays: Mapping[str, ArrayLike]) -> None:
    """Store arrays of numbers or text, in place of any layer of that name."""
    stored: dict[str, Any] = {_PREFIX + key: np.asarray(values) for key, values in arrays.items()}
    if any(values.dtype.hasobject for values in stored.values()):
        raise SceneError(f"The layer {name} holds Python objects. Give arrays of numbers or text.")
    with changing(scene), staged_file(_path(scene, name)) as draft:
        stored[_MADE_FOR] = _identity(scene)
        np.savez_compressed(draft, **stored)


def read_layer(scene: Scene, name: str) -> Layer | None:
    """None if the scene has no such layer."""
    if not (path := _path(scene, name)).exists():
        return None
    try:
        stored = read_arrays(path, {_MADE_FOR})
    except UNREADABLE as error:
        raise SceneError(f"{path} is damaged. Delete it: the scene opens without it.") from error
    is_stale = str(stored.pop(_MADE_FOR)) != _identity(scene)
    scene.check_is_current()
    return Layer({key.removeprefix(_PREFIX): values for key, values in stored.items()}, is_stale)


def _identity(scene: Scene) -> str:
    return f"{digest_of(scene.folder / CLIP)} {scene.tracks.fingerprint()}"


def _path(scene: Scene, name: str) -> Path:
    if not re.fullmatch(r"[a-z0-9_]+", name):
        raise SceneError(f"A layer cannot be named {name!r}. Use small letters, digits and underscores.")
    return scene.folder / f"{name}.layer.npz"
