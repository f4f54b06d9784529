"""The two networks. Both take RGB pictures as (batch, height, width, 3) bytes."""

import timm
import torch
from timm.layers import BatchNormAct2d
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import fuse_conv_bn_eval

from counterplay.trackers.detectors.frame_network import ROLES, STRIDE
from counterplay.trackers.matting.crop_network import APPEARANCE_SIZE, CROP_SIZE, JOINTS

BACKBONE = "mobilenetv4_conv_small.e2400_r224_in1k"
_MEAN, _STD = (
    255 * torch.tensor(each).view(3, 1, 1) for each in ([0.485, 0.456, 0.406], [0.229, 0.224, 0.225])
)
#: A logit that makes a cell a find one time in a hundred, before training.
_RARE = -4.6


def _layer(inputs: int, outputs: int, side: int = 3) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, side, padding=side // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def _doubled(features: Tensor) -> Tensor:
    return functional.interpolate(features, scale_factor=2.0)


def _frozen(convolution: nn.Conv2d, norm: BatchNormAct2d) -> nn.Sequential:
    fused = fuse_conv_bn_eval(convolution.eval(), norm.eval())
    return nn.Sequential(fused, nn.ReLU(inplace=True)).requires_grad_(False)


class _Backbone(nn.Module):
    """Its first two stages stay as they were pretrained: they are general, and the slowest to train."""

    def __init__(self, pretrained: bool) -> None:
        super().__init__()
        source = timm.create_model(BACKBONE, pretrained=pretrained)
        self.by_2 = _frozen(source.conv_stem, source.bn1)
        self.by_4 = nn.Sequential(*(_frozen(block.conv, block.bn1) for block in source.blocks[0]))
        self.by_8, self.by_16, self.by_32 = source.blocks[1:4]

    def early(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        halves = self.by_2((pictures.permute(0, 3, 1, 2).float() - _MEAN) / _STD)
        return halves, self.by_4(halves)


class FrameNetwork(nn.Module):
    """For each cell of 8 by 8 pixels: whether a person is there, their box and role, and the ball's."""

    def __init__(self, pretrained: bool = True) -> None:
        super().__init__()
        self.backbone = _Backbone(pretrained)
        self.from_32, self.join_16, self.join_8 = _layer(128, 96, 1), _layer(192, 64), _layer(128, 64, 1)
        self.shared = _layer(64, 64)
        self.people = nn.Sequential(_layer(64, 64), nn.Conv2d(64, 5 + len(ROLES), 1))
        self.ball = nn.Sequential(_layer(64, 32), nn.Conv2d(32, 5, 1))
        for head, size in ((self.people[1], [3.0, 7.0]), (self.ball[1], [1.0, 1.0])):
            nn.init.normal_(head.weight, std=0.01)
            nn.init.zeros_(head.bias)
            head.bias.data[0], head.bias.data[3:5] = _RARE, torch.tensor(size).log()

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        """People and balls, each as (batch, channels, rows, columns).

        The channels are a logit, the way to the box's middle, the logarithms of its width and height, and for
        people a logit for each role. Lengths are in cells.
        """
        eighths = self.backbone.by_8(self.backbone.early(pictures)[1])
        sixteenths = self.backbone.by_16(eighths)
        context = _doubled(self.from_32(self.backbone.by_32(sixteenths)))
        context = _doubled(self.join_16(torch.cat([sixteenths, context], 1)))
        shared = self.shared(self.join_8(torch.cat([eighths, context], 1)))
        return self.people(shared), self.ball(shared)


def cell_centres(rows: int, columns: int) -> Tensor:
    """(rows * columns, 2) in pixels."""
    x, y = torch.meshgrid(torch.arange(columns), torch.arange(rows), indexing="xy")
    return (torch.stack([x, y], -1).view(-1, 2) + 0.5) * STRIDE


class CropNetwork(nn.Module):
    """For the person whose box is marked in a crop: a matte, heat maps of the joints, and an appearance."""

    def __init__(self, pretrained: bool = True) -> None:
        super().__init__()
        self.backbone = _Backbone(pretrained)
        del self.backbone.by_32  # a crop has only twelve such cells, and they would hold most of the weights
        self.prompt = nn.Conv2d(2, 32, 3, padding=1)
        nn.init.zeros_(self.prompt.weight)
        nn.init.zeros_(self.prompt.bias)
        self.deep, self.join_8 = nn.Sequential(_layer(96, 64), _layer(64, 64)), _layer(128, 48)
        self.join_4 = nn.Sequential(_layer(80, 32, 1), _layer(32, 32))
        self.to_2, self.from_2 = nn.Conv2d(32, 16, 1), nn.Conv2d(32, 16, 1, bias=False)
        self.matte = nn.Sequential(nn.ReLU(), nn.Conv2d(16, 16, 3, padding=1), nn.ReLU(), nn.Conv2d(16, 4, 1))
        self.joints = nn.Conv2d(32, len(JOINTS), 3, padding=1)
        self.colours = _layer(64 + 48, 48, 1)
        self.appearance = nn.Sequential(nn.Linear(4 * 48, APPEARANCE_SIZE), nn.BatchNorm1d(APPEARANCE_SIZE))

    def forward(self, pictures: Tensor, marks: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """`marks` is the box at a quarter of the crop's size. The matte and the heat maps are logits."""
        halves, quarters = self.backbone.early(pictures)
        marks = marks[:, None]
        down = torch.linspace(-1, 1, marks.shape[2])[:, None]
        quarters = quarters + self.prompt(torch.cat([marks, marks * down], 1)) * 8
        eighths = self.backbone.by_8(quarters)
        body = self.join_8(torch.cat([eighths, _doubled(self.deep(self.backbone.by_16(eighths)))], 1))
        fine = self.join_4(torch.cat([quarters, _doubled(body)], 1))
        matte = functional.pixel_shuffle(self.matte(_doubled(self.to_2(fine)) + self.from_2(halves)), 2)

        # Averaged over the matte, in four bands from head to feet, so that the ground does not count.
        shown = functional.avg_pool2d(matte.detach().sigmoid(), 8)
        colours = self.colours(torch.cat([eighths, body], 1)) * shown
        band = (CROP_SIZE[1] // 32, CROP_SIZE[0] // 8)
        bands = functional.avg_pool2d(colours, band) / (functional.avg_pool2d(shown, band) + 0.01)
        return matte[:, 0], self.joints(fine), functional.normalize(self.appearance(bands.flatten(1)))
