"""Freezing the statistics of batch norms during training."""

import pytest
import torch
from support import TINY

import mmrsod


@pytest.mark.parametrize(("options", "updates"), [({}, 0), (dict(begin_epoch=1), 4)])
def test_statistics_stop_at_begin_epoch_and_scales_keep_training(data, tmp_path, options, updates):
    cfg_options = {
        "custom_hooks": [dict(options, type="FrozenNormStatisticsHook")],
        "train_cfg.max_epochs": 2,  # of four steps each
    }
    mmrsod.train(TINY, data_root=data, work_dir=tmp_path, cfg_options=cfg_options)
    first, last = (torch.load(tmp_path / f"epoch_{epoch}.pth")["state_dict"] for epoch in (1, 2))
    assert {int(last[name]) for name in last if name.endswith("num_batches_tracked")} == {updates}
    assert torch.equal(
        first["backbone.net.bn1.running_mean"], last["backbone.net.bn1.running_mean"]
    )
    assert not torch.equal(first["backbone.net.bn1.weight"], last["backbone.net.bn1.weight"])
