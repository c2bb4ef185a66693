import pytest
import timm
import torch
from safetensors.torch import save_file
from support import Trap
from torch.testing import assert_close

from mmrsod import UserError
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
    save_file(timm.create_model(name).state_dict(), path := tmp_path / "w.safetensors")
    reference = timm.create_model(
        name, True, pretrained_cfg_overlay=dict(file=path), features_only=True
    )
    encoder = TimmEncoder(name, pretrained=str(path), with_stem=with_stem)
    encoder.init_weights()
    image = torch.randn(1, 3, 224, 224)
    with torch.no_grad():
        expected, features = reference.eval()(image), encoder.eval()(image)
    if name.startswith("swin"):
        expected = [feature.permute(0, 3, 1, 2) for feature in expected]
    assert [feature.shape[1] for feature in features] == encoder.out_channels
    assert len(features) == 5 and features[0].shape[2:] in ((112, 112), (56, 56))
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
