"""Predicts many files into a folder. One that fails is named, and the rest are done."""

import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from mmrsod.errors import UserError, some_of
from mmrsod.imaging import read_image
from mmrsod.inference import jobs as planning
from mmrsod.inference.jobs import Job
from mmrsod.inference.network import Network
from mmrsod.inference.pictures import predict_pictures, write_picture
from mmrsod.inference.ranks import rank_and_count, shared_failures
from mmrsod.inference.scenes.kinds import Kind, kind_of
from mmrsod.inference.scenes.raster import open_raster
from mmrsod.inference.scenes.scene import ArrayScene
from mmrsod.inference.scenes.tiles import predict_array
from mmrsod.inference.scenes.writer import write_scene
from mmrsod.inference.settings import Products, Tiling


class Outcome(NamedTuple):
    maps: dict[Path, Path]  # by input
    failures: dict[Path, str]


def predict_files(
    load_network: Callable[[], Network],
    paths: Sequence[str | Path],
    out: Path,
    tiling: Tiling,
    products: Products,
    skip_existing: bool,
) -> Outcome:
    """The network is loaded last, so that a mistake in the inputs is reported at once."""
    if out.exists() and not out.is_dir():
        raise UserError(f"{out} is a file. Give a folder to write to.")
    inputs = planning.find_inputs(paths, out)
    rank, count = rank_and_count()
    jobs, refused = [], {}
    for source, stem in zip(inputs, planning.output_stems(inputs), strict=True):
        try:
            jobs.append(planning.make_job(source, kind_of(source, tiling), stem, out, products))
        except UserError as error:
            refused[source] = str(error)
    planning.check_nothing_is_lost(jobs, inputs)
    if rank == 0:
        _report_plan(jobs, refused, products)
    due = [job for job in jobs if not (skip_existing and all(map(os.path.exists, job.outputs)))]
    for job in due:
        planning.check_polygons_are_unedited(job)

    with shared_failures() as failures:

        def fail(job: Job, error: Exception) -> None:
            message = str(error) if isinstance(error, UserError) else f"{job.source}: {error}"
            failures[job.source] = message
            print(f"Skipped: {message}", file=sys.stderr)

        if own := due[rank::count]:
            network = load_network()
            whole = [job for job in own if job.kind is Kind.WHOLE]
            predict_pictures(network, whole, products.threshold, fail)
            for job in (job for job in own if job.kind is not Kind.WHOLE):
                try:
                    _predict_in_tiles(network, job, tiling, products)
                except (UserError, OSError, UnicodeError) as error:  # GDAL takes only UTF-8 paths
                    fail(job, error)
    maps = {job.source: job.map for job in jobs if job.source not in failures}
    return Outcome(maps, refused | failures)


def _report_plan(jobs: list[Job], refused: dict[Path, str], products: Products) -> None:
    notes = [f"Skipped: {message}" for message in refused.values()]
    if renamed := [job.map.name for job in jobs if job.map.stem != job.source.stem]:
        notes.append(f"Some inputs share a stem, so their maps are named {some_of(renamed)}.")
    if products.polygons and (plain := [job.source.name for job in jobs if not job.polygons]):
        notes.append(f"No georeferencing, and so no polygons, for {some_of(plain)}.")
    for note in notes:
        print(note, file=sys.stderr)


def _predict_in_tiles(network: Network, job: Job, tiling: Tiling, products: Products) -> None:
    if job.kind is Kind.TILED_PICTURE:
        picture = read_image(job.source)
        probability = predict_array(network, ArrayScene(picture, job.source.name), tiling)
        write_picture(job, picture, probability, products.threshold)
    else:
        with open_raster(job.source, tiling.bands) as scene:
            write_scene(network, scene, job, tiling, products)
