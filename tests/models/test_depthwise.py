import copy

import pytest
import torch
from torch import nn

from mmrsod.models.backbones.depthwise import DepthwiseConv2d, speed_up_depthwise


@pytest.mark.parametrize("side", [3, 5])
@pytest.mark.parametrize("stride", [1, 2])
@pytest.mark.parametrize("size", [(8, 8), (7, 10)])
def test_it_has_a_plain_convolutions_gradients(side, stride, size):
    plain = nn.Conv2d(6, 6, side, stride, side // 2, groups=6, bias=False)
    speed_up_depthwise(network := nn.Sequential(copy.deepcopy(plain)))
    quick = network[0]
    assert type(quick) is DepthwiseConv2d
    x, results = torch.randn(2, 6, *size, requires_grad=True), []
    for layer, dtype in ((plain, torch.float32), (quick, torch.bfloat16)):
        y = layer(x.to(dtype))
        results.append((y.float(), *torch.autograd.grad(y.square().sum(), (x, layer.weight))))
    for expected, actual in zip(*results, strict=True):
        assert (actual - expected).abs().max() < 0.02 * expected.abs().max()


def test_the_weights_and_the_random_state_stay():
    network = nn.Sequential(nn.Sequential(nn.Conv2d(6, 6, 3, 1, 1, groups=6, bias=False))).eval()
    weight, random_state = network[0][0].weight, torch.get_rng_state()
    speed_up_depthwise(network)
    quick = network[0][0]
    assert type(quick) is DepthwiseConv2d
    assert quick.weight is weight
    assert not quick.training
    assert torch.equal(torch.get_rng_state(), random_state)
