"""`mmrsod predict`"""

import argparse
from pathlib import Path

from mmrsod.backends.base import Backend, RuntimeOptions
from mmrsod.cli._arguments import add_bands_argument, add_speed_arguments, with_flags
from mmrsod.predict.options import DEFAULT_TILE, OutputOptions, Tiling
from mmrsod.utils.memory import keep_freed_memory, starting_up
from mmrsod.utils.ranks import rank_and_count
from mmrsod.utils.shipped import SHIPPED


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("inputs", nargs="+", metavar="INPUT", help="images, scenes, and folders of them")
    add("--out", type=Path, required=True, metavar="DIR", help="gets STEM.png, or STEM.tif")
    add("--mask", action="store_true", help="also write binary masks, in DIR/masks")
    add("--overlay", action="store_true", help="also draw on the images, in DIR/overlays")
    add(
        "--threshold",
        type=float,
        default=OutputOptions.threshold,
        metavar="P",
        help="the probability above which a pixel is an object's; default: %(default)s",
    )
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

    scenes = parser.add_argument_group("scenes")
    add_bands_argument(scenes)
    add = scenes.add_argument
    add(
        "--tile",
        type=int,
        metavar="PIXELS",
        help=f"the side that the model sees at once; default: {DEFAULT_TILE}",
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
    add("--polygons", action="store_true", help="also write the objects as STEM.geojson")
    add(
        "--polygon-format",
        choices=["geojson", "gpkg"],
        help="gpkg keeps the scene's CRS; implies --polygons",
    )
    add(
        "--min-area",
        type=float,
        default=OutputOptions.min_area,
        metavar="M2",
        help="leave out polygons under this many square metres",
    )


def run(args: argparse.Namespace) -> int:
    tiling = Tiling(args.tile, args.resolution, args.overlap, args.bands)
    polygons = args.polygon_format or ("geojson" if args.polygons else None)
    output_options = OutputOptions(args.mask, args.overlay, polygons, args.threshold, args.min_area)
    runtime_options = RuntimeOptions(args.device, args.tta, args.batch_size, args.amp, args.compile)

    from mmrsod.apis.loading import open_backend
    from mmrsod.predict.files import predict_files

    def load_backend() -> Backend:
        keep_freed_memory()
        with starting_up():
            return open_backend(args.model, args.checkpoint, runtime_options)

    out = args.out.expanduser()
    outcomes = predict_files(
        load_backend, args.inputs, out, tiling, output_options, args.skip_existing, with_flags
    ).values()
    if rank_and_count()[0]:
        return 0  # the first rank speaks for all
    failed = sum(bool(outcome.error) for outcome in outcomes)
    summary = f"{len(outcomes) - failed} of {len(outcomes)} inputs have their maps in {out}."
    if args.skip_existing:
        summary += f" {sum(outcome.was_current for outcome in outcomes)} skipped as up to date."
    print(summary + (f" {failed} failed, as named above." if failed else ""))
    return int(bool(failed))
