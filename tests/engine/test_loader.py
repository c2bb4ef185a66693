"""What the training loader hands to the model, from epoch to epoch and after a resume."""

import random
from pathlib import Path

import numpy as np
import pytest
import torch
from mmengine import Config
from mmseg.models import EncoderDecoder
from mmseg.registry import TRANSFORMS
from support import TINY, mmrsod


@TRANSFORMS.register_module(force=True)
class NoteDraws:
    """Appends a line of random numbers to a file for each image that is loaded."""

    def __init__(self, file):
        self.file = file

    def __call__(self, results):
        with open(self.file, "a") as file:
            file.write(f"{np.random.rand()} {random.random()} {torch.rand(1).double().item()}\n")
        return results


def noting_config(data, tmp_path, **loader):
    cfg = Config.fromfile(TINY)
    cfg.val_dataloader = cfg.val_evaluator = cfg.val_cfg = cfg.param_scheduler = None
    cfg.train_dataloader.update(loader)
    cfg.train_dataloader.dataset.data_root = str(data)
    cfg.train_dataloader.dataset.pipeline.insert(
        0, dict(type="NoteDraws", file=f"{tmp_path}/draws")
    )
    return cfg


@pytest.mark.parametrize(("workers", "persistent"), [(2, False), (1, True)])
def test_workers_never_repeat_their_draws_but_a_second_run_does(
    data, tmp_path, workers, persistent
):
    noting_config(data, tmp_path, num_workers=workers, persistent_workers=persistent).dump(
        config := tmp_path / "noting.py"
    )

    def draws(name):
        for epochs, flags in ((2, []), (3, ["--resume"])):
            options = "--cfg-options", f"train_cfg.max_epochs={epochs}"
            assert mmrsod("train", config, "--work-dir", tmp_path / name, *flags, *options) == 0
        numbers = (tmp_path / "draws").read_text().split()
        (tmp_path / "draws").unlink()
        return set(numbers)

    first = draws("first")
    assert len(first) == 3 * 16 * 3  # epochs, images, generators
    assert draws("second") == first


@pytest.mark.parametrize(
    ("sampler", "workers"), [("DefaultSampler", 0), ("InfiniteSampler", 0), ("InfiniteSampler", 1)]
)
def test_a_resume_by_iteration_loads_no_earlier_batch(
    data, tmp_path, monkeypatch, sampler, workers
):
    cfg = noting_config(data, tmp_path, num_workers=workers, persistent_workers=True, batch_size=2)
    cfg.train_dataloader.sampler.type = sampler
    cfg.train_cfg = dict(type="IterBasedTrainLoop", max_iters=15)
    cfg.default_hooks.checkpoint.interval, cfg.log_processor.by_epoch = 13, False
    cfg.dump(config := tmp_path / "noting.py")
    batches, loss = [], EncoderDecoder.loss

    def noting_loss(self, inputs, samples):
        batches.append([Path(sample.img_path).name for sample in samples])
        return loss(self, inputs, samples)

    monkeypatch.setattr(EncoderDecoder, "loss", noting_loss)
    assert mmrsod("train", config, "--work-dir", tmp_path / "run") == 0
    (tmp_path / "run/iter_15.pth").unlink()
    (tmp_path / "draws").unlink()
    assert mmrsod("train", config, "--work-dir", tmp_path / "run", "--resume") == 0
    assert batches[15:] == batches[13:15]
    fetched_ahead = 4 * workers
    assert len((tmp_path / "draws").read_text().splitlines()) <= 2 * (2 + fetched_ahead)
