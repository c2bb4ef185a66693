import math

import pytest
import torch
import torch.nn.functional as F
from mmseg.models.losses import CrossEntropyLoss
from support import samples

from mmrsod import UserError
from mmrsod.models import (
    BCELoss,
    DCPNetHead,
    FMeasureLoss,
    MAELoss,
    ProportionHead,
    RDNetHead,
    SoftIoULoss,
)

# Image 0: TP 1.4, FP 0.2, FN 0.6, and one ignored pixel. Image 1: TP 0.5, FP 1.5, FN 0.5.
LOGITS = torch.tensor([[0.8, 0.6, 0.2, 0.99], [0.5] * 4]).logit().view(2, 1, 2, 2)
LABELS = torch.tensor([[1, 1, 0, 255], [1, 0, 0, 0]]).view(2, 2, 2)


def test_iou_by_hand():
    assert SoftIoULoss()(LOGITS, LABELS) == pytest.approx(1 - (1.4 / 2.2 + 0.5 / 2.5) / 2, abs=1e-5)


@pytest.mark.parametrize("weighted", [False, True])
def test_bce_equals_mmsegs(weighted):
    logits, labels = torch.randn(3, 1, 9, 7) * 4, torch.rand(3, 9, 7)
    labels[0, :4] = 255
    weight = torch.rand(3, 9, 7) if weighted else None
    theirs = CrossEntropyLoss(use_sigmoid=True, avg_non_ignore=True, loss_weight=2)
    expected = theirs(logits, labels, weight, ignore_index=255).item()
    assert BCELoss(2)(logits, labels, weight) == pytest.approx(expected, abs=1e-5)


def test_mae_by_hand():
    assert MAELoss(2)(LOGITS, LABELS) == pytest.approx(2 * (0.2 + 0.6 + 1.5 + 0.5) / 7)


def test_mae_on_soft_labels_is_the_mae_on_the_finer_mask():
    torch.manual_seed(0)
    logits, fine = torch.randn(2, 1, 5, 6) * 3, (torch.rand(2, 15, 18) > 0.6).float()
    enlarged = F.interpolate(logits.sigmoid(), scale_factor=3)[:, 0]
    expected = F.l1_loss(enlarged, fine).item()
    assert MAELoss()(logits, F.avg_pool2d(fine, 3)) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("kind", [BCELoss, MAELoss])
def test_pixel_losses_refuse_several_channels(kind):
    with pytest.raises(UserError, match=f"{kind.__name__} is for one channel"):
        kind()(LOGITS.repeat(1, 3, 1, 1), LABELS)


def test_fmeasure_by_hand():
    scores = [1.3 * p * r / (0.3 * p + r) for p, r in ((1.4 / 1.6, 0.7), (0.25, 0.5))]
    assert FMeasureLoss()(LOGITS, LABELS) == pytest.approx(1 - sum(scores) / 2, abs=1e-5)


def test_multi_class_iou_averages_the_classes_present():
    logits = torch.tensor([[0.7, 0.2, 0.1], [0.1, 0.6, 0.3], [0.3, 0.3, 0.4]]).log().T
    loss = SoftIoULoss()(logits.reshape(1, 3, 1, 3), torch.tensor([[[0, 1, 255]]]))
    assert loss == pytest.approx(1 - (0.7 / 1.1 + 0.6 / 1.2) / 2, abs=1e-5)


@pytest.mark.parametrize("loss", [SoftIoULoss(), FMeasureLoss(), MAELoss()])
@pytest.mark.parametrize("label", [0, 1, 255])
@pytest.mark.parametrize("logit", [-6e4, 0.0, 6e4])
def test_finite_in_half_precision_on_uniform_masks(loss, label, logit):
    logits = torch.full((1, 1, 384, 384), logit, dtype=torch.float16, requires_grad=True)
    value = loss(logits, torch.full((1, 384, 384), label))
    value.backward()
    assert 0 <= value <= 1
    assert logits.grad.isfinite().all()


def test_proportion_loss_leaves_ignored_pixels_out():
    estimate = torch.tensor([0.5, 0.75]).view(2, 1, 1, 1)
    loss = ProportionHead().loss((estimate,), samples(LABELS), None)["loss_proportion"]
    assert loss == pytest.approx(((0.5 - 2 / 3) ** 2 + 0.5**2) / 2)


@pytest.mark.parametrize("kind", [RDNetHead, DCPNetHead])
def test_head_defaults(kind):
    head = kind((4, 4))
    head.init_weights()
    bce = -sum(map(math.log, [0.8, 0.6, 0.8] + [0.5] * 4)) / 7
    assert head.loss_by_feat(LOGITS, samples(LABELS)) == dict(loss_ce=pytest.approx(bce))
    assert (head.out_channels, head.threshold, head.dropout) == (1, 0.5, None)
    assert 0.03 < head((torch.randn(2, 4, 8, 8), torch.randn(2, 4, 4, 4))).sigmoid().mean() < 0.07


@pytest.mark.parametrize("loss", ["DiceLoss", "CrossEntropyLoss"])
def test_stock_losses_that_are_wrong_on_one_channel_are_refused(loss):
    with pytest.raises(UserError, match=loss):
        RDNetHead((4, 4), loss_decode=dict(type=loss))
