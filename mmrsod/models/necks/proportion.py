"""Ways to estimate the foreground's share of each image: N x C x H x W to N x 1 x 1 x 1."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from mmrsod.models.layers import PRIOR_LOGIT, spatial_attention


class ProportionBlock(nn.Module):
    """RDNet's eq. 4, ending in a sigmoid. `attend` weights the pixels first (Table VIII)."""

    def __init__(self, in_channels: int, channels: int, attend: bool = False) -> None:
        super().__init__()
        self.attend = attend
        self.fc1 = nn.Linear(in_channels, channels)
        self.fc2 = nn.Linear(channels, 1)
        nn.init.constant_(self.fc2.bias, PRIOR_LOGIT)

    def forward(self, x: Tensor) -> Tensor:
        if self.attend:
            x = x * spatial_attention(x)
        logit = self.fc2(self.fc1(F.adaptive_avg_pool2d(x, 1).flatten(1)).relu())
        return logit.float().sigmoid()[:, :, None, None]


class SobelProportion(nn.Module):
    """Table VIII's weightless estimate: the share of pixels with over half the top gradient."""

    kernels: Tensor

    def __init__(self) -> None:
        super().__init__()
        across = torch.tensor([[-1, 0, 1], [-2, 0, 2], [-1, 0, 1]])
        self.register_buffer("kernels", torch.stack([across, across.T])[:, None], persistent=False)

    def forward(self, x: Tensor) -> Tensor:
        grey = F.pad(x.detach().float().mean(1, keepdim=True), (1, 1, 1, 1), mode="replicate")
        gradients = F.conv2d(grey, self.kernels.float())
        strength = gradients.float().norm(dim=1, keepdim=True)
        edges = strength > strength.amax((2, 3), keepdim=True) / 2
        return edges.float().mean((2, 3), keepdim=True)
