"""Several datasets, published rows, costs and groups, through `eval`."""

import csv
import json
import re
import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image
from scoring import per_pixel
from scoring.generated import make_maps, make_masks
from support import mmrsod

from mmrsod import evaluate
from mmrsod.imaging import BENCHMARKS
from mmrsod.scoring.tables import BEST, SECOND

STEMS = ["ship/a_BSO_1", "ship/a_SSO_1", "ship/x", "car/a_BSO_1", "car/a_SSO_1", "car/x"]
GT = "--gt", "data/EORSSD/test-labels", "My & set=data/My & set/test-labels"
BENCH = dict(
    size=[32, 48],
    hardware="A CPU",
    parameters=3_970_000,
    modules=dict(backbone=[3_000_000, 1.5], head=[970_000, 0.25]),
    inference=dict(eager=dict(latency_ms=40), openvino=dict(latency_ms=10)),
)


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("paper")
    for dataset, stems in ("EORSSD", None), ("My & set", STEMS):
        masks = make_masks(root / f"data/{dataset}/test-labels", stems=stems)
        make_maps(root / f"data/{dataset}/test-images", masks, seed=3)
        make_maps(root / f"ours/{dataset}", masks, noise=20)
    make_maps(root / "Rival_My & set", masks, noise=90, suffix="_R")
    (root / "bench.json").write_text(json.dumps(BENCH))
    (root / "rows.csv").write_text(
        "method,EORSSD_S,My & set S,protocol,source\n"
        "=Mine_1,.5,.1,matlab,50% <b>sure</b>\nElse,.9999,.9999,pysod,Li 2024\n"
    )
    (root / "groups.csv").write_text("image,group,dataset\n1,odd,EORSSD\n3,odd,EORSSD\n")
    return root


@pytest.fixture(autouse=True)
def in_root(root, monkeypatch):
    monkeypatch.chdir(root)


@pytest.fixture(scope="module")
def report(root):
    flags = "--pred Ours=ours/{dataset} Rival_{dataset} --images data/{dataset}/test-images"
    flags += " --published ipdiff RDNet --rows rows.csv --costs Ours=bench.json --metrics s"
    flags += " --show 4 0002 car/x --groups groups.csv --report report --json all.json"
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(root)
        patch.setitem(BENCHMARKS, "EORSSD", dict(train=0, test=6))
        assert mmrsod("eval", *GT, *flags.split()) == 0
    return root / "report"


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def mean_s(maps, dataset, stems, suffix=""):
    scores = []
    for stem in stems:
        mask = np.array(Image.open(f"data/{dataset}/test-labels/{stem}.png")) > 0
        scores.append(
            per_pixel.score(np.array(Image.open(f"{maps}/{stem}{suffix}.png")), mask)["S"]
        )
    return np.mean(scores)


def test_datasets_stand_side_by_side_with_costs_and_gaps(report, root):
    ipdiff, rdnet, mine, other, rival, ours = rows_of(report / "table.csv")
    expected = mean_s("ours/EORSSD", "EORSSD", [f"{index:04d}" for index in range(6)])
    assert float(ours["EORSSD_S"]) == pytest.approx(expected)
    assert float(rival["My & set_S"]) == pytest.approx(
        mean_s("Rival_My & set", "My & set", STEMS, "_R")
    )
    assert (rival["method"], rival["EORSSD_S"], rival["source"]) == ("Rival", "", "")
    assert [float(ours[cost]) for cost in ("params", "GMAC", "speed")] == [3.97, 1.75, 25]
    assert (ipdiff["EORSSD_S"], ipdiff["params"]) == ("0.9461", "82.6")
    assert (rdnet["protocol"], rdnet["size"]) == ("pysod", "384")
    assert rdnet["source"] == "RDNet's paper"
    assert (mine["method"], other["source"]) == ("'=Mine_1", "Li 2024")
    datasets = json.loads((root / "all.json").read_text())["datasets"]
    assert [list(one["methods"]) for one in datasets.values()] == [["Ours"], ["Ours", "Rival"]]
    assert datasets["EORSSD"]["methods"]["Ours"]["S"] == float(ours["EORSSD_S"])


def test_rows_of_either_protocol_are_ranked_but_not_those_of_another_size(report):
    text = (report / "table.md").read_text("utf-8")
    rows = [line.strip("| ").split(" | ") for line in text.splitlines() if line.startswith("|")]
    cells = {row[0]: row[-2:] for row in rows}
    assert cells["Else<sup>b</sup>"] == ["**0.9999**", "**0.9999**"]
    assert cells["IPDiff"] == ["<ins>0.9461</ins>", "\N{EN DASH}"]
    assert cells["Ours"][1].startswith("<ins>")
    caption = text.splitlines()[0]
    assert "<sup>a</sup>Under the pysod protocol at 384 x 384, and so not ranked" in caption
    assert "<sup>b</sup>Under the pysod protocol, and ranked" in caption
    assert "Li 2024" in caption
    assert "at 48 x 32" in caption
    assert len(rows) == 2 + 6  # no remark among the methods
    for name in "table.md", "index.html":
        assert "<b>sure" not in (report / name).read_text("utf-8")


def test_published_rows_are_not_ranked_against_a_part_of_the_split(capsys):
    assert mmrsod("eval", *GT[:2], "--pred=ours/EORSSD", "--published") == 0
    printed = capsys.readouterr().out
    assert "EORSSD are not ranked" in printed
    assert re.search(r"CorrNet +4.09 +21.09 +0.9289 +0.8778 +0.9696 +0.0083", printed)


def test_published_rows_without_any_chosen_metric_are_left_out(capsys):
    assert mmrsod("eval", *GT[:2], "--pred=ours/EORSSD", "--published", "--metrics=F_mean") == 0
    printed = capsys.readouterr()
    values = dict(re.findall(r"\n(\w+)(?: \(.\))? +(0\.\d+)(?=\n)", printed.out))
    assert (len(values), values["DCPNet"], values["VST"]) == (19 + 2, "0.8812", "0.8263")
    assert "LVNet" in printed.err


def test_a_method_that_is_both_scored_and_published_has_one_row(tmp_path):
    gt, pred, tables = {"D": "data/EORSSD/test-labels"}, {"Net": "ours/EORSSD"}, []
    almost = evaluate(gt, pred)["D"]["Net"]["S"] - 0.001
    rows = tmp_path / "rows.csv"
    rows.write_text(f"method,S\nNET,{almost}\nOther,0.1")
    evaluate(gt, pred, rows=rows, metrics=["S"], on_scores=lambda _, table: tables.append(table))
    marks = [(row.name, row.cells[0].mark) for row in tables[0].rows]
    assert marks == [("Other", SECOND), ("Net", BEST)]


def test_a_papers_rows_in_order_and_the_setting_that_would_rank_them(capsys):
    flags = "--pred=Ours=ours/EORSSD", "--published", "rdnet-paper", "--order", "RDNet", "VST"
    assert mmrsod("eval", *GT[:2], *flags) == 0
    printed = capsys.readouterr()
    assert re.findall(r"\n(\S+) \(a\) ", printed.out)[:3] == ["RDNet", "VST", "PoolNet"]
    assert "22 rows are under the pysod protocol at 384 x 384" in printed.err


def test_a_second_gt_flag_adds_a_dataset(capsys):
    assert mmrsod("eval", *GT[:2], "--gt", GT[2], "--pred=ours/{dataset}") == 0
    assert re.match("EORSSD: 6 images.*\nMy & set: 6 images", capsys.readouterr().out)


def test_the_tables_own_csv_is_read_back_as_rows(report, capsys):
    assert mmrsod("eval", *GT, "--pred=New=ours/{dataset}", f"--rows={report}/table.csv") == 0
    assert re.search(r"\n=Mine_1[ -]+0.5000[ -]+0.1000", capsys.readouterr().out)


@pytest.mark.parametrize(
    ("name", "group", "maps", "stems"),
    [
        ("My_set/by_attribute", "SSO", "My & set", [STEMS[1], STEMS[4]]),
        ("My_set/by_subfolder", "car", "My & set", STEMS[3:]),
        ("EORSSD/by_group", "odd", "EORSSD", ["0001", "0003"]),
    ],
)
def test_a_group_scores_as_its_images_alone(report, name, group, maps, stems):
    row = next(row for row in rows_of(report / f"{name}.csv") if group == next(iter(row.values())))
    expected = mean_s(f"ours/{maps}", maps, stems)
    assert (float(row["S"]), int(row["images"])) == (pytest.approx(expected), len(stems))
    assert f"{expected:.4f}" in (report / f"{name}.tex").read_text()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_table_fits_a_two_column_page_without_graphicx(report, tmp_path):
    inputs = "".join(
        f"\\input{{{report.as_posix()}/{name}}}"
        for name in ("table", "My_set/by_attribute", "My_set/by_size", "EORSSD/by_size")
    )
    (tmp_path / "paper.tex").write_text(
        "\\documentclass[twocolumn]{article}\\setlength{\\textwidth}{7.16in}"
        f"\\begin{{document}}Text.{inputs}\\end{{document}}"
    )
    command = "pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper"
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stdout
    assert "Overfull" not in done.stdout, done.stdout
    labels = re.findall(r"newlabel{(.*?)}", (tmp_path / "paper.aux").read_text())
    assert labels[0].startswith("tab:EORSSD-My-")
    assert len(set(labels)) == len(labels) > 4


def test_python_gets_each_datasets_result_and_the_columns_that_it_names():
    gt = {name: f"data/{name}/test-labels" for name in ("EORSSD", "My & set")}
    both = evaluate(gt, "ours/{dataset}", metrics=["bIoU"], objects=True)
    alone = evaluate(gt["My & set"], "ours/My & set", boundary_iou=True, objects=True)
    assert list(both) == list(gt)
    assert both["My & set"] == alone
    assert 0.9 < alone["bIoU"] * 6 / 5 <= 1
    assert alone["true"] == 5


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--pred B=ours/EORSSD", "{dataset}"),
        ("--gt Third=data/EORSSD/test-labels --pred B=ours/EORSSD", "{dataset}"),
        ("--pred B=nowhere/{dataset}", "nowhere"),
        ("--images data/EORSSD/test-images --report r", "{dataset}"),
        ("--metrics dice", "no metric 'dice'"),
        ("--metrics GMAC", "only costs"),
        ("--published Nobody", "Nobody"),
        ("--costs Nobody=bench.json", "'Nobody'"),
        ("--costs rows.csv", "rows.csv"),
        ("--show 0001", "See --show and --report"),
        ("--show 99 --report r", "'99'"),
        ("--size-bins 50 25 --report r", "--size-bins"),
        ("--report ours", "ours/EORSSD holds inputs"),
    ],
)
def test_mistakes_end_with_a_message_before_any_scoring(capsys, flags, message):
    assert mmrsod("eval", *GT, "--pred=ours/{dataset}", *flags.split()) == 1
    printed = capsys.readouterr()
    assert message in printed.err
    assert not printed.out


def test_datasets_need_names_of_their_own_and_maps(capsys):
    assert mmrsod("eval", *GT[:2], GT[1], "--pred=ours/{dataset}") == 1
    assert "both named 'EORSSD'" in capsys.readouterr().err
    assert mmrsod("eval", *GT, "--pred=Rival_{dataset}") == 1
    assert "No method has maps of EORSSD" in capsys.readouterr().err
    assert mmrsod("eval", "--gt", GT[2], "--pred=ours/{dataset}", "--published") == 1
    assert "name it so" in capsys.readouterr().err
