"""Folds each batch normalisation into the convolution before it, for inference."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from mmcv.cnn import ConvModule
from timm.layers import BatchNormAct2d, ConvNormAct
from timm.models import resnet
from torch import nn
from torch.nn.utils import fuse_conv_bn_weights

from mmrsod.models import TimmEncoder
from mmrsod.models.backbones.depthwise import DepthwiseConv2d

# In these, a convolution feeds nothing but a normalisation that is declared right after it.
_CHAINS = (nn.Sequential, ConvNormAct, resnet.BasicBlock, resnet.Bottleneck)
_TIMM_CHAINS = ("ConvBnAct", "DepthwiseSeparableConv", "InvertedResidual")  # timm exports none
_NORMS = (nn.BatchNorm2d, nn.SyncBatchNorm, BatchNormAct2d)
_CONV_NORM = ("conv", "norm")


def fold_norms(model: nn.Module) -> None:
    """Change `model` in place."""
    for parent, conv_name, norm_name in list(_neighbours(model)):
        conv, norm = getattr(parent, conv_name), getattr(parent, norm_name)
        if not (_is_plain(conv) and type(norm) in _NORMS):
            continue
        if not norm.track_running_stats:
            continue
        conv.weight, conv.bias = fuse_conv_bn_weights(
            *(conv.weight, conv.bias, norm.running_mean, norm.running_var),
            *(norm.eps, norm.weight, norm.bias),
        )
        setattr(parent, norm_name, getattr(norm, "act", nn.Identity()))


def _is_plain(conv: nn.Module) -> bool:
    """Other subclasses may rework their weights on each call, as a standardised one does."""
    return type(conv) in (nn.Conv2d, DepthwiseConv2d) and not conv._forward_pre_hooks


def _is_chain(kind: type) -> bool:
    is_mobile = kind.__module__.startswith("timm.") and "efficientnet" in kind.__module__
    return kind in _CHAINS or (is_mobile and kind.__name__ in _TIMM_CHAINS)


def _neighbours(model: nn.Module) -> Iterator[tuple[nn.Module, str, str]]:
    module: Any
    for module in model.modules():
        if _is_chain(type(module)):
            yield from ((module, *names) for names in pairwise(module._modules))
        elif type(module) is TimmEncoder:
            yield from (
                (module.net, *names) for stage in module.stages for names in pairwise(stage)
            )
        elif type(module) is ConvModule and module.with_norm and module.order[:2] == _CONV_NORM:
            yield module, "conv", module.norm_name
