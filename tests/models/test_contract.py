"""What holds for whole models, whichever parts they are made of."""

import copy

import pytest
import torch
from mmengine import Config
from mmseg.structures import SegDataSample
from support import TINY, TINY_DCPNET, build_model, samples
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.testing import assert_close
from torch.utils.flop_counter import FlopCounterMode

from mmrsod import UserError, config_path
from mmrsod.models import FCENeck, SODTTAModel


def shallow_swin():
    cfg = Config.fromfile(config_path("rdnet_swin_eorssd"))
    cfg.model.backbone.depths = (2, 2, 2, 2)
    return cfg


@pytest.fixture(scope="module", params=["rdnet", "rdnet_swin", "dcpnet"])
def model(request):
    configs = dict(rdnet=TINY, rdnet_swin=shallow_swin(), dcpnet=TINY_DCPNET)
    torch.manual_seed(0)  # the per-test seeding comes after a module's fixtures
    return build_model(configs[request.param])


@pytest.mark.parametrize("size", [(64, 64), (33, 97), (101, 50), (32, 35)])
def test_any_size(model, size):
    images = torch.randn(2, 3, *size)
    losses = model.train().loss(images, samples(torch.rand(2, *size).round()))
    assert sum(losses.values()).isfinite()
    with torch.no_grad():
        probability = model.eval().predict(images)[1].seg_logits.data
    assert probability.shape == (1, *size)
    assert 0 <= probability.min() <= probability.max() <= 1


def test_a_sample_does_not_depend_on_its_batch(model):
    model = copy.deepcopy(model).double()  # in float32, a batch rounds differently
    images = torch.randn(3, 3, 64, 64).double() * torch.tensor([1, 5, 20]).view(3, 1, 1, 1)
    with torch.no_grad():
        assert_close(model.eval()(images), torch.cat([model(image[None]) for image in images]))


def test_a_sample_does_not_depend_on_a_batch_that_spans_every_bin():
    model = build_model().eval()
    shares = torch.tensor([0.9, 0.1, 0.4])
    # The estimate is read off a corner pixel, so that it belongs to the sample.
    corner = {}
    model.backbone.register_forward_pre_hook(
        lambda _, args: corner.update(x=args[0][:, :1, :1, :1])
    )
    model.neck[0].proportion.register_forward_hook(lambda *_: corner["x"])
    images = torch.randn(3, 3, 64, 64)
    images[:, 0, 0, 0] = shares
    assert model.neck[2].choose_bins(model.extract_feat(images)).tolist() == [2, 0, 1]
    assert_close(model(images), torch.cat([model(image[None]) for image in images]))


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
@pytest.mark.parametrize("config", [TINY, TINY_DCPNET])
def test_half_precision_is_finite_and_close(config, dtype):
    model = build_model(config)
    images, labels = torch.randn(2, 3, 64, 64), samples(torch.rand(2, 64, 64).round())
    with torch.autocast("cpu", dtype):
        loss = sum(model.loss(images, labels).values())
    loss.backward()
    assert all(weight.grad.isfinite().all() for weight in model.parameters())
    assert loss.item() == pytest.approx(sum(model.loss(images, labels).values()).item(), rel=0.02)


def test_unscaled_wavelet_attention_survives_products_past_float16():
    interaction = FCENeck((4, 4), 64, softmax_scale=1.0).interaction
    large = torch.rand(2, 1, 64, 8, 8).half() * 200
    with torch.autocast("cpu", torch.float16):
        assert all(out.isfinite().all() for out in interaction(*large))


def test_rdnets_cost():
    model = build_model(config_path("rdnet_swin_eorssd")).eval()
    # Attention as plain products, so that the counter sees it.
    with torch.no_grad(), sdpa_kernel(SDPBackend.MATH), FlopCounterMode(display=False) as counter:
        features = model.extract_feat(torch.zeros(1, 3, 384, 384))
        model.decode_head(features)
    assert features[-1].item() < 0.25
    assert 47.1 < counter.get_total_flops() / 2e9 <= 54
    lite = build_model(config_path("rdnet_lite_eorssd"))
    assert sum(weight.numel() for weight in lite.parameters()) <= 5e6


def test_sliding_windows_equal_the_windows_alone(model):
    image = torch.randn(1, 3, 64, 128)
    with torch.no_grad():
        halves = [model.eval().predict(half)[0].seg_logits.data for half in image.chunk(2, 3)]
        model.test_cfg.update(mode="slide", crop_size=(64, 64), stride=(64, 64))
        slid = model.predict(image)[0].seg_logits.data
    model.test_cfg.mode = "whole"
    assert_close(slid, torch.cat(halves, 2))


@pytest.mark.parametrize("classes", [2, 3])
def test_tta_averages_the_probabilities_of_four_flips(classes):
    cfg = Config.fromfile(TINY)
    cfg.model.decode_head.update(num_classes=classes, loss_decode=None)
    model, image = build_model(cfg).eval(), torch.rand(3, 40, 64) * 2550

    def probability(runner, image):
        sample = SegDataSample(metainfo=dict(img_shape=(40, 64), ori_shape=(50, 70)))
        scores = runner.test_step(dict(inputs=[image], data_samples=[sample]))[0].seg_logits.data
        return scores if classes == 2 else scores.softmax(0)

    views = [probability(model, image.flip(d)).flip(d) for d in ([], [1], [2], [1, 2])]
    assert (views[0] - views[2]).abs().max() > 1e-3
    assert_close(probability(SODTTAModel(model), image), sum(views) / 4)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda m: m.neck.reverse(), "DADNeck needs the proportion.*Put an RPLNeck"),
        (lambda m: m.neck[1].update(in_index=(1, 7)), "gets only 6 .*Change its in_index"),
        (lambda m: m.neck[0].update(in_channels=(8, 9)), r"widths \[8, 8\].*Change its in_chan"),
        (lambda m: m.neck[1].update(in_index=(1, 2, 3)), "FCENeck needs .* lists of 2"),
        (lambda m: m.neck[1].update(in_channels=4), "FCENeck needs .* lists of 2"),
        (lambda m: m.neck[2].update(thresholds=(25, 50)), "between 0 and 1"),
        (lambda m: m.neck[2].update(kernel_sizes=(1, 4, 5)), "odd and rising"),
        (lambda m: m.neck[0].update(interaction="sum"), "Use 'cross' or"),
        (lambda m: m.decode_head.update(in_index=(0, 1, -1)), "RPLNeck appends a slot"),
        (lambda m: m.decode_head.update(channels=(8, 8, 8)), "one per join"),
    ],
)
def test_wiring_mistakes_say_what_to_change(change, message):
    cfg = Config.fromfile(TINY)
    change(cfg.model)
    with pytest.raises(UserError, match=message):
        build_model(cfg)(torch.zeros(2, 3, 64, 64))
