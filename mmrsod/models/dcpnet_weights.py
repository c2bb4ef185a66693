"""Renames the weights that DCPNet's authors released to those of `dcpnet_pvt_r50_*`."""

import math
import re
from collections.abc import Callable, Mapping

from torch import Tensor

_BRANCH = {"trans": "transformer", "cnn": "cnn"}
_MCIM_PART = {"conv": "align", "ca": "attention", "branch": "restore"}
_FWBM_PART = {"attention_norm": "norm_x", "norm": "norm_y", "ffn_norm": "norm_mlp"}
_PVT = "backbone.transformer.net"


def _index(match: re.Match[str]) -> int:
    """Return the stage number in the first group as an index. The authors count from 1."""
    return int(match[1]) - 1


# The first pattern that matches the start of a name is replaced.
_RULES: dict[str, Callable[[re.Match[str]], str]] = {
    r"backbone\.patch_embed1": lambda m: f"{_PVT}.patch_embed",
    r"backbone\.patch_embed(\d)": lambda m: f"{_PVT}.stages_{_index(m)}.downsample",
    r"backbone\.block(\d)": lambda m: f"{_PVT}.stages_{_index(m)}.blocks",
    r"backbone\.norm(\d)": lambda m: f"{_PVT}.stages_{_index(m)}.norm",
    r"backbone\.(conv1|bn1|layer\d)": lambda m: f"backbone.cnn.net.{m[1]}",
    r"backbone\.branch_fusion(\d)\.(trans|cnn)_(conv|ca|branch)": lambda m: (
        f"backbone.fusion.{_index(m)}.{_BRANCH[m[2]]}.{_MCIM_PART[m[3]]}"
    ),
    r"transformer\.embed([12])\.position_embeddings": lambda m: (
        f"neck.0.embed_{'xy'[_index(m)]}.position"
    ),
    r"transformer\.embed([12])\.patch_embeddings": lambda m: (
        f"neck.0.embed_{'xy'[_index(m)]}.project"
    ),
    r"transformer\.encoder\.layer\.(\d)\.(attention_norm|norm|ffn_norm)": lambda m: (
        f"neck.0.blocks.{m[1]}.{_FWBM_PART[m[2]]}"
    ),
    r"transformer\.encoder\.layer\.(\d)\.(attn|ffn)": lambda m: f"neck.0.blocks.{m[1]}",
    r"transformer\.encoder\.encoder_norm": lambda m: "neck.0.norm",
    r"decoder(\d)\.up": lambda m: f"decode_head.upsample.{_index(m)}",
    r"decoder(\d)\.decode": lambda m: f"decode_head.joins.{_index(m)}",
    r"sal_head": lambda m: "decode_head.conv_seg",
}


def convert_dcpnet_weights(weights: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """Return the authors' state dict under our names.

    Unknown names are kept, so that the caller can report them as mismatches.
    """
    converted = {}
    for name, tensor in weights.items():
        for pattern, replacement in _RULES.items():
            if re.match(pattern, name):
                name = re.sub(pattern, replacement, name, count=1).replace(".dwconv" * 2, ".dwconv")
                break
        if name.endswith(".position") and tensor.ndim == 3:  # 1 x HW x C there, 1 x C x H x W here
            tensor = tensor.transpose(1, 2).unflatten(2, (math.isqrt(tensor.shape[1]), -1))
        converted[name] = tensor.contiguous() if isinstance(tensor, Tensor) else tensor
    return converted
