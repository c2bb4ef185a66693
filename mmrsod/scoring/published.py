"""The figures that RDNet's and DCPNet's papers give for our configs, each in its own setting."""

import csv
from pathlib import Path

from mmrsod.utils.shipped import CONFIG_DIR


def published_for(config: str | Path) -> dict[str, float]:
    """Nothing for a user's config, even one that is named like ours or inherits from it."""
    path = Path(config).resolve()
    with Path(__file__).with_suffix(".csv").open(newline="") as file:
        rows = {row.pop("config"): row for row in csv.DictReader(file)}
    row = rows.get(path.stem, {}) if path.is_relative_to(CONFIG_DIR) else {}
    return {name: float(figure) for name, figure in row.items() if figure}
