"""Low-rank adapters in `TimmEncoder`."""

import pytest
import torch
from torch.testing import assert_close

from mmrsod import UserError
from mmrsod.formats.adapters import adapters_of, match_adapters, merge_adapters
from mmrsod.models import TimmEncoder

STAGES = dict(depths=(1, 1, 1, 1))
VIT = dict(depth=3, embed_dim=24, num_heads=2, img_size=64)
TRANSFORMERS = {
    "swin_tiny_patch4_window7_224": dict(STAGES, embed_dim=12),
    "swinv2_tiny_window8_256": dict(STAGES, embed_dim=12),
    "pvt_v2_b0": STAGES,
    "sam2_hiera_tiny": dict(embed_dim=8),
    "vit_tiny_patch16_224": VIT,
    "beit_base_patch16_224": VIT,
    "eva02_tiny_patch14_224": dict(VIT, patch_size=16),
}


def encoder(name="pvt_v2_b0", **options):
    return TimmEncoder(name, pretrained=False, **TRANSFORMERS[name], **options)


@pytest.mark.parametrize("name", TRANSFORMERS)
def test_every_adapter_trains_and_the_merged_weights_give_the_same_features(name):
    adapted, image = encoder(name, adapter_rank=2), torch.randn(2, 3, 64, 64)
    before = {key: value.clone() for key, value in adapted.state_dict().items()}
    optimizer = torch.optim.Adam(adapted.parameters(), lr=0.02)
    for _ in range(2):  # Swin V2's blocks start with a gain of zero
        sum((level * torch.randn_like(level)).sum() for level in adapted(image)).backward()
        optimizer.step()

    after = adapted.state_dict()
    changed = {key for key in after if after[key].ndim > 1 and not after[key].equal(before[key])}
    factors = set(adapters_of(after))
    assert {key for key in factors if key.endswith("lora_up")} < changed <= factors
    plain = encoder(name)
    plain.load_state_dict(merge_adapters(after))
    assert_close(plain.eval()(image), adapted.eval()(image), atol=1e-4, rtol=1e-4)


def test_merging_adds_the_product_of_the_two_factors():
    weights = {
        "fc.weight": torch.eye(2),
        "fc.lora_up": torch.tensor([[1.0], [2.0]]),
        "fc.lora_down": torch.tensor([[3.0, 4.0]]),
    }
    assert_close(merge_adapters(weights), {"fc.weight": torch.tensor([[4.0, 4.0], [6.0, 9.0]])})


@pytest.mark.parametrize("saved_rank", [0, 2, 3])
@pytest.mark.parametrize("rank", [0, 2])
def test_weights_of_any_rank_load_into_a_model_of_any_rank(saved_rank, rank):
    source, model = encoder(adapter_rank=saved_rank).eval(), encoder(adapter_rank=rank).eval()
    for factor in adapters_of(source.state_dict()).values():
        factor.normal_(std=0.1)
    model.load_state_dict(match_adapters(source.state_dict(), model.state_dict()))
    image = torch.randn(1, 3, 64, 64)
    assert_close(model(image), source(image), atol=1e-4, rtol=1e-4)
    if rank == saved_rank:
        assert_close(model.state_dict(), source.state_dict(), atol=0, rtol=0)


@pytest.mark.parametrize(("saved_levels", "levels"), [(2, 1), (1, 2)])
def test_shared_adapters_are_kept_when_frozen_levels_changes(saved_levels, levels):
    source = encoder(adapter_rank=2, frozen_levels=saved_levels).eval()
    model = encoder(adapter_rank=2, frozen_levels=levels).eval()
    for factor in adapters_of(source.state_dict()).values():
        factor.normal_(std=0.1)
    model.load_state_dict(match_adapters(source.state_dict(), model.state_dict()))
    image = torch.randn(1, 3, 64, 64)
    assert_close(model(image), source(image), atol=1e-4, rtol=1e-4)
    assert_close(model.net.stages_2.state_dict(), source.net.stages_2.state_dict(), atol=0, rtol=0)


def test_frozen_levels_get_no_adapter():
    names = adapters_of(encoder(adapter_rank=2, frozen_levels=2).state_dict())
    assert {name.split(".")[1] for name in names} == {"stages_2", "stages_3"}


def test_a_backbone_without_linear_layers_is_refused():
    with pytest.raises(UserError, match="linear layers"):
        TimmEncoder("resnet10t", pretrained=False, adapter_rank=4)
