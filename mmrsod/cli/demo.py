"""The `mmrsod demo` command."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's flags."""
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="a new or empty folder; default: work_dirs/demo-N"
    )


def run(args: argparse.Namespace) -> None:
    """Run the demo."""
    from mmrsod.apis.demo import demo

    demo(args.out)
