"""Lists the configs that ship with the package, and the weights and scores that they have."""

import itertools
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

import yaml

from mmrsod.shipped_configs import CONFIG_DIR


class ModelInfo(NamedTuple):
    """A shipped config, with what its folder's `metafile.yml` says about it."""

    config: str  # the name that the commands take
    path: Path
    description: str
    weights: str | None  # the name of its weights in the model zoo
    parameters: int | None
    results: dict[str, dict[str, float]]  # the metrics that we measured, by dataset
    note: str  # about its weights


def list_models(pattern: str | None = None) -> list[ModelInfo]:
    """List the shipped configs, each with its weights in the model zoo if it has any.

    Args:
        pattern: Keep the configs whose name, folder or weights contain this text, in any letter
            case. It may have wildcards, as in `rdnet*orssd`.
    """
    entries = {
        Path(entry["Config"]).stem: entry
        for metafile in CONFIG_DIR.glob("*/metafile.yml")
        for entry in yaml.safe_load(metafile.read_text("utf-8"))["Models"]
    }
    models = []
    for path in sorted(CONFIG_DIR.rglob("*.py"), key=lambda path: (path.parent, path.stem)):
        name = path.relative_to(CONFIG_DIR).as_posix()
        entry = entries.get(path.stem, {})
        weights = entry["Name"] if "Weights" in entry else None
        matches = fnmatchcase(f"configs/{name} {weights or ''}", f"*{(pattern or '').lower()}*")
        if matches and not name.startswith("_base_/"):
            metadata = entry.get("Metadata", {})
            model = ModelInfo(
                config=path.stem,
                path=path,
                description=_read_summary(path),
                weights=weights,
                parameters=metadata.get("Parameters"),
                results={each["Dataset"]: each["Metrics"] for each in entry.get("Results", ())},
                note=metadata.get("Note", ""),
            )
            models.append(model)
    return models


def _read_summary(config: Path) -> str:
    """Return the first sentence of the comment at the top of a config, without running it."""
    lines = config.read_text("utf-8").splitlines()
    comment = itertools.takewhile(lambda line: line.startswith("#"), lines)
    return " ".join(line.lstrip("# ") for line in comment).partition(". ")[0].removesuffix(".")
