"""Write a trained network as ONNX.

    python -m training.export frame_network runs/training/frame_network.safetensors -o my_league.onnx

Without `-o` it replaces the packaged network, and its weights in training/weights.
"""

import argparse
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor, nn

from counterplay.models.onnx_graphs import PACKAGED
from training import loop
from training.networks import CropNetwork, FrameNetwork


class _WithOpacity(nn.Module):
    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, pictures: Tensor, marks: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        matte, heat_maps, appearances = self.network(pictures, marks)
        return matte.sigmoid(), heat_maps, appearances


def export_frame_network(network: nn.Module, path: Path) -> None:
    names = {"input_names": ["pictures"], "output_names": ["people", "balls"]}
    axes = {"pictures": {1: "height", 2: "width"}} | {
        key: {2: "rows", 3: "columns"} for key in ("people", "balls")
    }
    example = torch.zeros(1, 64, 96, 3, dtype=torch.uint8)
    torch.onnx.export(network.eval(), (example,), path, dynamic_axes=axes, dynamo=False, **names)


def export_crop_network(network: nn.Module, path: Path) -> None:
    inputs, outputs = ["pictures", "marks"], ["opacity", "heat_maps", "appearances"]
    axes = {name: {0: "people"} for name in inputs + outputs}
    example = torch.zeros(2, 128, 96, 3, dtype=torch.uint8), torch.zeros(2, 32, 24)
    names = {"input_names": inputs, "output_names": outputs}
    torch.onnx.export(_WithOpacity(network).eval(), example, path, dynamic_axes=axes, dynamo=False, **names)


def main() -> None:
    networks = {
        "frame_network": (FrameNetwork, export_frame_network),
        "crop_network": (CropNetwork, export_crop_network),
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("network", choices=networks)
    parser.add_argument("weights", type=Path)
    parser.add_argument("-o", "--output", type=Path)
    chosen = parser.parse_args()
    make, export = networks[chosen.network]
    network = loop.with_weights(make(pretrained=False), chosen.weights)
    export(network, chosen.output or PACKAGED / f"{chosen.network}.onnx")
    if not chosen.output:
        halved = {name: each.half() if each.ndim > 1 else each for name, each in network.state_dict().items()}
        save_file(halved, loop.WEIGHTS / f"{chosen.network}.safetensors")


if __name__ == "__main__":
    main()
