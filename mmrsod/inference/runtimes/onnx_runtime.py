"""An `.onnx` file on ONNX Runtime."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mmrsod.errors import UserError
from mmrsod.imaging.parallel import usable_cores
from mmrsod.inference.ranks import local_rank
from mmrsod.inference.runtimes.extras import import_extra
from mmrsod.inference.runtimes.graph_file import INPUT, KEY, OUTPUT, GraphNotes, unreadable
from mmrsod.inference.settings import Running

_CPU, _CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"
_FATAL_ONLY = 4  # errors are raised as well, and need no second report


class OnnxRuntime:
    name = "onnxruntime"

    def __init__(self, path: Path, running: Running) -> None:
        self._path, self._library = path, import_extra("onnxruntime")
        if running.amp:
            raise UserError("ONNX Runtime has no mixed precision. Leave out amp, or use OpenVINO.")
        has_cuda = _CUDA in self._library.get_available_providers()
        best = f"cuda:{local_rank()}" if has_cuda else "cpu"
        self.device, _, index = (running.device or best).partition(":")
        self._providers: list[Any] = [_CPU]
        if self.device == "cuda" and has_cuda:
            self._providers.insert(0, (_CUDA, dict(device_id=index or "0")))
        elif self.device != "cpu":
            raise UserError(
                f"This ONNX Runtime cannot use the device {running.device}. It takes cpu, or cuda "
                "with onnxruntime-gpu installed."
            )
        unoptimised = self._library.GraphOptimizationLevel.ORT_DISABLE_ALL
        session = self._open([_CPU], graph_optimization_level=unoptimised, intra_op_num_threads=1)
        self.notes = GraphNotes.from_json(
            session.get_modelmeta().custom_metadata_map.get(KEY), path
        )

    def _open(self, providers: list[Any], **settings: object) -> Any:
        options = self._library.SessionOptions()
        for name, value in dict(settings, log_severity_level=_FATAL_ONLY).items():
            setattr(options, name, value)
        try:
            return self._library.InferenceSession(
                str(self._path), options, providers, read_config_from_model=0
            )
        except Exception as error:  # its error types share no base
            raise unreadable(self._path, error) from error

    def start_as_stored(self) -> Callable[[NDArray], NDArray]:
        return self.start(usable_cores(), 1)

    def start(self, cores: int, streams: int) -> Callable[[NDArray], NDArray]:
        # Each calling thread works too, and the count includes one of them.
        session = self._open(self._providers, intra_op_num_threads=cores - streams + 1)
        return lambda batch: session.run([OUTPUT], {INPUT: np.ascontiguousarray(batch)})[0]
