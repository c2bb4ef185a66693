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
    """Averages an image's four flips, which it makes itself from the ordinary test pipeline.

    Afterwards `seg_logits` means what it does without TTA: the probability for one channel, and
    for more, values whose softmax is the mean probability.
    """

    def test_step(self, data: dict[str, Any]) -> list[SegDataSample]:
        views = []
        for dims in FLIPS:
            flipped = dict(
                inputs=[image.flip(dims) for image in data["inputs"]],
                data_samples=[sample.new() for sample in data["data_samples"]],
            )
            views.append(self.module.test_step(flipped))
            for sample in views[-1]:
                sample.seg_logits = PixelData(data=sample.seg_logits.data.flip(dims))
        return self.merge_preds(list(zip(*views, strict=True)))

    def merge_preds(self, data_samples_list: list[Any]) -> list[SegDataSample]:
        for views in data_samples_list:
            scores = torch.stack([view.seg_logits.data for view in views])
            if scores.shape[1] == 1:  # mmseg has already applied the sigmoid
                merged = scores.mean(0)
                labels = (merged > self.module.decode_head.threshold).to(merged)
            else:
                merged = scores.log_softmax(1).logsumexp(0)
                labels = merged.argmax(0, keepdim=True)
            views[0].seg_logits = PixelData(data=merged)
            views[0].pred_sem_seg = PixelData(data=labels)
        return [views[0] for views in data_samples_list]
