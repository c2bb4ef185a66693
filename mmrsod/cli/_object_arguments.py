"""The flags that `predict` and `objects` share."""

import argparse
from typing import Any

from mmrsod.predict.options import POLYGON_FORMATS


def add_object_arguments(parser: argparse.ArgumentParser, default_source: str) -> Any:
    """Return their group, whose type is not public."""
    group = parser.add_argument_group(
        "objects", "Sizes are in metres where an input is georeferenced, and otherwise in pixels."
    )
    add = group.add_argument
    add(
        "--threshold",
        type=float,
        metavar="P",
        help=f"objects are pixels above this probability; default: {default_source}, or 0.5",
    )
    add(
        "--polygon-format",
        choices=POLYGON_FORMATS,
        help="gpkg keeps a scene's CRS; coco and labelme are written as well as STEM.geojson",
    )
    add(
        "--min-area",
        type=float,
        metavar="AREA",
        help=f"leave out smaller objects; default: {default_source}, or 0",
    )
    add("--min-hole", type=float, default=0.0, metavar="AREA", help="fill smaller holes")
    add(
        "--min-width",
        type=float,
        default=0.0,
        metavar="SIZE",
        help="leave out slivers, which are nowhere this wide",
    )
    add(
        "--simplify",
        type=float,
        default=0.0,
        metavar="SIZE",
        help="how far an outline may move, to have fewer vertices",
    )
    add("--report", action="store_true", help="also write report.html, for checking by eye")
    return group


def object_arguments(args: argparse.Namespace) -> dict[str, Any]:
    names = "threshold", "min_area", "min_hole", "min_width", "simplify", "report"
    return {name: getattr(args, name) for name in names}
