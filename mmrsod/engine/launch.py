"""Builds a config's runner with mmrsod's safeguards in place, and cleans up after it."""

import errno
import logging
import shutil
import time
import uuid
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import torch
from mmengine.config import Config
from mmengine.device import get_device
from mmengine.dist import init_dist, is_distributed
from mmengine.hooks import LoggerHook
from mmengine.logging import MMLogger
from mmengine.runner import Runner
from mmseg.registry import RUNNERS

from mmrsod.engine.hooks.checkpoint_hook import SODCheckpointHook
from mmrsod.engine.hooks.progress_hook import ProgressHook
from mmrsod.engine.main_process import on_main_process
from mmrsod.engine.run_folder import RunFolder
from mmrsod.engine.runner import QuietTestRunner, QuietTrainRunner, SODRunner
from mmrsod.engine.safeguards import add_safeguards
from mmrsod.engine.work_dirs import lock_work_dir
from mmrsod.utils.errors import UserError
from mmrsod.utils.memory import keep_freed_memory


@contextmanager
def open_runner(
    cfg: Config, training: bool = False, numbered: bool = False, verbose: bool = False
) -> Iterator[Runner]:
    """The config's models, datasets and metrics must be registered already.

    Args:
        training: Lock the work folder before the runner writes anything there.
        numbered: If the folder holds another run, take the next free `FOLDER_N`.
        verbose: Print the whole log, and the libraries' warnings, in place of a progress bar.
    """
    keep_freed_memory()
    add_safeguards(cfg, training)
    with ExitStack() as stack:
        stack.enter_context(_process_group(cfg))
        stack.enter_context(_explaining_full_disk(cfg))
        if not cfg.get("env_cfg", {}).get("allow_tf32", True):
            stack.enter_context(_without_tf32())
        folder: RunFolder | None = None  # only the main process holds the lock

        def lock() -> str:
            nonlocal folder
            folder = lock_work_dir(cfg, numbered)
            stack.callback(folder.release)
            return str(folder.path)

        if training:
            cfg.work_dir = on_main_process(lock)
        earlier = {path.name for path in Path(cfg.work_dir).glob("*")}
        caught = stack.enter_context(warnings.catch_warnings(record=not verbose))
        runner = _build_runner(cfg, training, verbose)
        stack.callback(_close_log, runner, [] if caught is None else caught)
        if runner.rank == 0 and not verbose:
            runner.register_hook(ProgressHook(stack))
        if runner.rank > 0 and not training:  # each rank's would write the same JSON file at once
            runner.hooks[:] = [hook for hook in runner.hooks if not isinstance(hook, LoggerHook)]
        for hook in runner.hooks:
            if isinstance(hook, SODCheckpointHook):
                hook.locked_folder = folder
                stack.callback(hook.release_folder)  # mmengine tells no hook of a failure
        is_resuming = folder is not None and folder.holds_weights()
        try:
            yield runner
        except UserError:
            # A refused resume leaves the run's folder as it found it.
            has_trained = runner.message_hub.log_scalars
            if is_resuming and not has_trained and runner.timestamp not in earlier:
                shutil.rmtree(runner.log_dir, ignore_errors=True)
            raise


@contextmanager
def _process_group(cfg: Config) -> Iterator[None]:
    """Started before the runner would, so that the processes can agree on a folder."""
    launcher = cfg.get("launcher", "none")
    if launcher == "none" or is_distributed():
        yield
        return
    if launcher == "pytorch" and get_device() in ("cpu", "mps"):
        torch.distributed.init_process_group("gloo")  # mmengine's own start needs CUDA
    else:
        init_dist(launcher, **cfg.get("env_cfg", {}).get("dist_cfg", {}))
    try:
        yield
        # Not after a failure: under NCCL this waits for the other ranks, which wait for this one.
        torch.distributed.destroy_process_group()
    finally:
        # The model keeps Gloo's threads alive, and nothing waits for them, not even a barrier. One
        # that frees its last tensor while Python exits aborts the process.
        time.sleep(0.25)


@contextmanager
def _without_tf32() -> Iterator[None]:
    """By default cuDNN rounds a float32 convolution's inputs to 10 bits on recent GPUs."""
    cudnn, matmul = torch.backends.cudnn, torch.backends.cuda.matmul
    before = cudnn.allow_tf32, matmul.allow_tf32
    cudnn.allow_tf32 = matmul.allow_tf32 = False
    try:
        yield
    finally:
        cudnn.allow_tf32, matmul.allow_tf32 = before


@contextmanager
def _explaining_full_disk(cfg: Config) -> Iterator[None]:
    # Or `logging` prints a traceback for each line that the log file has no room for.
    before, logging.raiseExceptions = logging.raiseExceptions, False
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise UserError(
            f"{error.filename or cfg.work_dir} could not be written ({error.strerror}). Any "
            "checkpoints are intact. Make room on the disk, then resume or run this again."
        ) from error
    finally:
        logging.raiseExceptions = before


def _build_runner(cfg: Config, training: bool, verbose: bool) -> Runner:
    if "runner_type" in cfg:
        return RUNNERS.build(cfg)
    quiet = QuietTrainRunner if training else QuietTestRunner
    return (SODRunner if verbose else quiet).from_cfg(cfg)


def _close_log(runner: Runner, caught: list[warnings.WarningMessage]) -> None:
    for warning in caught:
        runner.logger.warning(f"{warning.category.__name__}: {warning.message}")
    # It stays the current logger, and what comes later is no part of this run.
    for handler in list(runner.logger.handlers):
        runner.logger.removeHandler(handler)
        handler.close()
    MMLogger.get_instance(uuid.uuid4().hex, log_level="WARNING")
