"""Makes polygons and the summary files from stored maps, with no model: `mmrsod objects`."""

import os
from pathlib import Path

from mmrsod.geo.object_filter import MIN_AREA_FIELDS, ObjectFilter
from mmrsod.geo.stored_maps import RasterKind, detect_kind, objects_of_map, objects_of_mask
from mmrsod.imaging.folders import images_by_stem
from mmrsod.imaging.maps import is_written_by_mmrsod, read_software_tag
from mmrsod.imaging.sources import open_raster
from mmrsod.outputs import OutputFolder, plan_record
from mmrsod.predict.inputs import output_stems
from mmrsod.predict.jobs import (
    DIGEST_LENGTH,
    LABELME_FOLDER,
    parse_software_tag,
    plan_polygon_files,
    relative_path,
)
from mmrsod.predict.options import OutputOptions
from mmrsod.predict.results import (
    Detections,
    Listener,
    PredictResult,
    announce_results,
    recording_failure,
    source_name,
)
from mmrsod.predict.summary import (
    check_stale_summary,
    check_summary,
    remove_stale_summary,
    write_summary,
)
from mmrsod.predict.writers import write_polygon_files
from mmrsod.utils.errors import UserError, some_of
from mmrsod.utils.files import digest_of_file, digest_of_location
from mmrsod.utils.progress import with_progress

_VECTOR_HEADER_BYTES = 2**22


def vectorize_maps(
    maps: Path, out: Path | None, options: OutputOptions, listener: Listener
) -> dict[Path, PredictResult]:
    """Vectorize one map or a folder of maps into `out`, or else beside them."""
    paths = _find_maps(maps)
    folder = out or (maps if maps.is_dir() else maps.parent)
    results: dict[Path, PredictResult] = {}
    with OutputFolder(folder, paths) as output:
        check_summary(output, options)
        kinds = {}
        for path in with_progress(paths, len(paths), "Inspecting maps"):
            with recording_failure(path, results, listener):
                kinds[path] = detect_kind(path)
        masks = _choose_masks(kinds, listener)
        stems = dict(zip(paths, output_stems(paths), strict=True))
        for path in with_progress(kinds, len(kinds), "Maps"):
            with recording_failure(path, results, listener):
                results[path] = _vectorize_map(path, stems[path], path in masks, output, options)
        announce_results(results, listener)
        write_summary(output, results, options, listener)
    return results


def _find_maps(maps: Path) -> list[Path]:
    """Return a folder's own maps, which may lie among their inputs, or else all its images."""
    if maps.is_file():
        return [maps]
    paths = [path for group in images_by_stem(maps).values() for path in group]
    if not paths:
        raise UserError(f"{maps} holds no maps. Give a folder that predict wrote.")
    return [path for path in paths if is_written_by_mmrsod(path)] or paths


def _choose_masks(kinds: dict[Path, RasterKind], listener: Listener) -> set[Path]:
    """Return the files to read as masks, and tell the user where that is a guess.

    A faint map may look like a mask, so one real map makes all doubtful files maps.
    """
    maps = [path for path, kind in kinds.items() if kind is RasterKind.MAP]
    masks = [path for path, kind in kinds.items() if kind is RasterKind.MASK]
    doubtful = [path for path, kind in kinds.items() if kind is RasterKind.LIKELY_MASK]
    names = some_of([path.name for path in doubtful])
    if doubtful and maps:
        listener.warn(
            f"{names}: Read as probabilities despite their flat regions, because {maps[0].name} "
            "is a saliency map. If they are masks, give them a folder of their own."
        )
        return set(masks)
    if doubtful:
        listener.warn(f"{names}: Read as masks, so every region is an object at any threshold.")
    return {*masks, *doubtful}


def _vectorize_map(
    path: Path, stem: str, is_mask: bool, output: OutputFolder, options: OutputOptions
) -> PredictResult:
    """Write one map's polygon files. Both its record and its Software tag may be missing."""
    tag = parse_software_tag(read_software_tag(path))
    stored = OutputFolder(path.parent).read_record(stem)
    object_filter = options.apply_to(_filter_in_tag(tag))

    # Only the record knows the image. Without it, the map stands in for the image.
    image = path.parent.resolve() / stored.source if stored.source else path
    has_image = bool(stored.source) and image.is_file()
    if options.polygons == "labelme" and not has_image:
        raise UserError(f"LabelMe needs the image of {path}, which is not where predict read it.")
    bands = [int(band) for band in tag["bands"].split(",")] if "bands" in tag else None

    with open_raster(path) as raster:
        files = plan_polygon_files(stem, raster, image, options, object_filter, output.path)
    provenance = (stored.provenance or tag) | dict(threshold=object_filter.threshold)
    digest = digest_of_file(path)
    if digest != stored.digests.get(path.name):  # the map was edited, or is another program's
        provenance["map"] = digest[:DIGEST_LENGTH]
    record = plan_record(
        stem,
        files,
        provenance,
        origin=stored.origin or digest_of_location(path),
        source=relative_path(image, output.path) if stored.source else "",
        keep=(f"{stem}.png", f"{stem}.tif", f"{stem}.tif.aux.xml"),
    )

    _refuse_other_map(path, stem, output.path)
    _refuse_unrecorded_files(path, stem, output, object_filter.threshold)
    output.check(record)
    check_stale_summary(output, [record])
    warnings = []
    if any(name not in files for name in output.outdated_files(record)):
        warnings.append("Its earlier mask, overlay or polygons are outdated, and were removed.")

    find_objects = objects_of_mask if is_mask else objects_of_map
    with output.staging(record) as staging:
        detections = Detections(
            source=source_name(image, stem),
            objects=find_objects(path, object_filter, staging.folder),
            object_filter=object_filter,
            record=record,
            image=image if has_image else path,
            bands=bands if has_image else None,
        )
        write_polygon_files(detections, staging, output.path)
        remove_stale_summary(output, [record])
    is_blank = not detections.objects
    return PredictResult(path, warnings=warnings, is_blank=is_blank, detections=detections)


def _filter_in_tag(tag: dict[str, str]) -> ObjectFilter:
    """Return the threshold and minimum areas that a map was predicted with, or the defaults."""
    names = [name for name in ("threshold", *MIN_AREA_FIELDS) if name in tag]
    try:
        return ObjectFilter(**{name: float(tag[name]) for name in names})
    except (ValueError, UserError):
        return ObjectFilter()


def _refuse_other_map(path: Path, stem: str, out: Path) -> None:
    """Refuse to write one map's polygons beside a different map with the same stem."""
    for other in out / f"{stem}.png", out / f"{stem}.tif":
        is_other_file = is_written_by_mmrsod(other) and not other.samefile(path)
        if is_other_file and digest_of_file(other) != digest_of_file(path):
            raise UserError(f"{other} is a different map from {path}. Write elsewhere.", "out")


def _refuse_unrecorded_files(path: Path, stem: str, output: OutputFolder, threshold: float) -> None:
    """Refuse if a file made at another threshold would stay, because it has lost its record."""
    recorded = output.read_record(stem).digests
    vectors = [f"{stem}.geojson", f"{stem}.gpkg", f"{LABELME_FOLDER}/{stem}.json"]
    for name in *vectors, f"overlays/{stem}.png", f"masks/{path.name}":
        file = output.path / name
        if name in recorded or not os.path.isfile(file):
            continue
        text = _read_header(file) if name in vectors else read_software_tag(file)
        its_threshold = parse_software_tag(text).get("threshold")
        if its_threshold not in (None, str(threshold)):
            raise UserError(
                f"{file} was made with the threshold {its_threshold}, and mmrsod has no record of "
                "writing it. Remove it, or write elsewhere.",
                "out",
            )


def _read_header(path: Path) -> str:
    """Return the start of a vector file, where all three formats hold the tag as plain text."""
    with path.open("rb") as file:
        return file.read(_VECTOR_HEADER_BYTES).decode("latin-1")
