import pytest
import timm
import torch
from safetensors.torch import save_file
from support import Trap
from timm.data import IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD
from torch.testing import assert_close

from mmrsod import UserError
from mmrsod.formats.checkpoint import state_dict_mismatches
from mmrsod.models import DualEncoder, TimmEncoder


@pytest.mark.parametrize(
    ("name", "with_stem"),
    [
        ("resnet18", False),
        ("mobilenetv3_large_100", False),
        ("efficientnet_b0", False),
        ("pvt_v2_b0", True),
        ("convnext_atto", True),
        ("swin_tiny_patch4_window7_224", True),
    ],
)
def test_a_file_loads_and_gives_timms_own_features(tmp_path, name, with_stem):
    small = dict(depths=(2, 1, 1, 1), embed_dim=24) if name.startswith("swin") else {}
    save_file(timm.create_model(name, **small).state_dict(), path := tmp_path / "w.safetensors")
    reference = timm.create_model(
        name, True, pretrained_cfg_overlay=dict(file=path), features_only=True, **small
    )
    encoder = TimmEncoder(name, pretrained=str(path), with_stem=with_stem, **small)
    encoder.init_weights()
    image = torch.randn(1, 3, 224, 224)
    with torch.no_grad():
        expected, features = reference.eval()(image), encoder.eval()(image)
    if name.startswith("swin"):
        expected = [feature.permute(0, 3, 1, 2) for feature in expected]
    assert [feature.shape[1] for feature in features] == encoder.out_channels
    assert len(features) == 5
    assert features[0].shape[2:] in ((112, 112), (56, 56))
    assert_close(list(features[with_stem:]), expected, atol=1e-4, rtol=1e-4)


def test_weights_that_cannot_be_fetched_stop_with_the_remedy(monkeypatch, tmp_path):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    encoder = TimmEncoder("pvt_v2_b0.in1k", cache_dir=tmp_path)  # building fetches nothing
    with pytest.raises(UserError, match=r"(?s)pvt_v2_b0.*transformer\.pretrained.*=False"):
        encoder.init_weights()


@pytest.mark.parametrize(
    "content", ["other model", "other names", "one weight short", "code", "missing"]
)
def test_a_wrong_file_never_leaves_random_weights(tmp_path, content):
    weights = timm.create_model(
        "resnet14t" if content == "other model" else "resnet10t"
    ).state_dict()
    if content == "one weight short":
        del weights["layer2.0.conv1.weight"]
    if content == "other names":
        weights = {f"encoder.{name}": weight for name, weight in weights.items()}
    if content == "code":
        weights["extra"] = Trap(tmp_path / "ran")
    if content != "missing":
        torch.save(weights, tmp_path / "w.pth")
    with pytest.raises(UserError, match=r"w\.pth"):
        TimmEncoder("resnet10t", pretrained=str(tmp_path / "w.pth")).init_weights()
    assert not (tmp_path / "ran").exists()


def test_each_branch_of_a_dual_encoder_loads_its_own_file(tmp_path):
    weights, branches = {}, {}
    for branch in ("transformer", "cnn"):
        weights[branch] = timm.create_model("resnet10t").state_dict()
        torch.save(weights[branch], path := tmp_path / f"{branch}.pth")
        branches[branch] = dict(type=TimmEncoder, model_name="resnet10t", pretrained=str(path))
    encoder = DualEncoder(**branches)
    encoder.init_weights()
    for branch, state in weights.items():
        assert_close(getattr(encoder, branch).net.conv1[0].weight, state["conv1.0.weight"])
    with pytest.raises(UserError, match="equally many"):
        DualEncoder(branches["transformer"], dict(branches["cnn"], out_indices=(1, 2)))


def test_frozen_levels_keep_their_weights_and_statistics():
    encoder = TimmEncoder("mobilenetv3_small_100", pretrained=False, frozen_levels=2).train()
    x = torch.randn(2, 3, 64, 64)
    before = encoder(x)
    before[-1].square().sum().backward()
    torch.optim.Adam(encoder.parameters(), 0.1).step()
    pairs = zip(before, encoder.eval()(x), strict=True)
    assert [torch.equal(old, new) for old, new in pairs] == [True, True, False, False, False]


def normalized(rgb, mean=IMAGENET_DEFAULT_MEAN, std=IMAGENET_DEFAULT_STD):
    return (rgb - torch.tensor(mean)[:, None, None]) / torch.tensor(std)[:, None, None]


def with_timms_features(name, rgb, path):
    """Store random weights at `path`, and return their features for the tag's own normalisation."""
    model, tag = timm.create_model(name), timm.get_pretrained_cfg(name)
    image = normalized(rgb, tag.mean, tag.std)
    torch.optim.swa_utils.update_bn([image], model)
    save_file(model.state_dict(), path)
    source = dict(file=path)
    reference = timm.create_model(name, True, pretrained_cfg_overlay=source, features_only=True)
    return reference.eval()(image)


@torch.no_grad()
@pytest.mark.parametrize(
    "name",
    [
        "tf_mobilenetv3_small_minimal_100.in1k",  # 0.5 and 0.5
        "mobilenetv3_large_100.miil_in21k_ft_in1k",  # 0 and 1, unlike this model's default tag
        "legacy_xception.tf_in1k",  # cannot be run stage by stage
    ],
)
def test_a_tag_gets_its_own_mean_and_std(tmp_path, name):
    rgb, path = torch.rand(2, 3, 96, 96), tmp_path / "w.safetensors"
    expected = with_timms_features(name, rgb, path)
    encoder = TimmEncoder(name, pretrained=str(path))
    encoder.init_weights()
    rebuilt = TimmEncoder(name, pretrained=False)  # as for testing, or from a model file
    rebuilt.load_state_dict(encoder.state_dict())
    for each in (encoder, rebuilt):
        assert_close(list(each.eval()(normalized(rgb))), expected, atol=2e-3, rtol=2e-3)

    as_given, tag = TimmEncoder(name, str(path), renormalize=False), timm.get_pretrained_cfg(name)
    as_given.init_weights()
    features = as_given.eval()(normalized(rgb, tag.mean, tag.std))
    assert_close(list(features), expected, atol=2e-3, rtol=2e-3)


@torch.no_grad()
def test_each_branch_of_a_dual_encoder_gets_its_own_mean_and_std(tmp_path):
    rgb, expected, branches = torch.rand(2, 3, 96, 96), [], []
    for name in ("tf_mobilenetv3_small_minimal_100.in1k", "resnet10t.c3_in1k"):
        expected.append(with_timms_features(name, rgb, path := tmp_path / f"{name}.safetensors"))
        branches.append(dict(type=TimmEncoder, model_name=name, pretrained=str(path)))
    encoder = DualEncoder(*branches)
    encoder.init_weights()
    features = list(encoder.eval()(normalized(rgb)))
    assert_close(features, [*expected[0], expected[1][-1]], atol=2e-3, rtol=2e-3)


@torch.no_grad()
def test_weights_trained_without_the_conversion_do_not_get_it():
    name, image = "tf_mobilenetv3_small_minimal_100.in1k", torch.randn(2, 3, 64, 64)
    trained, loaded = TimmEncoder(name, False, renormalize=False), TimmEncoder(name)
    loaded.load_state_dict(trained.state_dict(), strict=False)
    assert_close(loaded(image), trained(image), atol=0, rtol=0)


def test_swin_gets_fused_attention_and_later_models_do_not():
    def fused(model):
        return {layer.fused_attn for layer in model.modules() if hasattr(layer, "fused_attn")}

    name, small = "swin_tiny_patch4_window7_224", dict(depths=(1, 1, 1, 1), embed_dim=24)
    assert fused(TimmEncoder(name, pretrained=False, **small)) == {True}
    assert fused(timm.create_model(name, **small)) == {False}


def test_a_checkpoint_from_before_the_conversion_still_fits():
    name = "tf_mobilenetv3_small_minimal_100.in1k"
    weights = TimmEncoder(name, False, renormalize=False).state_dict()
    assert state_dict_mismatches(TimmEncoder(name, False), weights) == ""


SMALL_VIT = dict(depth=4, embed_dim=24, out_indices=(0, 1, 3))


@torch.no_grad()
@pytest.mark.parametrize(("size", "whole"), [((518, 42), (518, 42)), ((100, 64), (98, 70))])
def test_a_plain_vit_sees_any_size_in_whole_patches(tmp_path, size, whole):
    name, small = "vit_small_patch14_dinov2", dict(depth=4, embed_dim=24, init_values=1.0)
    vit = timm.create_model(name, dynamic_img_size=True, **small).eval()
    save_file(vit.state_dict(), path := tmp_path / "w.safetensors")
    encoder = TimmEncoder(name, str(path), out_indices=(0, 2), **small).eval()
    encoder.init_weights()
    image = torch.randn(2, 3, *size)
    resized = torch.nn.functional.interpolate(image, whole, mode="bilinear")
    expected = vit.get_intermediate_layers(resized, [0, 2], reshape=True)
    assert_close(list(encoder(image)), expected)
    encoder.prepare_for_graph(*size)
    assert encoder.net.model.pos_embed.shape[1] == 1 + expected[0][0, 0].numel()
    assert_close(list(encoder(image)), expected)


@pytest.mark.parametrize(
    ("name", "frozen", "options"),
    [
        ("vit_small_patch14_dinov2", 2, SMALL_VIT),
        ("vit_small_patch14_dinov2", 3, SMALL_VIT),
        ("sam2_hiera_tiny", 2, dict(embed_dim=8)),
        ("hiera_tiny_224", 1, dict(embed_dim=8, img_size=64)),
        ("dla46_c", 2, dict(feature_cls="hook")),  # with batch norms
    ],
)
def test_any_model_freezes_just_its_first_levels(name, frozen, options):
    encoder = TimmEncoder(name, False, frozen_levels=frozen, **options).train()
    image = torch.randn(2, 3, 64, 64)
    before = encoder(image)
    trained = [weight for weight in encoder.parameters() if weight.requires_grad]
    for weight in trained:
        weight.data += torch.randn_like(weight)
    kept = [torch.equal(*pair) for pair in zip(before, encoder.eval()(image), strict=True)]
    assert kept == [level < frozen for level in range(len(before))]
    assert [level.requires_grad for level in before] == [not is_kept for is_kept in kept]


def test_a_model_of_one_size_names_the_remedy():
    with pytest.raises(UserError, match='img_size="input_size"'):
        TimmEncoder("hiera_tiny_224", False, embed_dim=8)(torch.zeros(1, 3, 64, 64))
