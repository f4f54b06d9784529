"""Train the crop network on the cut-outs.

python -m training.crop_network
"""

from functools import partial

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from counterplay.trackers.matting.crop_network import JOINT_STRIDE
from training import labels, loop
from training.crop_samples import CropSample, CropSampler
from training.cutouts import load_cutouts
from training.networks import CropNetwork

_TEMPERATURE = 0.1


def _matte_loss(logits: Tensor, true: Tensor) -> Tensor:
    # Heads, arms and feet are thin, and are what people miss.
    thin = (
        1 + 4 * (true - functional.avg_pool2d(true, 4).repeat_interleave(4, 1).repeat_interleave(4, 2)).relu()
    )
    found = logits.sigmoid()
    shared, total = (found * true).sum((1, 2)), (found + true).sum((1, 2))
    return (
        6 * functional.binary_cross_entropy_with_logits(logits, true, thin)
        + 2 * (1 - (2 * shared + 1) / (total + 1)).mean()
    )


def _joint_loss(heat: Tensor, joints: Tensor) -> Tensor:
    posed = joints[..., 2].sum(1) > 0
    heat, joints = heat[posed], joints[posed]
    across, down = (
        torch.softmax(-((torch.arange(side) + 0.5 - joints[..., axis, None] / JOINT_STRIDE) ** 2) / 1.1, -1)
        for axis, side in enumerate((heat.shape[3], heat.shape[2]))
    )
    true = (down[..., None] * across[..., None, :]).flatten(2)
    errors = functional.kl_div(heat.flatten(2).log_softmax(-1), true, reduction="none").sum(-1)
    return (errors * joints[..., 2]).sum() / joints[..., 2].sum().clamp(min=1)


def _appearance_loss(vectors: Tensor, samples: list[CropSample]) -> Tensor:
    """Each view must pick out its other view from among those who are surely someone else."""
    frames, rows = torch.tensor([sample.cutout.sighting for sample in samples]).T
    matches = np.array([sample.cutout.match for sample in samples])
    together, itself = frames[:, None] == frames, torch.eye(len(samples), dtype=torch.bool)
    same = together & (rows[:, None] == rows) & ~itself
    known = (together | torch.from_numpy(matches[:, None] != matches)) & ~itself
    chances = (vectors @ vectors.T / _TEMPERATURE).masked_fill(~known, -1e4).log_softmax(1)
    return -chances[same].mean()


def _losses(sampler: CropSampler, network: nn.Module, rng: np.random.Generator) -> dict[str, Tensor]:
    samples = sampler.batch(rng)
    pictures, marks, alphas, joints = (
        torch.from_numpy(np.stack([getattr(sample, name) for sample in samples]))
        for name in ("picture", "mark", "alpha", "joints")
    )
    matte, heat, vectors = network(pictures, marks)
    return {
        "matte": _matte_loss(matte, alphas),
        "joints": 0.2 * _joint_loss(heat, joints.float()),
        "appearance": 0.1 * _appearance_loss(vectors, samples),
    }


def main() -> None:
    parser = loop.options(__doc__, "crop_network", steps=5800)
    chosen = parser.parse_args()
    if not (cutouts := load_cutouts()):
        parser.error("There are no cut-outs. Run `python -m training.cutouts` first.")
    torch.manual_seed(0)
    sampler = CropSampler(cutouts, list(labels.footage_frames("train")))
    loop.train(CropNetwork(pretrained=not chosen.start), partial(_losses, sampler), chosen)


if __name__ == "__main__":
    main()
