"""mmengine's runner, quiet, safe for an earlier run's files, and usable twice in a process."""

import io
import logging
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

from mmengine.hooks import Hook
from mmengine.logging import MMLogger
from mmengine.runner import Runner

from mmrsod.engine.run_folder import RunFolder
from mmrsod.utils.atomic import atomic_write
from mmrsod.utils.errors import UserError, first_line
from mmrsod.utils.run_log import keep_terminal_quiet


class SODRunner(Runner):
    """Trains and tests exactly as `Runner` does."""

    terminal_level: int | None = None  # from which told lines are shown; None shows the whole log

    def __init__(self, **settings: Any) -> None:
        # mmengine shares loggers and their history by a name that changes only once a second.
        name = f"{settings.pop('experiment_name', None) or 'run'}_{uuid.uuid4().hex[:8]}"
        self.cfg = settings["cfg"]
        with self._building():
            super().__init__(experiment_name=name, **settings)

    @contextmanager
    def _building(self) -> Iterator[None]:
        """A wrong type, argument or value raises these. For a bug, the log has the traceback."""
        try:
            yield
        except (KeyError, TypeError, ValueError, AssertionError) as error:
            where = ""
            if logger := getattr(self, "logger", None):
                logger.warning("The config could not be built.", exc_info=True)
                where = f"\nThe log in {self.log_dir} has the traceback."
            message = f"{self.cfg.filename} cannot be built: {first_line(error)}{where}"
            raise UserError(message) from error

    def build_logger(self, *args: Any, **kwargs: Any) -> MMLogger:
        logger = super().build_logger(*args, **kwargs)
        if self.terminal_level is not None:
            keep_terminal_quiet(logger, self.terminal_level)
        return logger

    def load_checkpoint(self, *args: Any, **kwargs: Any) -> Any:
        # mmengine prints a line here, past its logger.
        with redirect_stdout(sys.stdout if self.terminal_level is None else io.StringIO()):
            return super().load_checkpoint(*args, **kwargs)

    def build_train_loop(self, loop: Any) -> Any:
        with self._building():
            return super().build_train_loop(loop)

    def build_val_loop(self, loop: Any) -> Any:
        with self._building():
            return super().build_val_loop(loop)

    def build_test_loop(self, loop: Any) -> Any:
        with self._building():
            return super().build_test_loop(loop)

    def build_optim_wrapper(self, optim_wrapper: Any) -> Any:
        with self._building():
            return super().build_optim_wrapper(optim_wrapper)

    def build_param_scheduler(self, scheduler: Any) -> Any:
        with self._building():
            return super().build_param_scheduler(scheduler)

    def dump_config(self) -> None:
        """An earlier run's stored config is replaced only once training has really gone on."""
        if self.rank != 0:
            return
        if RunFolder(self.work_dir).holds_run():
            self.register_hook(_StoreConfigHook())
        else:
            _store_config(self)

    def build_visualizer(self, visualizer: Any = None) -> Any:
        # mmengine shares them by name, so a process's second run would log into the first's folder.
        if isinstance(visualizer, dict):
            visualizer = dict(visualizer, name=uuid.uuid4().hex)
        return super().build_visualizer(visualizer)


class QuietTestRunner(SODRunner):
    terminal_level = logging.INFO


class QuietTrainRunner(SODRunner):
    terminal_level = logging.WARNING  # a validation gets one line, not the metric's table


class _StoreConfigHook(Hook):
    priority = "LOWEST"  # after every hook that may refuse the run

    def __init__(self) -> None:
        self._stored = False

    def before_train_epoch(self, runner: Runner) -> None:
        if not self._stored:
            _store_config(runner)
        self._stored = True


def _store_config(runner: Runner) -> None:
    name = Path(runner.cfg.filename or f"{runner.timestamp}.py").name
    with atomic_write(Path(runner.work_dir, name)) as file:
        file.write(runner.cfg.dump().encode())
