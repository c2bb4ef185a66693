"""The published results that ship with mmrsod, and the BibTeX entries of their sources.

`literature.csv` has one line for each method in each source, `methods.csv` has what is known about
a method, and `published.csv` has the papers' results for our configs.
"""

import csv
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from mmrsod.imaging.folders import BENCHMARKS, match_benchmark
from mmrsod.scoring.protocols import Setting
from mmrsod.scoring.published_rows import ResultRow, method_key
from mmrsod.scoring.score import METRICS
from mmrsod.scoring.tables import COSTS, USUAL_METRICS, Column
from mmrsod.shipped_configs import CONFIG_DIR
from mmrsod.utils.errors import UserError


class Source(NamedTuple):
    """A publication with a table of results."""

    title: str  # as it follows "quoted from" in a caption
    cite: tuple[str, ...]
    metrics: Sequence[str]  # that its table prints


SOURCES = {
    "leaderboard": Source(
        "the FreMaNet/IPDiff repositories", ("fremanet-tables", "ipdiff-tables"), USUAL_METRICS
    ),
    "dcpnet-paper": Source("DCPNet's paper", ("li2024dcpnet",), METRICS),
    "rdnet-paper": Source("RDNet's paper", ("wan2025rdnet",), ("MAE", "F_adp", "E_adp")),
}
RDNET_SETTING = Setting("pysod", 384)

# Only what the sources themselves state. We have no such record of the other methods' papers.
_BIBTEX = {
    "fremanet-tables": r"""@misc{fremanet-tables,
  title = {{FreMaNet}},
  howpublished = {GitHub repository, github.com/\allowbreak MathLee/\allowbreak FreMaNet},
  key = {FreMaNet}
}""",
    "ipdiff-tables": r"""@misc{ipdiff-tables,
  title = {{IPDiff}},
  howpublished = {GitHub repository, github.com/\allowbreak MathLee/\allowbreak IPDiff},
  key = {IPDiff}
}""",
    "li2024dcpnet": r"""@article{li2024dcpnet,
  author = {Li, Hongli and Chen, Xuhui and Mei, Liye and Yang, Wei},
  title = {Dual-Stream Feature Collaboration Perception Network for Salient Object Detection in
    Remote Sensing Images},
  journal = {Electronics},
  volume = {13},
  number = {18},
  pages = {3755},
  year = {2024},
  doi = {10.3390/electronics13183755}
}""",
    "wan2025rdnet": r"""@article{wan2025rdnet,
  author = {Wan and Cong and Zhou and others},
  title = {{RDNet}: Region Proportion-Aware Dynamic Adaptive Salient Object Detection Network in
    Optical Remote Sensing Images},
  journal = {IEEE Transactions on Geoscience and Remote Sensing},
  volume = {63},
  year = {2025},
  note = {Art. no. 5647912}
}""",
}


def _read_shipped_csv(name: str) -> list[dict[str, str]]:
    """Return the cells of each line that are not empty."""
    with Path(__file__).with_name(name).open(encoding="utf-8", newline="") as file:
        return [{key: text for key, text in line.items() if text} for line in csv.DictReader(file)]


def published_metrics(config: str | Path) -> dict[str, float]:
    """Return the metrics that RDNet's or DCPNet's paper gives for one of our configs.

    A user's config has none, even if it is named like ours or inherits from it.
    """
    path = Path(config).resolve()
    rows = {row.pop("config"): row for row in _read_shipped_csv("published.csv")}
    row = rows.get(path.stem, {}) if path.is_relative_to(CONFIG_DIR) else {}
    return {metric: float(text) for metric, text in row.items()}


def known_methods() -> dict[str, dict[str, str]]:
    """Return each published method's year, backbone and BibTeX key, as far as they are known."""
    return {method_key(line["method"]): line for line in _read_shipped_csv("methods.csv")}


def named_sources(names: Sequence[str]) -> list[Source]:
    """Return the sources among the names that were given to `published`."""
    keys = set(map(method_key, names))
    return [source for name, source in SOURCES.items() if method_key(name) in keys]


def literature_rows(names: Sequence[str], datasets: Sequence[str]) -> list[ResultRow]:
    """Return all rows of the named methods and sources, or else every row, oldest method first.

    A method has a row for each source that lists it. A source's own groups are kept only if the
    source is named.
    """
    if not any(map(match_benchmark, datasets)):
        raise UserError(
            f"Results are published for {', '.join(BENCHMARKS)}, but the data is named "
            f"{', '.join(datasets)}. If it is one of those, name it so, as in EORSSD=LABELS.",
            "gt",
        )
    rows = [_parse_line(line, datasets) for line in _read_shipped_csv("literature.csv")]
    ungrouped = [row._replace(details={}) for row in rows]
    if not names:
        years = {key: facts.get("year", "") for key, facts in known_methods().items()}
        return sorted(ungrouped, key=lambda row: years[method_key(row.name)])

    chosen = []
    for name in names:
        titles = [source.title for source in named_sources([name])]
        matches = [row for row in rows if row.source in titles]
        matches += [row for row in ungrouped if method_key(row.name) == method_key(name)]
        if not matches:
            methods = ", ".join(dict.fromkeys(row.name for row in rows))
            raise UserError(
                f"No row is published for {name}. Name a source ({', '.join(SOURCES)}) or a "
                f"method ({methods}).",
                "published",
            )
        if not any(row.has_metrics for row in matches):
            message = f"{name} has no published metric for {', '.join(datasets)}."
            raise UserError(message, "published")
        chosen += matches
    return chosen


def _parse_line(line: Mapping[str, str], datasets: Sequence[str]) -> ResultRow:
    values = {Column(cost): float(line[cost]) for cost in COSTS if cost in line}
    for dataset in datasets:
        for metric in METRICS:
            if text := line.get(f"{match_benchmark(dataset)}_{metric}"):
                values[Column(metric, dataset)] = float(text)
    setting = Setting(line["protocol"], int(line["size"]) if "size" in line else None)
    details = {"group": line["group"]} if "group" in line else {}
    return ResultRow(line["method"], values, setting, SOURCES[line["source"]].title, details)


def bibliography(keys: Collection[str], uncited_methods: Sequence[str]) -> str:
    """Return a .bib file with our entries among `keys`, or an empty string if there are none.

    Its comments say where the papers cite those methods that have no key.
    """
    entries = [entry for key, entry in _BIBTEX.items() if key in keys]
    known, comments = known_methods(), []
    for name in uncited_methods:
        facts = known.get(method_key(name), {})
        places = [f"[{facts[key]}] in {one.title}" for key, one in SOURCES.items() if key in facts]
        if places:
            comments.append(f"% {facts['method']} is {' and '.join(places)}.")
    if entries and comments:
        advice = "% To cite these methods, give their keys in the cite column of a --rows file."
        entries.append("\n".join([advice, *comments]))
    return "\n\n".join(entries) + "\n" if entries else ""
