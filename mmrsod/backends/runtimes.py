"""Opens exported graphs on ONNX Runtime and OpenVINO, and imports these optional packages."""

import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from functools import cache
from importlib import import_module
from importlib.metadata import distributions
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mmrsod.backends.base import RuntimeOptions
from mmrsod.backends.devices import cuda_device_count
from mmrsod.formats.graph_metadata import INPUT, KEY, OUTPUT, GraphMetadata, unreadable_graph_error
from mmrsod.utils.errors import UserError, first_line
from mmrsod.utils.processes import local_rank
from mmrsod.utils.threads import usable_cores

# Runs a graph on an N x 3 x H x W batch and returns N x C x H x W. Threads may share it.
RunGraph = Callable[[NDArray], NDArray]

CPU_PROVIDER = "CPUExecutionProvider"
_CUDA_PROVIDER = "CUDAExecutionProvider"
_LOG_FATAL_ONLY = 4  # errors are also raised, so they need not be logged
_CUDA_FAILED = (
    "ONNX Runtime could not start CUDA. It needs a GPU, its driver, and the CUDA and cuDNN that it "
    "was built for: pip install 'onnxruntime-gpu[cuda,cudnn]'."
)
_GPU_BUILD_OVERWRITTEN = (
    "onnxruntime has overwritten onnxruntime-gpu, whose folder it shares. To use a GPU, run: pip "
    "uninstall onnxruntime onnxruntime-gpu, then pip install 'onnxruntime-gpu[cuda,cudnn]'."
)


def missing_packages(*packages: str) -> list[str]:
    """Return those of the packages that are not installed."""
    return [package for package in packages if find_spec(package) is None]


def require_packages(*packages: str) -> None:
    """Raise a `UserError` with the pip command if any of the packages is not installed."""
    if missing := missing_packages(*packages):
        raise UserError(f"This needs {' and '.join(missing)}. Run: pip install {' '.join(missing)}")


def packages_for_export(suffix: str, int8: bool) -> list[str]:
    """Return the packages needed to export and check an `.onnx` or `.xml` graph."""
    packages = ["onnx", "onnxscript", "onnxruntime" if suffix == ".onnx" else "openvino"]
    return [*packages, "nncf"] if int8 else packages


def import_runtime(name: str) -> Any:
    """Import an optional module with its telemetry turned off.

    Always import ONNX Runtime, OpenVINO and NNCF through this function.
    """
    # OpenVINO and NNCF send their first event while they are imported, and offer no call that
    # could prevent it. If this module cannot be imported, they use a stub that sends nothing.
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
    require_packages(name.partition(".")[0])
    module = import_module(name)
    if name == "onnxruntime":
        # Importing mmrsod sets ORT_DISABLE_TELEMETRY, but not all builds read that variable.
        module.disable_telemetry_events()
    return module


def graph_files(path: Path) -> list[Path]:
    """Return the files of an exported model: `path` and, for OpenVINO, the weights beside it."""
    return [path, path.with_suffix(".bin")] if path.suffix.lower() == ".xml" else [path]


def open_runtime(path: Path, options: RuntimeOptions) -> "OnnxRuntime | OpenVinoRuntime":
    """Open an exported graph on the runtime that its suffix calls for."""
    if not path.is_file():
        raise UserError(f"{path} is not a file. Give a model on this machine.")
    if path.suffix.lower() == ".onnx":
        return OnnxRuntime(path, options)
    return OpenVinoRuntime(path, options)


def onnx_session_options(cores: int, streams: int, **dimensions: int) -> Any:
    """Return ONNX Runtime's options for a session that `streams` threads will share.

    `dimensions` fixes the graph's free dimensions by name, which allows faster kernels.
    """
    options = import_runtime("onnxruntime").SessionOptions()
    options.log_severity_level = _LOG_FATAL_ONLY
    # The calling threads compute too, and this count includes one of them.
    options.intra_op_num_threads = max(cores - streams, 0) + 1
    options.add_session_config_entry("session.force_spinning_stop", "1")  # idle between runs
    for name, size in dimensions.items():
        options.add_free_dimension_override_by_name(name, size)
    return options


class OnnxRuntime:
    """An `.onnx` file on ONNX Runtime.

    Attributes:
        device: `cpu` or `cuda`.
        metadata: The input size and the settings that `export` stored in the file.
    """

    name = "onnxruntime"

    def __init__(self, path: Path, options: RuntimeOptions) -> None:
        self._path = path
        self._onnxruntime = import_runtime("onnxruntime")
        if options.amp:
            raise UserError("ONNX Runtime has no mixed precision. Leave out amp, or use OpenVINO.")
        self.device, _, gpu_index = self._choose_device(options.device).partition(":")
        properties = self._open_unoptimized([CPU_PROVIDER]).get_modelmeta().custom_metadata_map
        self.metadata = GraphMetadata.from_json(properties.get(KEY), path)

        self._providers: list[Any] = [CPU_PROVIDER]
        if self.device == "cuda":
            providers = [(_CUDA_PROVIDER, dict(device_id=gpu_index or "0")), CPU_PROVIDER]
            if self._cuda_starts(providers):
                self._providers = providers
            elif options.device:
                raise UserError(f"{_CUDA_FAILED} Or choose the device cpu.")
            else:
                print(f"{_CUDA_FAILED} Running on the CPU.", file=sys.stderr)
                self.device = "cpu"

    def start(self, cores: int, streams: int) -> RunGraph:
        """Return a function that runs the graph, tuned for `streams` calling threads."""
        if self.device == "cuda":
            return self._start_session(onnx_session_options(cores, streams))
        # A CPU gains nothing from batches, and a fixed shape allows faster kernels.
        run = self._start_session(onnx_session_options(cores, streams, batch=1))
        return lambda batch: np.concatenate([run(image[None]) for image in batch])

    def start_as_stored(self) -> RunGraph:
        """Return a function that runs the graph with a free batch size, as other programs do."""
        return self._start_session(onnx_session_options(usable_cores(), 1))

    def _choose_device(self, requested: str | None) -> str:
        """Return the requested device if this build supports it, or else the best one it does."""
        # This tells how the library was built, not whether the machine has a GPU.
        is_gpu_build = _CUDA_PROVIDER in self._onnxruntime.get_available_providers()
        if not is_gpu_build and requested != "cpu" and any(distributions(name="onnxruntime-gpu")):
            if requested:
                raise UserError(_GPU_BUILD_OVERWRITTEN)
            print(f"{_GPU_BUILD_OVERWRITTEN} Running on the CPU.", file=sys.stderr)
        if not requested:
            # If there are more ranks than GPUs, they share them.
            return f"cuda:{local_rank() % max(cuda_device_count(), 1)}" if is_gpu_build else "cpu"
        supported = ("cpu", "cuda") if is_gpu_build else ("cpu",)
        if requested.partition(":")[0] not in supported:
            raise UserError(
                f"This ONNX Runtime cannot use the device {requested}. It takes cpu, or cuda "
                "with onnxruntime-gpu installed."
            )
        return requested

    def _cuda_starts(self, providers: list[Any]) -> bool:
        """Try a session on CUDA. One that fails usually falls back to the CPU without an error."""
        with redirect_stdout(sys.stderr):  # ONNX Runtime prints its reasons
            self._onnxruntime.preload_dlls()  # pip's CUDA libraries are not on the loader's path
            try:
                return _CUDA_PROVIDER in self._open_unoptimized(providers).get_providers()
            except UserError as error:  # the file is not the cause, since it opened on the CPU
                print(first_line(error.__cause__ or error))
                return False

    def _open_unoptimized(self, providers: list[Any]) -> Any:
        """Open a session quickly, to inspect it rather than to run it."""
        options = onnx_session_options(1, 1)
        options.graph_optimization_level = self._onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        return self._open_session(providers, options)

    def _open_session(self, providers: list[Any], options: Any) -> Any:
        try:
            return self._onnxruntime.InferenceSession(
                str(self._path), options, providers, read_config_from_model=0
            )
        except Exception as error:  # ONNX Runtime's errors have no common base class
            raise unreadable_graph_error(self._path, error) from error

    def _start_session(self, options: Any) -> RunGraph:
        session = self._open_session(self._providers, options)
        if self.device == "cuda" and _CUDA_PROVIDER not in session.get_providers():
            raise UserError(_CUDA_FAILED)
        session.disable_fallback()  # or a failure on the GPU would move the work to the CPU
        return lambda batch: session.run([OUTPUT], {INPUT: np.ascontiguousarray(batch)})[0]


@cache
def openvino_core() -> Any:
    """Return the process's only `openvino.Core`, which is never freed.

    Each Core installs a signal stack. If two are freed out of order, a dead stack stays in place,
    and the next signal, such as Ctrl-C, crashes the program.
    """
    return import_runtime("openvino").Core()


class OpenVinoRuntime:
    """An `.xml` file, with its `.bin` beside it, on OpenVINO. It has `OnnxRuntime`'s interface."""

    name = "openvino"
    device = "cpu"

    def __init__(self, path: Path, options: RuntimeOptions) -> None:
        core = openvino_core()
        if options.device not in (None, "cpu"):
            raise UserError(f"An OpenVINO model runs on the cpu, not on {options.device}.")
        weights_path = path.with_suffix(".bin")
        if not weights_path.is_file():
            raise UserError(f"{path} needs its weights, {weights_path.name}, beside it.")
        try:
            self._model = core.read_model(path, weights_path)
            has_metadata = self._model.has_rt_info(KEY)
            text = self._model.get_rt_info(KEY).astype(str) if has_metadata else None
            self.metadata = GraphMetadata.from_json(text, path)
        except RuntimeError as error:
            reason = str(error).strip().splitlines()[-1]  # the others name OpenVINO's source files
            raise unreadable_graph_error(path, RuntimeError(reason)) from error
        self._amp = options.amp

    def start(self, cores: int, streams: int) -> RunGraph:
        """Return a function that runs the graph, tuned for `streams` calling threads."""
        # A CPU gains nothing from batches, and a fixed shape allows faster kernels.
        model = self._model.clone()
        model.reshape([1, 3, self.metadata.height, self.metadata.width])
        return start_openvino(model, cores, streams, self._amp)

    def start_as_stored(self) -> RunGraph:
        """Return a function that runs the graph with its stored shape, as other programs do."""
        if self._model.input(0).partial_shape.is_static:
            return self.start(usable_cores(), 1)
        compiled = _compile_openvino(self._model, usable_cores(), 1, self._amp)
        return lambda batch: compiled(batch)[0]


def start_openvino(
    model: Any, cores: int, streams: int, amp: bool, constants: Sequence[NDArray] = ()
) -> RunGraph:
    """Return a function that runs an `openvino.Model` of batch size 1 from `streams` threads.

    `constants` are the values of the model's inputs after the image, if it has any.
    """
    compiled = _compile_openvino(model, cores, streams, amp)
    thread = threading.local()

    def run(batch: NDArray) -> NDArray:
        if not hasattr(thread, "request"):
            thread.request = compiled.create_infer_request()
        infer = thread.request.infer
        return np.concatenate([infer([image[None].copy(), *constants])[0] for image in batch])

    # OpenVINO's Python binding can deadlock if two threads make the first call at once.
    run(np.zeros(model.input(0).shape, np.float32))
    return run


def _compile_openvino(model: Any, cores: int, streams: int, amp: bool) -> Any:
    # With pinning, the threads of several processes would all run on the first cores.
    threads = dict(INFERENCE_NUM_THREADS=cores, NUM_STREAMS=streams, ENABLE_CPU_PINNING=False)
    # By default OpenVINO uses bfloat16 wherever the CPU has it. Its fused kernels ("snippets")
    # then compute Hiera's attention wrongly, and they gain no speed for our models.
    precision = dict(SNIPPETS_MODE="DISABLE") if amp else dict(INFERENCE_PRECISION_HINT="f32")
    return openvino_core().compile_model(model, "CPU", threads | precision)
