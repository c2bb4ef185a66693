"""The rows of `literature.csv`, each with its source."""

from collections.abc import Sequence
from pathlib import Path

from mmrsod.imaging.layouts import BENCHMARKS, benchmark_named
from mmrsod.scoring.quoted import Quoted, read_rows
from mmrsod.utils.errors import UserError
from mmrsod.utils.spreadsheets import as_key

_FILE = Path(__file__).with_suffix(".csv")
_SOURCES = {  # by the short names in that file
    "tables": "From the tables at github.com/MathLee/FreMaNet and github.com/MathLee/IPDiff",
    "DCPNet": "Dual-Stream Feature Collaboration Perception Network, 2024, Tables 1, 2 and 5",
    "RDNet": "Wan, Cong, Zhou et al., arXiv 2603.12215, Tables I, III and IV",
}


def literature(names: Sequence[str], datasets: Sequence[str]) -> list[Quoted]:
    """The rows named, or else all that have a figure for these datasets."""
    benchmarks = [name for name in datasets if benchmark_named(name)]
    if not benchmarks:
        raise UserError(
            f"Figures are published for {', '.join(BENCHMARKS)}, but the data is named "
            f"{', '.join(datasets)}. If it is one of those, name it so, as in EORSSD=LABELS.",
            "gt",
        )
    everything = {as_key(row.name): row for row in read_rows(_FILE, list(BENCHMARKS))[0]}
    if unknown := [name for name in names if as_key(name) not in everything]:
        known = ", ".join(row.name for row in everything.values())
        raise UserError(f"No row is published for {unknown[0]}. There are {known}.", "published")
    rows = {as_key(row.name): row for row in read_rows(_FILE, benchmarks)[0]}
    if absent := [name for name in names if as_key(name) not in rows]:
        message = f"{absent[0]} has no published figure for {', '.join(benchmarks)}."
        raise UserError(message, "published")
    chosen = [rows[key] for key in dict.fromkeys(map(as_key, names)) or rows]
    return [row._replace(source=_SOURCES[row.source]) for row in chosen]
