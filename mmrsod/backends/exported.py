"""Runs a graph that `export` wrote."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mmrsod.backends.base import RuntimeOptions
from mmrsod.backends.graph import GraphBackend, Run
from mmrsod.backends.onnx_runtime import OnnxRuntime
from mmrsod.backends.openvino_runtime import OpenVinoRuntime
from mmrsod.utils.digests import digest_of_file, digest_of_values
from mmrsod.utils.errors import UserError

_MAX_LOGIT = 17  # where float32's sigmoid reaches 1


def open_runtime(path: Path, options: RuntimeOptions) -> OnnxRuntime | OpenVinoRuntime:
    if not path.is_file():
        raise UserError(f"{path} is not a file. Give a model on this machine.")
    return (OnnxRuntime if path.suffix.lower() == ".onnx" else OpenVinoRuntime)(path, options)


class ExportedBackend(GraphBackend):
    def __init__(self, path: Path, checkpoint: str | Path | None, options: RuntimeOptions) -> None:
        if checkpoint or options.compile:
            raise UserError(f"{path} is a finished graph. It takes no checkpoint or compiling.")
        self.runtime = open_runtime(path, options)
        super().__init__(str(path), self.runtime.notes, self.runtime.device, options)
        files = [path, path.with_suffix(".bin")] if path.suffix.lower() == ".xml" else [path]
        contents = [digest_of_file(file) for file in files]
        self.identity = digest_of_values(contents, options.tta, options.amp)

    def start(self, cores: int, streams: int) -> Run:
        run = self.runtime.start(cores, streams)
        return lambda batch: _to_logits(run(batch))


def _to_logits(probability: NDArray[np.float32]) -> NDArray[np.float32]:
    with np.errstate(divide="ignore"):
        return -np.log(1 / probability.clip(1e-30, 1) - 1).clip(min=-_MAX_LOGIT)
