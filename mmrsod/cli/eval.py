"""`mmrsod eval`"""

import argparse
from pathlib import Path
from typing import Any

from mmrsod.cli._arguments import add_bands_argument
from mmrsod.cli._labels import add_label_arguments
from mmrsod.scoring import EXTRAS, METRICS, PROTOCOLS
from mmrsod.scoring.object_sizes import EDGES
from mmrsod.scoring.tables.labels import COSTS
from mmrsod.utils.memory import keep_freed_memory, starting_up

_LIST: dict[str, Any] = dict(nargs="+", action="extend", default=[])


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--gt",
        nargs="+",
        action="extend",
        required=True,
        metavar="[NAME=]LABELS",
        help="one per dataset: a folder of masks, or COCO, LabelMe or vector labels; every "
        "labelled image is scored",
    )
    add(
        "--pred",
        nargs="+",
        action="extend",
        required=True,
        metavar="[NAME=]DIR",
        help="one folder of maps per method, with {dataset} for each dataset's name; the report "
        "tests the first against the others",
    )
    add_label_arguments(parser)
    add("--objects", action="store_true", help="add object precision, recall and F1 at IoU 0.5")
    add(
        "--protocol",
        choices=list(PROTOCOLS),
        default="matlab",
        help="matlab (default), as in most published tables, or pysod, as in PySODMetrics",
    )
    add("--size", type=int, metavar="N", help="resize maps and masks to N x N first")
    add("--weighted-f", action="store_true", help="add the weighted F-measure (slow)")
    add("--iou", action="store_true", help="add the IoU at threshold 0.5")
    add("--boundary-iou", action="store_true", help="add the boundary IoU at threshold 0.5")
    add("--json", type=Path, metavar="FILE", help="write the metrics to this file")

    add = parser.add_argument_group("the table").add_argument
    columns = ", ".join([*METRICS, *EXTRAS, *COSTS])
    add("--metrics", **_LIST, metavar="NAME", help=f"its columns, from {columns}")
    add(
        "--published",
        nargs="*",
        action="extend",
        metavar="NAME",
        help="add rows from the literature: all, or those named",
    )
    add("--rows", **_LIST, metavar="CSV", help="add rows from a spreadsheet")
    add("--costs", **_LIST, metavar="NAME=FILE", help="add a method's costs, from bench --json")

    report = parser.add_argument_group("the report")
    add = report.add_argument
    add("--report", type=Path, metavar="DIR", help="write tables, plots, tests and a web page")
    add("--images", type=Path, metavar="DIR", help="the images, for its figures")
    add_bands_argument(report)
    add("--show", **_LIST, metavar="STEM", help="the images of the qualitative figure")
    add(
        "--size-bins",
        **_LIST,
        type=percentage,
        metavar="PERCENT",
        help=f"the edges of the size bins; default: {' '.join(f'{edge:g}' for edge in EDGES)}",
    )
    add(
        "--groups",
        type=Path,
        metavar="CSV",
        help="images and their groups; sizes, ORSI-4199's attributes and subfolders need no flag",
    )


def percentage(text: str) -> float:
    return float(text.removesuffix("%"))


def run(args: argparse.Namespace) -> None:
    with starting_up():
        from mmrsod.apis.evaluating import evaluate
        from mmrsod.utils.processes import allow_forking

    keep_freed_memory()
    allow_forking()
    args.published = args.published or args.published is not None  # the bare flag asks for all
    evaluate(**vars(args), verbose=True)
    if args.report:
        print(f"Report: {args.report / 'index.html'}")
