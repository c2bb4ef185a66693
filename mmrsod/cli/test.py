"""The `mmrsod test` command."""

import argparse
from pathlib import Path

from mmrsod.cli.arguments import add_run_arguments, run_arguments
from mmrsod.utils.memory import keep_freed_memory, starting_up
from mmrsod.utils.processes import rank_and_count


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's flags."""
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
    """Test a model, and print where the results are."""
    with starting_up():
        from mmrsod.apis.testing import test

    keep_freed_memory()
    test(**run_arguments(args))
    rank, _ = rank_and_count()
    results = dict(Maps=args.out, Sheets=args.show_dir, Metrics=args.json)
    for kind, path in results.items():
        if path and rank == 0:
            print(f"{kind}: {path}")
