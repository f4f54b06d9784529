"""Prints every dependency and extra but `dev`, pinned to the lowest version that pyproject.toml declares."""

import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))["project"]
extras = [line for name, lines in project["optional-dependencies"].items() if name != "dev" for line in lines]
for requirement in dict.fromkeys(project["dependencies"] + extras):
    if requirement.startswith("counterplay["):  # other extras, whose lines are here already
        continue
    if ">=" not in requirement:
        raise SystemExit(f"{requirement} has no lowest version. Give it one in pyproject.toml, with >=.")
    print(requirement.replace(">=", "==", 1))
