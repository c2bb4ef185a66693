"""How far a student is from its teacher. Neither loss has weights, so any two models fit."""

import torch
import torch.nn.functional as F
from torch import Tensor

_MOST_CELLS_A_SIDE = 24


def map_loss(logits: Tensor, targets: Tensor, valid: Tensor, temperature: float) -> Tensor:
    """Hinton et al., 2015: T^2 KL(targets, softmax(logits / T)), averaged over valid pixels.

    `logits` and the probabilities `targets` are N x C x H x W, and `valid` is N x H x W.
    """
    divergence = F.kl_div((logits / temperature).log_softmax(1), targets, reduction="none").sum(1)
    return temperature**2 * (divergence * valid).sum() / valid.sum().clamp(min=1)


def affinity_loss(features: Tensor, targets: Tensor) -> Tensor:
    """Liu et al., 2019: the squared error in the cosine between each two places of an image.

    The two N x C x H x W maps may differ in C, H and W.
    """
    grid = [
        min(own, theirs, _MOST_CELLS_A_SIDE)
        for own, theirs in zip(features.shape[2:], targets.shape[2:], strict=True)
    ]
    return F.mse_loss(_affinities(features, grid), _affinities(targets, grid))


def _affinities(features: Tensor, grid: list[int]) -> Tensor:
    rows = _pooling_matrix(features.shape[2], grid[0], features.device)
    columns = _pooling_matrix(features.shape[3], grid[1], features.device)
    places = (rows @ features.float() @ columns.T).flatten(2)
    # Standardised over the batch, or a few large channels would make all places look alike.
    variance, mean = torch.var_mean(places, (0, 2), correction=0, keepdim=True)
    places = F.normalize((places - mean) / (variance + 1e-5).sqrt(), dim=1)
    return places.mT @ places


def _pooling_matrix(size: int, cells: int, device: torch.device) -> Tensor:
    """Return adaptive average pooling along one axis, as a `cells` x `size` matrix.

    On Apple's mps, torch's own pooling fails unless `cells` divides `size`.
    """
    cell, pixel = torch.arange(cells, device=device)[:, None], torch.arange(size, device=device)
    overlaps = ((pixel + 1) * cells > cell * size) & (pixel * cells < (cell + 1) * size)
    return F.normalize(overlaps.float(), p=1, dim=1)
