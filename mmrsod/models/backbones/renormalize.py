"""Gives pretrained weights the normalisation that they were trained with."""

from collections.abc import Sequence

import torch
from timm.data import IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD
from torch import Tensor, nn


def differs_from_imagenet(mean: Sequence[float], std: Sequence[float]) -> bool:
    return (tuple(mean), tuple(std)) != (IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD)


class Renormalize(nn.Module):
    """Turns RGB normalised by ImageNet's mean and std into RGB normalised by `mean` and `std`.

    It is part of the encoder, since two encoders may share one data preprocessor. It does nothing
    until `start` is called, and a checkpoint stores its state, so trained weights always get the
    input that they had in training.
    """

    scale: Tensor
    shift: Tensor

    def __init__(self, mean: Sequence[float], std: Sequence[float]) -> None:
        super().__init__()
        self.mean, self.std = mean, std
        self.register_buffer("scale", torch.ones(3))
        self.register_buffer("shift", torch.zeros(3))

    def start(self) -> None:
        mean, std = torch.tensor([self.mean, self.std])
        self.scale.copy_(torch.tensor(IMAGENET_DEFAULT_STD) / std)
        self.shift.copy_((torch.tensor(IMAGENET_DEFAULT_MEAN) - mean) / std)

    def forward(self, image: Tensor) -> Tensor:
        return image * self.scale[:, None, None] + self.shift[:, None, None]
