"""`mmrsod reproduce`"""

import argparse
from functools import partial

from mmrsod.cli._arguments import add_run_arguments, run_arguments
from mmrsod.scoring import METRICS
from mmrsod.utils.errors import UserError
from mmrsod.utils.memory import starting_up


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_run_arguments(parser, several_configs=True)
    parser.epilog = "Several configs give one ablation table. NAME=CONFIG names a row."
    add = partial(parser.add_argument, nargs="+", action="extend", default=[])
    add("--seeds", type=int, metavar="N", help="one run each; default: 0")
    add("--metrics", metavar="NAME", help=f"the table's columns, from {', '.join(METRICS)}")
    parser.add_argument(
        "--report", metavar="DIR", help="for table.{tex,md,csv}; default: the runs' folder"
    )


def run(args: argparse.Namespace) -> None:
    if args.launcher != "none":
        raise UserError("The papers train on one device, and so does this. Leave out the launcher.")
    if args.images or args.masks:
        raise UserError("This needs a training and a test split. Give their folder as --data-root.")
    with starting_up():
        from mmrsod.apis.reproducing import reproduce

    arguments = run_arguments(args)
    del arguments["images"], arguments["masks"], arguments["launcher"]
    result = reproduce(**arguments | dict(seeds=args.seeds or [0]))
    runs = list(result.configs.values())
    print(f"\n{result if runs[1:] else runs[0]}\nTables: {result.folder / 'table'}.{{tex,md,csv}}")
