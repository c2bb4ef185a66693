"""Decides what to measure, and runs each measurement in a new process, for its peak memory."""

import multiprocessing
import sys
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from mmrsod.backends.base import RuntimeOptions
from mmrsod.backends.exported import ExportedBackend
from mmrsod.backends.extras import missing, needed_for_export, require
from mmrsod.utils.errors import UserError, first_line

Results = dict[str, Any]
BASELINE, BUILT_IN = "eager", "built-in"


class Runtime(NamedTuple):
    suffix: str = ""  # of its graph, if it runs one
    int8: bool = False
    amp: bool = False
    compile: bool = False

    @property
    def packages(self) -> list[str]:
        return needed_for_export(self.suffix, self.int8) if self.suffix else []

    @property
    def file_name(self) -> str:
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
    name, results = _apart("predicting.time_graph", path, checkpoint, options, seconds)
    return results | dict(inference={name: results["inference"]}, training={}, left_out={})


def bench_runtimes(
    load: Callable[[], Any],
    open_backend: Callable[[RuntimeOptions], Any],
    options: RuntimeOptions,
    asked: Sequence[str],
    seconds: float,
    training: bool,
) -> Results:
    """Each process calls `load` for a `LoadedModel` of its own, or `open_backend` to do without.

    With no runtimes `asked` for, take all that are present and need no compiling.
    """
    require(*dict.fromkeys(package for name in asked for package in RUNTIMES[name].packages))

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        results = _apart("preparing.survey", load, options)
        options = replace(options, device=results["device"])  # the same for every runtime
        left_out = {} if asked else _unavailable(results)
        names = asked or [n for n, r in RUNTIMES.items() if not (r.compile or n in left_out)]
        chosen = {name: RUNTIMES[name] for name in RUNTIMES if name in (BASELINE, *names)}
        if not results.pop("has_built_in") and BUILT_IN in chosen:
            del chosen[BUILT_IN]
            if asked:
                left_out[BUILT_IN] = "It is for the shipped model and its fine-tunes, on a CPU."
        results |= dict(inference={}, training={}, left_out=left_out)

        def attempt(label: str, task: str, *args: Any) -> Any:
            print(f"Working on: {label}", file=sys.stderr)
            try:
                return _apart(task, *args)
            except Exception as error:  # such as a full GPU; the other measurements still stand
                left_out[label] = first_line(error)

        graphs = {runtime.file_name: runtime.int8 for runtime in chosen.values() if runtime.suffix}
        if graphs and not attempt("export", "preparing.export", load, folder, graphs):
            chosen = {name: runtime for name, runtime in chosen.items() if not runtime.suffix}
        for part in ("inference", "training") if training else ["inference"]:
            for name, runtime in chosen.items():
                own = replace(options, amp=runtime.amp, compile=runtime.compile)
                args: tuple[Any, ...] = load, own, name == BASELINE, results["size"], seconds
                task = "training.measure" if part == "training" else "predicting.time_pytorch"
                if runtime.suffix or name == BUILT_IN:
                    if part == "training":
                        continue
                    exported = partial(ExportedBackend, folder / runtime.file_name, None)
                    opener = exported if runtime.suffix else open_backend
                    task, args = "predicting.time_backend", (opener, own, results["size"], seconds)
                if measured := attempt(f"{part}, {name}", task, *args):
                    results[part][name] = measured
    return results


def _unavailable(survey: Results) -> dict[str, str]:
    reasons = {}
    for name, runtime in RUNTIMES.items():
        if runtime.compile:
            continue
        if runtime.suffix and survey["device"] != "cpu":
            reasons[name] = "It is for the device cpu."
        elif absent := missing(*runtime.packages):
            reasons[name] = f"Run: pip install {' '.join(absent)}"
        elif runtime.amp and not survey["has_half_precision"]:
            reasons[name] = "This CPU has no bfloat16."
    return reasons


def _apart(task: str, *args: Any) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        try:
            return pool.submit(_call, task, *args).result()
        except BrokenProcessPool as error:
            raise UserError("The process was killed, perhaps for lack of memory.") from error


def _call(task: str, *args: Any) -> Any:
    """Named, not passed, so that this process stays small: a child's peak memory starts at its."""
    module, function = task.split(".")
    work: Callable[..., Any] = getattr(import_module(f"{__package__}.{module}"), function)
    return work(*args)
