"""A two-class segmentor as a function of tensors, without mmseg's data samples."""

from typing import Any

from torch import Tensor


def saliency_logits(segmentor: Any, rgb: Tensor) -> Tensor:
    """From N x 3 x H x W levels, 0 to 255, to N x 1 x H x W."""
    preparing = segmentor.data_preprocessor
    image = rgb if preparing.channel_conversion else rgb.flip(1)  # mmseg's images arrive as BGR
    if preparing._enable_normalize:
        image = (image - preparing.mean) / preparing.std
    logits = segmentor.encode_decode(image, [dict(img_shape=tuple(image.shape[2:]))])
    return logits if logits.shape[1] == 1 else logits[:, 1:] - logits[:, :1]
