"""`mmrsod reproduce`"""

import csv
import json
import re
import shutil

import pytest
import torch
from mmseg.models import EncoderDecoder
from support import REPO, TINY, TINY_DCPNET, mmrsod

from mmrsod import UserError, config_path
from mmrsod.apis import reproducing
from mmrsod.engine.run_folder import RunFolder
from mmrsod.scoring.literature import published_metrics


def row(printed, label):
    line = next(line for line in printed.splitlines() if line.startswith(label))
    return line.removeprefix(label).split()


def records_in(folder):
    with (folder / "table.csv").open(newline="") as file:
        return list(csv.DictReader(file))


def test_each_config_is_trained_and_tested_without_tf32(data, tmp_path, monkeypatch):
    seen, forward = set(), EncoderDecoder.forward

    def watched(self, *args, mode, **kwargs):
        seen.add((mode, torch.backends.cudnn.allow_tf32, torch.backends.cuda.matmul.allow_tf32))
        return forward(self, *args, mode=mode, **kwargs)

    monkeypatch.setattr(EncoderDecoder, "forward", watched)
    slow = tmp_path / "slow.py"
    slow.write_text(f"_base_ = {str(TINY)!r}\noptim_wrapper = dict(optimizer=dict(lr=0.001))")
    options = "--cfg-options", "train_cfg.max_epochs=1", "train_dataloader.dataset.indices=4"
    flags = "--data-root", data, "--work-dir", tmp_path, *options
    assert mmrsod("reproduce", TINY, slow, *flags) == 0
    errors = {record["method"]: float(record["MAE"]) for record in records_in(tmp_path)}
    assert errors["tiny_rdnet"] != errors["slow"]
    for name, error in errors.items():
        scores = json.loads((tmp_path / name / "seed_0/scores.json").read_text())["scores"]
        assert error == scores["MAE"]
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
    monkeypatch.setattr(reproducing, "published_metrics", lambda config: dict(S=0.9, MAE=0.01))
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


def score_without_training(monkeypatch, scores_of):
    """Stand in for `train` and `test`, so that the tables can be checked against chosen scores."""

    def train(config, work_dir, **options):
        work_dir.mkdir(parents=True, exist_ok=True)
        (work_dir / "epoch_1.pth").touch()

    def test(config, checkpoint, cfg_options, **options):
        return scores_of(config.stem, cfg_options["randomness.seed"])

    monkeypatch.setattr(reproducing, "train", train)
    monkeypatch.setattr(reproducing, "test", test)


def test_several_configs_give_one_table_with_mean_and_deviation(tmp_path, monkeypatch, capfd):
    errors = {"tiny_rdnet": [0.1, 0.2, 0.6], "tiny_dcpnet": [0.2, 0.25, 0.3]}
    score_without_training(monkeypatch, lambda name, seed: dict(S=0.5, MAE=errors[name][seed]))
    flags = "--data-root", "data/Mine", "--work-dir", tmp_path, "--metrics", "MAE", "S"
    flags += "--seeds", 0, "--seeds", 1, 2
    assert mmrsod("reproduce", TINY, f"lr=1 & co={TINY_DCPNET}", *flags) == 0
    printed = capfd.readouterr().out
    assert row(printed, "tiny_rdnet") == ["0.3000+-0.2646", "0.5000+-0.0000"]  # sqrt(0.14 / 2)
    assert row(printed, "lr=1 & co")[0] == "0.2500+-0.0500"
    assert "| **0.2500** ± 0.0500 |" in (tmp_path / "table.md").read_text("utf-8")
    tex = (tmp_path / "table.tex").read_text()
    assert "seeds 0, 1 and 2" in tex
    assert r"\& co & \textbf{0.2500}" in tex
    assert float(records_in(tmp_path)[0]["MAE_std"]) == pytest.approx(0.07**0.5)


def test_configs_share_a_column_only_under_one_setting_and_dataset(tmp_path, monkeypatch):
    scores = dict.fromkeys(["S", "MAE"], 0.5) | dict.fromkeys(["paper/S", "paper/MAE"], 0.25)
    score_without_training(monkeypatch, lambda name, seed: scores)

    def table(*configs):
        return str(reproducing.reproduce(configs, work_dir=tmp_path, metrics=["MAE"]))

    printed = table("rdnet_no_dad", "rdnet_swin_orssd")
    assert "Ablation on EORSSD and ORSSD, pysod protocol at 384 x 384" in printed
    ours, papers = printed.split("Published results")
    assert row(ours, "rdnet_no_dad") == ["0.2500", "-"]
    assert row(papers, "rdnet_swin_orssd") == ["-", "0.0066"]
    assert "0.0066" in (tmp_path / "published.tex").read_text()
    assert "0.0066" not in (tmp_path / "table.tex").read_text()

    printed = table("rdnet_no_dad", "dcpnet_baseline")
    assert "matlab protocol" in printed
    assert "Published" not in printed
    assert not (tmp_path / "published.tex").exists()
    assert row(printed, "dcpnet_baseline") == ["0.5000"]

    other = tmp_path / "other.py"
    other.write_text(f"_base_ = {str(TINY)!r}\ntest_evaluator = dict(protocol='pysod')")
    for second, message in (other, "scored in different ways"), (TINY, "would both train in"):
        with pytest.raises(UserError, match=message):
            table(TINY, second)


def test_one_methods_datasets_share_a_row(tmp_path, monkeypatch):
    errors = dict(eorssd=0.1, orssd=0.2, orsi4199=0.3, dad=0.4)
    score_without_training(monkeypatch, lambda name, _: {"paper/MAE": errors[name.split("_")[-1]]})
    roots, test = [], reproducing.test
    monkeypatch.setattr(
        reproducing, "test", lambda *args, **kw: roots.append(kw["data_root"]) or test(*args, **kw)
    )
    configs = ["rdnet_no_dad", *(f"rdnet_swin_{name}" for name in list(errors)[:3])]
    options = dict(work_dir=tmp_path, metrics=["MAE"], data_root="sets/{dataset}")
    result = reproducing.reproduce(configs, **options)
    assert [root.name for root in roots] == ["EORSSD", "EORSSD", "ORSSD", "ORSI-4199"]
    assert list(result.configs) == configs
    ours, papers = str(result).split("Published results")
    assert row(ours, "rdnet_no_dad") == ["0.4000", "-", "-"]
    assert row(ours, "rdnet_swin") == ["0.1000", "0.2000", "0.3000"]
    assert row(papers, "rdnet_swin") == ["0.0049", "0.0066", "0.0254"]

    result = reproducing.reproduce(["A=rdnet_no_dad", "A=rdnet_swin_orssd"], **options)
    assert list(result.configs) == ["A (EORSSD)", "A (ORSSD)"]
    assert row(str(result), "A ") == ["0.4000", "0.2000"]
    with pytest.raises(UserError, match="both named 'A' and tested on EORSSD"):
        reproducing.reproduce(["A=rdnet_no_dad", "A=rdnet_swin_eorssd"], **options)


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
            assert metrics.items() <= published_metrics(config_path(cells[0])).items()
            checked += 1
    assert checked >= 8


def test_a_users_copy_of_a_config_has_no_published_metrics(tmp_path):
    assert published_metrics(shutil.copy(config_path("rdnet_swin_eorssd"), tmp_path)) == {}
