"""Offering a test's generator as an installed plug-in."""

import inspect
import shutil


def install(generator, folder):
    """Under its name in lower case, to whoever has `folder` on the import path.

    Its file is copied there. A generator's package counts whole in its identity, and `tests` is a large one.
    """
    name = generator.__name__.lower()
    (package := folder / f"{name}-1.dist-info").mkdir(parents=True)
    shutil.copyfile(inspect.getfile(generator), folder / f"{name}.py")
    (package / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n")
    (package / "entry_points.txt").write_text(
        f"[counterplay.generators]\n{name} = {name}:{generator.__name__}\n"
    )
