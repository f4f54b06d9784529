"""LPIPS, the learned perceptual distance of Zhang et al., through the `lpips` package."""

import hashlib
import io
import logging
import warnings
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from counterplay.core.arrays import Array, Image
from counterplay.core.errors import InstrumentError
from counterplay.core.installation import broken_library, check_extra
from counterplay.models.devices import choose_device

_NAME = "lpips-0.1-alex"
#: torchvision names a file by the start of its SHA-256.
_IMAGENET_DIGEST = "7be5be79"
_IMAGENET_URL = f"https://download.pytorch.org/models/alexnet-owt-{_IMAGENET_DIGEST}.pth"
#: Below this many pixels AlexNet's pooling leaves nothing.
_SMALLEST_SIDE = 31

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Lpips:
    #: For a run's record. It differs whenever the weights do.
    name: str
    network: Any = field(repr=False)

    def distances(self, real: Image, generated: Image) -> Array:
        """The distance at each pixel: (height, width)."""
        import torch

        if min(real.shape[:2]) < _SMALLEST_SIDE:
            raise InstrumentError(
                f"LPIPS needs pictures of at least {_SMALLEST_SIDE} pixels a side, not "
                f"{real.shape[1]}x{real.shape[0]}. Score larger videos, or leave LPIPS out."
            )
        device = next(self.network.parameters()).device
        pair = torch.from_numpy(np.stack([real, generated])).to(device).permute(0, 3, 1, 2) / 127.5 - 1
        with torch.inference_mode():
            return self.network(pair[:1], pair[1:])[0, 0].cpu().numpy()


def load_lpips(weights: str | Path | None = None) -> Lpips:
    """`weights` is a copy of torchvision's AlexNet file. Without it, torchvision downloads that once."""
    check_extra("metrics", "LPIPS")
    import torch

    if weights is None:
        try:
            name, network = _NAME, _network(download=True)
        except Exception as error:  # a refused download and a damaged one fail in many ways
            raise broken_library(error) or InstrumentError(
                f"LPIPS needs AlexNet's ImageNet weights, which could not be loaded ({_cause(error)}). "
                f"Save {_IMAGENET_URL} in {Path(torch.hub.get_dir()) / 'checkpoints'}, or give that file "
                "as the LPIPS weights."
            ) from error
    else:
        name, network = _from_file(Path(weights))
    return Lpips(name, network.to(choose_device()))


def _from_file(path: Path) -> tuple[str, Any]:
    import torch

    cure = f"Give a copy of {_IMAGENET_URL}."
    try:
        content = path.read_bytes()
    except OSError as error:
        raise InstrumentError(f"Cannot read the LPIPS weights {path}: {error.strerror}. {cure}") from error
    network = _network(download=False)
    try:
        with warnings.catch_warnings(action="ignore"):
            saved = torch.load(io.BytesIO(content), map_location="cpu", weights_only=True)
        # The package's `slice2.3.weight` is torchvision's `features.3.weight`. All must be there.
        layers = {key: saved[f"features.{key.partition('.')[2]}"] for key in network.net.state_dict()}
        network.net.load_state_dict(layers)
    except Exception as error:  # unpickling raises whatever the bytes lead it to
        raise InstrumentError(f"{path} does not hold AlexNet's weights as plain tensors. {cure}") from error
    if not all(layer.isfinite().all() for layer in layers.values()):
        raise InstrumentError(f"{path} holds weights that are not finite. {cure}")
    digest = hashlib.sha256(content).hexdigest()
    if digest.startswith(_IMAGENET_DIGEST):
        return _NAME, network
    log.warning("%s is not torchvision's AlexNet file, so its LPIPS compares with no published figure.", path)
    return f"{_NAME}+{digest[:12]}", network


def _network(*, download: bool) -> Any:
    """Without `download` the backbone is random, and must be filled in."""
    # The package uses deprecated torchvision arguments, and torch announces downloads.
    chatter = io.StringIO()
    with warnings.catch_warnings(action="ignore"), redirect_stdout(chatter), redirect_stderr(chatter):
        import lpips

        return lpips.LPIPS(net="alex", version="0.1", spatial=True, pnet_rand=not download, verbose=False)


def _cause(error: Exception) -> str:
    return str(error).partition("\n")[0].partition(". ")[0] or type(error).__name__
