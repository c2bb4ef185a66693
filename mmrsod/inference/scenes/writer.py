"""Writes a scene's results. They are made in a hidden folder, and moved out when all are whole."""

import math
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import rasterio
import rasterio.shutil
from numpy.typing import NDArray
from rasterio.crs import CRS
from rasterio.io import DatasetReader

from mmrsod.atomic import publish, scratch_folder
from mmrsod.imaging.maps import save_png
from mmrsod.imaging.overlay import draw_overlay
from mmrsod.inference.jobs import Job
from mmrsod.inference.network import Network
from mmrsod.inference.scenes.kinds import Kind
from mmrsod.inference.scenes.polygons import find_objects, write_objects
from mmrsod.inference.scenes.raster import RasterScene, paste_sample, window_of
from mmrsod.inference.scenes.tiles import RESULT_SHAPE, predict_pieces
from mmrsod.inference.settings import Products, Tiling

NODATA, CERTAIN = 255, 254  # in a GeoTIFF; a PNG has no nodata, and is certain at 255
_OVERLAY_SIDE = 2048


def write_scene(
    network: Network, scene: RasterScene, job: Job, tiling: Tiling, products: Products
) -> None:
    ground = scene.ground if job.polygons else None  # a missing CRS is reported before the work
    is_geo = job.kind is Kind.GEOREFERENCED
    top = CERTAIN if is_geo else 255
    step = math.ceil(max(scene.height, scene.width) / _OVERLAY_SIDE)
    small = np.zeros((-(-scene.height // step), -(-scene.width // step)), np.uint8)

    with scratch_folder(job.map) as scratch:
        layers = ["map", *["mask"] * bool(job.mask), *["objects"] * bool(job.polygons)]
        with ExitStack() as stack:
            drafts = {
                layer: stack.enter_context(_draft(scratch / layer, scene, is_geo, layer, job.mark))
                for layer in layers
            }
            for piece, probability in predict_pieces(network, scene, tiling, scratch):
                for layer, values in _layers(probability, top, products.threshold, layers):
                    drafts[layer].write(values, 1, window=window_of(piece))
                    if job.overlay and layer == "map":
                        paste_sample(small, np.where(values > top, 0, values), piece, step)

        made = {}
        if job.polygons and ground:
            made[job.polygons] = scratch / f"objects.{products.polygons}"
            objects = find_objects(scratch / "objects", scratch / "map", ground, products.min_area)
            write_objects(objects, made[job.polygons], ground, job.mark)
        if job.overlay:
            made[job.overlay] = scratch / "overlay.png"
            overlay = draw_overlay(scene.preview(step), small, small > products.threshold * top)
            save_png(overlay, made[job.overlay], job.mark)
        for layer, target in (("mask", job.mask), ("map", job.map)):
            if target:
                finished = _finish(scratch / layer, is_geo)
                # GDAL keeps a CRS there if GeoTIFF's own keys cannot express it.
                if is_geo and _sidecar(finished).exists():
                    made[_sidecar(target)] = _sidecar(finished)
                made[target] = finished
        # An earlier run's map goes first and the new one comes last, so a map vouches for the rest.
        stale = [job.map, *(_sidecar(target) for target in (job.mask, job.map) if target)]
        publish(made, stale)


def _sidecar(raster: Path) -> Path:
    return raster.with_name(f"{raster.name}.aux.xml")


def _layers(
    probability: NDArray[np.float32], top: int, threshold: float, layers: list[str]
) -> Iterator[tuple[str, NDArray[np.uint8]]]:
    gaps = np.isnan(probability)
    probability[gaps] = 0
    levels = (probability * top + 0.5).astype(np.uint8)
    for layer in layers:
        values = levels if layer == "map" else (levels > threshold * top).astype(np.uint8)
        if top != CERTAIN:
            yield layer, values if layer == "map" else values * 255
        else:
            yield layer, values if layer == "objects" else np.where(gaps, NODATA, values)


def _draft(path: Path, scene: RasterScene, is_geo: bool, layer: str, mark: str) -> Any:
    """A plain GeoTIFF, since GDAL makes a COG or a PNG only as a copy of a finished file."""
    placed = is_geo and layer != "objects"  # which is traced in pixel coordinates
    draft = rasterio.open(
        path,
        "w",
        driver="GTiff",
        height=scene.height,
        width=scene.width,
        count=1,
        dtype="uint8",
        tiled=True,
        blockysize=RESULT_SHAPE[0],
        blockxsize=512,
        compress="packbits",
        bigtiff="yes",
        **(dict(nodata=NODATA, **_georeferencing(scene.dataset)) if placed else {}),
    )
    draft.update_tags(**{"TIFFTAG_SOFTWARE" if is_geo else "Software": mark})
    if placed and layer == "map":
        draft.scales, draft.descriptions = (1 / CERTAIN,), ("probability",)
    if placed and (convention := scene.dataset.tags().get("AREA_OR_POINT")):
        draft.update_tags(AREA_OR_POINT=convention)
    return draft


def _georeferencing(dataset: DatasetReader) -> dict[str, Any]:
    points, points_crs = dataset.gcps
    if dataset.transform.is_identity:
        return dict(gcps=points, crs=points_crs or dataset.crs or CRS(), rpcs=dataset.rpcs)
    return dict(transform=dataset.transform, crs=dataset.crs, rpcs=dataset.rpcs)


def _finish(draft: Path, is_geo: bool) -> Path:
    if is_geo:
        resampling = "average" if draft.name == "map" else "nearest"
        options = dict(driver="COG", compress="deflate", level=1, overview_resampling=resampling)
        options |= dict(bigtiff="if_safer", num_threads="all_cpus")
    else:
        options = dict(driver="PNG", zlevel=3, write_metadata_as_text="yes")
    rasterio.shutil.copy(draft, finished := draft.with_suffix(".done"), **options)
    return finished
