"""`mmrsod objects`"""

import argparse
from pathlib import Path

from mmrsod.cli._arguments import with_flags
from mmrsod.cli._object_arguments import add_object_arguments, object_arguments
from mmrsod.predict.options import OutputOptions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("maps", type=Path, metavar="MAPS", help="a folder that predict wrote, or one map")
    add("--out", type=Path, metavar="DIR", help="default: beside the maps, which stay as they are")
    add_object_arguments(parser, "the map's own")


def run(args: argparse.Namespace) -> int:
    options = OutputOptions(polygons=args.polygon_format or "geojson", **object_arguments(args))

    from mmrsod.predict.remaking import remake_objects

    out = args.out and args.out.expanduser()
    outcomes = remake_objects(args.maps.expanduser(), out, options, with_flags).values()
    if failed := sum(bool(outcome.error) for outcome in outcomes):
        print(f"{failed} of {len(outcomes)} maps failed, as named above.")
    return int(bool(failed))
