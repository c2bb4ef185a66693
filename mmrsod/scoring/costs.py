"""Takes a method's parameters, GMAC and speed from the file that `bench` wrote."""

import json
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from mmrsod.scoring.named_paths import NamedPaths, split_argument
from mmrsod.utils.errors import UserError


class Costs(NamedTuple):
    figures: dict[str, float]  # by the names in `COSTS`
    conditions: str


def read_costs(arguments: NamedPaths, methods: Collection[str]) -> dict[str, Costs]:
    """From `NAME=FILE` arguments. A file without a name is the first method's."""
    if isinstance(arguments, Mapping):
        given = [(name, Path(path).expanduser()) for name, path in arguments.items()]
    else:
        given = [split_argument(str(one), Path.is_file, "FILE", "costs") for one in arguments]
    costs = {}
    for name, path in given:
        name = name or next(iter(methods))
        if name not in methods:
            message = f"No method is named {name!r}. They are {', '.join(methods)}."
            raise UserError(message, "costs")
        if name in costs:
            raise UserError(f"{name} has two files of costs. Give each as NAME=FILE.", "costs")
        costs[name] = _read(path)
    return costs


def _read(path: Path) -> Costs:
    try:
        bench = json.loads(path.read_bytes())
        height, width = bench["size"]
        gmac = sum(float(gmac) for _, gmac in bench["modules"].values())
        figures = dict(params=bench["parameters"] / 1e6, GMAC=gmac)
        conditions = f"at {width} x {height}"
        # The first is plain PyTorch, as in papers, unless an exported graph was timed.
        for runtime, timing in list(bench["inference"].items())[:1]:
            figures["speed"] = 1000 / timing["latency_ms"]
            conditions += f"; one image at a time in the {runtime} runtime, on {bench['hardware']}"
    except (
        OSError,
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        ArithmeticError,
        RecursionError,
    ) as error:
        message = f"{path} does not hold what bench measured. Give the JSON file that it writes."
        raise UserError(message, "costs") from error
    return Costs(figures, conditions)
