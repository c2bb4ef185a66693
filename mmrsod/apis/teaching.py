"""Adds teachers and unlabelled images to a training config."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mmengine.config import Config
from mmseg.registry import DATASETS

from mmrsod.engine.safeguards import drop_empty_validation, leaf_datasets
from mmrsod.imaging.pairing import find_images
from mmrsod.utils.errors import UserError


def add_teachers(cfg: Config, teachers: Sequence[str | Path], on_crops: bool) -> None:
    hook = _hook(cfg, "distillation")
    names = [teachers] if isinstance(teachers, str | Path) else teachers
    hook["teachers"] = [str(name) for name in names]
    hook.setdefault("at_own_size", not on_crops)


def add_unlabelled(cfg: Config, dataset: dict[str, Any]) -> None:
    _hook(cfg, "unlabelled")["dataset"] = dataset


def whole_unlabelled_images(cfg: Config, images: str | Path) -> dict[str, Any]:
    """The dataset that views them as the config's training images are viewed."""
    drop_empty_validation(cfg)  # or images would be left out for a validation that never runs
    training = next(leaf_datasets(cfg.train_dataloader.dataset))
    if not any("Pack" in str(step["type"]) for step in training.get("pipeline", ())):
        raise UserError(
            "Unlabelled images take the pipeline of the dataset that reads the files, and this "
            "config packs its samples in a dataset around that one. Give it one whole pipeline.",
            "unlabelled",
        )
    tests = list(leaf_datasets(cfg.test_dataloader.dataset)) if cfg.get("test_dataloader") else []
    validation = [cfg.val_dataloader.dataset] if cfg.get("val_dataloader") else []
    validation += [one for one in tests if one.get("split") == "val" and one not in validation]
    # With two folders of the user's, the test loader too points at the training images.
    test_folders = {_image_folder(one) for one in tests if one.get("split") != "val"}
    test_folders -= {_image_folder(training)}
    return dict(
        type="UnlabelledDataset",
        images=str(Path(images).expanduser()),
        pipeline=training.pipeline,
        bands=training.get("bands"),
        validation=validation,
        test_images=sorted(str(folder) for folder in test_folders if folder),
    )


def _image_folder(dataset: Any) -> Path | None:
    """None if it has no images, as when a dataset is at hand without its test split."""
    root = Path(dataset.get("data_root") or ".").expanduser()
    prefix = (dataset.get("data_prefix") or {}).get("img_path")
    if not (prefix or dataset.get("split")):
        return None
    settings: dict[str, Any] = dict(dataset, pipeline=[], lazy_init=True)
    settings.pop("in_memory", None)
    try:
        folder = root / prefix if prefix else DATASETS.build(settings).image_dir
        find_images(folder)
    except UserError:
        return None
    return folder.resolve()


def _hook(cfg: Config, name: str) -> Any:
    """Its settings. They get their type as the runner is opened."""
    hooks = cfg.setdefault("default_hooks", {})
    hooks[name] = hooks.get(name) or {}
    return hooks[name]
