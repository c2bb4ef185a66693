"""Bad checkpoints, weights and settings stop a run with a message."""

import json

import pytest
import torch
from mmengine import Config
from mmengine.runner import Runner
from mmseg.models import ResNet
from support import TINY, Trap, mmrsod

from mmrsod import config_path


@pytest.fixture
def command(data, tmp_path, capfd):
    """Run the tiny config, and return the exit status and the error message."""

    def command(name, *args, config=TINY):
        folders = "--data-root", data, "--work-dir", tmp_path / "run"
        return mmrsod(name, config, *folders, *args), capfd.readouterr().err

    return command


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda c: c["state_dict"].pop("neck.2.gate.bias"), "missing: neck.2.gate.bias"),
        (lambda c: c["state_dict"].update(extra=torch.ones(1)), "not in the model: extra"),
        (lambda c: c["state_dict"].update({"neck.2.gate.bias": torch.ones(2)}), "other shape"),
        (lambda c: c.update(state_dict={}), "does not fit"),
        (lambda c: c["meta"].update(mmrsod_format=2), "Upgrade mmrsod"),
        (lambda c: c["state_dict"]["decode_head.conv_seg.bias"].fill_(torch.nan), "not finite"),
    ],
)
def test_a_checkpoint_that_does_not_fit_gives_no_score(command, trained, tmp_path, change, message):
    change(checkpoint := torch.load(trained / "epoch_4.pth"))
    torch.save(checkpoint, tmp_path / "c.pth")
    status, error = command("test", tmp_path / "c.pth")
    assert status == 1
    assert message in error


@pytest.mark.parametrize("length", [0, 3, 5000])
def test_a_truncated_checkpoint_is_named(command, trained, tmp_path, length):
    (tmp_path / "cut.pth").write_bytes((trained / "epoch_4.pth").read_bytes()[:length])
    status, error = command("test", tmp_path / "cut.pth")
    assert status == 1
    assert "cut.pth is" in error


def test_a_checkpoint_runs_no_code(command, trained, tmp_path, monkeypatch):
    monkeypatch.setenv("TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD", "1")  # a common OpenMMLab workaround
    checkpoint, proof = torch.load(trained / "epoch_3.pth"), tmp_path / "ran"
    torch.save(checkpoint | dict(extra=Trap(proof)), tmp_path / "pickle.pth")
    assert command("test", tmp_path / "pickle.pth")[0] == 1
    checkpoint["meta"]["config"] = checkpoint["meta"]["cfg"] = f"open({str(proof)!r}, 'w').close()"
    torch.save(checkpoint, tmp_path / "config.pth")
    assert command("train", "--resume", "--cfg-options", f"load_from={tmp_path}/config.pth")[0] == 0
    assert not proof.exists()


def test_fine_tuning_may_change_the_head_but_needs_the_backbone(command, trained):
    options = "--cfg-options", f"load_from={trained}/epoch_4.pth", "train_cfg.max_epochs=1"
    status, error = command("train", *options, "model.backbone.layers=(2,1,1,1)")
    assert status == 1
    assert "does not fit" in error
    # The file is absent, which does not matter: the backbone comes from the checkpoint.
    changes = "model.decode_head.channels=6", "model.backbone.pretrained=absent.pth"
    assert command("train", *options, *changes)[0] == 0


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("optim_wrapper.optimizer.lr=1e30", "loss is not finite at step"),
        ("model.backbone.pretrained=absent.pth", "could not be loaded"),
        ("val_dataloader.dataset.split=test", "picked on test"),
        ("val_dataloader.dataset.val_fraction=0.5", "Training and validation share"),
        ("default_hooks.checkpoint.by_epoch=False", "Remove by_epoch"),
        ("model.decode_head.type=RDNetHed", "RDNetHed is not in"),
        ("model.decode_head.chanels=3", "chanels"),
        ("optim_wrapper.optimizer.lr=-1", "Invalid learning rate"),
        ("param_scheduler.0.end=0", "end should be larger"),
        ("train_cfg", "KEY=VALUE"),
    ],
)
def test_a_bad_run_stops_with_a_message_and_saves_nothing(command, tmp_path, option, message):
    status, error = command("train", "--cfg-options", option)
    assert status == 1
    assert message in error
    assert "Traceback" not in error
    assert not list(tmp_path.rglob("*.pth"))


def test_weights_that_turn_non_finite_in_the_last_step_are_not_saved(command, tmp_path):
    options = "optim_wrapper.optimizer.lr=1e40", "train_dataloader.batch_size=16"
    status, error = command("train", "--cfg-options", *options)
    assert status == 1
    assert "no checkpoint was saved" in error
    assert not list(tmp_path.rglob("*.pth*"))


@pytest.mark.parametrize(("metric", "pick"), [("S", max), ("MAE", min)])
def test_the_best_checkpoint_is_the_best_on_validation(command, tmp_path, metric, pick):
    assert command("train", "--cfg-options", f"default_hooks.checkpoint.save_best={metric}")[0] == 0
    (log,) = tmp_path.rglob("scalars.json")
    records = [r for r in map(json.loads, log.read_text().splitlines()) if metric in r]
    epoch = pick(records, key=lambda record: record[metric])["step"]
    assert [path.name for path in tmp_path.rglob("best*")] == [f"best_{metric}_epoch_{epoch}.pth"]


def test_bare_validation_works_and_saves_nothing(data, trained, tmp_path):
    cfg = Config.fromfile(TINY)
    cfg.work_dir, cfg.val_dataloader.dataset.data_root = str(tmp_path), str(data)
    cfg.load_from = str(next(trained.glob("best*")))
    score = torch.load(cfg.load_from)["meta"]["score"]
    assert Runner.from_cfg(cfg).val()["S"] == pytest.approx(score, abs=1e-4)
    assert not list(tmp_path.glob("*.pth"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("right", ""),
        ("renamed", "only 0% of"),
        ("code", "more than plain"),
        ("absent", "local file"),
    ],
)
def test_stock_pretrained_weights_are_checked(command, tmp_path, monkeypatch, content, message):
    shape = dict(depth=18, stem_channels=4, base_channels=4)
    weights = {k: torch.rand_like(v.float()) for k, v in ResNet(**shape).state_dict().items()}
    variants = dict(
        right=weights,
        renamed={f"encoder.{name}": weight for name, weight in weights.items()},
        code=dict(weights, extra=Trap(tmp_path / "ran")),
    )
    source = str(tmp_path / "absent.pth")
    if content in variants:
        # Already in the download cache, so that mmengine's path for URLs runs with no connection.
        monkeypatch.setenv("TORCH_HOME", str(tmp_path))
        (tmp_path / "hub/checkpoints").mkdir(parents=True)
        torch.save(variants[content], tmp_path / "hub/checkpoints/w.pth")
        source = "http://127.0.0.1/w.pth"
    cfg = Config.fromfile(TINY)
    init_cfg = dict(type="Pretrained", checkpoint=source)
    cfg.model.update(neck=None, auxiliary_head=None)
    cfg.model.backbone = dict(type="ResNet", init_cfg=init_cfg, **shape)
    cfg.model.decode_head.in_channels, cfg.train_cfg.max_epochs = (4, 8, 32), 1
    cfg.dump(tmp_path / "stock.py")
    status, error = command("train", config=tmp_path / "stock.py")
    assert status == bool(message)
    assert message in error
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("change", ["none", "renamed", "other shape"])
def test_fine_tuning_says_which_weights_start_at_random(data, trained, tmp_path, capfd, change):
    weights = torch.load(trained / "epoch_4.pth")["state_dict"]
    if change == "renamed":
        weights = {name.replace("decode_head.", "old."): one for name, one in weights.items()}
    if change == "other shape":  # 8 weights and a bias are expected
        weights["decode_head.conv_seg.weight"] = torch.ones(3, 8, 1, 1)
        weights["decode_head.conv_seg.bias"] = torch.ones(3)
    torch.save(weights, tmp_path / "w.pth")
    args = "--data-root", data, "--work-dir", tmp_path / "run", "--steps", 1
    assert mmrsod("train", TINY, *args, "--cfg-options", f"load_from={tmp_path}/w.pth") == 0
    (log,) = tmp_path.glob("run/*/*.log")
    for text in capfd.readouterr().out, log.read_text():
        assert ("start at random" in text) == (change != "none")
        assert (" in decode_head. " in text) == (change == "renamed")
        assert (": 9 in decode_head.conv_seg" in text) == (change == "other shape")


@pytest.mark.parametrize("splits", [["train"], ["val"], ["train", "val"]])
def test_a_val_fraction_of_zero_trains_on_everything(command, data, tmp_path, splits):
    options = [f"{split}_dataloader.dataset.val_fraction=0" for split in splits]
    more = ["--unlabelled", data / "train-images"] if splits == ["val"] else []
    assert command("train", *more, "--cfg-options", "train_cfg.max_epochs=1", *options)[0] == 0
    (checkpoint,) = tmp_path.glob("run/*.pth")  # and no best one
    assert torch.load(checkpoint)["meta"]["iter"] == 20 / 4


@pytest.mark.parametrize("name", ["dcpnet", "rdnet", "rdnet_swin", "dcpnet_pvt_r50", "finetun"])
def test_only_runnable_configs_are_suggested(command, name):
    status, error = command("train", config=name)
    suggested = error.partition("Did you mean ")[2].partition("?")[0].split(" or ")
    assert status == 1
    assert any(suggested) or name == "finetun"
    for one in filter(None, suggested):
        assert "_base_" not in config_path(one)
