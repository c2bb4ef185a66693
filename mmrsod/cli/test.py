"""`mmrsod test`"""

import argparse
from pathlib import Path

from mmrsod.cli._arguments import add_run_arguments, run_arguments
from mmrsod.utils.memory import keep_freed_memory, starting_up
from mmrsod.utils.processes import rank_and_count


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_run_arguments(parser)
    parser.add_argument(
        "checkpoint", nargs="?", help="a .pth file from train or convert; a model file needs none"
    )
    parser.add_argument("--out", metavar="DIR", help="write 8-bit STEM.png maps here")
    parser.add_argument("--json", type=Path, metavar="FILE", help="write the metrics here")
    parser.add_argument("--tta", action="store_true", help="average the four flips")
    parser.add_argument("--show-dir", metavar="DIR", help="draw image, mask, map and errors here")
    parser.add_argument(
        "--show-features",
        nargs="+",
        default=[],
        metavar="MODULE",
        help="also draw the feature maps before and after these modules, such as neck.2",
    )


def run(args: argparse.Namespace) -> None:
    with starting_up():
        from mmrsod.apis.testing import test

    keep_freed_memory()
    test(**run_arguments(args))
    if not rank_and_count()[0]:
        for kind, place in ("Maps", args.out), ("Sheets", args.show_dir), ("Metrics", args.json):
            if place:
                print(f"{kind}: {place}")
