"""An `.onnx` file on ONNX Runtime."""

import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mmrsod.backends.base import RuntimeOptions
from mmrsod.backends.devices import cuda_device_count
from mmrsod.backends.extras import import_runtime
from mmrsod.formats.graph_metadata import INPUT, KEY, OUTPUT, GraphMetadata, unreadable
from mmrsod.utils.errors import UserError, first_line
from mmrsod.utils.processes import local_rank
from mmrsod.utils.threads import usable_cores

CPU, _CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"
_FATAL_ONLY = 4  # errors are raised as well, and need no second report
_NO_CUDA = (
    "ONNX Runtime could not start CUDA. It needs a GPU, its driver, and the CUDA and cuDNN that it "
    "was built for: pip install 'onnxruntime-gpu[cuda,cudnn]'."
)
_OVERWRITTEN = (
    "onnxruntime has overwritten onnxruntime-gpu, whose folder it shares. To use a GPU, run: pip "
    "uninstall onnxruntime onnxruntime-gpu, then pip install 'onnxruntime-gpu[cuda,cudnn]'."
)


def session_options(cores: int, streams: int, **sizes: int) -> Any:
    """`sizes` fix the graph's free dimensions by name, which keeps it on the faster kernels."""
    options = import_runtime("onnxruntime").SessionOptions()
    options.log_severity_level = _FATAL_ONLY
    # Each calling thread works too, and the count includes one of them.
    options.intra_op_num_threads = max(cores - streams, 0) + 1
    options.add_session_config_entry("session.force_spinning_stop", "1")  # between runs
    for name, size in sizes.items():
        options.add_free_dimension_override_by_name(name, size)
    return options


def _best_device(has_cuda: bool) -> str:
    """Where there are more ranks than GPUs, they share them."""
    return f"cuda:{local_rank() % max(cuda_device_count(), 1)}" if has_cuda else "cpu"


class OnnxRuntime:
    name = "onnxruntime"

    def __init__(self, path: Path, options: RuntimeOptions) -> None:
        self._path, self._library = path, import_runtime("onnxruntime")
        if options.amp:
            raise UserError("ONNX Runtime has no mixed precision. Leave out amp, or use OpenVINO.")
        # This says how the library was built, and nothing of the machine.
        has_cuda = _CUDA in self._library.get_available_providers()
        if not has_cuda and options.device != "cpu" and any(distributions(name="onnxruntime-gpu")):
            if options.device:
                raise UserError(_OVERWRITTEN)
            print(f"{_OVERWRITTEN} Running on the CPU.", file=sys.stderr)
        self.device, _, index = (options.device or _best_device(has_cuda)).partition(":")
        if self.device != "cpu" and not (self.device == "cuda" and has_cuda):
            raise UserError(
                f"This ONNX Runtime cannot use the device {options.device}. It takes cpu, or cuda "
                "with onnxruntime-gpu installed."
            )
        metadata = self._open_briefly([CPU]).get_modelmeta().custom_metadata_map
        self.notes = GraphMetadata.from_json(metadata.get(KEY), path)

        self._providers: list[Any] = [CPU]
        if self.device == "cuda":
            with_cuda = [(_CUDA, dict(device_id=index or "0")), CPU]
            if self._starts_cuda(with_cuda):
                self._providers = with_cuda
            elif options.device:
                raise UserError(f"{_NO_CUDA} Or choose the device cpu.")
            else:
                print(f"{_NO_CUDA} Running on the CPU.", file=sys.stderr)
                self.device = "cpu"

    def _starts_cuda(self, providers: list[Any]) -> bool:
        """A session that cannot start CUDA usually takes the CPU, and raises nothing."""
        with redirect_stdout(sys.stderr):  # it prints its reasons
            self._library.preload_dlls()  # pip's CUDA libraries are not on the loader's path
            try:
                return _CUDA in self._open_briefly(providers).get_providers()
            except UserError as error:  # not the file's fault, since it opens on the CPU
                print(first_line(error.__cause__ or error))
                return False

    def _open_briefly(self, providers: list[Any]) -> Any:
        options = session_options(1, 1)
        options.graph_optimization_level = self._library.GraphOptimizationLevel.ORT_DISABLE_ALL
        return self._open(providers, options)

    def _open(self, providers: list[Any], options: Any) -> Any:
        try:
            return self._library.InferenceSession(
                str(self._path), options, providers, read_config_from_model=0
            )
        except Exception as error:  # its error types share no base
            raise unreadable(self._path, error) from error

    def start_as_stored(self) -> Callable[[NDArray], NDArray]:
        return self._start(session_options(usable_cores(), 1))

    def start(self, cores: int, streams: int) -> Callable[[NDArray], NDArray]:
        if self.device == "cuda":
            return self._start(session_options(cores, streams))
        run = self._start(session_options(cores, streams, batch=1))  # a CPU gains nothing from more
        return lambda batch: np.concatenate([run(image[None]) for image in batch])

    def _start(self, options: Any) -> Callable[[NDArray], NDArray]:
        session = self._open(self._providers, options)
        if self.device == "cuda" and _CUDA not in session.get_providers():
            raise UserError(_NO_CUDA)
        session.disable_fallback()  # or a failure on the GPU would move the work to the CPU
        return lambda batch: session.run([OUTPUT], {INPUT: np.ascontiguousarray(batch)})[0]
