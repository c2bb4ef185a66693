"""The main table's rows, order, groups and citations, and how tables fit a two-column page."""

import re
import shutil
import subprocess
from types import SimpleNamespace

import pytest

from mmrsod import UserError
from mmrsod.imaging import BENCHMARKS
from mmrsod.scoring import METRICS
from mmrsod.scoring.ablation import Variant, ablation_tables
from mmrsod.scoring.latex import to_latex
from mmrsod.scoring.main_table import main_table, plan_table
from mmrsod.scoring.protocols import Setting
from mmrsod.scoring.table_formats import section_files
from mmrsod.scoring.tables import BEST, Column

THREE = ["EORSSD", "ORSSD", "ORSI-4199"]
MATLAB, RDNET = Setting(), Setting("pysod", 384)


@pytest.fixture
def make(tmp_path):
    """Return a function that tabulates methods which score 0.5, and have maps of `scored_on`."""

    def make(datasets=THREE[:1], methods=("Ours",), setting=MATLAB, scored_on=THREE, **options):
        files = [tmp_path / "rows.csv"] if "sheet" in options else []
        for path in files:
            path.write_text(options.pop("sheet"))
        options = dict(metrics=(), published=False) | options
        plan = plan_table(
            datasets, methods, setting=setting, extras=(), row_files=files, cost_files=(), **options
        )
        evaluations = [
            SimpleNamespace(
                dataset=SimpleNamespace(name=name),
                setting=setting,
                stems=range(BENCHMARKS[name]["test"]),
                metrics={
                    method: dict.fromkeys(METRICS, 0.5)
                    for method in (methods if name in scored_on else methods[:1])
                },
            )
            for name in datasets
        ]
        return main_table(evaluations, plan)

    return make


def rows_of(section):
    return {row.name: row for row in section.tables[0].rows}


def texts(row):
    return " ".join(cell.text or "-" for cell in row.cells)


@pytest.mark.parametrize(
    ("order", "expected"),
    [
        ([], "SeaNet LVNet IPDiff B Ours"),
        (["year"], "B LVNet SeaNet IPDiff Ours"),
        (["MAE"], "B LVNet SeaNet IPDiff Ours"),
        (["params"], "B SeaNet IPDiff LVNet Ours"),
        (["name"], "B IPDiff LVNet SeaNet Ours"),
        (["b", "ipdiff"], "B IPDiff SeaNet LVNet Ours"),
        (["Ours"], "Ours SeaNet LVNet IPDiff B"),
    ],
)
def test_ours_is_last_unless_it_is_named(make, order, expected):
    section = make(methods=["Ours", "B"], published=["SeaNet", "LVNet", "IPDiff"], order=order)
    assert list(rows_of(section)) == expected.split()


def test_an_unknown_name_in_the_order_is_refused(make):
    with pytest.raises(UserError, match="no row named 'Nobody'"):
        make(order=["Ours", "Nobody"])


@pytest.mark.parametrize(
    ("our_group", "expected"),
    [
        ("", dict(CNN=["A", "C"], ViT=["B"], Other=["D"], Proposed=["Ours"])),
        ("CNN", dict(ViT=["B"], Other=["D"], CNN=["A", "C", "Ours"])),
    ],
)
def test_groups_stay_together_and_ours_is_last(make, our_group, expected):
    sheet = f"method,group\nOurs,{our_group}\nD,\nA,CNN\nB,ViT\nC,CNN"
    (table,) = make(methods=["Ours", *"DCBA"], sheet=sheet).tables
    blocks = [(title.split()[0], [row.name for row in rows]) for title, rows in table.blocks()]
    assert blocks == list(expected.items())


def test_a_scored_method_is_quoted_only_where_it_has_no_maps(make):
    options = dict(methods=["Ours", "corr-net"], scored_on=["EORSSD"], published=["CorrNet"])
    section = make(THREE[:2], metrics=["year", "params", "MAE"], **options)
    assert list(rows_of(section)) == ["corr-net", "Ours"]
    assert texts(rows_of(section)["corr-net"]) == "2022 4.09 0.5000 0.0098"
    assert "corr-net (on ORSSD) are quoted" in section.tables[0].notes[0].text
    # Nothing is published for it under this setting.
    section = make(THREE[:2], setting=Setting("pysod"), metrics=["MAE"], **options)
    assert texts(rows_of(section)["corr-net"]) == "0.5000 -"


@pytest.mark.parametrize(
    ("setting", "metrics", "expected"),
    [
        (MATLAB, ["S", "MAE"], "0.9290 0.0084"),  # the leaderboard
        (MATLAB, ["S", "F_adp"], "0.9319 0.8036"),  # DCPNet's Table 1, which scored other maps
        (RDNET, ["MAE", "F_adp"], "0.0086 0.7752"),  # RDNet's Table I
    ],
)
def test_a_row_comes_from_one_source_under_the_tables_setting(make, setting, metrics, expected):
    row = rows_of(make(setting=setting, published=["EMFINet"], metrics=metrics))["EMFINet"]
    assert (texts(row), row.note, row.unranked) == (expected, "", set())


def test_the_papers_tables(make):
    rows = rows_of(make(THREE, setting=RDNET, published=["rdnet-paper"]))
    assert len(rows) == 21 + 2
    expected = "97.60 0.0210 0.4614 0.6853 0.0359 0.6141 0.8142 0.0543 0.7353 0.8550"
    assert texts(rows["PoolNet"]) == expected
    assert [cell.mark for cell in rows["RDNet"].cells[1:]] == [BEST] * 9

    rows = rows_of(make(THREE[1:2], published=["dcpnet-paper"]))
    assert len(rows) == 19 + 2
    assert texts(rows["VST"]) == "0.9365 0.0094 0.9095 0.8817 0.8262 0.9810 0.9621 0.9466"
    assert rows["VST"].block == "Transformer-based methods"
    assert rows["DCPNet"].note
    assert rows["CorrNet"].values[Column("params")] == 4.086


@pytest.mark.parametrize(
    ("setting", "ranked", "remark"),
    [
        (Setting("pysod"), METRICS, "ranked except in E adp"),  # of the rivals' rows
        (MATLAB, set(METRICS) - {"E_adp"}, "ranked except in E adp"),
        (Setting("matlab", 384), (), "not ranked"),
    ],
)
def test_another_protocol_is_ranked_on_the_metrics_that_agree(make, setting, ranked, remark):
    # DCPNet's row is under pysod, and beats this rival's in every metric.
    section = make(setting=setting, published=["DCPNet", "VST"], metrics=METRICS)
    cells = dict(zip(METRICS, rows_of(section)["DCPNet"].cells, strict=True))
    assert {metric for metric, cell in cells.items() if cell.mark == BEST} == set(ranked)
    assert remark in next(note.text for note in section.tables[0].notes if note.key == "a")


def test_a_scored_methods_published_costs_change_no_other_part_of_the_table(make):
    methods = ["Ours", "SeaNet", "B", "LVNet"]
    section = make(methods=methods)
    assert list(rows_of(section)) == [*methods[1:], "Ours"]
    assert section.records[0] == ["method", *METRICS, "protocol", "size"]
    section = make(methods=methods, metrics=["params", "S"])
    assert texts(rows_of(section)["LVNet"]) == "207.00 0.5000"
    assert "Costs are quoted from" in section.tables[0].notes[0].text


@pytest.mark.parametrize(("cost", "remark"), [("speed", "hardware"), ("GMAC", "input size")])
def test_the_caption_says_that_published_costs_were_measured_differently(make, cost, remark):
    assert remark in to_latex(make(published=["CorrNet"], metrics=[cost, "S"]))
    assert remark not in to_latex(make(published=["CorrNet"], metrics=["params", "S"]))


def test_only_the_cite_column_becomes_a_citation(make):
    sheet = "method,cite,citation,backbone\nCorrNet,li_22,\\cite{x},$a$\nRDNet,mine,,"
    section = make(published=["CorrNet", "RDNet", "VST", "DCPNet"], sheet=sheet)
    tex = to_latex(section)
    cited = {key for keys in re.findall(r"\\cite{(.*?)}", tex) for key in keys.split(",")}
    entries = set(re.findall(r"@\w+{(.*),", section.bibliography))
    assert r"CorrNet~\cite{li_22} & \$a\$ & \textbackslash{}cite\{x\}" in tex
    assert entries == {"li2024dcpnet", "fremanet-tables", "ipdiff-tables"}
    assert cited == entries | {"li_22", "mine"}
    assert "% VST is [26] in DCPNet's paper and [37] in RDNet's paper." in section.bibliography


@pytest.mark.skipif(not shutil.which("bibtex"), reason="needs pdflatex and bibtex")
def test_tables_fit_a_two_column_page_and_their_citations_resolve(make, tmp_path):
    usual = ["S", "F_max", "E_max", "MAE"]
    runs = {metric: [0.9, 0.8] for metric in usual}
    variants = [Variant(name, dataset, runs, {}) for name in ("A", "B") for dataset in THREE]
    sections = [
        make(published=["leaderboard"], metrics=usual),
        ablation_tables(variants, [], [0, 1], MATLAB, [])[0],
        make(THREE[:2], published=["dcpnet-paper"]),
        make(THREE, published=True, metrics=["year", "backbone", "params", "GMAC", *usual]),
        make(THREE, published=True, metrics=["backbone", "params", "GMAC", "speed", *METRICS]),
        make(methods=[f"Method {number}" for number in range(70)]),
    ]
    fragments = list(map(to_latex, sections))
    assert [text.count("table*") > 0 for text in fragments] == [False, *[True] * 5]
    assert [text.count(r"\begin{tabular}") for text in fragments] == [1, 1, 1, 1, 3, 2]
    (tmp_path / "table.bib").write_bytes(section_files(sections[3])["table.bib"])
    (tmp_path / "paper.tex").write_text(
        r"\documentclass[twocolumn]{article}"
        r"\textwidth=516pt \textheight=672pt \columnsep=12pt \begin{document}Text."
        + "".join(fragments)
        + r"\bibliographystyle{ieeetr}\bibliography{table}\end{document}"
    )
    latex = ["pdflatex", "-draftmode", "-halt-on-error", "-interaction=nonstopmode"]
    for command in latex, ["bibtex"], latex, latex:
        done = subprocess.run([*command, "paper"], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout
    assert not re.search("Overfull|too large|undefined", done.stdout), done.stdout
