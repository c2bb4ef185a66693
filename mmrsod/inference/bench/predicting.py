"""Times a network from pictures in memory, at its own size, to maps in memory.

Fetching a map waits for the device. A graph is timed without importing torch.
"""

import time
from collections import deque
from pathlib import Path
from typing import Any

import numpy as np

from mmrsod.imaging.synthetic import draw_lake
from mmrsod.inference.bench.machine import describe_machine, median_seconds, peak_mib
from mmrsod.inference.runtimes.graph import GraphNetwork
from mmrsod.inference.settings import Running
from mmrsod.memory import keep_freed_memory
from mmrsod.shipped import is_graph

_SHARE = 0.02  # a typical object's
_LEAST_ROUND_S = 1  # so that starting and draining the streams counts for little


def measure(
    model: str | Path,
    checkpoint: str | None,
    running: Running,
    is_baseline: bool,
    size: tuple[int, int],
    seconds: float,
) -> dict[str, Any]:
    if not is_baseline:
        keep_freed_memory()  # as the commands do
    if is_graph(model):
        network = GraphNetwork(Path(model), checkpoint, running)
        return _time(network, network, network.runtime.device, size, seconds)

    from mmrsod.inference.runtimes.plain import PlainNetwork
    from mmrsod.inference.runtimes.pytorch import TorchNetwork

    in_torch = (PlainNetwork if is_baseline else TorchNetwork)(model, checkpoint, running)
    results = _time(in_torch, in_torch.scores, str(in_torch.device), size, seconds)
    if not running.compile:
        results["shares"] = _shares(in_torch, _picture(size), seconds / 4)
    return results


def time_graph(
    model: str, checkpoint: str | None, running: Running, seconds: float
) -> tuple[str, dict[str, Any]]:
    """Return the runtime's name and the results, with the costs that the file records."""
    keep_freed_memory()
    network = GraphNetwork(Path(model).expanduser(), checkpoint, running)
    notes, device = network.notes, network.runtime.device
    return network.runtime.name, dict(
        hardware=describe_machine(),
        device=device,
        random_weights=False,
        size=notes[:2],
        parameters=sum(parameters for parameters, _ in notes.costs.values()),
        modules=notes.costs,
        inference=_time(network, network, device, (notes.height, notes.width), seconds),
    )


def _picture(size: tuple[int, int]) -> np.ndarray:
    return draw_lake(np.random.default_rng(0), max(size), _SHARE)[: size[0], : size[1]].copy()


def _time(
    network: Any, predict: Any, device: str, size: tuple[int, int], seconds: float
) -> dict[str, Any]:
    picture = _picture(size)
    latency = median_seconds(lambda: predict([picture]), seconds)
    batch = [picture] * network.batch_size
    each = max(round(min(_LEAST_ROUND_S, seconds) / latency / len(batch) / network.streams), 1)
    batches = [batch] * each * network.streams
    round_seconds = median_seconds(lambda: deque(network.map(predict, batches), 0), seconds)
    return dict(
        latency_ms=latency * 1000,
        images_per_s=len(batches) * len(batch) / round_seconds,
        batch_size=len(batch),
        peak_mib=peak_mib(device),
    )


def _shares(network: Any, picture: np.ndarray, seconds: float) -> dict[str, float]:
    """Each top module's part of the time that all of them take."""
    from mmrsod.inference.costs import metering
    from mmrsod.inference.runtimes.pytorch import wait_for

    def clock() -> float:
        wait_for(network.device)
        return time.perf_counter()

    with metering(network.segmentor, clock) as spent:
        median_seconds(lambda: network.scores([picture]), seconds)
    return {name: own / sum(spent.values()) for name, own in spent.items()}
