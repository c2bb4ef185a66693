"""Runs "Add your own method" of docs/extend.md, on small images and for one epoch."""

import re
import shlex
import sys
from pathlib import Path

import pytest
from mmseg.registry import MODELS
from support import REPO, mmrsod

from mmrsod.visualization.synthetic import write_dataset

SECTIONS = (REPO / "docs/extend.md").read_text("utf-8").split("\n## ")
(PAGE,) = [text for text in SECTIONS if text.startswith("Add your own method")]
SMALL = """
input_size = 64
model = dict(backbone=dict(pretrained=False, depth_multiplier=0.1))
train_dataloader = dict(batch_size=2, num_workers=0)
train_cfg = dict(max_epochs=1)
"""
DATASETS = "EORSSD", "ORSSD", "ORSI-4199"


@pytest.fixture
def forget_package(monkeypatch):
    """Leaves this process as a new one would find it."""
    path = list(sys.path)

    def forget():
        monkeypatch.setattr(sys, "path", list(path))
        sys.modules.pop("my_method", None)
        for name in "ContextNeck", "TopDownHead":
            MODELS.module_dict.pop(name, None)

    yield forget
    forget()


def commands():
    text = "".join(re.findall(r"```console\n(.*?)```", PAGE, re.S)).replace("\\\n", "")
    text = text.replace("epoch_100", "epoch_1").replace("--seeds 0 1 2", "--seeds 0")
    return [shlex.split(line.removeprefix("$ mmrsod ")) for line in text.splitlines()]


@pytest.mark.usefixtures("in_tmp_path")
def test_from_an_empty_folder_to_a_row_in_the_table(tmp_path, forget_package, monkeypatch, capfd):
    # The report's own tests draw its plots, which takes seconds.
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda _, file, **kw: file.write(b"-"))
    project = tmp_path / "project"  # so that the current folder does not supply the package
    for name, code in re.findall(r"```python\n# (\S+)\n(.*?)```", PAGE, re.S):
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(code + SMALL * (name in ("trial.py", "ours_eorssd.py")))
    for dataset in DATASETS:
        write_dataset(Path("data", dataset), train=3, test=2, side=64)

    for words in commands():
        forget_package()
        assert mmrsod(*(project / word if word.endswith(".py") else word for word in words)) == 0

    table = Path("report/table.md").read_text()
    assert all(name in table for name in ("Ours", "DCPNet", *DATASETS))
    assert "baseline" in Path("ablation/table.tex").read_text()
    assert len(list(Path("maps").glob("*.png"))) == 2
    (log,) = Path("work_dirs/ours_eorssd").glob("2*/*.log")
    assert "side2.loss_structure" in log.read_text() and "edge.loss_iou" in log.read_text()
    assert "Epoch(val)" not in log.read_text()

    forget_package()
    assert mmrsod("export", "ours.safetensors", "--out", "alone.safetensors") == 1
    assert "use its config" in capfd.readouterr().err and "my_method" not in sys.modules
    stored = "work_dirs/ours_eorssd/ours_eorssd.py", "--checkpoint", "ours.safetensors"
    assert mmrsod("export", *stored, "--out", "again.safetensors") == 0
