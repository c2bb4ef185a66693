"""`bench`: a model's cost, and its speed on each runtime."""

import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from mmrsod.apis.loading import load_model, open_backend
from mmrsod.backends.base import RuntimeOptions
from mmrsod.benchmark.plan import RUNTIMES, bench_graph, bench_runtimes
from mmrsod.utils.errors import UserError, check_choice
from mmrsod.utils.outputs import check_file, write_json
from mmrsod.utils.shipped import SHIPPED, is_graph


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
    """Return the measurements. Each has a process of its own, so a script needs a `__main__` guard.

    Args:
        model: A config or an exported file. Without a `checkpoint`, a config gets random weights.
        runtimes: By default all that are present and need no compiling.
        training: Also time a training step.
        seconds: Spent on each measurement.
        json: A file for the measurements.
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
        as_in_predict = partial(open_backend, model, checkpoint)
        results = bench_runtimes(load, as_in_predict, options, runtimes, seconds, training)
    elif runtimes:
        raise UserError(f"{model} is a finished graph, so its runtime is not a choice.")
    else:
        results = bench_graph(Path(model).expanduser(), checkpoint, options, seconds)
    results = dict(model=str(model)) | results
    if json:
        write_json(Path(json), dict(mmrsod="bench") | results)
    return results
