"""Remakes objects from stored maps, with no model."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from mmrsod.geo.object_rules import LEAST_SIZES, ObjectRules
from mmrsod.geo.stored_maps import objects_of_map
from mmrsod.imaging.maps import is_marked
from mmrsod.imaging.pairing import images_by_stem
from mmrsod.imaging.sources import open_raster
from mmrsod.predict.inputs import output_stems
from mmrsod.predict.jobs import least_size
from mmrsod.predict.object_files import ObjectFiles, path_from
from mmrsod.predict.options import OutputOptions
from mmrsod.predict.outcomes import Finding, Outcome, failing_alone, print_notes, source_name
from mmrsod.predict.provenance import as_mark, read_mark
from mmrsod.predict.run_files import (
    check_input_files,
    check_run_files,
    withdraw_run_files_for,
    write_run_files,
)
from mmrsod.utils.digests import digest_of_file, digest_of_location
from mmrsod.utils.errors import UserError
from mmrsod.utils.outputs import OutputFolder
from mmrsod.utils.progress import with_progress
from mmrsod.utils.records import Result

_STORED_RULES = ("threshold", *LEAST_SIZES)


def remake_objects(
    maps: Path,
    out: Path | None,
    options: OutputOptions,
    describe_error: Callable[[UserError], str] = str,
) -> dict[Path, Outcome]:
    """`maps` is a folder or one map. Without `out`, the objects are written beside them."""
    paths = _find_maps(maps)
    outcomes: dict[Path, Outcome] = {}
    with OutputFolder(out or (maps if maps.is_dir() else maps.parent), paths) as output:
        check_run_files(output, options)
        due = zip(paths, output_stems(paths), strict=True)
        for path, stem in with_progress(due, len(paths), "Maps"):
            with failing_alone(path, outcomes, describe_error):
                outcomes[path] = _remake(path, stem, output, options)
        print_notes(outcomes)
        write_run_files(output, outcomes, options)
    return outcomes


def _find_maps(maps: Path) -> list[Path]:
    if maps.is_file():
        return [maps]
    paths = [path for group in images_by_stem(maps).values() for path in group]
    if not paths:
        raise UserError(f"{maps} holds no maps. Give a folder that predict wrote.")
    return list(filter(is_marked, paths)) or paths  # ours may lie among their images


def _remake(path: Path, stem: str, output: OutputFolder, options: OutputOptions) -> Outcome:
    mark, record = read_mark(path), OutputFolder(path.parent).record_of(Result(stem, {}))
    rules = options.rules_over(_rules_in(mark))
    # A map that has lost its record or its image stands for the image.
    image = path.parent.resolve() / record.source if record.source else path
    source, has_image = source_name(image, stem), bool(record.source) and image.is_file()
    if options.polygons == "labelme" and not has_image:
        raise UserError(f"LabelMe needs the image of {path}, which is not where predict read it.")
    with open_raster(path) as raster:
        files = ObjectFiles.of(stem, raster, options.polygons, image, output.path)

    provenance = (record.provenance or mark) | dict(threshold=rules.threshold)
    if (digest := digest_of_file(path)) != record.digests.get(path.name):
        provenance["map"] = digest[:16]
    result = Result(
        stem,
        files.settings(rules),
        provenance,
        record.origin or digest_of_location(path),
        path_from(output.path, image) if record.source else "",
        keeps=tuple(f"{stem}{suffix}" for suffix in (".png", ".tif", ".tif.aux.xml")),
    )
    _check_nothing_else_is_outdated(path, result, output, rules)
    check_input_files(output, result)
    removed = [name for name in output.outdated_by(result) if name not in result.files]

    bands = [int(band) for band in mark["bands"].split(",")] if "bands" in mark else None
    with output.writing(result) as drafts:
        objects = objects_of_map(path, rules, drafts.folder)
        backdrop = (image, bands) if has_image else (path, None)
        finding = Finding(source, objects, rules, result, *backdrop)
        files.draft(finding, as_mark(provenance | least_size(rules)), drafts)
        withdraw_run_files_for(output, result)
    notes = ["Its earlier mask, overlay or polygons are removed, as outdated."] if removed else []
    return Outcome(path, notes=notes, is_blank=not objects, finding=finding)


def _rules_in(mark: dict[str, str]) -> ObjectRules:
    with suppress(ValueError):
        return ObjectRules(**{name: float(mark[name]) for name in _STORED_RULES if name in mark})
    return ObjectRules()


def _check_nothing_else_is_outdated(
    path: Path, result: Result, output: OutputFolder, rules: ObjectRules
) -> None:
    """The writer removes only what it has a record of, and keeps any map."""
    folder, stem = output.path, result.key
    for other in (folder / f"{stem}{suffix}" for suffix in (".png", ".tif")):
        is_map = is_marked(other) and not other.samefile(path)
        if is_map and digest_of_file(other) != digest_of_file(path):
            raise UserError(f"{other} is another map than {path}. Write elsewhere.", "out")
    record = output.record_of(result)
    names = [f"{stem}.geojson", f"{stem}.gpkg", f"labelme/{stem}.json", f"overlays/{stem}.png"]
    for name in [*names, f"masks/{path.name}"]:
        if name not in record.digests and os.path.isfile(folder / name):
            threshold = read_mark(folder / name).get("threshold")
            if threshold not in (None, str(rules.threshold)):
                raise UserError(
                    f"{folder / name} is of the threshold {threshold}, and mmrsod has no record "
                    "of writing it. Remove it, or write elsewhere.",
                    "out",
                )
