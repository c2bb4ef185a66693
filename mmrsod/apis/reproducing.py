"""`reproduce`: trains and tests configs over seeds, and tabulates them beside the papers'."""

import os
import statistics
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any, overload

from mmrsod.apis.recipes import PAPERS_SETTING, Recipe, common_setting, read_recipes
from mmrsod.apis.testing import test
from mmrsod.apis.training import train
from mmrsod.engine.run_folder import RunFolder
from mmrsod.scoring import METRICS
from mmrsod.scoring.named_paths import NamedPaths
from mmrsod.scoring.published import published_for
from mmrsod.scoring.tables import files_of
from mmrsod.scoring.tables.ablation import Variant, ablation_table
from mmrsod.scoring.tables.formats import to_text
from mmrsod.scoring.tables.labels import USUAL_METRICS, choose_columns
from mmrsod.scoring.tables.model import Section, Table
from mmrsod.utils.atomic import atomic_write
from mmrsod.utils.columns import format_columns
from mmrsod.utils.errors import UserError
from mmrsod.utils.outputs import OutputFolder, write_files
from mmrsod.utils.records import Result

_TABLE_KEY = "/ablation"


@dataclass
class Reproduction:
    """Printing it gives the table."""

    config: str
    paper: dict[str, float]
    seeds: dict[int, dict[str, float]]  # each run's metrics
    changes: list[str]  # to the paper's recipe

    def __str__(self) -> str:
        return _compare(self.config, self.paper, self.seeds, self.changes)


@dataclass
class Ablation:
    """Printing it gives the table."""

    configs: dict[str, Reproduction]  # by the name of each row
    table: Table
    folder: Path  # of the table's files

    def __str__(self) -> str:
        subject = self.table.caption.removesuffix(" Best in bold, second underlined.")
        return f"{subject}\n{to_text(self.table)}"


@overload
def reproduce(config: str | Path, **options: Any) -> Reproduction: ...  # type: ignore[overload-overlap]


@overload
def reproduce(config: NamedPaths, **options: Any) -> Ablation: ...


def reproduce(  # type: ignore[misc]
    config: str | Path | NamedPaths,
    *,
    seeds: Sequence[int] = (0,),
    data_root: str | Path | None = None,
    bands: Sequence[int] | None = None,
    work_dir: str | Path | None = None,
    cfg_options: Mapping[str, Any] | None = None,
    amp: bool = False,
    compile: bool = False,
    metrics: Sequence[str] = (),
    report: str | Path | None = None,
    verbose: bool = False,
) -> Reproduction | Ablation:
    """One run for each config and seed, continued if it was interrupted.

    The arguments that are not listed are those of `train`.

    Args:
        config: One, or else a list of them or a dict by row name, which gives an `Ablation`.
        work_dir: With several configs, each has a subfolder of it.
        metrics: The table's columns.
        report: A folder for `table.{tex,md,csv}`; by default the runs' own.
    """
    if not (seeds and all(0 <= seed < 2**32 for seed in seeds)):
        raise UserError("A seed is a number from 0 to 2 ** 32 - 1.", "seeds")
    seeds = list(dict.fromkeys(seeds))
    configs = [config] if isinstance(config, str | Path) else config
    recipes = read_recipes(configs, cfg_options, work_dir, data_root, bands, amp)
    prefix, setting = common_setting(recipes)
    chosen = choose_columns(metrics, METRICS) if setting else list(metrics)
    own_folder = (work_dir or "work_dirs/ablation") if recipes[1:] else recipes[0].folder
    folder = Path(os.path.expanduser(report or own_folder))
    names = files_of(Section("table", [], []))
    OutputFolder(folder).check(Result(_TABLE_KEY, dict.fromkeys(names)))

    changes = [f"{key}={value}" for key, value in (cfg_options or {}).items()]
    changes += ["mixed precision"] if amp else []
    results = {
        recipe.name: Reproduction(str(recipe.config), published_for(recipe.file), {}, changes)
        for recipe in recipes
    }
    shared = dict(data_root=data_root, bands=bands, launcher="none", verbose=verbose)
    with ExitStack() as locks:
        for recipe in recipes:  # all at once, so that none is refused days into the work
            run_folder = RunFolder(recipe.folder)
            run_folder.lock()
            locks.callback(run_folder.release)
            _claim(run_folder.path, recipe.digest)
        for recipe in recipes:
            for seed in seeds:
                scores = _train_and_test(recipe, seed, cfg_options or {}, amp, compile, shared)
                results[recipe.name].seeds[seed] = scores

    variants = [_variant(recipe, results[recipe.name], prefix) for recipe in recipes]
    section = ablation_table(variants, chosen or _columns(variants), seeds, setting, changes)
    files = {
        name: text.encode(errors="backslashreplace") for name, text in files_of(section).items()
    }
    write_files(folder, _TABLE_KEY, files)
    if isinstance(config, str | Path):
        return results[recipes[0].name]
    return Ablation(results, section.tables[0], folder)


def _train_and_test(
    recipe: Recipe,
    seed: int,
    cfg_options: Mapping[str, Any],
    amp: bool,
    compile: bool,
    shared: Mapping[str, Any],
) -> dict[str, float]:
    """`shared` are arguments of both steps."""
    own, config = RunFolder(recipe.folder / f"seed_{seed}"), recipe.config
    options = {**cfg_options, "env_cfg.allow_tf32": False, "randomness.seed": seed}
    shared = {**shared, "cfg_options": options}
    resume = bool(own.checkpoints())
    train(config, work_dir=own.path, resume=resume, amp=amp, compile=compile, **shared)
    if not own.checkpoints():
        raise UserError(f"{config} saves no checkpoint, so there is nothing to test.")
    # The last epoch, in float32: no checkpoint is chosen, and rounding is not compared.
    last, scores = own.checkpoints()[-1], own.path / "scores.json"
    return test(config, last, work_dir=own.path / "test", json=scores, **shared)


def _variant(recipe: Recipe, result: Reproduction, prefix: str) -> Variant:
    """In the setting whose metrics have `prefix`, which need not be its paper's."""
    runs = list(result.seeds.values())
    names = [name for name in METRICS if prefix + name in runs[0]] or list(runs[0])
    values = {name: [run[prefix + name] for run in runs] for name in names}
    is_papers = bool(prefix) or PAPERS_SETTING not in recipe.settings
    return Variant(recipe.name, recipe.dataset, values, result.paper if is_papers else {})


def _columns(variants: Sequence[Variant]) -> list[str]:
    """The usual metrics and the papers' own, or else all that another evaluator gave."""
    scored = list(dict.fromkeys(name for variant in variants for name in variant.runs))
    published = [name for variant in variants for name in variant.paper]
    return [
        name for name in dict.fromkeys([*USUAL_METRICS, *published]) if name in scored
    ] or scored


def _claim(folder: Path, recipe: str) -> None:
    """Or a full run would carry on from a rehearsal's checkpoints."""
    record = folder / ".recipe"
    if any(folder.glob("seed_*/*.pth")) and not (record.exists() and record.read_text() == recipe):
        raise UserError(f"{folder} holds runs with other settings. Choose another.", "work_dir")
    with atomic_write(record) as file:
        file.write(recipe.encode())


def _compare(
    config: str, paper: dict[str, float], scores: dict[int, Any], changes: list[str]
) -> str:
    first = next(iter(scores.values()))
    prefix = PAPERS_SETTING if f"{PAPERS_SETTING}S" in first else ""
    names = [name for name in METRICS if name in first] or list(first)
    ours = {name: [own[prefix + name] for own in scores.values()] for name in names}
    rows: dict[str, Any] = {"Paper": paper} if paper else {}
    for index, seed in enumerate(scores):
        rows[f"Ours, seed {seed}"] = {name: values[index] for name, values in ours.items()}
    means = {name: statistics.mean(values) for name, values in ours.items()}
    if len(scores) > 1:
        rows["Ours, mean"] = means
        rows["Standard deviation"] = {name: statistics.stdev(ours[name]) for name in names}
    if paper:
        rows["Ours minus paper"] = {n: means[n] - paper[n] for n in names if n in paper}
    table = [
        [label, *(f"{row[name]:.4f}" if name in row else "-" for name in names)]
        for label, row in rows.items()
    ]
    setting = "in the paper's setting" if prefix else "by its own evaluator"
    lines = [f"{config}, scored {setting}", format_columns([["", *names], *table])]
    if not paper:
        lines.append("No metrics are published for this config.")
    elif changes:
        lines.append(f"Ours is not the paper's recipe: {', '.join(changes)}")
    return "\n".join(lines)
