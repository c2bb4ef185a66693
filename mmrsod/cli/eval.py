"""`mmrsod eval`: its flags, and how it prints the results."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mmrsod.cli.arguments import add_bands_argument, add_label_arguments
from mmrsod.scoring import EXTRAS, METRICS, PROTOCOLS
from mmrsod.scoring.groups import SIZE_BIN_EDGES
from mmrsod.scoring.table_formats import to_text
from mmrsod.scoring.tables import COSTS, DETAILS, Table
from mmrsod.utils.columns import format_columns
from mmrsod.utils.errors import count_of
from mmrsod.utils.memory import keep_freed_memory, starting_up

if TYPE_CHECKING:
    from mmrsod.apis.dataset_scores import DatasetScores

_LIST: dict[str, Any] = dict(nargs="+", action="extend", default=[])
_MAX_LISTED_IMAGES = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the flags of `eval`."""
    add = parser.add_argument
    add(
        "--gt",
        nargs="+",
        action="extend",
        required=True,
        metavar="[NAME=]LABELS",
        help="one per dataset: a folder of masks, or labelled outlines, boxes or points; every "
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
    add("--objects", action="store_true", help="add object precision, recall, F1 and count error")
    add(
        "--distance",
        type=float,
        metavar="D",
        help="match labelled points within D metres (pixels if the maps are not georeferenced); "
        "default: 10 pixels; implies --objects",
    )
    add(
        "--matches",
        type=Path,
        metavar="FILE",
        help="write the true, false and missed objects to a .gpkg or .geojson; implies --objects",
    )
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
    columns = ", ".join([*METRICS, *EXTRAS, *COSTS, *DETAILS])
    add("--metrics", **_LIST, metavar="NAME", help=f"the columns, from {columns}")
    add(
        "--published",
        nargs="*",
        action="extend",
        metavar="NAME",
        help="add rows from the literature: all, or those of the named methods or of "
        "dcpnet-paper, rdnet-paper or leaderboard",
    )
    add(
        "--rows",
        **_LIST,
        metavar="CSV",
        help="add rows, or groups and BibTeX keys, from a CSV file",
    )
    add("--costs", **_LIST, metavar="NAME=FILE", help="add a method's costs, from bench --json")
    add(
        "--order",
        **_LIST,
        metavar="NAME",
        help="methods in order, or a column to sort by, such as year; by default the first of "
        "--pred is last",
    )

    report = parser.add_argument_group("the report")
    add = report.add_argument
    add("--report", type=Path, metavar="DIR", help="write tables, plots, tests and a web page")
    add("--images", type=Path, metavar="DIR", help="the images, to show in the figures")
    add_bands_argument(report)
    add("--show", **_LIST, metavar="STEM", help="the images of the qualitative figure")
    add("--show-methods", **_LIST, metavar="NAME", help="its methods, in order; default: all")
    add("--style", metavar="FILE", help="a matplotlib style file, or style name, for all figures")
    default_edges = " ".join(f"{edge:g}" for edge in SIZE_BIN_EDGES)
    add(
        "--size-bins",
        **_LIST,
        type=percentage,
        metavar="PERCENT",
        help=f"the edges of the size bins; default: {default_edges}",
    )
    add(
        "--groups",
        type=Path,
        metavar="CSV",
        help="images and their groups; sizes, ORSI-4199's attributes and subfolders need no flag",
    )


def percentage(text: str) -> float:
    """Parse a number with an optional percent sign."""
    return float(text.removesuffix("%"))


def run(args: argparse.Namespace) -> None:
    """Score the maps and print the results."""
    with starting_up():
        from mmrsod.apis.evaluating import evaluate

    def print_results(scores: "list[DatasetScores]", table: Table | None) -> None:
        if table:
            _print_pixel_metrics(scores, table)
        for score in filter(lambda score: score.objects, scores):
            _print_object_metrics(score)
        sys.stdout.flush()
        if args.report and table:
            print("Drawing the report...", file=sys.stderr)

    keep_freed_memory()
    args.published = args.published or args.published is not None  # the bare flag asks for all
    evaluate(**vars(args), use_processes=True, on_scores=print_results)
    if args.matches:
        print(f"True, false and missed objects: {args.matches}")
    elif args.objects or args.distance:
        print("To see the true, false and missed objects in a GIS, add --matches matches.gpkg.")
    if args.report:
        page = args.report / "index.html"  # there is none without pixel metrics
        print(f"Report: {page if page.expanduser().exists() else args.report / 'object_scores.md'}")


def _print_pixel_metrics(scores: "list[DatasetScores]", table: Table) -> None:
    evaluations = [score.pixels for score in scores if score.pixels]
    has_published_rows = any(not row.is_scored for row in table.rows)
    has_costs = any(column.metric in COSTS for column in table.columns)
    if len(scores) == 1 and not has_published_rows and not has_costs:
        (evaluation,) = evaluations
        heading = f"{count_of(len(evaluation.stems), 'image')}, {evaluation.setting}"
        print(heading, to_text(table), *evaluation.remarks, sep="\n")
        return
    for evaluation in evaluations:
        images = count_of(len(evaluation.stems), "image")
        print(f"{evaluation.dataset.name}: {images}, {evaluation.setting}")
        for remark in evaluation.remarks:
            print(f"  {remark}")
    print(to_text(table))


def _print_object_metrics(score: "DatasetScores") -> None:
    from mmrsod.scoring.object_scores import object_table  # shapely is slow to import

    table = object_table(score.dataset.name, score.objects)
    print(table.caption, to_text(table), sep="\n")
    for method, objects in score.objects.items():
        print(f"{method}: counted {objects.source}.")
        _print_count_errors(objects.per_image())


def _print_count_errors(per_image: dict[str, dict[str, int]]) -> None:
    """Print the counts of the images with the largest count errors."""
    from mmrsod.scoring.object_scores import format_number

    names = sorted(per_image, key=lambda name: -abs(per_image[name]["count_error"]))
    grid = [["  Image", *per_image[names[0]]]]
    for name in names[:_MAX_LISTED_IMAGES]:
        grid.append([f"  {name}", *(format_number(*item) for item in per_image[name].items())])
    print(format_columns(grid))
    if rest := names[_MAX_LISTED_IMAGES:]:
        print(f"  ... and {len(rest)} more, none with a larger count error; --json lists them all.")
