"""`reproduce`: trains and tests configs over seeds, and tabulates them beside the papers'."""

import os
import statistics
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from time import monotonic
from typing import Any, overload

from mmrsod.apis.recipes import PAPERS_SETTING, Recipe, common_setting, read_recipes
from mmrsod.apis.testing import test
from mmrsod.apis.training import read_length, train
from mmrsod.engine.fitting import step_plan
from mmrsod.engine.run_folder import RunFolder
from mmrsod.formats.checkpoint import read_checkpoint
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
from mmrsod.utils.durations import LEAST_SECONDS
from mmrsod.utils.errors import UserError
from mmrsod.utils.outputs import OutputFolder, write_files
from mmrsod.utils.records import Result

_TABLE_KEY = "/ablation"
_FIRST_TEST_SHARE, _MOST_TEST_SECONDS = 0.15, 900.0  # of a run's time, until a test has been timed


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
    time_limit: float | str | None = None,
    steps: int | str | None = None,
    metrics: Sequence[str] = (),
    report: str | Path | None = None,
    verbose: bool = False,
) -> Reproduction | Ablation:
    """One run for each config and seed, continued if it was interrupted.

    The arguments that are not listed are those of `train`.

    Args:
        config: One, or else a list of them or a dict by row name, which gives an `Ablation`.
        work_dir: With several configs, each has a subfolder of it.
        time_limit: For all the runs together, which get equal shares of it.
        metrics: The table's columns.
        report: A folder for `table.{tex,md,csv}`; by default the runs' own.
    """
    if not (seeds and all(0 <= seed < 2**32 for seed in seeds)):
        raise UserError("A seed is a number from 0 to 2 ** 32 - 1.", "seeds")
    seeds = list(dict.fromkeys(seeds))
    plan, deadline = read_length(steps, time_limit)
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
    shares, fitted = _TimeShares(deadline, len(recipes) * len(seeds)), []
    with ExitStack() as locks:
        for recipe in recipes:  # all at once, so that none is refused days into the work
            run_folder = RunFolder(recipe.folder)
            run_folder.lock()
            locks.callback(run_folder.release)
            _claim(run_folder.path, recipe.digest + ("timed" if deadline else str(plan or "")))
        for recipe in recipes:
            for seed in seeds:
                folder_of_run = RunFolder(recipe.folder / f"seed_{seed}")
                options = {**(cfg_options or {}), "env_cfg.allow_tf32": False}
                both = shared | dict(cfg_options=options | {"randomness.seed": seed})
                own = dict(amp=amp, compile=compile, steps=steps, time_limit=shares.for_training())
                last = _train(recipe, folder_of_run, both | own)
                with shares.testing():
                    results[recipe.name].seeds[seed] = _test(recipe, last, both)
                if plan or deadline:
                    fitted.append(_fitted_steps(last))
    if counts := sorted(set(filter(None, fitted))):
        span = f"{counts[0]} to {counts[-1]}" if counts[1:] else counts[0]
        changes.append(f"a schedule fitted to {span} steps")

    variants = [_variant(recipe, results[recipe.name], prefix) for recipe in recipes]
    section = ablation_table(variants, chosen or _columns(variants), seeds, setting, changes)
    files = {
        name: text.encode(errors="backslashreplace") for name, text in files_of(section).items()
    }
    write_files(folder, _TABLE_KEY, files)
    if isinstance(config, str | Path):
        return results[recipes[0].name]
    return Ablation(results, section.tables[0], folder)


class _TimeShares:
    """Gives each run an equal part of the time that is left, less what its test will take."""

    def __init__(self, deadline: float | None, runs: int) -> None:
        self._deadline, self._runs_left = deadline, runs
        self._test_seconds: float | None = None

    def for_training(self) -> float | None:
        if self._deadline is None:
            return None
        share = (self._deadline - monotonic()) / self._runs_left
        self._runs_left -= 1
        guess = min(_FIRST_TEST_SHARE * share, _MOST_TEST_SECONDS)
        return max(share - (self._test_seconds or guess), LEAST_SECONDS)

    @contextmanager
    def testing(self) -> Iterator[None]:
        started = monotonic()
        yield
        self._test_seconds = monotonic() - started


def _train(recipe: Recipe, folder: RunFolder, arguments: Mapping[str, Any]) -> Path:
    """Return the last checkpoint: none is chosen."""
    train(recipe.config, work_dir=folder.path, resume=bool(folder.checkpoints()), **arguments)
    if not folder.checkpoints():
        raise UserError(f"{recipe.config} saves no checkpoint, so there is nothing to test.")
    return folder.checkpoints()[-1]


def _test(recipe: Recipe, checkpoint: Path, arguments: Mapping[str, Any]) -> dict[str, float]:
    """In float32, so that rounding is not compared."""
    work_dir, scores = checkpoint.with_name("test"), checkpoint.with_name("scores.json")
    return test(recipe.config, checkpoint, work_dir=work_dir, json=scores, **arguments)


def _fitted_steps(checkpoint: Path) -> int | None:
    """None if the run took all its config's steps."""
    meta = read_checkpoint(checkpoint)["meta"]
    return meta["iter"] if step_plan.KEY in meta else None


def _variant(recipe: Recipe, result: Reproduction, prefix: str) -> Variant:
    """In the setting whose metrics have `prefix`, which is its paper's unless that is empty."""
    runs = list(result.seeds.values())
    names = [name for name in METRICS if prefix + name in runs[0]] or list(runs[0])
    values = {name: [run[prefix + name] for run in runs] for name in names}
    return Variant(recipe.name, recipe.dataset, values, result.paper if prefix else {})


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
