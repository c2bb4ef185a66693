"""Losses for saliency maps, and a pixel sampler that weights them.

All losses take `logits`, N x C x H x W, and `labels` and an optional per-pixel `weight`, both
N x H x W. Pixels labelled `ignore_index` do not count.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import torch
import torch.nn.functional as F
from mmseg.registry import MODELS, TASK_UTILS
from mmseg.structures import BasePixelSampler
from torch import Tensor, nn

from mmrsod.imaging.masks import IGNORE_INDEX
from mmrsod.utils.errors import UserError


def _check_at_most_one(target: Tensor) -> None:
    message = "One channel needs labels from 0 to 1. Set num_classes, or load masks by LoadSODMask."
    if target.is_cuda or target.is_meta:
        # Private, but torch's only check that does not make the host wait. mps may lack the kernel.
        torch._assert_async(target.max() <= 1, message)
    elif target.max() > 1:
        raise UserError(message)


def _binary_target(
    loss: nn.Module, logits: Tensor, labels: Tensor, ignore_index: int
) -> tuple[Tensor, Tensor]:
    """Return the labels as floats, with 0 where they are ignored, and a mask of the valid ones."""
    if logits.shape[1] != 1:
        raise UserError(f"{type(loss).__name__} is for one channel. Use CrossEntropyLoss for more.")
    valid = labels != ignore_index
    target = (labels * valid).float()
    _check_at_most_one(target)
    return target, valid


class _PixelLoss(nn.Module):
    """A per-pixel loss on one channel, averaged over the pixels that are not ignored."""

    def __init__(self, loss_weight: float, loss_name: str) -> None:
        super().__init__()
        self.loss_weight, self.loss_name = loss_weight, loss_name

    def pixel_losses(self, logits: Tensor, target: Tensor) -> Tensor:
        """Return each pixel's loss. The arguments and the result are N x H x W."""
        raise NotImplementedError

    def forward(
        self, logits: Tensor, labels: Tensor, weight: Tensor | None = None, ignore_index: int = 255
    ) -> Tensor:
        """Return the loss as a scalar."""
        target, valid = _binary_target(self, logits, labels, ignore_index)
        losses = self.pixel_losses(logits[:, 0].float(), target)
        weights = valid if weight is None else valid * weight
        return self.loss_weight * (losses * weights).sum() / valid.sum().clamp(min=1)


@MODELS.register_module()
class BCELoss(_PixelLoss):
    """Binary cross entropy on one channel.

    It equals mmseg's `CrossEntropyLoss(use_sigmoid=True, avg_non_ignore=True)`, but that one makes
    the host wait for the GPU several times in each step.

    Args:
        loss_weight: The factor on the loss.
        loss_name: Its name in the log. mmengine trains only on names that contain `loss`.
    """

    def __init__(self, loss_weight: float = 1.0, loss_name: str = "loss_ce") -> None:
        super().__init__(loss_weight, loss_name)

    def pixel_losses(self, logits: Tensor, target: Tensor) -> Tensor:
        """Return each pixel's cross entropy."""
        return F.binary_cross_entropy_with_logits(logits, target, reduction="none")


@MODELS.register_module()
class MAELoss(_PixelLoss):
    """Mean absolute error on one channel.

    A label between 0 and 1 is the fraction of the pixel that is foreground. The loss is smallest
    for a prediction of 0 or 1, so it clears the grey that cross entropy leaves where a model is
    unsure. Use it together with `BCELoss`: alone, it gives a confident mistake almost no gradient.

    Args:
        loss_weight: The factor on the loss.
        loss_name: Its name in the log. mmengine trains only on names that contain `loss`.
    """

    def __init__(self, loss_weight: float = 1.0, loss_name: str = "loss_mae") -> None:
        super().__init__(loss_weight, loss_name)

    def pixel_losses(self, logits: Tensor, target: Tensor) -> Tensor:
        """Return each pixel's absolute error, averaged over its foreground and background parts."""
        scores = logits.sigmoid()
        return target * (1 - scores) + (1 - target) * scores


class _OverlapLoss(nn.Module):
    """One minus a ratio of soft pixel counts, computed per image and averaged over the batch.

    One channel is read as a sigmoid, against labels from 0 to 1. Several are read as a softmax,
    against class indices, and averaged over the classes present in each image.
    """

    def __init__(
        self, smooth: float, loss_weight: float, loss_name: str, per_image: bool = True
    ) -> None:
        super().__init__()
        self._pixel_axes = (2, 3) if per_image else (0, 2, 3)
        self.smooth, self.loss_weight, self.loss_name = smooth, loss_weight, loss_name

    def ratio(self, hits: Tensor, predicted: Tensor, actual: Tensor) -> tuple[Tensor, Tensor]:
        """Return the numerator and denominator, from the areas of overlap, prediction and label."""
        raise NotImplementedError

    def forward(
        self, logits: Tensor, labels: Tensor, weight: Tensor | None = None, ignore_index: int = 255
    ) -> Tensor:
        """Return the loss as a scalar."""
        labels = labels[:, None]
        valid = (labels != ignore_index).float()
        if weight is not None:
            valid = valid * weight[:, None]
        binary = logits.shape[1] == 1
        # In float32, because a 256 x 256 sum already overflows float16.
        if binary:
            scores, target = logits.float().sigmoid(), labels * valid
        else:
            classes = torch.arange(logits.shape[1], device=labels.device)[:, None, None]
            scores, target = logits.float().softmax(1), (labels == classes) * valid
        hits, predicted, actual = (
            counts.sum(self._pixel_axes) for counts in (scores * target, scores * valid, target)
        )
        numerator, denominator = self.ratio(hits, predicted, actual)
        loss = 1 - (numerator + self.smooth) / (denominator + self.smooth)
        if not binary:
            present = actual > 0
            loss = (loss * present).sum(-1) / present.sum(-1).clamp(min=1)
        return self.loss_weight * loss.mean()


@MODELS.register_module()
class SoftIoULoss(_OverlapLoss):
    """One minus the soft IoU: RDNet's eq. 14, and the map-level term of DCPNet's eq. 11.

    Args:
        smooth: Added to the numerator and the denominator. With 1, an empty mask pushes its map
            to zero; the papers' formulas give it no gradient.
        loss_weight: The factor on the loss.
        loss_name: Its name in the log. mmengine trains only on names that contain `loss`.
        per_image: If False, the whole batch counts as one image.
    """

    def __init__(
        self,
        smooth: float = 1e-6,
        loss_weight: float = 1.0,
        loss_name: str = "loss_iou",
        per_image: bool = True,
    ) -> None:
        super().__init__(smooth, loss_weight, loss_name, per_image)

    def ratio(self, hits: Tensor, predicted: Tensor, actual: Tensor) -> tuple[Tensor, Tensor]:
        """Return the intersection and the union."""
        return hits, predicted + actual - hits


@MODELS.register_module()
class FMeasureLoss(_OverlapLoss):
    """One minus the soft F-measure: RDNet's eq. 15.

    Args:
        beta2: Beta squared. Below 1, precision counts more than recall.
        smooth: As for `SoftIoULoss`.
        loss_weight: The factor on the loss.
        loss_name: Its name in the log. mmengine trains only on names that contain `loss`.
    """

    def __init__(
        self,
        beta2: float = 0.3,
        smooth: float = 1e-6,
        loss_weight: float = 1.0,
        loss_name: str = "loss_fmeasure",
    ) -> None:
        super().__init__(smooth, loss_weight, loss_name)
        self.beta2 = beta2

    def ratio(self, hits: Tensor, predicted: Tensor, actual: Tensor) -> tuple[Tensor, Tensor]:
        """Return the F-measure's numerator and denominator."""
        return (1 + self.beta2) * hits, self.beta2 * actual + predicted


@MODELS.register_module()
class StructureLoss(nn.Module):
    """Cross entropy plus IoU, with more weight near the mask's boundaries.

    This is the pixel position aware loss of F3Net (Wei, Wang and Huang, 2020). With p the map,
    g the mask, and m the local mean of g:

        w = 1 + gain |m - g|
        loss = sum(w bce(p, g)) / sum(w) + 1 - (sum(w p g) + 1) / (sum(w (p + g - p g)) + 1)

    Outside the image g is 0. Ignored pixels count in no sum and no mean, so they make no boundary.

    Args:
        window: The side of the square over which m is taken. It must be odd.
        gain: The extra weight of boundaries.
        loss_weight: The factor on the loss.
        loss_name: Its name in the log. mmengine trains only on names that contain `loss`.
    """

    def __init__(
        self,
        window: int = 31,
        gain: float = 5.0,
        loss_weight: float = 1.0,
        loss_name: str = "loss_structure",
    ) -> None:
        super().__init__()
        if window < 1 or window % 2 == 0:
            raise UserError(f"StructureLoss needs an odd window, such as 31, not {window}.")
        self.window, self.gain = window, gain
        self.loss_weight, self.loss_name = loss_weight, loss_name
        self.iou = SoftIoULoss(smooth=1.0)

    def forward(
        self, logits: Tensor, labels: Tensor, weight: Tensor | None = None, ignore_index: int = 255
    ) -> Tensor:
        """Return the loss as a scalar. `logits` must have one channel."""
        target, valid = _binary_target(self, logits, labels, ignore_index)
        counted = self.window**2 - self._window_sums((~valid).float())
        local_mean = self._window_sums(target) / counted.clamp(min=1)
        weights = (1 + self.gain * (local_mean - target).abs()) * valid
        if weight is not None:
            weights = weights * weight
        errors = F.binary_cross_entropy_with_logits(logits[:, 0].float(), target, reduction="none")
        entropy = (weights * errors).sum((1, 2)) / weights.sum((1, 2)).clamp(min=1e-6)
        return self.loss_weight * (entropy.mean() + self.iou(logits, labels, weights, ignore_index))

    def _window_sums(self, maps: Tensor) -> Tensor:
        """Sum each pixel's window, one axis at a time, which is much faster than pooling."""
        padded = F.pad(maps, [self.window // 2] * 4)
        return padded.unfold(1, self.window, 1).sum(-1).unfold(2, self.window, 1).sum(-1)


@MODELS.register_module()
class ObjectClassLoss(nn.Module):
    """A loss for a softmax over the background and several classes of objects.

    It applies one-channel losses to the probability of any object, 1 - P(background), and adds the
    cross entropy of the classes on the objects' pixels. Finding objects thus counts as much as
    with one class, however few of the pixels they cover.

    Args:
        object_losses: The configs of the one-channel losses.
        class_weight: The factor on the cross entropy of the classes.
        loss_name: Its name in the log. mmengine trains only on names that contain `loss`.
    """

    def __init__(
        self,
        object_losses: Sequence[Mapping[str, Any]],
        class_weight: float = 0.5,
        loss_name: str = "loss_objects",
    ) -> None:
        super().__init__()
        self.object_losses = nn.ModuleList(MODELS.build(config) for config in object_losses)
        check_one_channel_losses(self.object_losses)
        self.class_weight, self.loss_name = class_weight, loss_name

    def forward(
        self, logits: Tensor, labels: Tensor, weight: Tensor | None = None, ignore_index: int = 255
    ) -> Tensor:
        """Return the loss as a scalar."""
        background, classes = logits[:, :1].float(), logits[:, 1:].float()
        is_object = (labels > 0) & (labels != ignore_index)
        object_logits = classes.logsumexp(1, keepdim=True) - background
        object_labels = labels.masked_fill(is_object, 1)
        losses = compute_losses(
            self.object_losses, object_logits, object_labels, weight, ignore_index
        )
        entropy = F.cross_entropy(classes, (labels - 1) * is_object, reduction="none")
        class_loss = (entropy * is_object).sum() / is_object.sum().clamp(min=1)
        return sum(losses.values(), self.class_weight * class_loss)


@TASK_UTILS.register_module()
class NarrowGapSampler(BasePixelSampler):
    """A head's `sampler` that gives more weight to narrow gaps of background between objects.

    In such a gap, one wrong pixel merges two objects into one.

    Args:
        context: The head, which mmseg passes. It is not used.
        weight: The weight of a pixel in a gap. All others have 1.
        width: Background narrower than this many pixels is a gap.
    """

    def __init__(self, context: Any = None, weight: float = 5.0, width: int = 7) -> None:
        self.weight, self.radius = weight, width // 2

    def sample(self, seg_logit: Tensor, seg_label: Tensor) -> Tensor:
        """Return N x H x W pixel weights for N x 1 x H x W labels."""
        objects = (seg_label[:, 0] >= 1) & (seg_label[:, 0] != IGNORE_INDEX)
        closed = ~self._dilate(~self._dilate(objects))  # morphological closing
        return 1 + (self.weight - 1) * (closed & ~objects)

    def _dilate(self, mask: Tensor) -> Tensor:
        """Dilate by a square, using shifts, which on a CPU are much faster than pooling."""
        for axis in 1, 2:
            grown, length = mask.clone(), mask.shape[axis]
            for shift in range(1, min(self.radius + 1, length)):
                kept = length - shift
                grown.narrow(axis, shift, kept).logical_or_(mask.narrow(axis, 0, kept))
                grown.narrow(axis, 0, kept).logical_or_(mask.narrow(axis, shift, kept))
            mask = grown
        return mask


def check_one_channel_losses(losses: Iterable[Any]) -> None:
    """Refuse those of mmseg's losses that are silently wrong on a one-channel output."""
    for loss in losses:
        kind = type(loss).__name__
        if kind == "DiceLoss":
            raise UserError("mmseg's DiceLoss is inverted on one channel. Use SoftIoULoss.")
        if kind == "CrossEntropyLoss" and not loss.use_sigmoid:
            raise UserError(
                "On one channel CrossEntropyLoss is always 0. Give it use_sigmoid=True."
            )


def compute_losses(
    losses: Iterable[Any], logits: Tensor, labels: Tensor, weight: Tensor | None, ignore_index: int
) -> dict[str, Tensor]:
    """Return the value of each loss under its `loss_name`, adding those of the same name."""
    values: dict[str, Tensor] = {}
    for loss in losses:
        value = loss(logits, labels, weight=weight, ignore_index=ignore_index)
        values[loss.loss_name] = values.get(loss.loss_name, 0) + value
    return values
