"""Builds a config's runner with mmrsod's safeguards in place, and cleans up after it."""

import copy
import errno
import inspect
import io
import logging
import shutil
import sys
import uuid
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from functools import wraps
from pathlib import Path
from typing import Any

import torch
from mmengine.config import Config
from mmengine.hooks import Hook, LoggerHook
from mmengine.logging import MMLogger
from mmengine.runner import Runner
from mmseg.registry import RUNNERS

from mmrsod.engine.distributed import on_main_process, process_group
from mmrsod.engine.hooks.checkpoint_hook import SODCheckpointHook
from mmrsod.engine.hooks.training import ProgressHook
from mmrsod.engine.run_folder import RunFolder, lock_work_dir
from mmrsod.engine.runner_internals import remove_hooks
from mmrsod.engine.safeguards import add_safeguards
from mmrsod.utils.errors import UserError, first_line
from mmrsod.utils.files import atomic_write
from mmrsod.utils.progress import escaping_stdout
from mmrsod.utils.run_log import keep_terminal_quiet
from mmrsod.utils.torch_threads import torch_threads_within_quota


@contextmanager
def open_runner(
    cfg: Config,
    training: bool = False,
    numbered: bool = False,
    verbose: bool = False,
    prepare: Callable[[Config], None] | None = None,
) -> Iterator[Runner]:
    """Build and yield the config's runner, then release its folder, log and process group.

    Args:
        cfg: A complete config, whose models, datasets and metrics are registered already.
        training: Lock the work folder before the runner writes anything there.
        numbered: If the folder holds another run, take the next free `FOLDER_N`.
        verbose: Print the whole log, and the libraries' warnings, in place of a progress bar.
        prepare: Completes the config once its work folder is chosen, before it is stored there.
    """
    add_safeguards(cfg, training)
    with ExitStack() as stack:
        stack.enter_context(process_group(cfg))
        stack.enter_context(torch_threads_within_quota())
        stack.enter_context(escaping_stdout())
        stack.enter_context(_explain_full_disk(cfg))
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
        if prepare:
            prepare(cfg)
        earlier_names = {path.name for path in Path(cfg.work_dir).glob("*")}
        caught_warnings = stack.enter_context(warnings.catch_warnings(record=not verbose))
        runner = _build_runner(cfg, training, verbose)
        stack.callback(_close_log, runner, [] if caught_warnings is None else caught_warnings)
        if runner.rank == 0 and not verbose:
            runner.register_hook(ProgressHook(stack))
        if runner.rank > 0 and not training:
            remove_hooks(runner, LoggerHook)  # or all ranks would write the same JSON file at once
        for hook in runner.hooks:
            if isinstance(hook, SODCheckpointHook):
                hook.locked_folder = folder
                stack.callback(hook.release_folder)  # mmengine calls no hook after a failure
        is_resuming = folder is not None and folder.holds_weights()
        try:
            yield runner
        except UserError:
            # A refused resume leaves the run's folder as it found it, without a new log.
            has_trained = bool(runner.message_hub.log_scalars)
            if is_resuming and not has_trained and runner.timestamp not in earlier_names:
                shutil.rmtree(runner.log_dir, ignore_errors=True)
            raise


def _build_runner(cfg: Config, training: bool, verbose: bool) -> Runner:
    if "runner_type" in cfg:
        return RUNNERS.build(cfg)
    # A test shows the metric's table. In training, a validation gets only one line.
    quiet_level = logging.WARNING if training else logging.INFO
    return SODRunner.from_cfg(cfg, terminal_level=None if verbose else quiet_level)


def _explain_config_errors(build: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap a runner's method that builds from the config, so that it fails with a `UserError`.

    mmengine and torch report a wrong type, argument or value with these built-in exceptions. A bug
    can raise them too, so the traceback goes to the log.
    """

    @wraps(build)
    def build_or_explain(runner: Runner, *args: Any, **kwargs: Any) -> Any:
        try:
            return build(runner, *args, **kwargs)
        except (KeyError, TypeError, ValueError, AssertionError) as error:
            message = f"{runner.cfg.filename} cannot be built: {first_line(error)}"
            if hasattr(runner, "logger"):
                runner.logger.warning("The config could not be built.", exc_info=True)
                message += f"\nThe log in {runner.log_dir} has the traceback."
            raise UserError(message) from error

    return build_or_explain


class SODRunner(Runner):
    """Trains and tests as `Runner` does, but can be quiet, and can be used twice in a process.

    Args:
        terminal_level: Show only errors and, from this level up, the messages that were logged
            with `mmrsod.utils.run_log`. None shows the whole log.
        settings: The arguments of `Runner`.
    """

    @_explain_config_errors
    def __init__(self, terminal_level: int | None, **settings: Any) -> None:
        self.terminal_level = terminal_level
        self.cfg = settings["cfg"]
        # mmengine shares loggers and their history by a name that changes only once a second.
        name = f"{settings.pop('experiment_name', None) or 'run'}_{uuid.uuid4().hex[:8]}"
        super().__init__(experiment_name=name, **settings)

    # The runner calls these later than `__init__`, when training or testing starts.
    build_train_loop = _explain_config_errors(Runner.build_train_loop)
    build_val_loop = _explain_config_errors(Runner.build_val_loop)
    build_test_loop = _explain_config_errors(Runner.build_test_loop)
    build_optim_wrapper = _explain_config_errors(Runner.build_optim_wrapper)
    build_param_scheduler = _explain_config_errors(Runner.build_param_scheduler)

    @classmethod
    def from_cfg(cls, cfg: Config, terminal_level: int | None = None) -> "SODRunner":
        """Build a runner from the keys of `cfg` that are arguments of `Runner`."""
        cfg = copy.deepcopy(cfg)
        settings = {key: cfg[key] for key in inspect.signature(Runner).parameters if key in cfg}
        # Resuming writes its seed into this, so it must not be the constructor's shared default.
        settings.setdefault("randomness", dict(seed=None))
        return cls(terminal_level, **(settings | dict(cfg=cfg)))

    def build_logger(self, *args: Any, **kwargs: Any) -> MMLogger:
        """Build the logger, and filter what it shows on the terminal."""
        logger = super().build_logger(*args, **kwargs)
        if self.terminal_level is not None:
            keep_terminal_quiet(logger, self.terminal_level)
        return logger

    def build_visualizer(self, visualizer: Any = None) -> Any:
        """Build the visualizer under a new name, since mmengine would reuse the last run's."""
        if isinstance(visualizer, dict):
            visualizer = dict(visualizer, name=uuid.uuid4().hex)
        return super().build_visualizer(visualizer)

    def load_checkpoint(self, *args: Any, **kwargs: Any) -> Any:
        """Load a checkpoint. A quiet runner hides the line that mmengine prints to stdout."""
        with redirect_stdout(sys.stdout if self.terminal_level is None else io.StringIO()):
            return super().load_checkpoint(*args, **kwargs)

    def dump_config(self) -> None:
        """Store the config in the work folder. A resumed run does so only after all checks."""
        if self.rank != 0:
            return
        if RunFolder(self.work_dir).holds_run():
            self.register_hook(_StoreConfigHook())
        else:
            _store_config(self)


class _StoreConfigHook(Hook):
    """Stores the config when the first epoch of a resumed run begins."""

    priority = "LOWEST"  # after every hook that may refuse the run

    def __init__(self) -> None:
        self._is_stored = False

    def before_train_epoch(self, runner: Runner) -> None:
        if not self._is_stored:
            _store_config(runner)
        self._is_stored = True


def _store_config(runner: Runner) -> None:
    name = Path(runner.cfg.filename or f"{runner.timestamp}.py").name
    with atomic_write(Path(runner.work_dir, name)) as file:
        file.write(runner.cfg.dump().encode())


@contextmanager
def _without_tf32() -> Iterator[None]:
    """Turn off TF32, with which recent GPUs round a float32 convolution's inputs to 10 bits."""
    cudnn, matmul = torch.backends.cudnn, torch.backends.cuda.matmul
    before = cudnn.allow_tf32, matmul.allow_tf32
    cudnn.allow_tf32 = matmul.allow_tf32 = False
    try:
        yield
    finally:
        cudnn.allow_tf32, matmul.allow_tf32 = before


@contextmanager
def _explain_full_disk(cfg: Config) -> Iterator[None]:
    """Turn a full disk into one `UserError`, wherever in the run it is noticed."""
    # Otherwise `logging` prints a traceback for each line that the log file has no room for. It
    # has no such switch for a single handler.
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


def _close_log(runner: Runner, caught_warnings: list[warnings.WarningMessage]) -> None:
    """Write the libraries' warnings to the run's log, and close it."""
    for warning in caught_warnings:
        runner.logger.warning(f"{warning.category.__name__}: {warning.message}")
    for handler in list(runner.logger.handlers):
        runner.logger.removeHandler(handler)
        handler.close()
    # Otherwise the closed logger stays mmengine's current one, and gets all later messages.
    MMLogger.get_instance(uuid.uuid4().hex, log_level="WARNING")
