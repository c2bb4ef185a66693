"""`mmrsod bench`"""

import argparse
import math
from pathlib import Path

from mmrsod import UserError
from mmrsod.inference.bench.plan import RUNTIMES, bench
from mmrsod.inference.settings import Running
from mmrsod.shipped import SHIPPED
from mmrsod.utils.outputs import check_file, write_json


def add_arguments(parser: argparse.ArgumentParser) -> None:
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
    add("--no-training", action="store_true", help="leave out the training step")
    add("--device", help="such as cpu or cuda:1; default: the best one present")
    add("--batch-size", type=int, metavar="N", help="for throughput; default: as in predict")
    add("--seconds", type=float, default=5, help="spent on each figure; default: %(default)s")
    add("--json", type=Path, metavar="FILE", help="also write the figures here")


def run(args: argparse.Namespace) -> None:
    if not 0 <= args.seconds < math.inf:
        raise UserError(f"--seconds must be 0 or more, not {args.seconds}.")
    if args.json:
        check_file(args.json)

    from mmrsod.inference.bench.table import format_results

    running = Running(device=args.device, batch_size=args.batch_size)
    choices = args.runtimes, args.seconds, not args.no_training
    results = dict(model=args.model) | bench(args.model, args.checkpoint, running, *choices)
    print(format_results(results))
    if args.json:
        write_json(args.json, dict(mmrsod="bench") | results)
