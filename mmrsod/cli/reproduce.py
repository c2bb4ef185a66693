"""`mmrsod reproduce`: its flags, and how it prints the results."""

import argparse
from functools import partial
from time import monotonic

from mmrsod.cli.arguments import add_run_arguments, add_time_arguments, run_arguments, time_left
from mmrsod.scoring import METRICS
from mmrsod.utils.errors import UserError
from mmrsod.utils.memory import keep_freed_memory, starting_up


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the flags of `reproduce`."""
    add_run_arguments(parser, several_configs=True)
    parser.epilog = (
        "Several configs give one table, with one row for a method's configs on all datasets. "
        "NAME=CONFIG names a row. In --data-root, {dataset} stands for each config's benchmark."
    )
    add = partial(parser.add_argument, nargs="+", action="extend", default=[])
    add("--seeds", type=int, metavar="N", help="one run each; default: 0")
    add("--metrics", metavar="NAME", help=f"the table's columns, from {', '.join(METRICS)}")
    add_time_arguments(parser, "all the runs end")
    parser.add_argument(
        "--report", metavar="DIR", help="for table.{tex,md,csv}; default: the runs' folder"
    )


def run(args: argparse.Namespace) -> None:
    """Train and test the configs, and print the table."""
    started = monotonic()
    if args.launcher != "none":
        raise UserError("reproduce trains on one device, as the papers do. Leave out the launcher.")
    if args.images or args.masks:
        raise UserError(
            "reproduce needs a train and a test split. Give their folder as --data-root."
        )
    with starting_up():
        from mmrsod.apis.reproducing import reproduce

    keep_freed_memory()
    args.time_limit = time_left(args.time_limit, started)
    arguments = run_arguments(args)
    del arguments["images"], arguments["masks"], arguments["launcher"]
    result = reproduce(**arguments | dict(seeds=args.seeds or [0]))
    configs = list(result.configs.values())
    print(f"\n{result if len(configs) > 1 else configs[0]}")
    print(f"Tables: {result.folder / 'table'}.{{tex,md,csv}}")
