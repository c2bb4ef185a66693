"""`mmrsod bench`: measure a model's size and speed."""

import argparse
from pathlib import Path

from mmrsod.apis.benchmarking import bench
from mmrsod.benchmark.runner import RUNTIMES
from mmrsod.benchmark.table import format_results
from mmrsod.zoo import SHIPPED


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the arguments of `mmrsod bench`."""
    add = parser.add_argument
    add("model", nargs="?", default=SHIPPED, help="a config or an exported file; default: shipped")
    add("--checkpoint", metavar="FILE", help="weights; without any, a config gets random ones")
    add(
        "--runtimes",
        nargs="+",
        default=[],
        choices=RUNTIMES,
        metavar="NAME",
        help=f"from {', '.join(RUNTIMES)}; default: all that are present and need no compiling",
    )
    add("--no-training", dest="training", action="store_false", help="leave out the training step")
    add("--device", help="such as cpu or cuda:1; default: the best one present")
    add("--batch-size", type=int, metavar="N", help="for throughput; default: as in predict")
    add("--seconds", type=float, default=5, help="spent on each measurement; default: %(default)s")
    add("--json", type=Path, metavar="FILE", help="also write the measurements here")


def run(args: argparse.Namespace) -> None:
    """Measure the model, and print the tables."""
    print(format_results(bench(**vars(args))))
