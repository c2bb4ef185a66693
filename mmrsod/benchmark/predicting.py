"""Times a backend from images in memory, at its own size, to maps in memory.

Fetching a map waits for the device. A graph is timed without importing torch.
"""

import time
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from mmrsod.backends.base import RuntimeOptions
from mmrsod.backends.exported import ExportedBackend
from mmrsod.benchmark.machine import describe_machine, median_seconds, peak_mib
from mmrsod.utils.memory import keep_freed_memory
from mmrsod.visualization.synthetic import draw_lake

_SHARE = 0.02  # a typical object's
_LEAST_ROUND_S = 1  # so that starting and draining the streams counts for little


def time_backend(
    open_backend: Callable[[RuntimeOptions], Any],
    options: RuntimeOptions,
    size: tuple[int, int],
    seconds: float,
) -> dict[str, Any]:
    keep_freed_memory()  # as the commands do
    backend = open_backend(options)
    return _time(backend, backend, backend.device, size, seconds)


def time_pytorch(
    load: Callable[[], Any],
    options: RuntimeOptions,
    is_baseline: bool,
    size: tuple[int, int],
    seconds: float,
) -> dict[str, Any]:
    from mmrsod.backends.eager import EagerBackend
    from mmrsod.backends.pytorch import TorchBackend

    if not is_baseline:
        keep_freed_memory()
    in_torch = (EagerBackend if is_baseline else TorchBackend)(load(), options)
    gives_saliency = getattr(in_torch.segmentor, "out_channels", None) in (1, 2)
    predict = in_torch if gives_saliency else in_torch.scores
    results = _time(in_torch, predict, str(in_torch.device), size, seconds)
    if not options.compile:
        results["shares"] = _shares(in_torch, _image(size), seconds / 4)
    return results


def time_graph(
    path: Path, checkpoint: str | Path | None, options: RuntimeOptions, seconds: float
) -> tuple[str, dict[str, Any]]:
    """Return the runtime's name and the results, with the costs that the file records."""
    keep_freed_memory()
    backend = ExportedBackend(path, checkpoint, options)
    notes, device = backend.notes, backend.runtime.device
    return backend.runtime.name, dict(
        hardware=describe_machine(),
        device=device,
        random_weights=False,
        size=notes[:2],
        parameters=sum(parameters for parameters, _ in notes.costs.values()),
        modules=notes.costs,
        inference=_time(backend, backend, device, (notes.height, notes.width), seconds),
    )


def _image(size: tuple[int, int]) -> np.ndarray:
    return draw_lake(np.random.default_rng(0), max(size), _SHARE)[: size[0], : size[1]].copy()


def _time(
    backend: Any, predict: Any, device: str, size: tuple[int, int], seconds: float
) -> dict[str, Any]:
    image = _image(size)
    latency = median_seconds(lambda: predict([image]), seconds)
    batch = [image] * backend.batch_size
    each = max(round(min(_LEAST_ROUND_S, seconds) / latency / len(batch) / backend.streams), 1)
    batches = [batch] * each * backend.streams
    round_seconds = median_seconds(lambda: deque(backend.map(predict, batches), 0), seconds)
    return dict(
        latency_ms=latency * 1000,
        images_per_s=len(batches) * len(batch) / round_seconds,
        batch_size=len(batch),
        peak_mib=peak_mib(device),
    )


def _shares(backend: Any, image: np.ndarray, seconds: float) -> dict[str, float]:
    """Each top module's part of the time that all of them take."""
    from mmrsod.backends.pytorch import wait_for
    from mmrsod.models.complexity import metering

    def clock() -> float:
        wait_for(backend.device)
        return time.perf_counter()

    with metering(backend.segmentor, clock) as spent:
        median_seconds(lambda: backend.scores([image]), seconds)
    return {name: own / sum(spent.values()) for name, own in spent.items()}
