"""DCPNet's decoder."""

from collections.abc import Sequence
from typing import Any

import torch
import torch.nn.functional as F
from mmseg.registry import MODELS
from torch import Tensor, nn

from mmrsod.models.decode_heads.saliency_head import SaliencyHead


@MODELS.register_module()
class DCPNetHead(SaliencyHead):
    """Upsamples by 2 x 2 deconvolution. Logits have the finest map's size.

    The authors resize the logits to the input with aligned corners, but on to the image's own
    size without. mmseg has one setting for both steps, so `align_corners` governs only the second.
    """

    def build_upsample(self, channels: int) -> nn.Module:
        return nn.ConvTranspose2d(channels, channels, 2, stride=2)

    def _upsample_logits(self, logits: Tensor, size: Sequence[int]) -> Tensor:
        return F.interpolate(logits, size, mode="bilinear", align_corners=True)

    def predict_by_feat(self, seg_logits: Tensor, batch_img_metas: list[dict[str, Any]]) -> Tensor:
        meta = batch_img_metas[0]
        # As in mmseg: sliding inference marks its window by a torch.Size.
        is_window = isinstance(meta["img_shape"], torch.Size)
        size = meta["img_shape"] if is_window else meta.get("pad_shape", meta["img_shape"])
        return self._upsample_logits(seg_logits, size[:2])
