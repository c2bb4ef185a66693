"""`mmrsod convert`: convert a checkpoint that a paper's authors released."""

import argparse
from pathlib import Path

from mmrsod.apis.exporting import convert


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the arguments of `mmrsod convert`."""
    parser.add_argument("method", choices=["dcpnet"])
    parser.add_argument("authors_file", type=Path, help="the checkpoint as released")
    parser.add_argument("out_file", type=Path, help="the .pth file to create")


def run(args: argparse.Namespace) -> None:
    """Convert the checkpoint."""
    convert(**vars(args))
    print(f"Wrote {args.out_file}, for the dcpnet_pvt_r50_* configs.")
