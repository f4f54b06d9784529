"""Machines that the tests do not have. torch answers as its 2.14 wheel for CUDA 13 would; no kernel runs."""

import shutil
from types import SimpleNamespace


def card(name, major, minor, mebibytes):
    return SimpleNamespace(name=name, major=major, minor=minor, total_memory=mebibytes * 2**20)


GTX_1080 = card("NVIDIA GeForce GTX 1080", 6, 1, 8110)
T4 = card("Tesla T4", 7, 5, 14910)
RTX_3060 = card("NVIDIA GeForce RTX 3060", 8, 6, 12030)
RTX_4090 = card("NVIDIA GeForce RTX 4090", 8, 9, 24210)
RTX_5090 = card("NVIDIA GeForce RTX 5090", 12, 0, 32100)
KERNELS = "sm_75 sm_80 sm_86 sm_90 sm_100 sm_120"


def plug_in(monkeypatch, *cards, driver=13000, kernels=KERNELS, failure=None):
    """NVML counts the cards whatever the driver. All else starts CUDA, which needs a driver as new as it."""
    import torch

    if driver < 13000:
        failure = (
            f"The NVIDIA driver on your system is too old (found version {driver}). Please update your GPU "
            "driver by downloading and installing a new version from the URL: ..."
        )

    def properties(index=0):
        if failure:
            raise RuntimeError(failure)
        return cards[index]

    which = shutil.which
    monkeypatch.setattr(
        shutil, "which", lambda name, **how: name if name == "nvidia-smi" else which(name, **how)
    )
    monkeypatch.setattr(torch.version, "cuda", "13.0")
    monkeypatch.setattr(torch.backends.cuda, "is_built", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: len(cards))
    monkeypatch.setattr(torch.cuda, "is_available", lambda: bool(cards) and not failure)
    monkeypatch.setattr(torch.cuda, "get_device_properties", properties)
    monkeypatch.setattr(torch.cuda, "get_arch_list", kernels.split)


def leave_free(monkeypatch, gigabytes):
    usage = shutil.disk_usage
    monkeypatch.setattr(shutil, "disk_usage", lambda path: usage(path)._replace(free=int(gigabytes * 1e9)))
