"""Makes polygons and the summary files from stored maps, with no model: `mmrsod objects`."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from mmrsod.geo.mosaics import read_footprint
from mmrsod.geo.object_filter import ObjectFilter
from mmrsod.geo.raster_files import class_map_path
from mmrsod.geo.stored_maps import RasterKind, check_class_map, detect_kind
from mmrsod.imaging.folders import images_by_stem
from mmrsod.imaging.maps import is_class_map, is_written_by_mmrsod, read_software_tag
from mmrsod.imaging.sources import open_raster
from mmrsod.outputs import OutputFolder, Record
from mmrsod.predict.folder import Entry, read_entries
from mmrsod.predict.inputs import output_stems
from mmrsod.predict.jobs import (
    DIGEST_LENGTH,
    LABELME_FOLDER,
    file_names,
    kind_of_file,
    parse_software_tag,
    relative_path,
)
from mmrsod.predict.joining import link_entries
from mmrsod.predict.options import OutputOptions
from mmrsod.predict.results import Listener, PredictResult, recording_failure
from mmrsod.predict.summary import Summary
from mmrsod.predict.updating import FolderUpdate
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
    with OutputFolder(folder, paths) as output, output.updating():
        summary = Summary(output, options, needs_layers=True)
        summary.check()
        entries = read_entries(output)
        beside_maps = OutputFolder(paths[0].parent)
        stored = entries.copy() if out is None else read_entries(beside_maps)
        stems = {
            path: stem
            for path, stem in zip(paths, output_stems(paths), strict=True)
            # An earlier release may have left a second map of an input, under another stem.
            if stem in stored
            or len(paths) == 1
            or path.name not in beside_maps.read_record(stem).digests
        }

        kinds = {}
        for path in with_progress(stems, len(stems), "Inspecting maps"):
            with recording_failure(path, results, listener):
                kinds[path] = detect_kind(path)
        masks = _choose_masks(kinds, listener)
        for path in kinds:
            with recording_failure(path, results, listener):
                stem = stems[path]
                entry = _plan_entry(path, stem, stored.get(stem), path in masks, output, options)
                results[path] = PredictResult(path, warnings=_check_files(entry, output, summary))
                entries[stem] = entry
        given = {stems[path]: path for path in kinds if not results[path].error}
        if out is None and options.threshold is None and not options.has_size_filters:
            _warn_of_reset_filters(stored, entries, listener)
        link_entries(entries, given)
        FolderUpdate(output, summary, listener).update_all(entries, results, given)
    return results


def _warn_of_reset_filters(
    before: dict[str, Entry], after: dict[str, Entry], listener: Listener
) -> None:
    """Name the inputs that lose the threshold or filters of an earlier run."""
    if names := [e.source for s, e in before.items() if e.object_filter != after[s].object_filter]:
        listener.warn(
            f"{some_of(names)}: Now counted with the map's own threshold and minimum area. To keep "
            "the threshold or filters of the last run, give them again."
        )


def _find_maps(maps: Path) -> list[Path]:
    """Return the maps that mmrsod wrote in a folder or, if there are none, all its images."""
    if maps.is_file():
        return [maps]
    paths = [path for group in images_by_stem(maps).values() for path in group]
    # With no maps left, the subfolders of masks, overlays and classes are found instead.
    paths = [
        path
        for path in paths
        if not (kind_of_file(path.relative_to(maps).as_posix()) and is_written_by_mmrsod(path))
        and not is_class_map(path)
    ]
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


def _plan_entry(
    path: Path,
    stem: str,
    stored: Entry | None,
    is_mask: bool,
    output: OutputFolder,
    options: OutputOptions,
) -> Entry:
    """Return a map's entry in the output folder.

    `stored` is its entry in its own folder, which knows its image and its neighbours. A map that
    was copied without its record has only its Software tag, and another program's has neither.
    """
    stored = stored or Entry(Record(stem), path, None)
    if options.polygons == "labelme" and stored.image is None:
        raise UserError(f"LabelMe needs the image of {path}, which is not where predict read it.")
    tag = parse_software_tag(read_software_tag(path))
    defaults = ObjectFilter.from_tag(tag)
    object_filter = options.apply_to(defaults.for_masks() if is_mask else defaults)
    if object_filter.classes:
        check_class_map(path, class_map_path(path))
    provenance = (stored.record.provenance or tag) | dict(threshold=object_filter.threshold)
    record = _plan_record(path, stored.record, provenance, output)
    with open_raster(path) as raster:
        footprint = None if is_mask else read_footprint(raster)
    join = options.join or stored.join
    return replace(
        stored,
        record=record,
        map=path,
        object_filter=object_filter,
        footprint=footprint,
        join=join,
        joined=dict(stored.joined) if join == stored.join else {},
        is_mask=is_mask,
        pending=[*stored.pending, *["labelme"] * (options.polygons == "labelme")],
        has_unknown_filter=False,
    )


def _plan_record(
    path: Path, stored: Record, provenance: dict[str, Any], output: OutputFolder
) -> Record:
    """Return the output folder's record for a map, given that of the map's own folder."""
    digest = digest_of_file(path)
    if digest != stored.digests.get(path.name):  # it was edited, or is another program's
        provenance = provenance | dict(map=digest[:DIGEST_LENGTH])
    source = stored.source
    if source and "://" not in source:  # the image's path is relative to the record's folder
        source = relative_path(path.parent.resolve() / source, output.path)
    origin = stored.origin or digest_of_location(path)  # with no image, the map is the input

    earlier = output.read_record(stored.key)
    record = replace(earlier, provenance=provenance, origin=origin, source=source)
    if earlier.digests and not earlier.has_same_input(record):
        message = f"{output.path} holds the result of another input named {stored.key}."
        raise UserError(f"{message} Write elsewhere.", "out")
    return record


def _check_files(entry: Entry, output: OutputFolder, summary: Summary) -> list[str]:
    """Raise `UserError` if a file is in the way of a map's polygons. Return any warnings."""
    warnings: list[str] = []
    _refuse_other_map(entry.map, entry.stem, output.path)
    _refuse_unrecorded_files(entry.map, entry.stem, output, entry.object_filter.threshold)
    with open_raster(entry.map) as raster:
        names = file_names(entry.stem, raster, [*summary.formats, *entry.pending], warnings)
    new = [name for name in names if name not in entry.record.digests]
    output.check(entry.plan_record(dict.fromkeys(new), output.path))
    return warnings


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
