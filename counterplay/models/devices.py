"""Which GPUs torch can use, and which device a model runs on. torch is imported on use."""

import logging
import re
import shutil
import warnings
from dataclasses import dataclass
from typing import Any

from counterplay.core.errors import ModelError
from counterplay.core.installation import InstallError, require
from counterplay.core.notices import warn_once

#: NVIDIA's oldest driver for each major version of CUDA.
_OLDEST_DRIVER = {11: 450, 12: 525, 13: 580}

log = logging.getLogger(__name__)


class DeviceError(ModelError):
    """A device cannot be used."""


@dataclass(frozen=True)
class Gpu:
    name: str
    gigabytes: float
    bfloat16: bool
    #: Why torch cannot run on it, with the cure.
    problem: str | None = None

    def __str__(self) -> str:
        return f"{self.name} ({self.gigabytes:.3g} GB{'' if self.bfloat16 else ', no bfloat16'})"


@dataclass(frozen=True)
class Cuda:
    gpus: list[Gpu]
    #: Why none of this machine's GPUs can be used, with the cure. None if one can, or if it has none.
    problem: str | None = None

    @property
    def default_device(self) -> str:
        """The first GPU that works, or else the CPU."""
        usable = [index for index, gpu in enumerate(self.gpus) if not gpu.problem]
        return "cpu" if not usable else f"cuda:{usable[0]}" if usable[0] else "cuda"

    def gpu_at(self, device: str) -> Gpu | None:
        """None for a device of another kind, and for a GPU that is not there."""
        named = re.fullmatch(r"cuda(?::(\d+))?", device)
        return dict(enumerate(self.gpus)).get(int(named[1] or 0)) if named else None


def has_nvidia_driver() -> bool:
    """Known without the seconds that importing torch takes."""
    return shutil.which("nvidia-smi") is not None


def probe_cuda() -> Cuda:
    """Never raises.

    torch's own answers mislead: `device_count` counts cards whose driver is too old to start, and
    `is_available` is true of a card for which the wheel has no kernels.
    """
    try:
        torch = require("torch")
    except InstallError as error:
        return Cuda([], str(error))
    try:
        with warnings.catch_warnings(action="ignore"):  # the same news, at greater length
            gpus = [_gpu(torch, index) for index in range(torch.cuda.device_count())]
    except Exception as error:  # CUDA's start raises errors of several kinds
        return Cuda([], _failure_to_start(torch, error))
    if not gpus and not torch.backends.cuda.is_built() and has_nvidia_driver():
        return Cuda(
            [], f"torch {torch.__version__} was built without CUDA. Install one that has it: {_wheel(126)}."
        )
    return Cuda(gpus, gpus[0].problem if gpus and all(gpu.problem for gpu in gpus) else None)


def choose_device(name: str | None = None) -> str:
    """The device of that name, if it works. With no name, the first GPU that works, or else the CPU."""
    if name == "cpu":
        return name
    torch = require("torch")
    if name is None:
        cuda = probe_cuda()
        if cuda.problem:
            warn_once(log, f"Running on the CPU. {cuda.problem}")
        return cuda.default_device
    if name.startswith("cuda"):
        cuda = probe_cuda()
        if (gpu := cuda.gpu_at(name)) and not gpu.problem:
            return name
        found = ", ".join(f"cuda:{index}" for index in range(len(cuda.gpus))) or "no GPU"
        problem = gpu.problem if gpu else cuda.problem or f"torch finds {found} here. Choose another, or cpu."
        raise DeviceError(f"Cannot use the device '{name}'. {problem}")
    try:
        torch.zeros(1, device=name).cpu()
    except Exception as error:  # each back end refuses in its own way
        raise DeviceError(
            f"Cannot use the device '{name}': {first_line(error)}. Give cpu, cuda or cuda:N."
        ) from error
    return name


def _gpu(torch: Any, index: int) -> Gpu:
    card, built_for = torch.cuda.get_device_properties(index), torch.cuda.get_arch_list()
    problem = None
    if not _has_kernels(built_for, card.major, card.minor):
        problem = (
            f"torch {torch.__version__} has no kernels for the {card.name} (sm_{card.major}{card.minor}), "
            f"only for {', '.join(built_for)}. "
        )
        if card.major < 5:
            problem += "No current torch runs on so old a card."
        else:  # CUDA 12.6's wheels serve Maxwell to Hopper, and CUDA 13's serve Turing to Blackwell
            problem += f"Install one that has them: {_wheel(126 if card.major < 10 else 130)}."
    return Gpu(card.name, card.total_memory / 1e9, card.major >= 8, problem)


def _has_kernels(built_for: list[str], major: int, minor: int) -> bool:
    """A binary (`sm_`) runs on later cards of its own generation, and PTX (`compute_`) on any later card."""
    targets = re.findall(r"(sm|compute)_(\d+)(\d)", " ".join(built_for))
    return not targets or any(  # ROCm's targets have other names
        (int(oldest), int(revision)) <= (major, minor) and (kind == "compute" or int(oldest) == major)
        for kind, oldest, revision in targets
    )


def _failure_to_start(torch: Any, error: Exception) -> str:
    built = int((torch.version.cuda or "0").partition(".")[0])
    driver = f"version {_OLDEST_DRIVER[built]} or later" if built in _OLDEST_DRIVER else "the latest version"
    needs = f"torch {torch.__version__}, which needs {driver}"
    # The driver names the newest CUDA that it runs: 12040 is 12.4.
    if not (found := re.search(r"too old \(found version (\d+)\)", str(error))):
        return (
            f"CUDA does not start ({first_line(error)}). Check with nvidia-smi that the NVIDIA driver "
            f"suits {needs}, and restart the machine if the driver was just updated. "
            f"For a driver from {_OLDEST_DRIVER[12]} on: {_wheel(126)}."
        )
    major, minor = divmod(int(found[1]) // 10, 100)
    problem = f"The NVIDIA driver, for CUDA {major}.{minor}, is too old for {needs}. Update the driver"
    if major not in (11, 12):
        return f"{problem}."
    blackwell = " (cu128 for a Blackwell card)" if (major, minor) >= (12, 8) else ""
    return f"{problem}, or install a torch that suits it: {_wheel(118 if major == 11 else 126)}{blackwell}."


def _wheel(cuda: int) -> str:
    """pip would keep the installed torch, which has the same version number."""
    index = f"https://download.pytorch.org/whl/cu{cuda}"
    return f"`pip uninstall -y torch torchvision && pip install torch torchvision --index-url {index}`"


def first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
