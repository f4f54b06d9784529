"""Offering a test's generator as an installed plug-in."""

import inspect
import shutil


def register(folder, name, entry):
    """Offer `entry`, a module and its class, by this name to whoever has `folder` on the import path."""
    (package := folder / f"{name}-1.dist-info").mkdir(parents=True)
    (package / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n")
    (package / "entry_points.txt").write_text(f"[counterplay.generators]\n{name} = {entry}\n")


def install(generator, folder):
    """Under its name in lower case.

    Its file is copied there. A generator's package counts whole in its identity, and `tests` is a large one.
    """
    name = generator.__name__.lower()
    register(folder, name, f"{name}:{generator.__name__}")
    shutil.copyfile(inspect.getfile(generator), folder / f"{name}.py")
