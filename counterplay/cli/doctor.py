"""The `doctor` command."""

from dataclasses import asdict
from typing import TYPE_CHECKING

import counterplay
from counterplay.cli.terminal import Answer
from counterplay.core.installation import install_line
from counterplay.core.wording import counted

if TYPE_CHECKING:
    from counterplay.workflows.doctor import Diagnosis, Extra


def doctor() -> Answer:
    """Show the devices, extras and cached models, what will run, and how to mend what will not.

    --json gives `versions`, `cpus`, `gpus`, `extras`, `models`, `cache`, `memory_gigabytes`,
    `free_gigabytes`, `problems`, and under `generators` and `finetune` what keeps each from running, or null.
    """
    found = counterplay.diagnose()
    return asdict(found), "\n".join(_describe(found))


def _describe(found: "Diagnosis") -> list[str]:
    gpus = {f"cuda:{at}": f"{gpu}{'; unusable' * bool(gpu.problem)}" for at, gpu in enumerate(found.gpus)}
    no_gpu = (
        "none that torch can use" if found.versions["torch"] else "used only by the extras that bring torch"
    )
    sections = {
        "Devices": {"CPU": f"{counted(found.cpus, 'core')}, {found.memory_gigabytes:.0f} GB of memory"}
        | (gpus or {"GPU": no_gpu}),
        "Generators": {name: _status(obstacle, found) for name, obstacle in found.generators.items()},
        "Training": {"finetune": _status(found.finetune, found)},
        "Extras": {name: _extra(name, extra) for name, extra in found.extras.items()},
        "Models": {
            name: f"{'cached' if model.cached else 'not downloaded'}; for {model.purpose}"
            for name, model in found.models.items()
        },
    }
    lines = [", ".join(f"{name} {version}" for name, version in found.versions.items() if version)]
    for title, rows in sections.items():
        if not rows:
            continue
        width = max(map(len, rows))
        lines += ["", title, *(f"  {name:{width}}  {text}" for name, text in rows.items())]
    room = f"{found.free_gigabytes:.1f} GB free"
    lines += ["", f"Converted models, embeddings and scores are cached in {found.cache} ({room})", ""]
    if not found.problems:
        return [*lines, "No problems found."]
    return [*lines, "Problems", *(f"  - {problem}" for problem in found.problems)]


def _status(obstacle: str | None, found: "Diagnosis") -> str:
    """Each problem is spelt out once, at the end."""
    for problem in found.problems:
        obstacle = obstacle and obstacle.replace(problem, "See the problems below.")
    return obstacle or "ready"


def _extra(name: str, extra: "Extra") -> str:
    if extra.version is None:
        return f"not installed; `{install_line(name)}` for {extra.purpose}"
    return f"{extra.version}, but it cannot work; see the problems below" if extra.problem else extra.version
