"""Lays out a benchmark's results for a terminal."""

from collections.abc import Iterator
from typing import Any

from mmrsod.benchmark.plan import BASELINE, Results
from mmrsod.utils.columns import format_columns

_WITH_SHARES = BASELINE, "pytorch"


def format_results(results: Results) -> str:
    weights = ", random weights" if results["random_weights"] else ""
    height, width = results["size"]
    blocks = [
        f"{results['model']} at {width} x {height}{weights}\n"
        f"On {results['device']}: {results['hardware']}",
        format_columns(list(_modules(results))),
    ]
    for part, rows in (("inference", _inference), ("training", _training)):
        if results[part]:
            blocks.append(format_columns(list(rows(results[part]))))
    if left_out := results["left_out"]:
        blocks.append("\n".join(f"Not measured: {name}. {why}" for name, why in left_out.items()))
    return "\n\n".join(blocks)


def _modules(results: Results) -> Iterator[list[str]]:
    timed = {name: row["shares"] for name, row in results["inference"].items() if "shares" in row}
    shares = {name: timed[name] for name in _WITH_SHARES if name in timed}
    yield ["Module", "Parameters", "GMAC", *(f"Time, {name}" for name in shares)]
    for module, (parameters, gmac) in results["modules"].items():
        times = (f"{own.get(module, 0):.1%}" for own in shares.values())
        yield [module, f"{parameters:,}", f"{gmac:.2f}", *times]
    total = sum(gmac for _, gmac in results["modules"].values())
    yield ["Whole model", f"{results['parameters']:,}", f"{total:.2f}", *[""] * len(shares)]


def _inference(rows: dict[str, Any]) -> Iterator[list[str]]:
    rate = f"Images/s, batch {next(iter(rows.values()))['batch_size']}"
    yield ["Inference", "Latency, ms", "x eager", rate, "x eager", "Peak MiB"]
    for name, row in rows.items():
        latency = f"{row['latency_ms']:.1f}", _gain(rows, name, "latency_ms", -1)
        rates = f"{row['images_per_s']:.2f}", _gain(rows, name, "images_per_s", 1)
        yield [name, *latency, *rates, _memory(row)]


def _training(rows: dict[str, Any]) -> Iterator[list[str]]:
    step = f"Step, ms, batch {next(iter(rows.values()))['batch_size']}"
    yield ["Training", step, "x eager", "Peak MiB"]
    for name, row in rows.items():
        yield [name, f"{row['step_ms']:.0f}", _gain(rows, name, "step_ms", -1), _memory(row)]


def _gain(rows: dict[str, Any], name: str, column: str, power: int) -> str:
    if BASELINE not in rows:
        return "-"
    return f"{(rows[name][column] / rows[BASELINE][column]) ** power:.2f}"


def _memory(row: dict[str, Any]) -> str:
    return f"{row['peak_mib']:.0f}" if row["peak_mib"] else "-"
