"""Decides what to measure, and runs each measurement in a new process to get its peak memory."""

import multiprocessing
import sys
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from mmrsod.backends.base import RuntimeOptions
from mmrsod.backends.graph import ExportedBackend
from mmrsod.backends.runtimes import missing_packages, packages_for_export, require_packages
from mmrsod.benchmark import measure
from mmrsod.benchmark.measure import LoadModel, OpenBackend, Results
from mmrsod.utils.errors import UserError, first_line

BASELINE = "eager"  # plain PyTorch, without our speed-ups
BUILT_IN = "built-in"  # a zoo model's ONNX graph; see backends/built_in.py


class Runtime(NamedTuple):
    """One way to run a model, which gets one row in the table."""

    suffix: str = ""  # of the exported graph, if it runs one
    int8: bool = False
    amp: bool = False
    compile: bool = False

    @property
    def packages(self) -> list[str]:
        """The optional packages that it needs."""
        return packages_for_export(self.suffix, self.int8) if self.suffix else []

    @property
    def file_name(self) -> str:
        """The name of its graph in the temporary folder."""
        return ("int8" if self.int8 else "float32") + self.suffix


RUNTIMES = {
    BASELINE: Runtime(),
    BUILT_IN: Runtime(),
    "pytorch": Runtime(),
    "pytorch-amp": Runtime(amp=True),
    "pytorch-compile": Runtime(compile=True),
    "pytorch-amp-compile": Runtime(amp=True, compile=True),
    "onnxruntime": Runtime(".onnx"),
    "onnxruntime-int8": Runtime(".onnx", int8=True),
    "openvino": Runtime(".xml"),
    "openvino-amp": Runtime(".xml", amp=True),
    "openvino-int8": Runtime(".xml", int8=True),
}


def bench_graph(
    path: Path, checkpoint: str | Path | None, options: RuntimeOptions, seconds: float
) -> Results:
    """Measure an exported graph on its own runtime."""
    results = run_in_process(partial(measure.time_graph, path, checkpoint, options, seconds))
    return results | dict(training={}, left_out={})


def bench_runtimes(
    load_model: LoadModel,
    open_backend: OpenBackend,
    options: RuntimeOptions,
    requested: Sequence[str],
    seconds: float,
    training: bool,
) -> Results:
    """Measure a model on several runtimes.

    Args:
        load_model: Builds the model. Each process calls it for a copy of its own.
        open_backend: Opens the model as `predict` does, to time the built-in backend without torch.
        options: The device and batch size.
        requested: Names in `RUNTIMES`. If empty, all that are available and need no compiling.
        seconds: The time to spend on each measurement.
        training: Also time a training step on each PyTorch runtime.
    """
    packages = [package for name in requested for package in RUNTIMES[name].packages]
    require_packages(*dict.fromkeys(packages))
    results = run_in_process(partial(measure.describe_model, load_model, options))
    runtimes, left_out = _choose_runtimes(requested, results, results.pop("has_built_in"))
    results |= dict(inference={}, training={}, left_out=left_out)
    size = results["size"]

    def options_for(runtime: Runtime) -> RuntimeOptions:
        return replace(options, device=results["device"], amp=runtime.amp, compile=runtime.compile)

    def attempt(label: str, task: Callable[[], Any]) -> Any:
        """Return the task's result. If it fails, record why and return None."""
        print(f"Working on: {label}", file=sys.stderr)
        try:
            return run_in_process(task)
        except Exception as error:  # such as a full GPU; the other measurements are still useful
            left_out[label] = first_line(error)
            return None

    def record(section: str, name: str, task: Callable[..., Results]) -> None:
        task = partial(task, options_for(runtimes[name]), size, seconds)
        if measured := attempt(f"{section}, {name}", task):
            results[section][name] = measured

    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        graphs = {each.file_name: each.int8 for each in runtimes.values() if each.suffix}
        export = partial(measure.write_graphs, load_model, folder, graphs)
        if graphs and not attempt("export", export):
            runtimes = {name: each for name, each in runtimes.items() if not each.suffix}

        for name, runtime in runtimes.items():
            if runtime.suffix:
                open_graph = partial(ExportedBackend, folder / runtime.file_name, None)
                task = partial(measure.time_backend, open_graph)
            elif name == BUILT_IN:
                task = partial(measure.time_backend, open_backend)
            else:
                task = partial(measure.time_pytorch, load_model, eager=name == BASELINE)
            record("inference", name, task)

    for name, runtime in runtimes.items():
        if training and not runtime.suffix and name != BUILT_IN:
            task = partial(measure.time_training_step, load_model, eager=name == BASELINE)
            record("training", name, task)
    return results


def _choose_runtimes(
    requested: Sequence[str], description: Results, has_built_in: bool
) -> tuple[dict[str, Runtime], dict[str, str]]:
    """Return the runtimes to measure, and the reason for each one that is left out."""
    runtimes, left_out = {}, {}
    for name, runtime in RUNTIMES.items():
        is_wanted = name in (BASELINE, *requested) if requested else not runtime.compile
        if not is_wanted:
            continue
        if name == BUILT_IN and not has_built_in:
            if requested:
                left_out[name] = "It is for shipped, large at 448 px and their fine-tunes on a CPU."
        elif not requested and (reason := _why_unavailable(runtime, description)):
            left_out[name] = reason
        else:
            runtimes[name] = runtime
    return runtimes, left_out


def _why_unavailable(runtime: Runtime, description: Results) -> str | None:
    if runtime.suffix and description["device"] != "cpu":
        return "It is timed only on a CPU."
    if missing := missing_packages(*runtime.packages):
        return f"Run: pip install {' '.join(missing)}"
    if runtime.amp and not description["has_half_precision"]:
        return "This CPU has no bfloat16."
    return None


def run_in_process(task: Callable[[], Any]) -> Any:
    """Run a picklable function in a new process, and return its result."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        try:
            return pool.submit(task).result()
        except BrokenProcessPool as error:
            raise UserError("The process was killed, perhaps for lack of memory.") from error
