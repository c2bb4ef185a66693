"""`mmrsod reproduce`"""

import argparse

from mmrsod.cli._arguments import add_run_arguments, run_arguments
from mmrsod.utils.errors import UserError
from mmrsod.utils.memory import starting_up


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_run_arguments(parser)
    parser.add_argument(
        "--seeds", nargs="+", type=int, default=[0], metavar="N", help="one run each; default: 0"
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
    print(f"\n{reproduce(**arguments)}")
