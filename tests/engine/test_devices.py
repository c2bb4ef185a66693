"""Several processes, mixed precision and gradient accumulation."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import torch
from support import REPO, TINY, free_port, logged_scores, mmrsod, run

LOOPBACK = dict(
    PYTHON=sys.executable, GLOO_SOCKET_IFNAME="lo0" if sys.platform == "darwin" else "lo"
)


def test_ranks_in_different_bins_train_on_two_nodes_and_stay_equal(data, tmp_path):
    config = tmp_path / "config.py"
    config.write_text(
        f"_base_ = [{str(TINY)!r}]\n"
        "custom_imports = dict(imports=['rank_probe'])\n"
        "custom_hooks = [dict(type='RankProbe')]\n"
        "optim_wrapper = dict(accumulative_counts=2)\n"
    )
    args = [config, 1, "--data-root", data, "--work-dir", tmp_path / "run", "--amp"]
    env = dict(LOOPBACK, NNODES=2, PORT=free_port(), PYTHONPATH=Path(__file__).parent)
    with ThreadPoolExecutor() as pool:
        script = REPO / "tools/dist_train.sh"
        list(pool.map(lambda node: run(script, *args, NODE_RANK=node, **env), range(2)))
    first, second = (torch.load(tmp_path / f"run/rank{rank}.pt") for rank in range(2))
    assert (first["bins"], second["bins"]) == ([0], [2])
    torch.testing.assert_close(first["weights"], second["weights"], rtol=0, atol=0)
    assert torch.load(tmp_path / "run/epoch_4.pth")["meta"]["iter"] == 4 * 2


def test_five_pictures_score_the_same_in_two_processes(data, trained, tmp_path):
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
    assert len(list((tmp_path / "maps").iterdir())) == 5


def test_amp_with_accumulation_learns_and_steps_every_other_batch(data, tmp_path):
    options = "optim_wrapper.accumulative_counts=2", "train_cfg.max_epochs=8"
    args = "--data-root", data, "--work-dir", tmp_path, "--amp", "--cfg-options", *options
    assert mmrsod("train", TINY, *args) == 0
    checkpoint = torch.load(tmp_path / "epoch_8.pth")
    assert checkpoint["optimizer"]["state"][0]["step"] == checkpoint["meta"]["iter"] / 2 == 16
    (log,) = tmp_path.rglob("scalars.json")
    losses = [r["loss"] for r in map(json.loads, log.read_text().splitlines()) if "loss" in r]
    assert losses[-1] < 0.9 * losses[0]
