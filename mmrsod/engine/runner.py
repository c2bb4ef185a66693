"""mmengine's runner, changed only so that a refused run leaves an earlier one's files alone."""

import uuid
from pathlib import Path
from typing import Any

from mmengine.hooks import Hook
from mmengine.runner import Runner

from mmrsod.atomic import atomic_write
from mmrsod.engine.run_folder import RunFolder


class SODRunner(Runner):
    """Replaces a training run's stored config only once training has really gone on."""

    def dump_config(self) -> None:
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
