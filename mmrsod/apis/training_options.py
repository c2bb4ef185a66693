"""Applies `train`'s options for precision, teachers and unlabelled images to a config."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from mmengine.config import Config
from mmengine.device import get_device
from mmseg.registry import DATASETS

from mmrsod.backends.devices import cpu_has_bfloat16
from mmrsod.engine.safeguards import drop_empty_validation, leaf_datasets
from mmrsod.engine.wrappers import mixed_precision_wrapper
from mmrsod.imaging.folders import find_images
from mmrsod.utils.errors import UserError


def choose_precision(cfg: Config, amp: bool) -> None:
    """Set the config's optimiser wrapper from `amp` and from what the device supports.

    A config's own bfloat16 is replaced where it would be emulated, which is many times slower.
    """
    device = get_device()
    wrapper = (cfg.get("optim_wrapper") or {}).get("type", "OptimWrapper")
    if amp and wrapper not in ("OptimWrapper", "AmpOptimWrapper", "BFloat16OptimWrapper"):
        raise UserError(f"This config's {wrapper} cannot use mixed precision.", "amp")
    if amp and wrapper == "OptimWrapper":
        cfg.optim_wrapper.type = mixed_precision_wrapper(device)
    elif wrapper == "BFloat16OptimWrapper":
        if device == "cuda" and not torch.cuda.is_bf16_supported(including_emulation=False):
            cfg.optim_wrapper.type = "AmpOptimWrapper"
        elif device == "cpu" and not (amp or cpu_has_bfloat16()):
            cfg.optim_wrapper.type = "OptimWrapper"


def add_teachers(cfg: Config, teachers: Sequence[str | Path], on_crops: bool) -> None:
    """Turn on distillation from these model files. Crops are not resized for a teacher."""
    hook = _hook_settings(cfg, "distillation")
    names = [teachers] if isinstance(teachers, str | Path) else teachers
    hook["teachers"] = [str(name) for name in names]
    hook.setdefault("at_own_size", not on_crops)


def add_unlabelled(cfg: Config, dataset: dict[str, Any]) -> None:
    """Turn on semi-supervised training on the unlabelled dataset with this config."""
    _hook_settings(cfg, "unlabelled")["dataset"] = dataset


def whole_unlabelled_images(cfg: Config, images: str | Path) -> dict[str, Any]:
    """Return the config of an `UnlabelledDataset` of `images`, with the training pipeline."""
    drop_empty_validation(cfg)  # or images would be left out for a validation that never runs
    training = next(leaf_datasets(cfg.train_dataloader.dataset))
    if not any("Pack" in str(transform["type"]) for transform in training.get("pipeline", ())):
        raise UserError(
            "Unlabelled images take the pipeline of the dataset that reads the files, and this "
            "config packs its samples in a dataset around that one. Give it one whole pipeline.",
            "unlabelled",
        )
    tests = list(leaf_datasets(cfg.test_dataloader.dataset)) if cfg.get("test_dataloader") else []
    validation = [cfg.val_dataloader.dataset] if cfg.get("val_dataloader") else []
    validation += [test for test in tests if test.get("split") == "val" and test not in validation]
    # With `images` and `masks`, the test loader too points at the training images.
    test_folders = {_image_folder(test) for test in tests if test.get("split") != "val"}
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
    """Return a dataset's folder of images, or None if it has none, as when a split is missing."""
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


def _hook_settings(cfg: Config, name: str) -> Any:
    """Return a default hook's settings, empty at first. `add_safeguards` adds the hook's type."""
    hooks = cfg.setdefault("default_hooks", {})
    hooks[name] = hooks.get(name) or {}
    return hooks[name]
