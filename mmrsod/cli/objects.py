"""`mmrsod objects`: vectorize stored maps, without a model."""

import argparse
import gc
from contextlib import suppress
from pathlib import Path

from mmrsod.cli.predict import Console, add_object_arguments, filter_arguments
from mmrsod.predict.results import FailedInputsError
from mmrsod.utils.memory import starting_up


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the flags of `mmrsod objects`."""
    add = parser.add_argument
    add("maps", type=Path, metavar="MAPS", help="a folder that predict wrote, or one map")
    add("--out", type=Path, metavar="DIR", help="default: beside the maps, which stay as they are")
    add_object_arguments(parser, default_source="the map's own")


def run(args: argparse.Namespace) -> int:
    """Call `mmrsod.apis.objects`, and return 1 if a map failed."""
    with starting_up():
        from mmrsod.apis import objects

    # Objects live until the end, so the garbage collector would search them often and in vain.
    gc.set_threshold(100_000)
    console = Console()
    with suppress(FailedInputsError):  # the console has printed each failure
        objects(
            args.maps,
            args.out,
            polygons=args.polygon_format,
            zones=args.zones,
            join=args.join,
            report=args.report,
            listener=console,
            **filter_arguments(args),
        )
    if console.failure_count:
        print(f"{console.failure_count} of {len(console.results)} maps failed, as named above.")
    return int(console.failure_count > 0)
