"""What a run does to its process, and our hooks in a stock runner."""

import ctypes
import shutil

import pytest
import torch
from mmengine import Config
from mmengine.hooks import Hook
from mmengine.runner import Runner
from mmseg.registry import HOOKS
from support import TINY

import mmrsod
from mmrsod import zoo


@HOOKS.register_module(force=True)
class ThreadCountHook(Hook):
    count = None

    def before_train(self, runner):
        ThreadCountHook.count = torch.get_num_threads()


def test_train_and_test_from_python_leave_malloc_alone(data, tmp_path, monkeypatch):
    calls = []
    monkeypatch.delenv("MALLOC_MMAP_MAX_", raising=False)
    monkeypatch.setattr(ctypes.CDLL, "mallopt", lambda *args: calls.append(args), raising=False)
    checkpoint = mmrsod.train(TINY, data_root=data, work_dir=tmp_path, steps=1)
    mmrsod.test(TINY, checkpoint, data_root=data, work_dir=tmp_path / "test")
    assert calls == []


def test_training_keeps_to_the_cpu_quota(data, tmp_path, monkeypatch, request):
    before = torch.get_num_threads()
    request.addfinalizer(lambda: torch.set_num_threads(before))
    torch.set_num_threads(2)
    monkeypatch.setattr("mmrsod.utils.torch_threads.cpu_quota", lambda: 1)
    options = dict(custom_hooks=[dict(type="ThreadCountHook")])
    mmrsod.train(TINY, data_root=data, work_dir=tmp_path, steps=1, cfg_options=options)
    assert ThreadCountHook.count == 1
    assert torch.get_num_threads() == 2


def test_a_zoo_name_is_a_checkpoint_for_mmsegs_test_script(data, model_file, tmp_path, monkeypatch):
    shutil.copy(model_file, tmp_path / "tiny-model.safetensors")
    monkeypatch.setattr(zoo, "WEIGHTS_DIR", tmp_path)
    monkeypatch.setitem(zoo.MODELS, "tiny-model", None)
    expected = mmrsod.test(model_file, data_root=data, work_dir=tmp_path / "ours")

    cfg = Config.fromfile(TINY)  # this and the next lines are all that the script does
    cfg.merge_from_dict({"test_dataloader.dataset.data_root": str(data)})
    cfg.work_dir, cfg.load_from = str(tmp_path / "stock"), "tiny-model"
    assert Runner.from_cfg(cfg).test()["MAE"] == pytest.approx(expected["MAE"], abs=1e-4)
