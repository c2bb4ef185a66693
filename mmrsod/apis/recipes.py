"""Reads and checks every config of `reproduce`, before any is trained."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from mmengine.config import Config

from mmrsod.apis.runs import leaf_datasets, point_at_data, read_run_config
from mmrsod.imaging.layouts import benchmark_named
from mmrsod.scoring.named_paths import NamedPaths, dataset_name
from mmrsod.scoring.protocols import Setting
from mmrsod.utils.digests import digest_of_bytes
from mmrsod.utils.errors import UserError

PAPERS_SETTING = "paper/"  # before the names of the metrics that are scored as in a config's paper


class Recipe(NamedTuple):
    name: str
    config: str | Path  # as it was given
    file: str
    folder: Path
    digest: str
    dataset: str
    settings: dict[str, Setting]  # by the prefix of their metrics; none for another evaluator


def read_recipes(
    configs: NamedPaths,
    cfg_options: Mapping[str, Any] | None,
    work_dir: str | Path | None,
    data_root: str | Path | None,
    bands: Sequence[int] | None,
    amp: bool,
) -> list[Recipe]:
    given = list(configs.items()) if isinstance(configs, Mapping) else list(map(_split, configs))
    if not given:
        raise UserError("There is no config to train. Give at least one.")
    recipes: list[Recipe] = []
    test_sets: dict[str, list[Path]] = {}
    for name, config in given:
        own_dir = Path(work_dir, Path(config).stem) if work_dir and given[1:] else work_dir
        cfg = read_run_config(config, cfg_options, own_dir, "reproduce", launcher="none")
        point_at_data(cfg, data_root, None, None, bands)
        folder = Path(os.path.abspath(cfg.pop("work_dir")))
        if missing := [key for key in ("train_dataloader", "test_dataloader") if not cfg.get(key)]:
            raise UserError(f"{config} has no {missing[0]}.")
        # Compiling changes no result, so a run may go on without it.
        digest = digest_of_bytes(repr([cfg.to_dict(), amp]).encode())
        dataset, places = _test_set(cfg)
        if test_sets.setdefault(dataset, places) != places:  # or they would be ranked together
            dataset = " + ".join(map(str, places))
        name = name or Path(config).stem
        recipe = Recipe(name, config, cfg.filename, folder, digest, dataset, _settings(cfg))
        _check_stands_apart(recipe, recipes)
        recipes.append(recipe)
    return recipes


def _split(argument: str | Path) -> tuple[str, str | Path]:
    """`[NAME=]CONFIG`, where both may hold `=`."""
    text = str(argument)
    cuts = [index for index, character in enumerate(text) if character == "="]
    if not cuts or os.path.isfile(text):
        return "", argument
    cut = next((i for i in cuts if os.path.isfile(os.path.expanduser(text[i + 1 :]))), cuts[-1])
    return text[:cut].strip(), text[cut + 1 :]


def _check_stands_apart(recipe: Recipe, others: Sequence[Recipe]) -> None:
    if not recipe.name.isprintable():
        raise UserError(f"The name {recipe.name!r} cannot be printed. Give NAME={recipe.config}.")
    for other in others:
        both = f"{other.config} and {recipe.config}"
        if other.folder == recipe.folder:
            raise UserError(
                f"{both} would both train in {recipe.folder}. Give them different file names, "
                "and a folder for all the runs.",
                "work_dir",
            )
        if other.name == recipe.name:
            raise UserError(f"{both} are both named {recipe.name!r}. Give each as NAME=CONFIG.")


def _test_set(cfg: Config) -> tuple[str, list[Path]]:
    """Its name, and the folders that tell it from another of that name."""
    names, places = [], []
    for dataset in leaf_datasets(cfg.test_dataloader.dataset):
        benchmark = benchmark_named(str(dataset.get("type")).removesuffix("Dataset"))
        root = Path(dataset.get("data_root") or (f"data/{benchmark}" if benchmark else "."))
        place = root / (dataset.get("data_prefix") or {}).get("seg_map_path", "")
        places.append(Path(os.path.abspath(place.expanduser())))
        split = dataset.get("split", "test")
        names.append(dataset_name(places[-1]) + ("" if split == "test" else f" {split}"))
    return " + ".join(names), places


def _settings(cfg: Config) -> dict[str, Setting]:
    evaluators = cfg.get("test_evaluator") or []
    for metric in evaluators if isinstance(evaluators, list | tuple) else [evaluators]:
        if metric.get("type") == "SODMetric" and not metric.get("prefix"):
            own = Setting(**{key: metric[key] for key in Setting._fields if key in metric})
            also = (metric.get("also") or {}).get(PAPERS_SETTING.removesuffix("/"))
            return {"": own} | ({} if also is None else {PAPERS_SETTING: own._replace(**also)})
    return {}


def common_setting(recipes: Sequence[Recipe]) -> tuple[str, Setting | None]:
    """The one in which all are scored, their paper's if they share it, and its metrics' prefix."""
    if not any(recipe.settings for recipe in recipes):
        return "", None
    for prefix in PAPERS_SETTING, "":
        settings = {recipe.settings.get(prefix) for recipe in recipes}
        if len(settings) == 1 and None not in settings:
            return prefix, settings.pop()
    ways = {str(one.settings.get("", "another evaluator")): one.config for one in recipes}
    raise UserError(
        "The configs are scored in different ways, so they cannot share a table: "
        + "; ".join(f"{config}, {way}" for way, config in ways.items())
        + ". Give them the same test_evaluator."
    )
