"""`mmrsod eval`"""

import argparse
from pathlib import Path

from mmrsod.apis.evaluating import evaluate
from mmrsod.cli._arguments import add_bands_argument
from mmrsod.cli._labels import add_label_arguments
from mmrsod.scoring import PROTOCOLS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--gt",
        type=Path,
        required=True,
        metavar="LABELS",
        help="a folder of masks, or COCO, LabelMe or vector labels; every labelled image is scored",
    )
    add(
        "--pred",
        nargs="+",
        action="extend",
        required=True,
        metavar="[NAME=]DIR",
        help="one folder of maps per method; the report tests the first against the others",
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
    add("--json", type=Path, metavar="FILE", help="write the metrics to this file")
    add("--report", type=Path, metavar="DIR", help="write tables, plots, tests and a web page")
    add("--images", type=Path, metavar="DIR", help="the images, for the report's gallery")
    add_bands_argument(parser)


def run(args: argparse.Namespace) -> None:
    evaluate(**vars(args), verbose=True)
    if args.report:
        print(f"Report: {args.report / 'index.html'}")
