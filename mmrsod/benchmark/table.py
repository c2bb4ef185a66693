"""Formats the results of `mmrsod bench` as text tables."""

from collections.abc import Iterator

from mmrsod.benchmark.measure import Results
from mmrsod.benchmark.runner import BASELINE
from mmrsod.utils.columns import format_columns


def format_results(results: Results) -> str:
    """Return a heading, the tables of modules, inference and training, and what was left out."""
    weights = ", random weights" if results["random_weights"] else ""
    height, width = results["size"]
    blocks = [
        f"{results['model']} at {width} x {height}{weights}\n"
        f"On {results['device']}: {results['hardware']}",
        format_columns(list(_module_rows(results))),
    ]
    if results["inference"]:
        blocks.append(format_columns(list(_inference_rows(results["inference"]))))
    if results["training"]:
        blocks.append(format_columns(list(_training_rows(results["training"]))))
    if left_out := results["left_out"]:
        blocks.append("\n".join(f"Not measured: {name}. {why}" for name, why in left_out.items()))
    return "\n\n".join(blocks)


def _module_rows(results: Results) -> Iterator[list[str]]:
    """Yield the header, each top-level module's cost and share of the time, and the totals."""
    inference = results["inference"]
    # Only these runtimes time each module.
    timed = [name for name in (BASELINE, "pytorch") if name in inference]
    yield ["Module", "Parameters", "GMAC", *(f"Time share, {name}" for name in timed)]
    for module, (parameters, gmac) in results["modules"].items():
        shares = [f"{inference[name]['shares'].get(module, 0):.1%}" for name in timed]
        yield [module, f"{parameters:,}", f"{gmac:.2f}", *shares]
    total_gmac = sum(gmac for _, gmac in results["modules"].values())
    yield ["Whole model", f"{results['parameters']:,}", f"{total_gmac:.2f}", *[""] * len(timed)]


def _inference_rows(runtimes: dict[str, Results]) -> Iterator[list[str]]:
    """Yield the header and one row per runtime. Speed-ups are relative to `BASELINE`."""
    throughput = f"Images/s, batch {_batch_size(runtimes)}"
    yield ["Inference", "Latency, ms", "Speed-up", throughput, "Speed-up", "Peak MiB"]
    baseline = runtimes.get(BASELINE)
    for name, row in runtimes.items():
        yield [
            name,
            f"{row['latency_ms']:.1f}",
            f"{baseline['latency_ms'] / row['latency_ms']:.2f}" if baseline else "-",
            f"{row['images_per_s']:.2f}",
            f"{row['images_per_s'] / baseline['images_per_s']:.2f}" if baseline else "-",
            _format_memory(row),
        ]


def _training_rows(runtimes: dict[str, Results]) -> Iterator[list[str]]:
    """Yield the header and one row per runtime. Speed-ups are relative to `BASELINE`."""
    yield ["Training", f"Step, ms, batch {_batch_size(runtimes)}", "Speed-up", "Peak MiB"]
    baseline = runtimes.get(BASELINE)
    for name, row in runtimes.items():
        speed_up = f"{baseline['step_ms'] / row['step_ms']:.2f}" if baseline else "-"
        yield [name, f"{row['step_ms']:.0f}", speed_up, _format_memory(row)]


def _batch_size(runtimes: dict[str, Results]) -> int:
    """Return the batch size, which is the same for all runtimes."""
    return next(iter(runtimes.values()))["batch_size"]


def _format_memory(row: Results) -> str:
    return f"{row['peak_mib']:.0f}" if row["peak_mib"] else "-"
