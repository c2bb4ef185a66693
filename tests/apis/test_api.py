"""The Python API, called again and again in one process as a notebook does."""

import os
import shlex
import shutil
from pathlib import Path

import pytest
from mmengine.hooks import Hook
from support import TINY, run
from support import mmrsod as command

import mmrsod
from mmrsod import apis

pytestmark = pytest.mark.usefixtures("in_tmp_path")
ONE_EPOCH = {"train_cfg.max_epochs": 1}


def test_train_test_and_evaluate_twice(data):
    rounds = []
    for name in "ab":
        checkpoint = mmrsod.train(TINY, data_root=data, work_dir=name, cfg_options=ONE_EPOCH)
        assert checkpoint.parent.samefile(name)
        assert checkpoint.name.endswith("epoch_1.pth")
        metrics = mmrsod.test(TINY, checkpoint, data_root=data, work_dir="test", out=Path("maps"))
        assert mmrsod.evaluate(data / "test-labels", "maps") == pytest.approx(metrics)
        rounds.append(metrics)
    assert rounds[0] == rounds[1]
    assert list(rounds[0])[:2] == ["S", "MAE"]
    for name in "ab":
        (log,) = Path(name).glob("*/*.log")
        assert log.read_text().count("System environment") == 1

    methods = mmrsod.evaluate(data / "test-labels", dict(ours="maps", truth=data / "test-labels"))
    assert methods["ours"] == pytest.approx(metrics)
    assert methods["truth"]["MAE"] == 0
    assert apis.check(data).errors == []
    with pytest.raises(mmrsod.UserError, match="checkpoints") as refusal:
        mmrsod.train(TINY, data_root=data, work_dir="a")
    assert "--" not in str(refusal.value)
    assert refusal.value.options == ("resume", "work_dir")


def test_evaluate_imports_no_torch(data):
    script = f"import mmrsod, sys; mmrsod.evaluate(*[{str(data / 'test-labels')!r}] * 2)"
    assert run("-c", f"{script}; print('torch' in sys.modules)").stdout == "False\n"


def test_a_fine_tune_is_quiet_keeps_its_log_and_names_a_next_command_that_works(data, model_file):
    folders = "--images", data / "train-images", "--masks", data / "train-labels"
    options = "--cfg-options", "train_cfg.max_epochs=2"
    done = run("-m", "mmrsod", "train", model_file, *folders, "--work-dir", "run", *options)
    first, second, _, next_command = done.stdout.splitlines()
    assert first.startswith("Epoch 1 of 2: loss ")
    assert "validation S 0." in second
    assert all(line.startswith("Training: ") for line in done.stderr.splitlines())
    (log,) = Path("run").glob("*/*.log")
    assert "train_dataloader" in log.read_text()
    assert "Epoch(val) [2]" in log.read_text()
    os.symlink(data / "test-images", "IMAGES")
    assert command(*shlex.split(next_command)[1:]) == 0


def test_verbose_prints_the_log(data, capfd):
    mmrsod.train(TINY, data_root=data, work_dir="run", cfg_options=ONE_EPOCH, verbose=True)
    assert "System environment" in capfd.readouterr().out


def test_a_file_that_breaks_under_a_loaders_worker_gets_its_own_message(data):
    class Break(Hook):
        def before_train(self, runner):
            for path in Path("data/train-images").iterdir():
                path.write_bytes(b"")

    from mmrsod.apis.runs import point_at_data, read_run_config
    from mmrsod.engine.runner import open_runner

    cfg = read_run_config(TINY, {"train_dataloader.num_workers": 1}, "run")
    point_at_data(cfg, shutil.copytree(data, "data"), None, None, None)
    with pytest.raises(mmrsod.UserError) as refusal, open_runner(cfg, training=True) as runner:
        runner.register_hook(Break())
        runner.train()
    assert "cannot be read" in str(refusal.value)
    assert "Traceback" not in str(refusal.value)
