"""`mmrsod reproduce`"""

import json
import re
import shutil

import pytest
import torch
from mmseg.models import EncoderDecoder
from support import REPO, TINY, mmrsod

from mmrsod import config_path
from mmrsod.apis import reproducing
from mmrsod.engine.run_folder import RunFolder
from mmrsod.scoring.published import published_for


def row(printed, label):
    line = next(line for line in printed.splitlines() if line.startswith(label))
    return line.removeprefix(label).split()


def test_tf32_is_off_in_training_and_testing(data, tmp_path, monkeypatch):
    seen, forward = set(), EncoderDecoder.forward

    def watched(self, *args, mode, **kwargs):
        seen.add((mode, torch.backends.cudnn.allow_tf32, torch.backends.cuda.matmul.allow_tf32))
        return forward(self, *args, mode=mode, **kwargs)

    monkeypatch.setattr(EncoderDecoder, "forward", watched)
    options = "--cfg-options", "train_cfg.max_epochs=1"
    assert mmrsod("reproduce", TINY, "--data-root", data, "--work-dir", tmp_path, *options) == 0
    assert seen == {("loss", False, False), ("predict", False, False)}
    assert torch.backends.cudnn.allow_tf32


def test_a_second_run_in_the_folder_leaves_the_recipe_alone(data, tmp_path, capfd):
    first = RunFolder(tmp_path)
    first.lock()
    (tmp_path / ".recipe").write_text("the first run's")
    assert mmrsod("reproduce", TINY, "--data-root", data, "--work-dir", tmp_path) == 1
    assert "Another run is training" in capfd.readouterr().err
    assert (tmp_path / ".recipe").read_text() == "the first run's"


def test_two_seeds_beside_a_papers_row(data, tmp_path, tmp_path_factory, monkeypatch, capfd):
    monkeypatch.setattr(reproducing, "published_for", lambda config: dict(S=0.9, MAE=0.01))
    config = tmp_path_factory.mktemp("config") / "paper.py"
    evaluator = dict(_delete_=True, type="SODMetric")
    evaluator.update(also=dict(paper=dict(protocol="pysod", size=32)))
    config.write_text(f"_base_ = {str(TINY)!r}\ntest_evaluator = {evaluator}")
    options = "--cfg-options", "train_cfg.max_epochs=1"
    args = config, "--data-root", data, "--work-dir", tmp_path, *options
    assert mmrsod("reproduce", *args, "--seeds", 3, 5) == 0
    printed = capfd.readouterr().out
    first, second = (
        json.loads((tmp_path / f"seed_{seed}/scores.json").read_text())["scores"]["paper/S"]
        for seed in (3, 5)
    )
    assert first != second
    assert row(printed, "Paper")[:3] == ["0.9000", "0.0100", "-"]
    expected = {
        "Ours, seed 5": second,
        "Ours, mean": (first + second) / 2,
        "Standard deviation": abs(first - second) / 2**0.5,
        "Ours minus paper": (first + second) / 2 - 0.9,
    }
    for label, value in expected.items():
        assert float(row(printed, label)[0]) == pytest.approx(value, abs=6e-5)
    assert "not the paper's recipe: train_cfg.max_epochs=1" in printed

    trained = (tmp_path / "seed_3/epoch_1.pth").stat().st_mtime_ns
    assert mmrsod("reproduce", *args, "--seeds", 3) == 0
    assert row(capfd.readouterr().out, "Ours, seed 3") == row(printed, "Ours, seed 3")
    assert (tmp_path / "seed_3/epoch_1.pth").stat().st_mtime_ns == trained

    assert mmrsod("reproduce", *args, "train_cfg.max_epochs=2") == 1
    assert "runs with other settings" in capfd.readouterr().err


@pytest.mark.parametrize("method", ["rdnet", "dcpnet"])
def test_the_metrics_are_those_in_the_configs_tables(method):
    checked = 0
    for line in (REPO / "configs" / method / "README.md").read_text().splitlines():
        cells = [cell.strip(" `") for cell in line.strip("|").split("|")]
        if cells[0] == "Config":
            names = [cell.removeprefix("Paper: ").replace(" ", "_") for cell in cells]
        elif line.startswith("| `") and re.search(r"\| \.\d{4} \|", line):
            pairs = zip(names, cells, strict=True)
            metrics = {name: float(cell) for name, cell in pairs if cell.startswith(".")}
            assert metrics.items() <= published_for(config_path(cells[0])).items()
            checked += 1
    assert checked >= 8


def test_a_users_copy_of_a_config_has_no_published_metrics(tmp_path):
    assert published_for(shutil.copy(config_path("rdnet_swin_eorssd"), tmp_path)) == {}
