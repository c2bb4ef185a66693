"""Gives a config built on mmseg's own runtime what `_base_/default_runtime.py` has."""

from mmengine.config import Config

_HOOKS = dict(
    guard="SODGuardHook",
    pretrained="PretrainedCheckHook",
    state_dict="StateDictHook",
)


def add_safeguards(cfg: Config) -> None:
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
