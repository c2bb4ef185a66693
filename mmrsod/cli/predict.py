"""`mmrsod predict`"""

import argparse
from pathlib import Path

from mmrsod.backends.base import Backend, RuntimeOptions
from mmrsod.cli._arguments import add_bands_argument, add_speed_arguments, with_flags
from mmrsod.cli._object_arguments import add_object_arguments, object_arguments
from mmrsod.predict.options import DEFAULT_TILE, OutputOptions, Tiling
from mmrsod.utils.errors import count_of
from mmrsod.utils.memory import keep_freed_memory, starting_up
from mmrsod.utils.processes import rank_and_count
from mmrsod.utils.shipped import SHIPPED


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("inputs", nargs="+", metavar="INPUT", help="images, scenes, and folders of them")
    add("--out", type=Path, required=True, metavar="DIR", help="gets STEM.png, or STEM.tif")
    add("--mask", action="store_true", help="also write binary masks, in DIR/masks")
    add("--overlay", action="store_true", help="also draw on the images, in DIR/overlays")
    add(
        "--skip-existing", action="store_true", help="leave out inputs whose results are up to date"
    )

    model = parser.add_argument_group("the model")
    add = model.add_argument
    add("--model", default=SHIPPED, help="an exported file or a config; default: %(default)s")
    add("--checkpoint", metavar="FILE", help="weights for that config or model")
    add("--tta", action="store_true", help="average the four flips")
    add("--device", help="such as cpu or cuda:1; default: the best one present")
    add("--batch-size", type=int, metavar="N", help="default: 2 on a CPU, 16 elsewhere")
    add_speed_arguments(model)

    view = parser.add_argument_group("the view")
    add_bands_argument(view)
    add = view.add_argument
    add(
        "--tile",
        type=_tile,
        metavar="PIXELS",
        help="the side that the model sees at once, or: whole; default: the model's own, or else "
        f"whole for a photo and {DEFAULT_TILE} for a scene",
    )
    add(
        "--resolution",
        type=float,
        metavar="METRES",
        help="set the tile by the ground size of one pixel of the model's input",
    )
    add(
        "--overlap",
        type=float,
        default=Tiling.overlap,
        metavar="SHARE",
        help="how much of a tile its neighbour also covers; default: %(default)s",
    )
    add("--area", type=Path, metavar="FILE", help="predict only within these polygons")
    add(
        "--try-tiles",
        action="store_true",
        help="only draw each input at several views, with the counts, in DIR/views",
    )

    add_object_arguments(parser, "the model's own").add_argument(
        "--polygons",
        action="store_true",
        help="also write STEM.geojson and objects.csv, as --polygon-format does",
    )


def _tile(text: str) -> int | str:
    if text != "whole" and not text.lstrip("-").isdecimal():
        raise argparse.ArgumentTypeError(f"takes a number of pixels or whole, not {text!r}")
    return text if text == "whole" else int(text)


def run(args: argparse.Namespace) -> int:
    tiling = Tiling(args.tile, args.resolution, args.overlap, args.bands)
    polygons = args.polygon_format or ("geojson" if args.polygons else None)
    options = OutputOptions(args.mask, args.overlay, polygons, **object_arguments(args))
    runtime_options = RuntimeOptions(args.device, args.tta, args.batch_size, args.amp, args.compile)

    from mmrsod.apis.loading import open_backend
    from mmrsod.predict.files import predict_files

    def load_backend() -> Backend:
        keep_freed_memory()
        with starting_up():
            return open_backend(args.model, args.checkpoint, runtime_options)

    out = args.out.expanduser()
    work = load_backend, args.inputs, out, tiling, options
    if args.try_tiles:
        from mmrsod.predict.trials import draw_sheets

        sheets = draw_sheets(*work, with_flags, args.area, distributed=True).values()
        if any(sheet.map for sheet in sheets):
            print("Give --tile the view that looks best.")
        return int(any(sheet.error for sheet in sheets))

    outcomes = predict_files(
        *work, args.skip_existing, with_flags, args.area, distributed=True
    ).values()
    if rank_and_count()[0]:
        return 0  # the first rank speaks for all
    failed = sum(bool(outcome.error) for outcome in outcomes)
    summary = f"{len(outcomes) - failed} of {len(outcomes)} inputs have their maps in {out}."
    if args.skip_existing:
        summary += f" {sum(outcome.was_current for outcome in outcomes)} skipped as up to date."
    print(summary + (f" {failed} failed, as named above." if failed else ""))
    if blank := sum(outcome.is_blank for outcome in outcomes):
        print(
            f"Nothing was found in {count_of(blank, 'input')}. The view decides what stands out: "
            "--try-tiles shows an input at several."
        )
    return int(bool(failed))
