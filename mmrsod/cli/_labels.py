"""The flags of every command that takes labels."""

import argparse

from mmrsod.imaging.label_files import CROWDS


def add_label_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--class",
        dest="classes",
        nargs="+",
        action="extend",
        default=[],
        metavar="NAME",
        help="the labels' classes that count as objects, by name or as FIELD=VALUE",
    )
    parser.add_argument(
        "--area", metavar="FILE", help="polygons within which the labelling is complete"
    )
    parser.add_argument(
        "--crowds",
        choices=CROWDS,
        help="what COCO's iscrowd=1 marks; by default, as the tool that wrote the file means it",
    )
