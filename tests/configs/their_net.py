"""Networks written as their authors publish them. They know nothing of mmrsod."""

import torch
import torch.nn.functional as F
from torch import nn


class Net(nn.Module):
    """Returns logits at three sizes, their sigmoids and some features, as SeaNet does."""

    def __init__(self, width, direction="down", pretrained=True):
        super().__init__()
        assert not pretrained, "this would download a backbone"
        self.sign = dict(up=1, down=-1)[direction]
        self.vgg = nn.Sequential(nn.Conv2d(3, width, 3, 1, 1), nn.BatchNorm2d(width), nn.ReLU())
        self.stem = self.vgg[:3]  # the same layers under a second name
        self.backbone = nn.Conv2d(width, width, 3, 2, 1)
        self.heads = nn.ModuleList(nn.Conv2d(width, 1, 1) for _ in range(3))
        self.classifier = nn.Linear(width, 10)  # never used
        self.sigmoid = nn.Sigmoid()

    def init_weights(self, path):
        raise NotImplementedError

    def maps(self, x):
        fine = self.stem(x)
        coarse = self.backbone(fine).relu()
        stages = fine, coarse, F.max_pool2d(coarse, 2)
        return [self.sign * head(x) for head, x in zip(self.heads, stages, strict=True)], coarse

    def forward(self, x):
        maps, features = self.maps(x)
        return *maps, *map(self.sigmoid, maps), features


class Returning(Net):
    """Returns whatever `outputs` makes of the mode and the three maps."""

    def __init__(self, outputs):
        super().__init__(4, pretrained=False)
        self.outputs = outputs

    def forward(self, x):
        return self.outputs(self.training, *self.maps(x)[0])


class U2Net(Net):
    """Returns only probabilities."""

    def forward(self, x):
        return [torch.sigmoid(one) for one in self.maps(x)[0]]
