"""Hard views of a batch, made on its device. What moves the pixels moves their targets too."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor

_MOST_ZOOM = 1.4
_MOST_COLOUR_CHANGE = 1.6
_GREY_PROB = 0.1
_BLUR_PROB = 0.3
_CUTMIX_PROB = 0.5
_CUTMIX_AREA = 0.05, 0.4


def strong_view(pixels: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
    """`pixels` are N x 3 x H x W, from 0 to 255, and `targets` N x C x H x W."""
    layers = _turn_and_zoom(torch.cat([_blur(_change_colours(pixels)), targets], 1))
    layers = _cutmix(layers)
    return layers[:, :3], layers[:, 3:]


def _uniform(like: Tensor, low: float, high: float, channels: int = 1) -> Tensor:
    """N x `channels` x 1 x 1 draws, by the CPU's generator, so that all devices agree."""
    return torch.empty(len(like), channels, 1, 1).uniform_(low, high).to(like.device)


def _factors(like: Tensor, most: float, channels: int = 1) -> Tensor:
    return most ** _uniform(like, -1, 1, channels)


def _change_colours(pixels: Tensor) -> Tensor:
    brightness, contrast, saturation = _factors(pixels, _MOST_COLOUR_CHANGE, 3).split(1, 1)
    cast = _factors(pixels, _MOST_COLOUR_CHANGE**0.25, 3)
    saturation = saturation * (_uniform(pixels, 0, 1) > _GREY_PROB)
    pixels = pixels * brightness * cast
    grey = pixels.mean(1, keepdim=True)
    mean = grey.mean((2, 3), keepdim=True)
    return mean.lerp(grey.lerp(pixels, saturation), contrast).clamp(0, 255)


def _blur(pixels: Tensor) -> Tensor:
    blurred = F.avg_pool2d(pixels, 3, stride=1, padding=1, count_include_pad=False)
    amount = _uniform(pixels, 0.3, 1) * (_uniform(pixels, 0, 1) < _BLUR_PROB)
    return pixels.lerp(blurred, amount)


def _turn_and_zoom(layers: Tensor) -> Tensor:
    """By any angle, perhaps flipped, and with the image mirrored beyond its frame."""
    angle = _uniform(layers, 0, 2 * math.pi).flatten()
    flip = _uniform(layers, -1, 1).flatten().sign()
    zoom = _factors(layers, _MOST_ZOOM).flatten()
    cosine, sine, zero = zoom * angle.cos(), zoom * angle.sin(), torch.zeros_like(angle)
    aspect = layers.shape[3] / layers.shape[2]  # the grid runs from -1 to 1 on both axes
    rows = flip * cosine, -sine / aspect, zero, flip * sine * aspect, cosine, zero
    matrices = torch.stack(rows, 1).reshape(-1, 2, 3)
    grid = F.affine_grid(matrices, list(layers.shape), align_corners=False)
    return F.grid_sample(layers, grid, padding_mode="reflection", align_corners=False)


def _cutmix(layers: Tensor) -> Tensor:
    """Yun et al., 2019: a box of each image gives way to the same box of the image before it."""
    side = _uniform(layers, *_CUTMIX_AREA).sqrt()
    stretch = _factors(layers, 1.5)
    inside = _uniform(layers, 0, 1) < _CUTMIX_PROB
    for length, shape in (side * stretch, (-1, 1)), (side / stretch, (1, -1)):
        count = layers.shape[2 + shape.index(-1)]
        places = torch.linspace(0, 1, count, device=layers.device).reshape(shape)
        start = _uniform(layers, 0, 1) * (1 - length)
        inside = inside & (places >= start) & (places < start + length)
    return torch.where(inside, layers.roll(1, 0), layers)
