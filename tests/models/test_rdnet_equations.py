"""Each RDNet module against the paper's equations, written out without our helpers."""

import pytest
import torch
import torch.nn.functional as F
from torch.testing import assert_close

from mmrsod.models import DADNeck, FCENeck, RDNetHead, RPLNeck


def noise(*shape):
    return torch.randn(*shape, dtype=torch.float64)


def up(x, side):
    return F.interpolate(x, size=side, mode="bilinear")


def f_ca(module, x):
    return torch.sigmoid(module.fc2(F.relu(module.fc1(x.mean((2, 3), keepdim=True)))))


def f_sa(x):
    return torch.sigmoid(x.amax(1, keepdim=True))


def test_rpl():
    neck = RPLNeck((6, 10), 16, in_index=(0, 1)).double().eval()
    raw4, raw5 = noise(2, 6, 8, 8), noise(2, 10, 4, 4)
    f4, f5 = neck.project4(raw4), up(neck.project5(raw5), 8)
    v4, v5 = f_ca(neck.interaction.attention4, f4), f_ca(neck.interaction.attention5, f5)
    ca4, ca5 = f4 * v5 + f4, f5 * v4 + f5
    sa4, sa5 = ca4 * f_sa(ca5) + ca4, ca5 * f_sa(ca4) + ca5
    block = neck.proportion
    proportion = torch.sigmoid(block.fc2(F.relu(block.fc1(raw5.mean((2, 3))))))

    location, passed_on, estimate = neck((raw4, raw5))
    assert_close(location, neck.fuse(torch.cat([sa4, sa5], 1)))
    assert passed_on is raw5
    assert_close(estimate, proportion.view(2, 1, 1, 1).float())


def test_sobel_proportion_counts_the_pixels_beside_an_edge():
    step = torch.zeros(2, 3, 8, 8)
    step[0, :, :, 4:] = 1
    neck = RPLNeck((3, 3), 4, in_index=(0, 1), proportion="sobel")
    assert neck((step, step))[-1].flatten().tolist() == [2 / 8, 0]


@pytest.mark.parametrize(
    ("proportions", "counts"),
    [
        ([0.0, 0.6, 0.249, 0.25, 0.5, 0.501, 0.1], [3, 5, 3, 4, 4, 5, 3]),
        ([0.1, 0.2], [3, 3]),
        ([0.9], [5]),
    ],
)
def test_dad_equals_the_literal_sum_in_output_and_gradients(proportions, counts):
    neck = DADNeck(5, 4).double().eval()
    x = noise(len(counts), 5, 11, 7).requires_grad_()
    literal = []
    for f1, count in zip(neck.project(x).split(1), counts, strict=True):
        detail = sum(conv(f1) for conv in neck.extractor.convs[:count])
        summed = sum(conv(f1.amax(1, keepdim=True)) for conv in neck.optimizer.convs[:count])
        literal.append(detail * torch.sigmoid(neck.gate(summed)) + detail)
    literal = torch.cat(literal)

    merged = neck((x, torch.tensor(proportions).view(-1, 1, 1, 1)))[0]
    assert [conv.kernel_size[0] for conv in neck.extractor.convs] == [1, 3, 5, 7, 9]
    assert_close(merged, literal)
    wanted, direction = [x, *neck.parameters()], torch.randn_like(merged)
    assert_close(
        torch.autograd.grad(merged, wanted, direction),  # fails if a kernel left the graph
        torch.autograd.grad(literal, wanted, direction, materialize_grads=True),
    )


def haar(x):
    a, b, c, d = x[..., ::2, ::2], x[..., ::2, 1::2], x[..., 1::2, ::2], x[..., 1::2, 1::2]
    return [(a + b + c + d) / 2, (a + b - c - d) / 2, (a - b + c - d) / 2, (a - b - c + d) / 2]


def inverse_haar(ll, lh, hl, hh):
    corners = [ll + lh + hl + hh, ll + lh - hl - hh, ll - lh + hl - hh, ll - lh - hl + hh]
    return F.pixel_shuffle(torch.stack(corners, 2).flatten(1, 2) / 2, 2)


def interact(own, other, scale):
    bands = []
    for band, other_band in zip(haar(own), haar(other), strict=True):
        rows = band.flatten(2).transpose(1, 2)
        m = torch.softmax(scale * rows @ other_band.flatten(2), dim=-1)
        bands.append((m @ rows).transpose(1, 2).reshape(band.shape) + band)
    return inverse_haar(*bands)


@pytest.mark.parametrize(("softmax_scale", "scale"), [(None, 16**-0.5), (1.0, 1.0)])
def test_fce(softmax_scale, scale):
    neck = FCENeck((3, 5), 16, in_index=(0, 1), softmax_scale=softmax_scale).double().eval()
    raw = noise(2, 3, 12, 12).requires_grad_(), noise(2, 5, 6, 6).requires_grad_()
    f2, f3 = neck.project2(raw[0]), neck.project3(raw[1])
    i2, i3 = up(interact(up(f2, 6), f3, scale), 12), interact(f3, up(f2, 6), scale)
    enhanced = []
    for attention, joined in ((neck.attention2, [i2, f2]), (neck.attention3, [i3, f3])):
        x = torch.cat(joined, 1)
        x = x * f_ca(attention, x)
        enhanced.append(up(x * f_sa(x), 12))
    expected = neck.fuse(torch.cat(enhanced, 1))

    actual = neck(raw)[0]
    close = dict(atol=1e-5, rtol=1e-5)  # the library's filters are float32
    assert_close(actual, expected, **close)
    gradients = [torch.autograd.grad(out.sum(), raw) for out in (actual, expected)]
    assert_close(*gradients, **close)


@pytest.mark.parametrize("wavelet", ["db2", "bior2.2"])
def test_longer_wavelets_equal_the_librarys_own_passes(wavelet):
    module, x = FCENeck((3, 3), 3, wavelet=wavelet).interaction, torch.randn(2, 3, 12, 8)
    low, (high,) = module.dwt(x)
    bands = torch.cat([low[:, :, None], high], 2)
    assert_close(module.transform(x), bands)
    # With no keys, attention adds each band's mean to it.
    shifted = bands + bands.mean((3, 4), keepdim=True)
    expected = module.idwt((shifted[:, :, 0], [shifted[:, :, 1:]]))
    assert_close(module.attend_and_invert(bands, torch.zeros_like(bands)), expected)


def test_head_joins_location_then_context_then_detail():
    head = RDNetHead((3, 4, 5), 6, in_index=(0, 1, 3)).eval()
    detail, context, location = (torch.randn(2, c, s, s) for c, s in ((3, 16), (4, 8), (5, 2)))
    x = head.joins[1](torch.cat([up(location, 8), context], 1))
    x = head.joins[0](torch.cat([up(x, 16), detail], 1))
    assert_close(head((detail, context, torch.zeros(2, 1, 4, 4), location)), head.conv_seg(x))
