"""`mmrsod predict`, and the flags and printing that `mmrsod objects` shares with it."""

import argparse
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mmrsod.cli.arguments import add_bands_argument, add_speed_arguments, with_flags
from mmrsod.predict.options import DEFAULT_TILE, JOIN_MODES, POLYGON_FORMATS, Tiling
from mmrsod.predict.results import (
    Detections,
    FailedInputsError,
    Listener,
    PredictResult,
    source_name,
)
from mmrsod.utils.errors import UserError, count_of, some_of
from mmrsod.utils.memory import keep_freed_memory, starting_up
from mmrsod.zoo import SHIPPED

if TYPE_CHECKING:
    from mmrsod.apis import Predictor


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the flags of `mmrsod predict`."""
    add = parser.add_argument
    add("inputs", nargs="+", metavar="INPUT", help="images, scenes, folders of them, and URLs")
    add("--out", type=Path, required=True, metavar="DIR", help="gets STEM.png, or STEM.tif")
    add("--mask", action="store_true", help="also write binary masks, in DIR/masks")
    add("--overlay", action="store_true", help="also draw on the images, in DIR/overlays")
    add(
        "--skip-existing", action="store_true", help="leave out inputs whose results are up to date"
    )

    model = parser.add_argument_group("model")
    add = model.add_argument
    add("--model", default=SHIPPED, help="an exported file or a config; default: %(default)s")
    add("--checkpoint", metavar="FILE", help="weights for that config or model")
    add("--tta", action="store_true", help="average the four flips")
    add("--device", help="such as cpu or cuda:1; default: the best one present")
    add("--batch-size", type=int, metavar="N", help="default: 2 on a CPU, 16 elsewhere")
    add_speed_arguments(model)

    tiling = parser.add_argument_group("bands and tiling")
    add_bands_argument(tiling)
    add = tiling.add_argument
    add(
        "--tile",
        type=_parse_tile,
        metavar="PIXELS",
        help="the tile size, or: whole; default: the model's own, or else whole for a photo and "
        f"{DEFAULT_TILE} for a scene",
    )
    add(
        "--resolution",
        type=float,
        metavar="METRES",
        help="set the tile size by the ground size of one pixel of the model's input",
    )
    add(
        "--overlap",
        type=float,
        default=Tiling.overlap,
        metavar="FRACTION",
        help="how much of a tile its neighbour also covers; default: %(default)s",
    )
    add("--area", type=Path, metavar="FILE", help="predict only within these polygons")
    add(
        "--try-tiles",
        action="store_true",
        help="only draw each input at several tile sizes, with the counts, in DIR/views",
    )

    objects = add_object_arguments(parser, default_source="the model's own")
    objects.add_argument(
        "--polygons",
        action="store_true",
        help="also write STEM.geojson and objects.csv, as --polygon-format does",
    )


def add_object_arguments(parser: argparse.ArgumentParser, default_source: str) -> Any:
    """Add the flags for vectorizing, and return their group, whose type is not public."""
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
        help="leave out objects that are nowhere this wide",
    )
    add(
        "--simplify",
        type=float,
        default=0.0,
        metavar="SIZE",
        help="how far an outline may move in order to have fewer vertices",
    )
    add(
        "--join",
        choices=JOIN_MODES,
        help="count georeferenced files that touch or overlap as one; default: as before in DIR, "
        "or auto, which keeps files apart if their pixels differ where they overlap",
    )
    add("--zones", metavar="FILE", help="also write zones.csv: counts and areas in these polygons")
    add("--report", action="store_true", help="also write report.html, for checking by eye")
    return group


def filter_arguments(args: argparse.Namespace) -> dict[str, Any]:
    """Return the threshold and the size filters as keyword arguments."""
    names = "threshold", "min_area", "min_hole", "min_width", "simplify"
    return {name: getattr(args, name) for name in names}


def _parse_tile(text: str) -> int | str:
    if text != "whole" and not text.lstrip("-").isdecimal():
        raise argparse.ArgumentTypeError(f"takes a number of pixels or whole, not {text!r}")
    return text if text == "whole" else int(text)


class Console(Listener):
    """Prints the events of a run, and keeps its results for the closing lines."""

    def __init__(self) -> None:
        self.results: list[PredictResult] = []

    @property
    def failure_count(self) -> int:
        """The number of inputs that failed."""
        return sum(bool(result.error) for result in self.results)

    def note(self, message: str) -> None:
        """Print something that affects the counts."""
        print(message)

    def input_failed(self, error: UserError) -> None:
        """Print the error, with the flags that put it right."""
        print(f"Failed: {with_flags(error)}", file=sys.stderr)

    def inputs_done(self, results: Mapping[Path, PredictResult]) -> None:
        """Print which inputs were predicted at which tile size."""
        self.results = list(results.values())
        names_by_tiling: dict[str, list[str]] = {}
        for path, result in results.items():
            if result.tiling:
                names_by_tiling.setdefault(result.tiling, []).append(source_name(path, path.stem))
        for tiling, names in names_by_tiling.items():
            print(f"Predicted {count_of(len(names), 'input')} {tiling}: {some_of(names, 3)}")

    def summary_written(self, paths: Sequence[Path], detections: Sequence[Detections]) -> None:
        """Print the number of objects, and the files that list them."""
        objects = count_of(sum(len(each.objects) for each in detections), "object")
        inputs = count_of(len(detections), "input")
        if (models := len({each.model for each in detections})) > 1:  # a sum would mean nothing
            objects = f"the objects of {models} models"
        print(f"Found {objects} in {inputs}: {', '.join(map(str, paths))}")

    def sheet_written(self, source: str, path: Path, captions: Sequence[str]) -> None:
        """Print the count at each tile size."""
        print(f"{source}, in {path}", *captions, sep="\n  ")


def run(args: argparse.Namespace) -> int:
    """Call `Predictor.write` or `Predictor.try_tiles`, and return 1 if an input failed."""
    predictor, console = _create_predictor(args), Console()
    shared = filter_arguments(args)
    shared.update(area=args.area, distributed=True, listener=console)
    with suppress(FailedInputsError):  # the console has printed each failure
        if args.try_tiles:
            predictor.try_tiles(args.inputs, args.out, **shared)
        else:
            predictor.write(
                args.inputs,
                args.out,
                mask=args.mask,
                overlay=args.overlay,
                polygons=args.polygon_format or ("geojson" if args.polygons else None),
                report=args.report,
                zones=args.zones,
                join=args.join,
                skip_existing=args.skip_existing,
                **shared,
            )
    if args.try_tiles:
        if any(result.map for result in console.results):
            print("Give --tile the size that looks best.")
    elif console.results:  # under torchrun, only rank 0 has any
        _print_totals(console, args)
    return int(console.failure_count > 0)


def _create_predictor(args: argparse.Namespace) -> "Predictor":
    """Return a lazy predictor, so that a mistake in the flags or paths is reported at once."""
    from mmrsod.apis import Predictor
    from mmrsod.backends.base import Backend

    class CommandPredictor(Predictor):
        """Also tunes the process's memory, which a command may do and a library may not."""

        def load_backend(self) -> Backend:
            keep_freed_memory()
            with starting_up():
                return super().load_backend()

    return CommandPredictor(
        args.model,
        args.checkpoint,
        device=args.device,
        tta=args.tta,
        batch_size=args.batch_size,
        amp=args.amp,
        compile=args.compile,
        tile=args.tile,
        resolution=args.resolution,
        overlap=args.overlap,
        bands=args.bands,
        lazy=True,
    )


def _print_totals(console: Console, args: argparse.Namespace) -> None:
    """Print how many inputs were written, skipped, failed or blank."""
    results, failed = console.results, console.failure_count
    out = args.out.expanduser()
    line = f"{len(results) - failed} of {len(results)} inputs have their maps in {out}."
    if args.skip_existing:
        line += f" {sum(result.skipped for result in results)} skipped as up to date."
    if failed:
        line += f" {failed} failed, as named above."
    print(line)
    if blank := sum(result.is_blank for result in results):
        print(
            f"Nothing was found in {count_of(blank, 'input')}. The tile size decides what stands "
            "out: --try-tiles shows an input at several."
        )
