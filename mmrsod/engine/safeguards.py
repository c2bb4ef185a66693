"""Completes a config before it runs, and refuses settings that would fail deep in a library."""

from mmengine.config import Config
from mmengine.device import get_device

from mmrsod.utils.errors import UserError

_HOOKS = dict(
    guard="SODGuardHook",
    pretrained="PretrainedCheckHook",
    state_dict="StateDictHook",
    ignored_labels="IgnoredLabelsHook",
    loader="TrainLoaderHook",
    sync_bn="SyncBNActivationHook",
)
_TEACHING_HOOKS = dict(distillation="DistillationHook", unlabelled="MeanTeacherHook")


def add_safeguards(cfg: Config, training: bool) -> None:
    _add_runtime(cfg)
    _complete_teaching(cfg, training)
    _check_mixed_precision(cfg, "val_cfg" if training else "test_cfg")
    if training:
        _complete_padding(cfg)


def _add_runtime(cfg: Config) -> None:
    """A config built on mmseg's own runtime gets what `_base_/default_runtime.py` has."""
    cfg.setdefault("default_scope", "mmseg")
    hooks = cfg.setdefault("default_hooks", {})
    for name, kind in _HOOKS.items():
        hooks.setdefault(name, dict(type=kind))
    if (hooks.get("checkpoint") or {}).get("type", "CheckpointHook") == "CheckpointHook":
        hooks["checkpoint"] = dict(hooks.get("checkpoint") or {}, type="SODCheckpointHook")
    unused = cfg.get("find_unused_parameters", False)
    wrapper = cfg.setdefault("model_wrapper_cfg", dict(type="AnyDeviceDDP"))
    if unused:  # mmengine ignores this setting once a wrapper is named
        wrapper["find_unused_parameters"] = True


def _complete_teaching(cfg: Config, training: bool) -> None:
    """An option may set one of their arguments alone, and a test may get the run's options."""
    for name, kind in _TEACHING_HOOKS.items():
        if (settings := cfg.default_hooks.pop(name, None)) and training:
            cfg.default_hooks[name] = {"type": kind, **settings}


def _check_mixed_precision(cfg: Config, loop: str) -> None:
    if (cfg.get(loop) or {}).get("fp16") and get_device() == "mps":
        raise UserError(
            "mmengine cannot score in mixed precision on Apple's mps. Test in float32, and "
            f"leave out {loop}.fp16.",
            "amp",
        )


def _complete_padding(cfg: Config) -> None:
    """mmseg's model bases leave it to each config to say how a training batch is padded."""
    settings = cfg.model.get("data_preprocessor") or cfg.get("data_preprocessor") or {}
    if settings.get("type") not in ("SegDataPreProcessor", "mmseg.SegDataPreProcessor"):
        return
    if settings.get("size") is None:
        settings["size_divisor"] = settings.get("size_divisor") or 1  # to the batch's largest
    elif settings.get("size_divisor") is not None:
        raise UserError(
            "model.data_preprocessor has both size and size_divisor. Set one of them to None."
        )
