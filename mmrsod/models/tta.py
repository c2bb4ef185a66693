"""Test-time augmentation that averages probabilities."""

from typing import Any

import torch
from mmengine.model import BaseTTAModel
from mmengine.structures import PixelData
from mmseg.registry import MODELS
from mmseg.structures import SegDataSample

from mmrsod.imaging.maps import FLIPS


@MODELS.register_module()
class SODTTAModel(BaseTTAModel):
    """Averages the probabilities of an image's four flips.

    It makes the flips itself, so it works with the ordinary test pipeline. `seg_logits` keeps its
    meaning: for one channel the probability, and for more, values whose softmax is the probability.

    Args:
        module: The segmentor, or its config.
    """

    def test_step(self, data: dict[str, Any]) -> list[SegDataSample]:
        """Predict each flip of a batch, and return one merged sample for each image."""
        per_flip = []
        for dims in FLIPS:
            flipped = dict(
                inputs=[image.flip(dims) for image in data["inputs"]],
                data_samples=[sample.new() for sample in data["data_samples"]],
            )
            per_flip.append(self.module.test_step(flipped))
            for sample in per_flip[-1]:
                sample.seg_logits = PixelData(data=sample.seg_logits.data.flip(dims))
        return self.merge_preds(list(zip(*per_flip, strict=True)))

    def merge_preds(self, data_samples_list: list[Any]) -> list[SegDataSample]:
        """Average each image's predictions, which have already been flipped back."""
        for per_flip in data_samples_list:
            scores = torch.stack([sample.seg_logits.data for sample in per_flip])
            if scores.shape[1] == 1:  # mmseg has already applied the sigmoid
                merged = scores.mean(0)
                labels = (merged > self.module.decode_head.threshold).to(merged)
            else:
                merged = scores.log_softmax(1).logsumexp(0)
                labels = merged.argmax(0, keepdim=True)
            per_flip[0].seg_logits = PixelData(data=merged)
            per_flip[0].pred_sem_seg = PixelData(data=labels)
        return [per_flip[0] for per_flip in data_samples_list]
