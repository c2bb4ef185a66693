"""`reproduce`: trains and tests configs over several seeds, and tabulates the results."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from time import monotonic
from typing import Any, NamedTuple, overload

from mmengine.config import Config

from mmrsod.apis.runs import point_at_data, read_run_config
from mmrsod.apis.testing import test
from mmrsod.apis.training import read_length, train
from mmrsod.engine.resume import STEPS_KEY
from mmrsod.engine.run_folder import RunFolder
from mmrsod.engine.safeguards import leaf_datasets
from mmrsod.formats.checkpoint import read_checkpoint
from mmrsod.imaging.folders import match_benchmark
from mmrsod.outputs import check_files, write_files
from mmrsod.scoring import METRICS
from mmrsod.scoring.ablation import Variant, ablation_tables, format_seeds
from mmrsod.scoring.literature import published_metrics
from mmrsod.scoring.named_paths import (
    PLACEHOLDER,
    NamedPaths,
    check_printable,
    default_dataset_name,
    fill_placeholder,
    parse_named_paths,
)
from mmrsod.scoring.protocols import Setting
from mmrsod.scoring.table_formats import section_files, to_text
from mmrsod.scoring.tables import MARK_LEGEND, Table, parse_column_names
from mmrsod.utils.durations import MIN_SECONDS
from mmrsod.utils.errors import UserError
from mmrsod.utils.files import atomic_write, digest_of_bytes

# A setting is a scoring protocol and size. SODMetric gives this prefix to the metrics that it
# scores in the setting of the config's paper.
_PAPER_PREFIX = "paper/"
_TABLE_KEY = "/ablation"  # the tables' record in the output folder
# Until a test has been timed, reserve this fraction of a run's time for it, up to this limit.
_FIRST_TEST_SHARE, _MAX_FIRST_TEST_SECONDS = 0.15, 900.0


@dataclass
class Reproduction:
    """The results of one config. Printing it gives a table.

    Attributes:
        config: The config's name or path.
        paper: The metrics that its paper gives, if it is one of ours.
        seeds: Each run's metrics, by seed.
        changes: How the runs differ from the config.
    """

    config: str
    paper: dict[str, float]
    seeds: dict[int, dict[str, float]]
    changes: list[str]

    def __str__(self) -> str:
        has_paper_setting = f"{_PAPER_PREFIX}S" in next(iter(self.seeds.values()))
        runs = _values_by_metric(self.seeds, _PAPER_PREFIX if has_paper_setting else "")
        setting = "in the paper's setting" if has_paper_setting else "by its own evaluator"
        lines = [
            f"{self.config}, scored {setting}",
            format_seeds(Variant(self.config, "", runs, self.paper), list(self.seeds)),
        ]
        if not self.paper:
            lines.append("No metrics are published for this config.")
        elif self.changes:
            lines.append(f"Ours is not the paper's recipe: {', '.join(self.changes)}")
        return "\n".join(lines)


@dataclass
class Ablation:
    """The results of several configs. Printing it gives the ablation table.

    Attributes:
        configs: Each config's results, by its name. Configs that were given the same name are
            under `NAME (DATASET)`.
        table: The ablation table.
        folder: Where `table.{tex,md,csv}` were written.
        published: The table of the papers' results for these configs, if there are any.
    """

    configs: dict[str, Reproduction]
    table: Table
    folder: Path
    published: Table | None = None

    def __str__(self) -> str:
        tables = filter(None, [self.table, self.published])
        return "\n\n".join(
            f"{table.caption.removesuffix(MARK_LEGEND)}\n{to_text(table)}" for table in tables
        )


class _Recipe(NamedTuple):
    """What is known about a config before it is trained."""

    name: str  # as the user gave it, or empty
    config: Path
    data_root: str | Path | None
    paper: dict[str, float]
    folder: Path  # of its runs
    digest: str  # of its settings
    dataset: str  # the name of its test set
    settings: dict[str, Setting]  # by the prefix of their metrics; empty without SODMetric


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
    """Train and test each config once per seed, and tabulate the results beside its paper's.

    An interrupted run is continued, and a finished one is not trained again. The arguments that
    are not listed here are those of `train`.

    Args:
        config: A config's name or path; or a list of them, or a dict by the name of each row.
            Configs share a row if they have the same name, or the same file name apart from their
            dataset, and are tested on different datasets.
        seeds: One run is made with each.
        data_root: The dataset's folder. `{dataset}` in it stands for each config's benchmark.
        work_dir: The runs' folder. With several configs, each gets a subfolder.
        time_limit: A time budget for all the runs together. Each gets an equal share.
        metrics: The table's columns.
        report: A folder for `table.{tex,md,csv}`; by default the runs' folder.

    Returns:
        A `Reproduction` for one config, or an `Ablation` for a list or a dict.
    """
    if not (seeds and all(0 <= seed < 2**32 for seed in seeds)):
        raise UserError("A seed must be a number from 0 to 2 ** 32 - 1.", "seeds")
    seeds = list(dict.fromkeys(seeds))
    plan, deadline = read_length(steps, time_limit)
    configs = [config] if isinstance(config, str | Path) else config
    recipes = _read_recipes(configs, cfg_options, work_dir, data_root, bands, amp)
    row_names = _name_rows(recipes)
    prefix, setting = _common_setting(recipes)
    columns = parse_column_names(metrics, METRICS) if setting else list(metrics)
    runs_folder = (work_dir or "work_dirs/ablation") if len(recipes) > 1 else recipes[0].folder
    table_folder = Path(os.path.expanduser(report or runs_folder))
    stems = ["table", "published"] if prefix and any(one.paper for one in recipes) else ["table"]
    names = [f"{stem}.{suffix}" for stem in stems for suffix in ("md", "tex", "csv")]
    check_files(table_folder, _TABLE_KEY, names)

    changes = [f"{key}={value}" for key, value in (cfg_options or {}).items()]
    if amp:
        changes.append("mixed precision")
    results = {
        recipe.folder: Reproduction(str(recipe.config), recipe.paper, {}, changes)
        for recipe in recipes
    }
    run_args: dict[str, Any] = dict(bands=bands, launcher="none", verbose=verbose)
    budget = _TimeBudget(deadline, len(recipes) * len(seeds))
    step_counts = []
    with ExitStack() as locks:
        for recipe in recipes:  # claim every folder now, so that none is refused days later
            run_folder = RunFolder(recipe.folder)
            run_folder.lock()
            locks.callback(run_folder.release)
            length = "timed" if deadline else str(plan or "")
            _record_settings(run_folder.path, recipe.digest + length)
        for recipe, seed in product(recipes, seeds):
            overrides = {"env_cfg.allow_tf32": False, "randomness.seed": seed}
            run_args["cfg_options"] = {**(cfg_options or {}), **overrides}
            run_args["data_root"] = recipe.data_root
            train_args = dict(amp=amp, compile=compile, steps=steps, time_limit=budget.next_run())
            checkpoint = _train(recipe, seed, run_args | train_args)
            with budget.timing_test():
                results[recipe.folder].seeds[seed] = _test(recipe, checkpoint, run_args)
            if plan or deadline:
                step_counts.append(_scaled_step_count(checkpoint))
    if counts := sorted(set(filter(None, step_counts))):
        span = f"{counts[0]} to {counts[-1]}" if len(counts) > 1 else counts[0]
        changes.append(f"a schedule fitted to {span} steps")

    variants, by_name = [], {}
    given_names = [recipe.name or recipe.config.stem for recipe in recipes]
    for recipe, name, row_name in zip(recipes, given_names, row_names, strict=True):
        result = results[recipe.folder]
        by_name[f"{name} ({recipe.dataset})" if given_names.count(name) > 1 else name] = result
        paper = recipe.paper if prefix else {}  # comparable only in the paper's own setting
        runs = _values_by_metric(result.seeds, prefix)
        variants.append(Variant(row_name, recipe.dataset, runs, paper))
    sections = ablation_tables(variants, columns, seeds, setting, changes)
    files = {name: content for one in sections for name, content in section_files(one).items()}
    write_files(table_folder, _TABLE_KEY, files)
    if isinstance(config, str | Path):
        return results[recipes[0].folder]
    table, *published = (section.tables[0] for section in sections)
    return Ablation(by_name, table, table_folder, *published)


def _read_recipes(
    configs: NamedPaths,
    cfg_options: Mapping[str, Any] | None,
    work_dir: str | Path | None,
    data_root: str | Path | None,
    bands: Sequence[int] | None,
    amp: bool,
) -> list[_Recipe]:
    """Read and check every config before any is trained."""
    pairs = parse_named_paths(configs, os.path.isfile)
    if not pairs:
        raise UserError("There is no config to train. Give at least one.")
    recipes: list[_Recipe] = []
    mask_folders_by_dataset: dict[str, list[Path]] = {}
    for name, config in pairs:
        config_dir = Path(work_dir, config.stem) if work_dir and len(pairs) > 1 else work_dir
        cfg = read_run_config(config, cfg_options, config_dir, "reproduce", launcher="none")
        root = _fill_data_root(data_root, cfg, config)
        point_at_data(cfg, root, None, None, bands)
        folder = Path(os.path.abspath(cfg.pop("work_dir")))
        if missing := [key for key in ("train_dataloader", "test_dataloader") if not cfg.get(key)]:
            raise UserError(f"{config} has no {missing[0]}.")
        # `compile` is not in the digest: it changes no result, so a run may resume without it.
        digest = digest_of_bytes(repr([cfg.to_dict(), amp]).encode())
        dataset, mask_folders = _describe_test_set(cfg)
        if mask_folders_by_dataset.setdefault(dataset, mask_folders) != mask_folders:
            dataset = " + ".join(map(str, mask_folders))  # do not rank different data together
        paper, settings = published_metrics(cfg.filename), _read_settings(cfg)
        recipe = _Recipe(name, config, root, paper, folder, digest, dataset, settings)
        check_printable(name or config.stem, config)
        _check_distinct(recipe, recipes)
        recipes.append(recipe)
    return recipes


def _check_distinct(recipe: _Recipe, others: Sequence[_Recipe]) -> None:
    """Refuse a config that shares its folder with another, or both its name and its dataset."""
    for other in others:
        both = f"{other.config} and {recipe.config}"
        if other.folder == recipe.folder:
            raise UserError(
                f"{both} would both train in {recipe.folder}. Give them different file names, "
                "and a folder for all the runs.",
                "work_dir",
            )
        name = recipe.name or recipe.config.stem
        if (other.name or other.config.stem, other.dataset) == (name, recipe.dataset):
            raise UserError(
                f"{both} are both named {name!r} and tested on {recipe.dataset}. Give each its own "
                f"name, as NAME=CONFIG, or its own data, with {PLACEHOLDER} in the data's folder."
            )


def _name_rows(recipes: Sequence[_Recipe]) -> list[str]:
    """Name each config's row. Unnamed configs that differ only in their dataset share one."""
    names = [recipe.name or recipe.config.stem for recipe in recipes]
    methods = [recipe.name or _without_dataset(recipe) for recipe in recipes]
    for index, method in enumerate(methods):
        datasets = [one.dataset for one, m in zip(recipes, methods, strict=True) if m == method]
        if len(set(datasets)) == len(datasets) > 1:
            names[index] = method
    return names


def _without_dataset(recipe: _Recipe) -> str:
    """Return a config's file name without its dataset: `net` for `net_orsi4199.py`."""
    dataset = "[_-]?".join(re.findall(r"[^\W_]+", recipe.dataset))
    pattern = rf"[_-]{dataset}(?=[_-]|$)|^{dataset}[_-]"
    return re.sub(pattern, "", recipe.config.stem, flags=re.IGNORECASE)


def _benchmark_of(dataset: Mapping[str, Any]) -> str | None:
    return match_benchmark(str(dataset.get("type")).removesuffix("Dataset"))


def _fill_data_root(data_root: str | Path | None, cfg: Config, config: Path) -> str | Path | None:
    """Replace `{dataset}` in the data's folder with the benchmark that the config is tested on."""
    if PLACEHOLDER not in str(data_root) or not data_root or not cfg.get("test_dataloader"):
        return data_root
    benchmark = _benchmark_of(next(leaf_datasets(cfg.test_dataloader.dataset)))
    if not benchmark:
        message = f"{config} names no benchmark for {PLACEHOLDER}. Set data_root in the config."
        raise UserError(message, "data_root")
    return fill_placeholder(data_root, benchmark)


def _describe_test_set(cfg: Config) -> tuple[str, list[Path]]:
    """Return the test set's name, and its mask folders, which tell it from others of that name."""
    names, folders = [], []
    for dataset in leaf_datasets(cfg.test_dataloader.dataset):
        benchmark = _benchmark_of(dataset)
        root = Path(dataset.get("data_root") or (f"data/{benchmark}" if benchmark else "."))
        folder = root / (dataset.get("data_prefix") or {}).get("seg_map_path", "")
        folders.append(Path(os.path.abspath(folder.expanduser())))
        name, split = default_dataset_name(folders[-1]), dataset.get("split", "test")
        names.append(name if split == "test" else f"{name} {split}")
    return " + ".join(names), folders


def _read_settings(cfg: Config) -> dict[str, Setting]:
    """Return the settings of the config's `SODMetric`, by the prefix of their metrics."""
    evaluators = cfg.get("test_evaluator") or []
    for metric in evaluators if isinstance(evaluators, list | tuple) else [evaluators]:
        if metric.get("type") == "SODMetric" and not metric.get("prefix"):
            main = Setting(**{key: metric[key] for key in Setting._fields if key in metric})
            settings = {"": main}
            paper = (metric.get("also") or {}).get(_PAPER_PREFIX.removesuffix("/"))
            if paper is not None:
                settings[_PAPER_PREFIX] = main._replace(**paper)
            return settings
    return {}


def _common_setting(recipes: Sequence[_Recipe]) -> tuple[str, Setting | None]:
    """Return the metrics' prefix and the setting that all configs share, preferring the paper's."""
    if not any(recipe.settings for recipe in recipes):
        return "", None
    for prefix in _PAPER_PREFIX, "":
        settings = {recipe.settings.get(prefix) for recipe in recipes}
        if len(settings) == 1 and None not in settings:
            return prefix, settings.pop()
    examples = {str(one.settings.get("", "another evaluator")): one.config for one in recipes}
    listed = "; ".join(f"{config}, {setting}" for setting, config in examples.items())
    raise UserError(
        f"The configs are scored in different ways, so they cannot share a table: {listed}. "
        "Give them the same test_evaluator."
    )


def _record_settings(folder: Path, digest: str) -> None:
    """Store the digest of a folder's settings, and refuse a folder whose runs had others.

    Otherwise a full run would resume from the checkpoints of a short trial.
    """
    record = folder / ".recipe"
    has_same_settings = record.exists() and record.read_text() == digest
    if any(folder.glob("seed_*/*.pth")) and not has_same_settings:
        raise UserError(f"{folder} holds runs with other settings. Choose another.", "work_dir")
    with atomic_write(record) as file:
        file.write(digest.encode())


class _TimeBudget:
    """Gives each run an equal share of the remaining time, minus the time for its test."""

    def __init__(self, deadline: float | None, runs: int) -> None:
        self._deadline, self._runs_left = deadline, runs
        self._test_seconds: float | None = None

    def next_run(self) -> float | None:
        """Return the seconds that the next run may train for, or None without a deadline."""
        if self._deadline is None:
            return None
        share = (self._deadline - monotonic()) / self._runs_left
        self._runs_left -= 1
        estimate = min(_FIRST_TEST_SHARE * share, _MAX_FIRST_TEST_SECONDS)
        return max(share - (self._test_seconds or estimate), MIN_SECONDS)

    @contextmanager
    def timing_test(self) -> Iterator[None]:
        """Measure a test, to keep as much time for the next one."""
        started = monotonic()
        yield
        self._test_seconds = monotonic() - started


def _train(recipe: _Recipe, seed: int, arguments: Mapping[str, Any]) -> Path:
    """Train or resume one run, and return its last checkpoint. No best one is selected."""
    folder = RunFolder(recipe.folder / f"seed_{seed}")
    train(recipe.config, work_dir=folder.path, resume=bool(folder.checkpoints()), **arguments)
    if not folder.checkpoints():
        raise UserError(f"{recipe.config} saves no checkpoint, so there is nothing to test.")
    return folder.checkpoints()[-1]


def _test(recipe: _Recipe, checkpoint: Path, arguments: Mapping[str, Any]) -> dict[str, float]:
    """Test a checkpoint in float32, so that rounding does not affect the comparison."""
    work_dir, scores = checkpoint.with_name("test"), checkpoint.with_name("scores.json")
    return test(recipe.config, checkpoint, work_dir=work_dir, json=scores, **arguments)


def _scaled_step_count(checkpoint: Path) -> int | None:
    """Return the number of steps that a run's schedule was scaled to, or None if it was not."""
    meta = read_checkpoint(checkpoint)["meta"]
    return meta["iter"] if STEPS_KEY in meta else None


def _values_by_metric(
    seeds: Mapping[int, Mapping[str, float]], prefix: str
) -> dict[str, list[float]]:
    """Return each seed's value of our metrics with `prefix`, or of all of another evaluator's."""
    runs = list(seeds.values())
    names = [name for name in METRICS if prefix + name in runs[0]] or list(runs[0])
    return {name: [run[prefix + name] for run in runs] for name in names}
