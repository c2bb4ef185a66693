"""Labels of 255 never train a loss that takes them for a class."""

import pytest
import torch
import torch.nn.functional as F
from mmengine import Config
from mmseg.registry import MODELS
from support import TINY, mmrsod


def entropy(logits, labels):
    return F.binary_cross_entropy_with_logits(logits[:, 0], labels.float(), reduction="none")


FORMULAS = dict(
    plain=lambda logits, labels: entropy(logits, labels).mean(),
    as_background=lambda logits, labels: entropy(logits, labels == 1).mean(),
    masked=lambda logits, labels: entropy(logits, labels)[labels != 255].mean(),
    blurred=lambda logits, labels: FORMULAS["masked"](F.avg_pool2d(logits, 3, 1, 1), labels),
)


@MODELS.register_module(force=True)
class OwnLoss(torch.nn.Module):
    """Takes `ignore_index`, so only its behaviour tells whether it honours it."""

    loss_name = "loss_own"

    def __init__(self, formula):
        super().__init__()
        self.formula = formula

    def forward(self, logits, labels, weight=None, ignore_index=255):
        return FORMULAS[self.formula](logits, labels)


@pytest.fixture
def train(data, tmp_path):
    def train(loss, source, *flags, **head):
        cfg = Config.fromfile(TINY)
        cfg.train_cfg.max_epochs = 1
        cfg.model.decode_head.update(loss_decode=loss, **head)
        pipeline = cfg.train_dataloader.dataset.pipeline
        if source == "padding":
            pipeline[2] = dict(type="RandomChoiceResize", scales=[(48, 48), (64, 64)])
            pipeline[-1] = dict(type="PackSegInputs")
        elif source == "one size":  # with the whole-number labels that stock losses need
            pipeline[2]["type"] = "Resize"
            pipeline[-1] = dict(type="PackSegInputs")
        elif source == "corners":
            pipeline[2]["type"] = "Resize"
            pipeline.insert(3, dict(type="RandomRotate", prob=0.5, degree=30))
        cfg.dump(config := tmp_path / "own.py")
        return mmrsod("train", config, "--data-root", data, "--work-dir", tmp_path / "run", *flags)

    return train


@pytest.mark.parametrize(
    ("formula", "source"),
    [("plain", "padding"), ("as_background", "corners")],
)
def test_a_loss_that_reads_them_is_stopped(train, tmp_path, capfd, formula, source):
    assert train([dict(type="BCELoss"), dict(type="OwnLoss", formula=formula)], source) == 1
    error = capfd.readouterr().err
    assert "OwnLoss does not ignore the label 255" in error
    assert not list(tmp_path.rglob("*.pth"))


@pytest.mark.parametrize(
    ("formula", "source"), [("plain", None), ("masked", "padding"), ("blurred", "corners")]
)
def test_a_loss_that_ignores_them_or_meets_none_trains(train, formula, source):
    assert train(dict(type="OwnLoss", formula=formula), source) == 0


def test_a_head_that_ignores_another_label_is_stopped(train, capfd):
    assert train(dict(type="SoftIoULoss"), "padding", ignore_index=-100) == 1
    assert "ignore_index=255 in its head" in capfd.readouterr().err


@pytest.mark.parametrize(("source", "status"), [("padding", 1), ("one size", 0)])
def test_a_stock_loss_that_reads_them_is_stopped_if_it_meets_any(train, capfd, source, status):
    losses = [dict(type="CrossEntropyLoss"), dict(type="DiceLoss", use_sigmoid=False)]
    assert train(losses, source, out_channels=2, threshold=None) == status
    assert ("DiceLoss does not ignore" in capfd.readouterr().err) == bool(status)


def test_the_check_can_be_turned_off(train):
    off = "--cfg-options", "default_hooks.ignored_labels=None"
    assert train(dict(type="DiceLoss"), "padding", *off, out_channels=2, threshold=None) == 0
