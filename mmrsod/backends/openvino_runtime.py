"""An `.xml` file, with the `.bin` beside it, on OpenVINO."""

import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mmrsod.backends.base import RuntimeOptions
from mmrsod.backends.extras import import_runtime
from mmrsod.formats.graph_metadata import KEY, GraphMetadata, unreadable
from mmrsod.utils.errors import UserError
from mmrsod.utils.threads import usable_cores


@cache
def openvino_core() -> Any:
    """One for the process, and never freed.

    Each installs a signal stack. Two that are freed out of order leave a dead one in place, and
    the next signal, such as Ctrl-C, crashes the program.
    """
    return import_runtime("openvino").Core()


class OpenVinoRuntime:
    name, device = "openvino", "cpu"

    def __init__(self, path: Path, options: RuntimeOptions) -> None:
        self._core = openvino_core()
        if options.device not in (None, "cpu"):
            raise UserError(f"An OpenVINO model runs on the cpu, not on {options.device}.")
        if not (weights := path.with_suffix(".bin")).is_file():
            raise UserError(f"{path} needs its weights, {weights.name}, beside it.")
        try:
            self._model = self._core.read_model(path, weights)
            text = (
                self._model.get_rt_info(KEY).astype(str) if self._model.has_rt_info(KEY) else None
            )
            self.notes = GraphMetadata.from_json(text, path)
        except RuntimeError as error:
            # Its first lines name a place in OpenVINO's source.
            raise unreadable(path, RuntimeError(str(error).strip().splitlines()[-1])) from error
        # Left to itself, it takes bfloat16 wherever the CPU has it.
        self._precision = {} if options.amp else dict(INFERENCE_PRECISION_HINT="f32")

    def start_as_stored(self) -> Callable[[NDArray], NDArray]:
        """With the batch open if the file leaves it so, as other programs will find it."""
        if self._model.input(0).partial_shape.is_static:
            return self.start(usable_cores(), 1)
        compiled = self._compile(self._model, usable_cores(), 1)
        return lambda batch: compiled(batch)[0]

    def _compile(self, model: Any, cores: int, streams: int) -> Any:
        # Pinned threads of several processes would all take the first cores.
        threads = dict(INFERENCE_NUM_THREADS=cores, NUM_STREAMS=streams, ENABLE_CPU_PINNING=False)
        return self._core.compile_model(model, "CPU", threads | self._precision)

    def start(self, cores: int, streams: int) -> Callable[[NDArray], NDArray]:
        # A fixed shape gets faster kernels, and a CPU gains nothing from a batch.
        fixed = self._model.clone()
        fixed.reshape([1, 3, self.notes.height, self.notes.width])
        compiled = self._compile(fixed, cores, streams)
        thread = threading.local()

        def run(batch: NDArray) -> NDArray:
            if not hasattr(thread, "request"):
                thread.request = compiled.create_infer_request()
            return np.concatenate([thread.request.infer(image[None].copy())[0] for image in batch])

        # Its Python binding can deadlock if two threads make a process's first call at once.
        run(np.zeros((1, 3, self.notes.height, self.notes.width), np.float32))
        return run
