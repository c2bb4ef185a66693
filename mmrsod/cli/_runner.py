"""Runs a config on mmengine's stock runner, with mmrsod's safeguards in place."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from mmengine.config import Config
from mmengine.device import get_device
from mmengine.runner import Runner
from mmseg.registry import RUNNERS

import mmrsod.datasets
import mmrsod.engine
import mmrsod.evaluation
import mmrsod.models
from mmrsod.errors import UserError, first_line
from mmrsod.memory import keep_freed_memory


@contextmanager
def open_runner(cfg: Config) -> Iterator[Runner]:
    keep_freed_memory()
    _add_safeguards(cfg)
    if cfg.get("launcher") == "pytorch" and get_device() == "cpu":
        torch.distributed.init_process_group("gloo")  # mmengine's own start needs a GPU
    hooks = []
    try:
        runner = RUNNERS.build(cfg) if "runner_type" in cfg else Runner.from_cfg(cfg)
        hooks = runner.hooks
        yield runner
    except (KeyError, TypeError) as error:
        # An unknown type fails in the builder itself. Anything else deeper down is a bug.
        frames = [frame.name for frame in traceback.extract_tb(error.__traceback__)]
        unknown_argument = "build_from_cfg" in frames and "unexpected keyword" in str(error)
        if frames[-1] != "build_from_cfg" and not unknown_argument:
            raise
        raise UserError(f"{cfg.filename} cannot be built: {first_line(error)}") from error
    finally:
        for hook in hooks:
            if isinstance(hook, mmrsod.engine.SODCheckpointHook):
                hook.release_folder()  # mmengine tells no hook of a failure
        if torch.distributed.is_initialized():
            torch.distributed.destroy_process_group()


def _add_safeguards(cfg: Config) -> None:
    """A config built on mmseg's own runtime gets what `_base_/default_runtime.py` has."""
    cfg.setdefault("default_scope", "mmseg")
    hooks = cfg.setdefault("default_hooks", {})
    hooks.setdefault("guard", dict(type="SODGuardHook"))
    hooks.setdefault("pretrained", dict(type="PretrainedCheckHook"))
    hooks.setdefault("state_dict", dict(type="StateDictHook"))
    if (hooks.get("checkpoint") or {}).get("type", "CheckpointHook") == "CheckpointHook":
        hooks["checkpoint"] = dict(hooks.get("checkpoint") or {}, type="SODCheckpointHook")
    unused = cfg.get("find_unused_parameters", False)
    wrapper = cfg.setdefault("model_wrapper_cfg", dict(type="AnyDeviceDDP"))
    if unused:  # mmengine ignores this setting once a wrapper is named
        wrapper["find_unused_parameters"] = True
