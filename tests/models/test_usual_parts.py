"""The structure loss, side outputs, edges and the pyramid neck, against their equations."""

import itertools

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from mmseg.registry import MODELS
from scipy import ndimage
from support import samples
from torch.testing import assert_close
from torch.utils.flop_counter import FlopCounterMode

from mmrsod import UserError
from mmrsod.models import BaseSaliencyHead, DCPNetHead, PyramidNeck, RDNetHead, StructureLoss
from mmrsod.models.decode_heads.base_head import find_edges


def blobs(count, height, width):
    """Soft masks, with flat background and boundaries."""
    coarse = (torch.rand(count, 1, 4, 4) > 0.6).float()
    return F.interpolate(coarse, (height, width), mode="bilinear")[:, 0].mul(4).sub(1.5).clamp(0, 1)


def structure_loss(logits, mask):
    mask = mask[:, None]
    w = 1 + 5 * (F.avg_pool2d(mask, 31, stride=1, padding=15) - mask).abs()
    p = logits.sigmoid()
    bce = -(mask * p.log() + (1 - mask) * (1 - p).log())
    weighted_bce = (w * bce).sum((2, 3)) / w.sum((2, 3))
    inter, total = (w * p * mask).sum((2, 3)), (w * (p + mask)).sum((2, 3))
    return (weighted_bce + 1 - (inter + 1) / (total - inter + 1)).mean()


@pytest.mark.parametrize("size", [(64, 80), (9, 20)])
def test_structure_loss_and_its_gradient(size):
    logits, mask = torch.randn(3, 1, *size, requires_grad=True), blobs(3, *size)
    mask[0] = 0
    ours, expected = StructureLoss(loss_weight=2)(logits, mask), 2 * structure_loss(logits, mask)
    assert_close(ours, expected)
    assert_close(torch.autograd.grad(ours, logits), torch.autograd.grad(expected, logits))


def test_structure_loss_with_ignored_pixels_and_a_sampler_pixel_by_pixel():
    logits, labels = torch.randn(1, 1, 6, 7, requires_grad=True), torch.randint(2, (1, 6, 7))
    labels[0, 2:5, 3:] = 255
    given = torch.rand(1, 6, 7) + 0.5
    padded = np.pad(labels[0].numpy(), 1)
    entropy = total = inter = union = 0
    for y, x in itertools.product(range(6), range(7)):
        if (g := labels[0, y, x].item()) != 255:
            window, p = padded[y : y + 3, x : x + 3], logits[0, 0, y, x].sigmoid().item()
            w = (1 + 2 * abs(window[window != 255].mean() - g)) * given[0, y, x].item()
            entropy, total = entropy - w * np.log(p if g else 1 - p), total + w
            inter, union = inter + w * p * g, union + w * (p + g - p * g)
    loss = StructureLoss(window=3, gain=2)(logits, labels, given)
    assert loss.item() == pytest.approx(entropy / total + 1 - (inter + 1) / (union + 1), abs=1e-5)
    loss.backward()
    assert torch.equal(logits.grad[:, 0] == 0, labels == 255)


@pytest.mark.parametrize("label", [0, 1, 255])
def test_structure_loss_is_finite_in_half_precision_on_uniform_masks(label):
    logits = torch.full((1, 1, 288, 288), 6e4, dtype=torch.float16, requires_grad=True)
    loss = StructureLoss()(logits, torch.full((1, 288, 288), label))
    loss.backward()
    assert loss.isfinite()
    assert logits.grad.isfinite().all()
    assert label == 0 or loss < 1e-5


@pytest.mark.parametrize("width", [1, 3])
def test_edges_are_the_dilation_less_the_erosion(width):
    masks, square = blobs(4, 30, 41), np.ones((2 * width + 1,) * 2)
    for mask, edges in zip(masks.numpy() > 0.5, find_edges(masks, width), strict=True):
        inside = ndimage.binary_erosion(mask, square, border_value=1)
        assert np.array_equal(edges, ndimage.binary_dilation(mask, square) & ~inside)


def test_edges_between_classes_but_not_at_ignored_pixels():
    labels = torch.tensor([[[1, 1, 9, 0, 0, 2, 2, 2, 3, 3]]])
    assert find_edges(labels, ignore_index=9).tolist() == [[[0, 0, 255, 0, 1, 1, 0, 1, 1, 0]]]


def maps():
    return [torch.randn(2, width, side, side) for width, side in ((3, 16), (4, 8), (5, 4), (6, 2))]


@pytest.mark.parametrize("kind", [RDNetHead, DCPNetHead])
def test_the_total_loss_written_out(kind):
    options = dict(side_weights=(0.5, 0, 0.25), edge_weight=2.0, edge_stage=1, edge_width=2)
    head = kind((3, 4, 5, 6), (7, 8, 9), loss_decode=dict(type="StructureLoss"), **options)
    inputs, mask, joined = maps(), blobs(2, 32, 32), {}
    for index, join in enumerate(head.joins):
        join.register_forward_hook(lambda _, args, out, index=index: joined.update({index: out}))
    losses = head.loss(inputs, samples(mask), None)

    def logits(conv, stage, aligned=kind is DCPNetHead):
        return F.interpolate(conv(stage), (32, 32), mode="bilinear", align_corners=aligned)

    p, edge = (
        logits(head.edge_output.conv_seg, joined[1], False)[:, 0].sigmoid(),
        find_edges(mask, 2),
    )
    iou = ((p * edge).sum((1, 2)) + 1) / ((p + edge - p * edge).sum((1, 2)) + 1)
    sides = head.side_outputs
    expected = {
        "loss_structure": structure_loss(logits(head.conv_seg, joined[0]), mask),
        "side1.loss_structure": 0.5 * structure_loss(logits(sides["1"], joined[1]), mask),
        "side3.loss_structure": 0.25 * structure_loss(logits(sides["3"], inputs[3]), mask),
        "edge.loss_ce": 2 * F.binary_cross_entropy(p, edge.float()),
        "edge.loss_iou": 2 * (1 - iou.mean()),
    }
    assert_close(losses, expected)
    sum(losses.values()).backward()
    assert all(weight.grad is not None for weight in head.parameters())


@pytest.mark.parametrize("classes", [2, 4])
def test_ignored_pixels_train_no_extra_output(classes):
    head = RDNetHead(
        (3, 4, 5, 6), num_classes=classes, ignore_index=7, side_weights=[1], edge_weight=1
    )
    losses = head.loss(maps(), samples(torch.full((2, 16, 16), 7)), None)
    assert [value for name, value in losses.items() if "loss" in name] == [0] * 4


def test_predictions_cost_the_same_and_the_other_weights_keep_their_names():
    plain = RDNetHead((3, 4, 5, 6), 8).eval()
    supervised = RDNetHead((3, 4, 5, 6), 8, side_weights=(1, 1), edge_weight=1).eval()
    keys = supervised.load_state_dict(plain.state_dict(), strict=False)
    assert not keys.unexpected_keys
    assert {key.split(".")[0] for key in keys.missing_keys} == {"side_outputs", "edge_output"}
    inputs, results = maps(), []
    for head in plain, supervised:
        with FlopCounterMode(display=False) as counter:
            results.append((head(inputs).tolist(), counter.get_total_flops()))
    assert results[0] == results[1]


class ReturnsOneMap(BaseSaliencyHead):
    def decode(self, maps):
        return maps[0]


class HasOwnForward(RDNetHead):
    def forward(self, inputs):
        return -super().forward(inputs)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (dict(side_weights=(1, 1, 1, 1)), "stage 4.*side_weights"),
        (dict(side_weights=0.5), "is a list"),
        (dict(loss_edge=dict(type="BCELoss")), "needs an edge_weight"),
        (dict(edge_weight=1, loss_edge=dict(type="DiceLoss")), "inverted"),
        (dict(loss_decode=dict(type="StructureLoss", window=30)), "odd window"),
        (dict(type="BaseSaliencyHead"), "write decode"),
        (dict(type=ReturnsOneMap), "must return a list"),
        (dict(type=HasOwnForward, edge_weight=1), "has its own forward"),
    ],
)
def test_mistakes_say_what_to_change(options, message):
    with pytest.raises(UserError, match=message):
        MODELS.build(dict(type="SaliencyHead", in_channels=(3, 4, 5, 6)) | options)(maps())


def test_the_pyramid_written_out():
    neck = PyramidNeck(6, (2, 3, 4), scales=(3, 1, 0.5), in_index=(1, 0, 1))
    inputs = [torch.randn(2, 6, 5, 7) * 9 + 4 for _ in range(2)]
    first, second = (
        (x - x.mean(1, keepdim=True)) / x.std(1, correction=0, keepdim=True) for x in inputs
    )
    up, same, down = (level[1].weight for level in neck.levels)
    resampled = (
        torch.einsum("nchw,cdij->ndhiwj", second, up).reshape(2, 2, 15, 21),
        torch.einsum("nchw,dc->ndhw", first, same[:, :, 0, 0]),
        F.conv2d(second, down, padding=1)[:, :, ::2, ::2],
    )
    expected = tuple(F.batch_norm(x, None, None, training=True).relu() for x in resampled)
    assert_close(neck(inputs), expected, atol=1e-4, rtol=1e-4)
    with pytest.raises(UserError, match=r"not 1\.5"):
        PyramidNeck(6, scales=(1.5,))
