"""The `mmrsod train` command."""

import argparse
import shlex
from pathlib import Path
from time import monotonic

from mmrsod.cli.arguments import (
    add_label_arguments,
    add_run_arguments,
    add_time_arguments,
    run_arguments,
    time_left,
)
from mmrsod.utils.memory import keep_freed_memory, starting_up
from mmrsod.utils.processes import rank_and_count
from mmrsod.zoo import is_model_file


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's flags."""
    add_run_arguments(parser)
    parser.add_argument(
        "--labels",
        action="append",
        metavar="PATH",
        help="outlines, boxes or points on --images, which may then be one scene; give it again to "
        "add corrections",
    )
    add_label_arguments(parser)
    parser.add_argument(
        "--teacher",
        dest="teachers",
        nargs="+",
        action="extend",
        default=[],
        metavar="FILE",
        help="distil from .safetensors model files, or from: shipped",
    )
    parser.add_argument("--unlabelled", metavar="DIR", help="more images to learn from")
    add_time_arguments(parser, "the command ends")
    parser.add_argument("--resume", action="store_true", help="continue the run in --work-dir")


def run(args: argparse.Namespace) -> None:
    """Train a model, and print the checkpoint to use and a command that uses it."""
    started = monotonic()
    with starting_up():
        from mmrsod.apis.training import train

    keep_freed_memory()
    args.time_limit = time_left(args.time_limit, started)
    checkpoint = train(**run_arguments(args))
    rank, _ = rank_and_count()
    if rank > 0:
        return
    if args.labels:
        from mmrsod.apis.fine_tuning import has_failed

        if has_failed(checkpoint):
            print(
                f"Do not count objects with {checkpoint}. Check the labels with mmrsod check, and "
                "that every object in their area is labelled. Then label more, or train longer."
            )
            return
    kind = "model" if args.labels else "checkpoint"
    print(f"The {kind} to use is {checkpoint}, with the run's log beside it. Next:")
    print(f"  {shlex.join(_next_command(args, checkpoint))}")


def _next_command(args: argparse.Namespace, checkpoint: Path) -> list[str]:
    """Return the command that a user is likely to run after this training."""
    if args.labels:
        model = ["--model", str(checkpoint)]
        return ["mmrsod", "predict", "IMAGES", *model, "--out", "found", "--polygons", "--report"]
    # Two plain folders have no test split to score.
    if is_model_file(args.config) or args.images:
        model = ["--model", args.config, "--checkpoint", str(checkpoint)]
        return ["mmrsod", "predict", "IMAGES", *model, "--out", "maps", "--overlay"]
    data = ["--data-root", args.data_root] if args.data_root else []
    options = ["--cfg-options", *args.cfg_options] if args.cfg_options else []
    return ["mmrsod", "test", args.config, str(checkpoint), *data, *options]
