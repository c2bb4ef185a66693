"""`bench`: measure a model's size, and its speed on each runtime."""

import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from mmrsod.apis.loading import load_model, open_backend
from mmrsod.backends.base import RuntimeOptions
from mmrsod.benchmark.runner import RUNTIMES, bench_graph, bench_runtimes
from mmrsod.formats.graph_metadata import is_graph
from mmrsod.outputs import check_file, write_json
from mmrsod.utils.errors import UserError, check_choice
from mmrsod.zoo import SHIPPED


def bench(
    model: str | Path = SHIPPED,
    checkpoint: str | Path | None = None,
    *,
    runtimes: Sequence[str] = (),
    training: bool = True,
    device: str | None = None,
    batch_size: int | None = None,
    seconds: float = 5,
    json: str | Path | None = None,
) -> dict[str, Any]:
    """Measure a model's parameters, GMAC, latency, throughput and peak memory.

    Each measurement runs in a new process, so a calling script needs a `__main__` guard.

    Args:
        model: A config, a model file, an exported graph, or a name in the model zoo.
        checkpoint: Weights for the model. Without any, a config gets random weights.
        runtimes: The runtimes to compare with `eager`. By default, all that are installed and
            need no compiling.
        training: Also time a training step.
        device: A device such as `cpu` or `cuda:1`. By default the best one present.
        batch_size: The batch size for throughput. By default that of `predict`.
        seconds: The time to spend on each measurement.
        json: A file to write the measurements to.

    Returns:
        The measurements: `modules` by module, `inference` and `training` by runtime, and in
        `left_out` the reason for each one that was not made.
    """
    if not 0 <= seconds < math.inf:
        raise UserError(f"The seconds must be 0 or more, not {seconds}.", "seconds")
    for runtime in runtimes:
        check_choice("runtime", runtime, RUNTIMES)
    if json:
        check_file(Path(json))
    options = RuntimeOptions(device=device, batch_size=batch_size)
    if not is_graph(model):
        load = partial(load_model, model, checkpoint, random_if_none=True)
        open_model = partial(open_backend, model, checkpoint)
        results = bench_runtimes(load, open_model, options, runtimes, seconds, training)
    elif runtimes:
        raise UserError(f"{model} is an exported graph, which runs only on its own runtime.")
    else:
        results = bench_graph(Path(model).expanduser(), checkpoint, options, seconds)
    results = dict(model=str(model)) | results
    if json:
        write_json(Path(json), dict(mmrsod="bench") | results)
    return results
