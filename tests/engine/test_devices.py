"""Several processes, mixed precision and gradient accumulation."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import torch
import torch.nn.functional as F
from mmengine.model import BaseModel, convert_sync_batchnorm
from mmengine.runner import Runner
from support import REPO, TINY, free_port, logged_scores, mmrsod, run

from mmrsod import UserError, train
from mmrsod.apis import training_options
from mmrsod.apis.configs import read_config
from mmrsod.engine import AnyDeviceDDP
from mmrsod.engine.distillation import affinity_loss
from mmrsod.models import BCELoss

LOOPBACK = dict(
    PYTHON=sys.executable, GLOO_SOCKET_IFNAME="lo0" if sys.platform == "darwin" else "lo"
)


def test_two_nodes_stay_equal_in_different_bins_and_in_a_timed_fine_tune(
    data, model_file, tmp_path
):
    teachers = "--teacher", model_file, "--unlabelled", data / "train-images"
    fine_tune = "train", model_file, "--images", data / "train-images", *teachers, "--labels"
    fine_tune += data / "train-labels", "--work-dir", tmp_path / "tuned", "--time-limit", "5s"
    fine_tune += "--cfg-options", "default_hooks.probe.type=WeightsProbe"
    fine_tune += "train_dataloader.dataset.side=64", "default_hooks.unlabelled.burn_in=0"
    hooks = [dict(type="RankProbe"), dict(type="NextCommand", words=list(map(str, fine_tune)))]
    config = tmp_path / "config.py"
    config.write_text(
        f"_base_ = [{str(TINY)!r}]\n"
        "custom_imports = dict(imports=['rank_probe'])\n"
        f"custom_hooks = {hooks}\n"
        "optim_wrapper = dict(accumulative_counts=2)\n"
    )
    args = [config, 1, "--data-root", data, "--work-dir", tmp_path / "run", "--amp"]
    args += *teachers, "--time-limit", "1h"
    env = dict(LOOPBACK, NNODES=2, PORT=free_port(), PYTHONPATH=Path(__file__).parent)
    with ThreadPoolExecutor() as pool:
        script = REPO / "tools/dist_train.sh"
        list(pool.map(lambda node: run(script, *args, NODE_RANK=node, **env), range(2)))
    first, second = (torch.load(tmp_path / f"run/rank{rank}.pt") for rank in range(2))
    assert (first["bins"], second["bins"]) == ([0], [2])
    torch.testing.assert_close(first["weights"], second["weights"], rtol=0, atol=0)
    assert torch.load(tmp_path / "run/epoch_4.pth")["meta"]["iter"] == 4 * 2

    first, second = (torch.load(tmp_path / f"tuned/rank{rank}.pt") for rank in range(2))
    torch.testing.assert_close(first, second, rtol=0, atol=0)
    assert (tmp_path / "tuned/steps.txt").read_text().endswith(f":{first['steps']}\n")
    assert "mean_teacher" in torch.load(tmp_path / f"tuned/iter_{first['steps']}.pth")
    assert (tmp_path / "tuned/model.safetensors").exists()


def test_five_images_score_the_same_in_two_processes(data, trained, tmp_path):
    model, args = (TINY, trained / "epoch_4.pth"), ("--data-root", data, "--tta", "--work-dir")
    assert mmrsod("test", *model, *args, tmp_path / "one") == 0
    out = "--out", tmp_path / "maps"
    run(
        REPO / "tools/dist_test.sh",
        *model,
        2,
        *args,
        tmp_path / "two",
        *out,
        PORT=free_port(),
        **LOOPBACK,
    )
    assert logged_scores(tmp_path / "two") == pytest.approx(
        logged_scores(tmp_path / "one"), abs=1e-6
    )
    assert len(list((tmp_path / "maps").glob("*.png"))) == 5


def test_amp_with_accumulation_learns_and_steps_every_other_batch(data, tmp_path):
    options = "optim_wrapper.accumulative_counts=2", "train_cfg.max_epochs=8"
    args = "--data-root", data, "--work-dir", tmp_path, "--amp", "--cfg-options", *options
    assert mmrsod("train", TINY, *args) == 0
    checkpoint = torch.load(tmp_path / "epoch_8.pth")
    assert checkpoint["optimizer"]["state"][0]["step"] == checkpoint["meta"]["iter"] / 2 == 16
    (log,) = tmp_path.rglob("scalars.json")
    losses = [r["loss"] for r in map(json.loads, log.read_text().splitlines()) if "loss" in r]
    assert losses[-1] < 0.9 * losses[0]


def test_sync_bn_keeps_a_timm_backbones_activations(data, tmp_path, monkeypatch):
    args = "shipped", "--data-root", data, "--cfg-options", "test_dataloader.dataset.indices=2"
    assert mmrsod("test", *args, "--work-dir", tmp_path / "plain") == 0
    # What the runner does with sync_bn="torch", less the DDP that then insists on GPUs.
    monkeypatch.setattr(Runner, "wrap_model", lambda _, cfg, model: convert_sync_batchnorm(model))
    assert mmrsod("test", *args, "--work-dir", tmp_path / "synced") == 0
    assert logged_scores(tmp_path / "synced") == pytest.approx(logged_scores(tmp_path / "plain"))


def test_sync_bn_on_cpus_gives_a_message():
    with pytest.raises(UserError, match="needs GPUs"):
        AnyDeviceDDP(torch.nn.SyncBatchNorm(2), device_ids=[0])


def test_amp_scoring_on_mps_gives_a_message(data, trained, tmp_path, monkeypatch, capfd):
    monkeypatch.setattr("mmengine.device.utils.DEVICE", "mps")
    args = "--data-root", data, "--work-dir", tmp_path
    assert mmrsod("test", TINY, trained / "epoch_4.pth", *args, "--amp") == 1
    assert "See --amp" in capfd.readouterr().err
    assert mmrsod("train", TINY, *args, "--cfg-options", "val_cfg.fp16=True") == 1
    assert "val_cfg.fp16" in capfd.readouterr().err


def test_only_cuda_needs_the_asynchronous_assertion(monkeypatch):
    monkeypatch.delattr(torch, "_assert_async")  # torch 2.6 has no kernel for mps
    logits, labels = torch.zeros(1, 1, 2, 2), torch.ones(1, 2, 2)
    assert BCELoss()(logits, labels) == pytest.approx(0.6931, abs=1e-4)
    with pytest.raises(UserError, match="labels from 0 to 1"):
        BCELoss()(logits, 2 * labels)


@pytest.mark.parametrize(
    ("device", "has_bfloat16", "amp", "wrapper"),
    [
        ("cuda", True, False, "BFloat16OptimWrapper"),
        ("cuda", False, False, "AmpOptimWrapper"),
        ("cuda", False, True, "AmpOptimWrapper"),
        ("cpu", True, False, "BFloat16OptimWrapper"),
        ("cpu", False, False, "OptimWrapper"),
        ("cpu", False, True, "BFloat16OptimWrapper"),
    ],
)
def test_a_recipe_does_not_emulate_bfloat16(device, has_bfloat16, amp, wrapper, monkeypatch):
    monkeypatch.setattr(training_options, "get_device", lambda: device)
    monkeypatch.setattr(training_options, "cpu_has_bfloat16", lambda: has_bfloat16)
    monkeypatch.setattr(
        torch.cuda,
        "is_bf16_supported",
        lambda including_emulation=True: including_emulation or has_bfloat16,
    )
    cfg = read_config("rdnet_shipped_eorssd")
    training_options.choose_precision(cfg, amp)
    assert cfg.optim_wrapper.type == wrapper


@pytest.fixture
def lone_rank(monkeypatch):
    """The environment that torchrun gives its only process."""
    env = dict(LOOPBACK, RANK=0, LOCAL_RANK=0, WORLD_SIZE=1, MASTER_ADDR="127.0.0.1")
    for name, value in dict(env, MASTER_PORT=free_port()).items():
        monkeypatch.setenv(name, str(value))
    yield
    if torch.distributed.is_initialized():
        torch.distributed.destroy_process_group()


def test_a_failing_rank_does_not_wait_to_destroy_the_group(data, tmp_path, lone_rank):
    with pytest.raises(UserError, match="no run to resume"):
        train(TINY, data_root=data, work_dir=tmp_path, resume=True, launcher="pytorch")
    assert torch.distributed.is_initialized()


def test_several_processes_on_mps_use_the_cpu(data, tmp_path, lone_rank, monkeypatch):
    devices = []
    monkeypatch.setattr("mmengine.device.utils.DEVICE", "mps")
    monkeypatch.setattr(BaseModel, "to", lambda model, device: devices.append(device) or model)
    assert train(TINY, data_root=data, work_dir=tmp_path, steps=1, launcher="pytorch").exists()
    assert devices == ["mps", "cpu"]
    assert not torch.distributed.is_initialized()


def test_the_feature_loss_pools_without_the_op_that_mps_lacks(monkeypatch):
    features, targets = torch.randn(2, 3, 11, 37), torch.randn(2, 5, 7, 26)
    pooled = [F.interpolate(maps, (7, 24), mode="area") for maps in (features, targets)]
    expected = affinity_loss(*pooled)
    monkeypatch.delattr(F, "adaptive_avg_pool2d")  # on mps, only for sizes that divide
    torch.testing.assert_close(affinity_loss(features, targets), expected)
