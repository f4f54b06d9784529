"""The scenes that a notebook's variables hold."""

import sys
from contextlib import suppress

from counterplay.core.errors import CounterplayError
from counterplay.scene.folder import Scene


class HoldsScene:
    """Marks an object, such as an editor, whose `scene` counts as one of the notebook's."""

    @property
    def scene(self) -> Scene:
        raise NotImplementedError


def scenes_in_notebook() -> list[Scene]:
    """One for each folder. IPython keeps earlier cells' results under names with an underscore."""
    named = [value for name, value in vars(sys.modules["__main__"]).items() if not name.startswith("_")]
    scenes = {}
    for holder in (value for value in named if isinstance(value, HoldsScene)):
        with suppress(CounterplayError):  # its folder has gone
            scenes[holder.scene.folder.resolve()] = holder.scene
    scenes |= {value.folder.resolve(): value for value in named if isinstance(value, Scene)}
    return [as_on_disk(scene) for scene in scenes.values()]


def as_on_disk(scene: Scene) -> Scene:
    """The same object, unless its folder has been mended or tracked again since it was opened."""
    with suppress(CounterplayError):
        if (present := Scene(scene.folder)).manifest != scene.manifest:
            return present
    return scene
