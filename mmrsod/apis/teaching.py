"""Adds teachers and unlabelled images to a training config."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mmengine.config import Config
from mmseg.registry import DATASETS

from mmrsod.apis.runs import leaf_datasets
from mmrsod.utils.errors import UserError


def add_teachers(cfg: Config, teachers: Sequence[str | Path], on_crops: bool) -> None:
    hook = _hook(cfg, "distillation", "DistillationHook")
    names = [teachers] if isinstance(teachers, str | Path) else teachers
    hook["teachers"] = [str(name) for name in names]
    hook.setdefault("at_own_size", not on_crops)


def add_unlabelled(cfg: Config, dataset: dict[str, Any]) -> None:
    _hook(cfg, "unlabelled", "MeanTeacherHook")["dataset"] = dataset


def whole_unlabelled_images(cfg: Config, images: str | Path) -> dict[str, Any]:
    """The dataset that views them as the config's training images are viewed."""
    training = next(leaf_datasets(cfg.train_dataloader.dataset))
    tests = leaf_datasets(cfg.test_dataloader.dataset) if cfg.get("test_dataloader") else ()
    return dict(
        type="UnlabelledDataset",
        images=str(Path(images).expanduser()),
        pipeline=training.pipeline,
        bands=training.get("bands"),
        validation=cfg.val_dataloader.dataset if cfg.get("val_dataloader") else None,
        test_images=list(filter(None, map(_test_split_images, tests))),
    )


def _test_split_images(dataset: Any) -> str | None:
    """Two folders of the user's have no test split, and a dataset may be at hand without its."""
    if dataset.get("split") != "test" or dataset.get("data_prefix"):
        return None
    try:
        return str(DATASETS.build(dict(dataset, pipeline=[], lazy_init=True)).image_dir)
    except UserError:
        return None


def _hook(cfg: Config, name: str, kind: str) -> Any:
    hooks = cfg.setdefault("default_hooks", {})
    hooks[name] = {"type": kind, **(hooks.get(name) or {})}
    return hooks[name]
