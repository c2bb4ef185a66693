"""Completes a config before it runs, and refuses settings that would fail deep in a library."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mmengine.config import Config
from mmengine.device import get_device

from mmrsod.shipped_configs import suggest_configs
from mmrsod.utils.errors import UserError

_DEFAULT_HOOKS = dict(
    guard="SODGuardHook",
    pretrained="PretrainedCheckHook",
    state_dict="StateDictHook",
    ignored_labels="IgnoredLabelsHook",
    loader="TrainLoaderHook",
    sync_bn="SyncBNActivationHook",
)
_TEACHER_HOOKS = dict(distillation="DistillationHook", unlabelled="MeanTeacherHook")


def add_safeguards(cfg: Config, training: bool) -> None:
    """Add mmrsod's hooks and defaults to a config, in place, before its runner is built."""
    _add_runtime(cfg, training)
    _complete_teacher_hooks(cfg, training)
    _check_mixed_precision(cfg, "val_cfg" if training else "test_cfg")
    if training:
        _complete_padding(cfg)
        drop_empty_validation(cfg)


def check_is_runnable(cfg: Config) -> None:
    """Refuse a config that can neither train nor test, such as one of the bases."""
    if not (cfg.get("train_dataloader") or cfg.get("test_dataloader")):
        is_base = "_base_" in Path(cfg.filename or "").parts
        hint = f" {suggest_configs(Path(cfg.filename).stem)}" if is_base else ""
        raise UserError(
            f"{cfg.filename} has no train_dataloader or test_dataloader. Give a whole config, "
            f"with a model, its data and a schedule.{hint}"
        )


def drop_empty_validation(cfg: Config) -> None:
    """Turn validation off if the training or the validation dataset has `val_fraction=0`."""
    if not cfg.get("val_dataloader"):
        return
    validation = list(leaf_datasets(cfg.val_dataloader.dataset))
    training = list(leaf_datasets(cfg.train_dataloader.dataset))
    same_folders = []
    for dataset in validation:
        others = [other for other in training if _folders(other) == _folders(dataset)]
        is_empty = any(side.get("val_fraction") == 0 for side in (dataset, *others))
        if dataset.get("split") != "val" or not is_empty:
            return
        same_folders += others
    for dataset in same_folders:
        dataset.val_fraction = 0
    cfg.val_dataloader = cfg.val_evaluator = cfg.val_cfg = None


def leaf_datasets(dataset: Any) -> Iterator[Any]:
    """Yield the settings of the datasets that read files, inside any that repeat or join them."""
    inner = dataset.get("datasets") or ([dataset.dataset] if "dataset" in dataset else [])
    if not inner:
        yield dataset
    for part in inner:
        yield from leaf_datasets(part)


def _folders(dataset: Any) -> tuple[object, object]:
    """Return what two datasets have in common if they are splits of the same folders."""
    return dataset.get("data_root") or dataset.get("type"), dataset.get("data_prefix")


def _add_runtime(cfg: Config, training: bool) -> None:
    """Give a config that is built on mmseg's own runtime what `_base_/default_runtime.py` has."""
    cfg.setdefault("default_scope", "mmseg")
    hooks = cfg.setdefault("default_hooks", {})
    for name, hook_type in _DEFAULT_HOOKS.items():
        if hooks.setdefault(name, dict(type=hook_type)) is None:
            del hooks[name]  # mmengine takes None only for its own default hooks
    if (hooks.get("checkpoint") or {}).get("type", "CheckpointHook") == "CheckpointHook":
        settings = hooks.get("checkpoint") if training else None  # a test saves nothing
        hooks["checkpoint"] = dict(settings or {}, type="SODCheckpointHook")
    wrapper = cfg.setdefault("model_wrapper_cfg", dict(type="AnyDeviceDDP"))
    if cfg.get("find_unused_parameters"):  # mmengine ignores this setting once a wrapper is named
        wrapper["find_unused_parameters"] = True


def _complete_teacher_hooks(cfg: Config, training: bool) -> None:
    """Give the teachers' hooks their types for training, and remove them for a test.

    An override may set just one of their arguments, and a test may be given the run's overrides.
    """
    for name, hook_type in _TEACHER_HOOKS.items():
        if (settings := cfg.default_hooks.pop(name, None)) and training:
            cfg.default_hooks[name] = {"type": hook_type, **settings}


def _check_mixed_precision(cfg: Config, loop: str) -> None:
    if (cfg.get(loop) or {}).get("fp16") and get_device() == "mps":
        raise UserError(
            "mmengine cannot score in mixed precision on Apple's mps. Test in float32, and "
            f"leave out {loop}.fp16.",
            "amp",
        )


def _complete_padding(cfg: Config) -> None:
    """Give the data preprocessor a `size_divisor` if it has no `size`, as in mmseg's bases."""
    settings = cfg.model.get("data_preprocessor") or cfg.get("data_preprocessor") or {}
    if settings.get("type") not in ("SegDataPreProcessor", "mmseg.SegDataPreProcessor"):
        return
    if settings.get("size") is None:
        settings["size_divisor"] = settings.get("size_divisor") or 1  # pads to the largest image
    elif settings.get("size_divisor") is not None:
        raise UserError(
            "model.data_preprocessor has both size and size_divisor. Set one of them to None."
        )
