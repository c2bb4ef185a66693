"""Starts the processes of a distributed run, and lets the main one decide for all."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import torch
from mmengine.config import Config
from mmengine.device import get_device
from mmengine.dist import broadcast_object_list, init_dist, is_distributed, is_main_process

from mmrsod.utils.errors import UserError

Result = TypeVar("Result")

_GLOO_SHUTDOWN_SECONDS = 0.25


def on_main_process(function: Callable[[], Result]) -> Result:
    """Call `function` on the main process, and return its result on every process.

    A `UserError` is raised on every process too, so that none is left waiting.
    """
    result: list[Any] = [None]
    if is_main_process():
        try:
            result = [function()]
        except UserError as error:
            result = [error]
    broadcast_object_list(result)
    if isinstance(result[0], UserError):
        raise result[0]
    return result[0]


@contextmanager
def process_group(cfg: Config) -> Iterator[None]:
    """Start the config's process group, if it has a launcher, and destroy it afterwards.

    The runner would start one itself, but the processes must first agree on a work folder.
    """
    launcher = cfg.get("launcher", "none")
    if launcher == "none" or is_distributed():
        yield
        return
    if launcher == "pytorch" and get_device() in ("cpu", "mps"):
        torch.distributed.init_process_group("gloo")  # mmengine's `init_dist` needs CUDA
    else:
        init_dist(launcher, **cfg.get("env_cfg", {}).get("dist_cfg", {}))
    try:
        yield
        # Not after a failure: under NCCL this waits for the other ranks, which wait for this one.
        torch.distributed.destroy_process_group()
    finally:
        # The model keeps Gloo's threads alive, and torch has no call that waits for them, not even
        # a barrier. A thread that frees its last tensor while Python exits aborts the process.
        time.sleep(_GLOO_SHUTDOWN_SECONDS)
