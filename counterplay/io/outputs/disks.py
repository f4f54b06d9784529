"""Whether what a job will write fits on its disks, asked before the job starts."""

import os
import shutil
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from counterplay.core.errors import OutputError


@dataclass(frozen=True)
class Demand:
    what: str
    folder: Path
    gigabytes: float
    #: How to send it elsewhere, as the end of "Make room, or ...".
    cure: str


def free_gigabytes(folder: Path) -> float:
    """On the disk where `folder` is, or will be."""
    return shutil.disk_usage(_nearest(folder)).free / 1e9


def shortage(demands: Iterable[Demand]) -> str | None:
    """What does not fit, with the cure. Demands on one disk add up."""
    by_disk = defaultdict(list)
    for demand in demands:
        if demand.gigabytes:
            by_disk[_nearest(demand.folder).stat().st_dev].append(demand)
    for together in by_disk.values():
        together.sort(key=lambda demand: -demand.gigabytes)
        free = free_gigabytes(together[0].folder)
        if sum(demand.gigabytes for demand in together) > free:
            needs = " and ".join(f"{_size(demand.gigabytes)} for {demand.what}" for demand in together)
            return (
                f"The disk of {together[0].folder} has {_size(free)} free, and needs about {needs}. "
                f"Make room, or {together[0].cure}."
            )
    return None


def require_room(demands: Iterable[Demand]) -> None:
    if problem := shortage(demands):
        raise OutputError(problem)


def _nearest(folder: Path) -> Path:
    return next(filter(os.path.exists, (folder.absolute(), *folder.absolute().parents)))


def _size(gigabytes: float) -> str:
    return f"{gigabytes:,.1f} GB" if gigabytes >= 1 else f"{1000 * gigabytes:.3g} MB"
