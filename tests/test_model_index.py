"""Keeps the model index, `mmrsod list` and the README's figures true to their sources."""

import re
from pathlib import Path

import pytest
import yaml
from support import REPO, mmrsod, run

from mmrsod import config_path, list_models, zoo
from mmrsod.scoring.literature import published_metrics

README = (REPO / "README.md").read_text("utf-8")
METRICS = "S", "MAE", "F_max", "E_max"


def read_yaml(name):
    return yaml.safe_load((REPO / name).read_text("utf-8"))


METAFILES = {name: read_yaml(name) for name in read_yaml("model-index.yml")["Import"]}
ENTRIES = [entry for metafile in METAFILES.values() for entry in metafile["Models"]]


def section(title):
    return README.split(f"\n## {title}\n")[1].split("\n## ")[0]


def table_rows(text):
    """Return the rows of every Markdown table, as dicts by heading."""
    rows = []
    for table in re.findall(r"(?:^\|.*\n)+", text, re.M):
        headings, _, *body = (
            [cell.strip(" ↑↓") for cell in line.split("|")[1:-1]] for line in table.splitlines()
        )
        rows += [dict(zip(headings, cells, strict=False)) for cells in body]
    return rows


def metrics_in(row):
    cells = {name: row.get(name.replace("_", " "), "") for name in METRICS}
    return {name: float(cell) for name, cell in cells.items() if re.fullmatch(r"\.\d+", cell)}


def test_the_index_imports_every_metafile_and_its_paths_exist():
    assert {REPO / name for name in METAFILES} == set(REPO.glob("configs/*/metafile.yml"))
    for metafile in METAFILES.values():
        (collection,) = metafile["Collections"]
        assert (REPO / collection["README"]).is_file()
        assert collection["Paper"]["URL"] in README
        for entry in metafile["Models"]:
            assert entry["In Collection"] == collection["Name"]
            assert (REPO / entry["Config"]).is_file()


def test_the_index_has_exactly_the_zoos_weights():
    listed = {entry["Name"]: REPO / entry["Weights"] for entry in ENTRIES if "Weights" in entry}
    assert listed == {name: REPO / f"mmrsod/weights/{name}.safetensors" for name in zoo.MODELS}
    assert all(path.is_file() for path in listed.values())


@pytest.mark.parametrize("entry", [e for e in ENTRIES if "Results" in e], ids=lambda e: e["Name"])
def test_the_manual_gives_the_scores_of_the_index(entry):
    page = Path(entry["Config"]).with_name("README.md")
    text = (REPO / ("docs/model_zoo.md" if "Weights" in entry else page)).read_text("utf-8")
    for result in entry["Results"]:
        assert result["Metrics"] in map(metrics_in, table_rows(text))


def test_the_readmes_table_gives_the_scores_of_the_index_and_the_papers():
    models, shown = {model.config: model for model in list_models()}, set()
    for row in table_rows(section("Model zoo")):
        model = models[re.search(r"(\w+)\.py", row["Model"])[1]]
        by_paper = row["Scored by"] == "Its paper"
        source = published_metrics(model.path) if by_paper else model.results.get("EORSSD", {})
        assert metrics_in(row) == {name: source[name] for name in METRICS if name in source}
        assert re.findall("`(.*)`", row["Weights"]) == [model.weights] * bool(model.weights)
        shown.add(model.weights)
    assert shown >= set(zoo.MODELS)


@pytest.mark.parametrize(
    ("title", "figure", "page"),
    [
        ("Model zoo", r"(?<!\| )\.\d{4}\b", "docs/model_zoo.md"),
        ("The networks", r"\d[\d,.e-]{4,}\d", "configs/dcpnet/README.md"),
        ("Measurements", r"[\d,]*\.?\d+", "docs/benchmarks.md"),
    ],
)
def test_the_readmes_other_figures_are_in_the_manual(title, figure, page):
    numbers = set(re.findall(r"[\d.][\d,.e-]*\d", (REPO / page).read_text("utf-8")))
    quoted = {number for number in re.findall(figure, section(title)) if len(number) > 1}
    assert quoted
    assert quoted - numbers == set()


def test_the_citation_file_and_the_bibtex_name_the_same_papers():
    bibtex = " ".join(re.sub("[{}]", "", section("Citing")).split())
    papers = read_yaml("CITATION.cff")["references"]
    titles = [metafile["Collections"][0]["Paper"]["Title"] for metafile in METAFILES.values()]
    assert [paper["title"] for paper in papers] == titles
    for paper in papers:
        facts = paper["title"], paper["journal"], paper["start"], paper.get("doi") or paper["url"]
        names = [author["family-names"] for author in paper["authors"]]
        assert [fact for fact in (*facts, *names) if fact not in bibtex] == []


def test_list_models_gives_every_config_by_a_name_that_the_commands_take():
    models = list_models()
    files = {path for path in REPO.glob("configs/**/*.py") if "_base_" not in path.parts}
    assert {Path(config_path(model.config)) for model in models} == files
    assert all(model.description for model in models if model.path.parent.name.endswith("net"))


@pytest.mark.parametrize(
    ("pattern", "configs"),
    [
        ("large", ["rdnet_hiera_eorssd"]),  # by its weights
        ("RDNet_swin*4199", ["rdnet_swin_orsi4199"]),
        ("configs/rdnet/rdnet_demo.py", ["rdnet_demo"]),
        ("default_runtime", []),
    ],
)
def test_list_models_filters(pattern, configs):
    assert [model.config for model in list_models(pattern)] == configs


def test_the_command_pairs_weights_with_configs_and_imports_no_torch():
    done = run("-X", "importtime", "-m", "mmrsod", "list")
    assert "torch" not in done.stderr
    assert re.search(r"^shipped +rdnet_shipped_eorssd +EORSSD +0\.9", done.stdout, re.M)
    assert re.search(r"^large +rdnet_hiera_eorssd ", done.stdout, re.M)
    assert "ablations" in done.stdout


def test_the_command_says_when_there_are_no_weights_or_no_configs(capsys):
    assert mmrsod("list", "dcpnet_lite") == 0
    assert "no weights" in capsys.readouterr().out
    assert mmrsod("list", "rdnet_lite_eorsd") == 1
    assert "Did you mean rdnet_lite_eorssd" in capsys.readouterr().err
