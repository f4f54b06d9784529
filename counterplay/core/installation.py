"""Libraries that are missing, or installed and unable to work, and what to do about each."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pkgutil import resolve_name
from traceback import walk_tb
from typing import Any

from counterplay.core.errors import CounterplayError


class InstallError(CounterplayError):
    """A library is missing, or does not import."""


@dataclass(frozen=True)
class OptionalLibrary:
    #: As `module:attribute`, since some packages import and lack the part that is needed.
    needed: str
    purpose: str

    @property
    def package(self) -> str:
        return _package_of(self.needed)


#: By the names of the extras in pyproject.toml.
EXTRAS = {
    "yolo": OptionalLibrary("ultralytics:YOLO", "YOLO detectors"),
    "ray": OptionalLibrary("ray:init", "`workers=` and `cluster=`"),
    "notebook": OptionalLibrary("jupyterlab.labapp:LabApp", "the notebooks"),
    "postgres": OptionalLibrary("psycopg:connect", "a result store on PostgreSQL"),
    "decord": OptionalLibrary("decord:VideoReader", "finetune `reader='decord'`"),
    "xformers": OptionalLibrary(
        "xformers.ops:memory_efficient_attention", "wan with `settings={'attention': 'xformers'}`"
    ),
}
_DISTRIBUTIONS = {"cv2": "opencv-python", "PIL": "pillow", "yaml": "pyyaml"}
_DISTRIBUTIONS |= dict.fromkeys(("torch", "torchvision"), "torch torchvision")  # they are built as a pair
_NOT_LIBRARIES = sys.stdlib_module_names | {"counterplay", "__main__"}


def require(needed: str) -> Any:
    """Import a module, or a `module:attribute`."""
    try:
        return resolve_name(needed)
    except Exception as error:  # an import raises whatever the library's code does
        raise broken_library(error) or _explained(_package_of(needed), error) from error


def require_extra(name: str) -> Any:
    return require(EXTRAS[name].needed)


@contextmanager
def imports_explained() -> Iterator[None]:
    """Turn a library's failure to import, anywhere in the block, into an `InstallError`."""
    try:
        yield
    except CounterplayError:
        raise
    except Exception as error:
        if broken := broken_library(error):
            raise broken from error
        raise


def broken_library(error: BaseException) -> InstallError | None:
    """What to tell the user, if `error` comes of importing a library. The innermost import is to blame."""
    if error.__cause__ and (broken := broken_library(error.__cause__)):
        return broken
    frames = [frame for frame, _ in walk_tb(error.__traceback__) if frame.f_code.co_name == "<module>"]
    modules = [frame.f_globals["__spec__"].name for frame in frames if frame.f_globals.get("__spec__")]
    if isinstance(error, ImportError) and error.name:
        modules.insert(0, error.name)
    libraries = [package for package in map(_package_of, modules) if package not in _NOT_LIBRARIES]
    return _explained(libraries[-1], error) if libraries else None


def import_problems(needed: list[str]) -> dict[str, str]:
    """Why each of these cannot be imported, if it cannot. Another process tries, since imports can crash."""
    if not needed:
        return {}
    # On import, ultralytics would look up two public hosts.
    environment = {"YOLO_OFFLINE": "true", "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    child = subprocess.run(
        [sys.executable, "-P", "-c", f"from {__name__} import _try_each; _try_each()", *needed],
        env=os.environ | environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
    )
    answers = [json.loads(line) for line in child.stdout.splitlines()]
    if len(answers) < len(needed):
        package = _package_of(needed[len(answers)])
        answers.append(f"Importing {package} crashes Python (status {child.returncode}). {_cure(package)}")
    problems = {name: answer for name, answer in zip(needed, answers, strict=False) if answer}
    return problems | import_problems(needed[len(answers) :])


def _try_each() -> None:
    with os.fdopen(os.dup(1), "w") as answers:
        os.dup2(2, 1)  # what the libraries print must not mix with the answers
        for needed in sys.argv[1:]:
            problem = None
            try:
                require(needed)
            except InstallError as error:
                problem = str(error)
            print(json.dumps(problem), file=answers, flush=True)


def _explained(package: str, error: BaseException) -> InstallError:
    cause = (str(error).strip().splitlines() or [type(error).__name__])[0].rstrip(".")
    if "libGL" in cause or "libgthread" in cause:
        return InstallError(
            f"OpenCV cannot start ({cause}). On Debian or Ubuntu: apt install libgl1 libglib2.0-0"
        )
    is_missing = isinstance(error, ModuleNotFoundError) and _package_of(error.name or "") == package
    if is_missing and find_spec(package) is None:
        return InstallError(f"{package} is not installed. Install it: `{_install_line(package)}`.")
    return InstallError(f"{package} is installed but cannot work ({cause}). {_cure(package)}")


def _cure(package: str) -> str:
    names = _DISTRIBUTIONS.get(package, package)
    return f"Install it afresh: `pip uninstall -y {names} && {_install_line(package)}`."


def _install_line(package: str) -> str:
    extra = next((name for name, library in EXTRAS.items() if library.package == package), None)
    return f"pip install '.[{extra}]'" if extra else "pip install ."


def _package_of(needed: str) -> str:
    return needed.partition(":")[0].partition(".")[0]
