"""The released maps must give the metrics that the papers print."""

import json

import pytest

from mmrsod.cli.main import main

COLUMNS = ("S", "MAE", "E_adp", "E_mean", "E_max", "F_adp", "F_mean", "F_max")
OWN_PAPERS = {
    ("DCPNet", "EORSSD", "pysod"): ".9408 .0053 .9772 .9773 .9817 .8695 .8812 .8936",
    ("DCPNet", "ORSSD", "pysod"): ".9498 .0073 .9809 .9815 .9855 .9040 .9124 .9251",
    ("CorrNet", "EORSSD", "matlab"): ".9289 .0083 .9593 .9646 .9696 .8311 .8620 .8778",
    ("CorrNet", "ORSSD", "matlab"): ".9380 .0098 .9721 .9746 .9790 .8875 .9002 .9129",
}
RDNET_TABLE_I = {
    "EORSSD": {"MAE": 0.0085, "E_adp": 0.9533, "F_adp": 0.8092},
    "ORSSD": {"MAE": 0.0101, "E_adp": 0.9722, "F_adp": 0.8720},
}


def metrics(real_data, tmp_path, method, dataset, *flags):
    folders = [
        f"--gt={real_data}/{dataset}/test-labels",
        f"--pred={real_data}/maps/{method}/{dataset}",
    ]
    assert main(["eval", *folders, f"--json={tmp_path}/out.json", *flags]) == 0
    return json.loads((tmp_path / "out.json").read_text())["methods"][method]


@pytest.mark.parametrize(("method", "dataset", "protocol"), OWN_PAPERS)
def test_own_papers(real_data, tmp_path, method, dataset, protocol):
    printed = map(float, OWN_PAPERS[method, dataset, protocol].split())
    ours = metrics(real_data, tmp_path, method, dataset, f"--protocol={protocol}")
    assert ours == pytest.approx(dict(zip(COLUMNS, printed, strict=True)), abs=0.00015)


@pytest.mark.parametrize("dataset", RDNET_TABLE_I)
def test_corrnet_in_rdnets_table(real_data, tmp_path, dataset):
    ours = metrics(real_data, tmp_path, "CorrNet", dataset, "--protocol=pysod", "--size=384")
    printed = RDNET_TABLE_I[dataset]
    assert {name: ours[name] for name in printed} == pytest.approx(printed, abs=0.001)


def test_hfanets_448_px_maps_in_rdnets_table(real_data, tmp_path):
    ours = metrics(real_data, tmp_path, "HFANet", "ORSSD", "--protocol=pysod", "--size=384")
    assert ours["F_adp"] == pytest.approx(0.8668, abs=0.001)


def test_hfanets_maps_score_as_released(real_data, tmp_path):
    # Maps paired with the wrong masks would score about 0.5.
    assert metrics(real_data, tmp_path, "HFANet", "ORSSD")["S"] > 0.9
