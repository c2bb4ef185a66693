"""Resuming a run: after a kill, with another schedule, and from another folder."""

import json
import math
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from support import TINY, mmrsod
from torch.testing import assert_close

from mmrsod import UserError
from mmrsod.engine.run_folder import RunFolder


def load(path):
    return torch.load(path, weights_only=True)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.fixture
def train(data):
    def train(work_dir, *args):
        return mmrsod("train", TINY, "--data-root", data, "--work-dir", work_dir, *args)

    return train


@pytest.fixture
def train_until():
    command = sys.executable, Path(__file__).with_name("killed_run.py")
    pipes = dict(stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    with subprocess.Popen(command, env=os.environ | dict(OMP_NUM_THREADS="1"), **pipes) as runs:

        def train_until(*words):
            print(json.dumps(list(map(str, words))), file=runs.stdin, flush=True)
            return int(runs.stdout.readline())

        yield train_until


def test_a_run_killed_again_and_again_ends_as_if_never_killed(train_until, data, tmp_path):
    args = [TINY, "--data-root", data, "--work-dir"]
    assert train_until("its end", *args, tmp_path / "calm") == 0
    moments = {
        "step:2": [],  # before there is any checkpoint
        "writing:best": ["epoch_1.pth"],
        "writing:epoch_2": ["epoch_1.pth"],
        "renamed:epoch_3": ["epoch_1.pth", "epoch_2.pth", "epoch_3.pth"],  # the pointer is stale
        "step:14": ["epoch_1.pth", "epoch_2.pth", "epoch_3.pth"],
    }
    work_dir = tmp_path / "killed"
    for index, (moment, saved) in enumerate(moments.items()):
        assert train_until(moment, *args, work_dir, *["--resume"][:index]) == -signal.SIGKILL
        assert sorted(path.name for path in work_dir.glob("epoch*")) == saved
        assert all(load(path)["meta"]["mmrsod_format"] == 1 for path in work_dir.glob("*.pth"))
    assert train_until("its end", *args, work_dir, "--resume") == 0

    assert contents(work_dir).keys() == contents(tmp_path / "calm").keys()
    calm, killed = (load(folder / "epoch_4.pth") for folder in (tmp_path / "calm", work_dir))
    assert_close(killed["state_dict"], calm["state_dict"], rtol=0, atol=0)
    assert_close(killed["optimizer"]["state"], calm["optimizer"]["state"], rtol=0, atol=0)
    assert killed["param_schedulers"] == calm["param_schedulers"]


def test_raising_max_epochs_stretches_the_schedule(train, trained, tmp_path):
    work_dir = shutil.copytree(trained, tmp_path / "moved")
    options = ["train_cfg.max_epochs=8", "default_hooks.checkpoint.max_keep_ckpts=-1"]
    assert train(work_dir, "--resume", "--cfg-options", *options) == 0
    for epoch in (5, 6, 7):
        rate = load(work_dir / f"epoch_{epoch}.pth")["optimizer"]["param_groups"][0]["lr"]
        assert rate == pytest.approx(0.02 * (1 + math.cos(math.pi * epoch / 8)) / 2)


def test_resuming_into_a_new_folder_leaves_the_first_run_alone(train, trained, tmp_path):
    before = contents(trained)
    assert train(tmp_path, "--resume", "--cfg-options", f"load_from={trained}/epoch_3.pth") == 0
    assert contents(trained) == before
    assert {path.name for path in tmp_path.glob("epoch*")} == {"epoch_4.pth"}


def test_resuming_a_fine_tuning_run_continues_it_not_its_source(train, trained, tmp_path):
    options = ["--cfg-options", f"load_from={trained}/epoch_4.pth"]
    assert train(tmp_path, *options, "train_cfg.max_epochs=1") == 0
    assert train(tmp_path, "--resume", *options, "train_cfg.max_epochs=2") == 0
    assert load(tmp_path / "epoch_2.pth")["meta"]["iter"] == 8


def test_an_iteration_based_run_resumes(train, tmp_path):
    options = [
        "--cfg-options",
        "train_cfg._delete_=True",
        "train_cfg.type=IterBasedTrainLoop",
        "param_scheduler=None",
        "log_processor.by_epoch=False",
    ]
    assert train(tmp_path, *options, "train_cfg.max_iters=3") == 0
    assert train(tmp_path, "--resume", *options, "train_cfg.max_iters=5") == 0
    assert load(tmp_path / "iter_5.pth")["optimizer"]["state"][0]["step"] == 5


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ([], "already holds checkpoints"),
        (["--resume", "--cfg-options", "load_from={}/epoch_3.pth"], "would overwrite the run"),
    ],
)
def test_a_run_is_never_overwritten(train, trained, capfd, args, message):
    before = contents(trained)
    assert train(trained, *(arg.format(trained) for arg in args)) == 1
    assert message in capfd.readouterr().err
    assert contents(trained) == before


def test_two_runs_cannot_share_a_folder(train, tmp_path, capfd):
    first = RunFolder(tmp_path)
    first.claim(None, False)
    assert train(tmp_path) == 1
    assert "Another run is training" in capfd.readouterr().err


def test_what_cannot_be_resumed_says_so(train, trained, tmp_path, capfd):
    best = next(trained.glob("best*"))
    for options, message in (
        ([], "no run to resume"),
        ([f"load_from={best}"], "no optimiser state"),
        ([f"load_from={trained}/epoch_3.pth", "optim_wrapper.optimizer.type=Adam"], "another opt"),
        ([f"load_from={trained}/epoch_4.pth", "train_cfg.max_epochs=2"], "past this config's last"),
    ):
        assert train(tmp_path / message, "--resume", "--cfg-options", "resume=True", *options) == 1
        assert message in capfd.readouterr().err


def test_averaged_weights_are_the_ones_stored_and_survive_a_resume(data, tmp_path):
    config = tmp_path / "averaged.py"
    hooks = [dict(type="EMAHook", momentum=0.3, update_buffers=True, priority=49)]
    config.write_text(f"_base_ = {str(TINY)!r}\ncustom_hooks = {hooks}")
    args = "train", config, "--data-root", data, "--work-dir", tmp_path / "run"
    assert mmrsod(*args) == 0
    whole = load(tmp_path / "run/epoch_4.pth")
    (tmp_path / "run/epoch_4.pth").unlink()
    assert mmrsod(*args, "--resume") == 0
    assert_close(load(tmp_path / "run/epoch_4.pth")["state_dict"], whole["state_dict"])
    (best,) = (tmp_path / "run").glob("best*.pth")
    options = [f"test_dataloader.dataset.{pair}" for pair in ("val_fraction=0.2", "split=val")]
    scoring = "--work-dir", tmp_path / "test", "--json", tmp_path / "scores.json"
    assert mmrsod("test", TINY, best, *args[2:4], *scoring, "--cfg-options", *options) == 0
    scores = json.loads((tmp_path / "scores.json").read_text())["scores"]
    assert scores["S"] == pytest.approx(load(best)["meta"]["score"], abs=1e-4)


def test_one_cycle_is_saved_and_resumed(data, tmp_path):
    config = tmp_path / "cycle.py"
    schedulers = [dict(type="OneCycleLR", eta_max=0.02, total_steps=8, by_epoch=False)]
    config.write_text(
        f"_base_ = {str(TINY)!r}\nparam_scheduler = {schedulers}\ntrain_cfg = dict(max_epochs=2)"
    )
    args = "train", config, "--data-root", data, "--work-dir", tmp_path / "run"
    assert mmrsod(*args) == 0
    whole = load(tmp_path / "run/epoch_2.pth")
    (tmp_path / "run/epoch_2.pth").unlink()
    assert mmrsod(*args, "--resume") == 0
    resumed = load(tmp_path / "run/epoch_2.pth")
    assert resumed["param_schedulers"] == whole["param_schedulers"]
    assert_close(resumed["state_dict"], whole["state_dict"], rtol=0, atol=0)


def test_a_fine_tune_resumes_after_its_project_has_moved(model_file, data, tmp_path):
    def fine_tune(project, epochs, *flags):
        args = "--data-root", data, "--work-dir", project / "run", *flags, "--cfg-options"
        return mmrsod("train", project / "m.safetensors", *args, f"train_cfg.max_epochs={epochs}")

    (project := tmp_path / "project").mkdir()
    shutil.copy(model_file, project / "m.safetensors")
    assert fine_tune(project, 1) == 0
    moved = project.rename(tmp_path / "moved")
    assert fine_tune(moved, 2, "--resume") == 0
    assert (moved / "run/epoch_2.pth").exists()


def test_a_fine_tune_does_not_resume_on_a_replaced_model_file(model_file, data, tmp_path, capsys):
    """An upgrade replaces `shipped` in this way."""
    source, run = Path(shutil.copy(model_file, tmp_path / "m.safetensors")), tmp_path / "run"
    options = "--data-root", data, "--work-dir", run, "--cfg-options"
    assert mmrsod("train", source, *options, "train_cfg.max_epochs=1") == 0
    source.unlink()
    assert mmrsod("export", model_file, "--checkpoint", run / "epoch_1.pth", "--out", source) == 0

    longer = *options, "train_cfg.max_epochs=2"
    assert mmrsod("train", source, "--resume", *longer) != 0
    assert "has changed since the run" in capsys.readouterr().err
    assert not (run / "epoch_2.pth").exists()
    # The run's own copy of its config has the original settings.
    assert mmrsod("train", run / "finetune.py", "--resume", *longer, "load_from=None") == 0
    assert (run / "epoch_2.pth").exists()


@pytest.mark.parametrize("name", ["m.safetensors", "m.pth"])
@pytest.mark.parametrize("has_saved", [False, True])
def test_a_runs_source_is_known_by_its_content(tmp_path, name, has_saved):
    source, copy, other = tmp_path / name, tmp_path / f"copy_{name}", tmp_path / "other" / name
    other.parent.mkdir()
    for path, content in (source, "weights"), (copy, "weights"), (other, "other weights"):
        path.write_text(content)
    folder = RunFolder(tmp_path / "run")
    folder.claim(str(source), False)
    folder.release()
    if not has_saved:
        assert folder.choose_start(str(copy), True) == (str(copy), False)
        return
    (latest := folder.path / "epoch_1.pth").touch()
    assert folder.choose_start(str(copy), True) == (str(latest), True)
    with pytest.raises(UserError, match="another folder"):
        folder.choose_start(str(other), True)
    # As earlier releases recorded it, with no digest.
    (folder.path / ".started.json").write_text(json.dumps([f"/gone/{name}", False]))
    assert folder.choose_start(str(source), True) == (str(latest), True)
