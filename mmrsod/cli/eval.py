"""`mmrsod eval`: score and compare folders of saliency maps."""

import argparse
import sys
from pathlib import Path

from mmrsod.cli._arguments import add_bands_argument
from mmrsod.errors import UserError, some_of
from mmrsod.imaging import list_pictures
from mmrsod.imaging.pairing import SUFFIXES
from mmrsod.imaging.released_maps import find_maps
from mmrsod.scoring import PROTOCOLS
from mmrsod.scoring.console import format_comparison
from mmrsod.scoring.folders import Evaluation, evaluate
from mmrsod.scoring.methods import name_methods
from mmrsod.utils.outputs import check_file, write_json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--gt", type=Path, required=True, metavar="DIR", help="the masks; every one is scored")
    add(
        "--pred",
        nargs="+",
        action="extend",
        required=True,
        metavar="[NAME=]DIR",
        help="one folder of maps per method; the report tests the first against the others",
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
    add("--json", type=Path, metavar="FILE", help="write the figures to this file")
    add("--report", type=Path, metavar="DIR", help="write tables, plots, tests and a web page")
    add("--images", type=Path, metavar="DIR", help="the pictures, for the report's gallery")
    add_bands_argument(parser)


def run(args: argparse.Namespace) -> None:
    if args.images and not args.report:
        raise UserError("--images is only for the report's gallery. Add --report DIR.")
    masks = list_pictures(args.gt)
    methods = name_methods(args.pred)
    maps = {}
    for method, folder in methods.items():
        maps[method], unused = find_maps(folder, masks)
        if unused:
            names = some_of([path.name for path in unused], 3)
            print(f"{method}: no mask for {names}; not scored.", file=sys.stderr)
    pictures = _find_pictures(args.images, masks) if args.images else {}
    folders = [args.gt, *methods.values(), *([args.images] if args.images else [])]
    _check_outputs(args, folders, [masks, pictures, *maps.values()])

    extras = [name for name, wanted in (("wF", args.weighted_f), ("IoU", args.iou)) if wanted]
    evaluation = evaluate(masks, maps, args.protocol, args.size, extras)
    print(format_comparison(evaluation), flush=True)
    if args.json:
        write_json(args.json, _summary(evaluation))
    if args.report:
        print("Drawing the report...", file=sys.stderr)
        from mmrsod.scoring.report import write_report  # matplotlib is slow to import

        images = {stem: (path, args.bands) for stem, path in pictures.items()}
        print(f"Report: {write_report(evaluation, args.report, images)}")


def _find_pictures(folder: Path, masks: dict[str, Path]) -> dict[str, Path]:
    pictures = list_pictures(folder)
    missing = [repr(stem) for stem in masks if stem not in pictures]
    if missing:
        raise UserError(
            f"{folder} has no picture for {some_of(missing)}. "
            "Point --images at the pictures of the same split as --gt."
        )
    return pictures


def _check_outputs(
    args: argparse.Namespace, folders: list[Path], inputs: list[dict[str, Path]]
) -> None:
    """Refuse, before any work, an output that could replace an input or join their number."""
    if args.json and (args.json.is_dir() or args.json.suffix.lower() in SUFFIXES):
        raise UserError(f"--json {args.json} names a folder or a picture. Give a .json file.")
    if args.json:
        check_file(args.json)
    if args.report and args.report.exists():
        if not args.report.is_dir():
            raise UserError(f"--report {args.report} is a file. Give a folder.")
        # An input may be a link to a file elsewhere.
        homes = {path.resolve().parent for paths in inputs for path in paths.values()}
        if any(args.report.samefile(home) for home in {*folders, *homes} if home.exists()):
            raise UserError(f"--report {args.report} holds inputs. Give it a folder of its own.")


def _summary(evaluation: Evaluation) -> dict[str, object]:
    return {
        "protocol": evaluation.protocol,
        "size": evaluation.size,
        "images": len(evaluation.masks),
        "methods": evaluation.figures,
    }
