"""Writes the summary files, which cover all inputs of a run.

They are `objects.csv`, the merged layer, the COCO file and the report, and together they are one
result. They are removed before any input's files change, and written after the last input, so a
run that is stopped may leave no summary, but never a stale one.

This module decides only which files there are. To add a column to `objects.csv`, add an entry to
`MEASURES` in `mmrsod/geo/objects.py`.
"""

from collections.abc import Iterable, Mapping
from dataclasses import astuple
from pathlib import Path

from mmrsod.imaging.maps import SOFTWARE_TAG
from mmrsod.outputs import OutputFolder, Record, StagingDir, plan_record
from mmrsod.predict.inputs import MERGED_STEM
from mmrsod.predict.options import OutputOptions
from mmrsod.predict.results import Detections, Listener, PredictResult
from mmrsod.utils.errors import UserError
from mmrsod.utils.files import digest_of_values

TABLE, COCO, REPORT = "objects.csv", "objects.coco.json", "report.html"
_KEY = "/objects"
_NO_SUMMARY = Record(_KEY)  # writing a record without files removes the earlier ones


def check_summary(output: OutputFolder, options: OutputOptions) -> None:
    """Raise `UserError` if a file is in the way of the summary. Call it before the work."""
    if names := _file_names(options, has_scenes=True):
        output.check(plan_record(_KEY, dict.fromkeys(names)))


def check_stale_summary(output: OutputFolder, records: Iterable[Record]) -> None:
    """Raise the error that `remove_stale_summary` would raise, before the work."""
    if _becomes_stale(output, records):
        output.check(_NO_SUMMARY)


def remove_stale_summary(output: OutputFolder, records: Iterable[Record]) -> None:
    """Remove the summary if these results outdate it. Call it just before they are renamed."""
    if _becomes_stale(output, records):
        output.write(_NO_SUMMARY, {})


def _becomes_stale(output: OutputFolder, records: Iterable[Record]) -> bool:
    """Return whether there is a summary, and writing these results changes an earlier file."""
    return any(map(output.outdated_files, records)) and bool(output.outdated_files(_NO_SUMMARY))


def write_summary(
    output: OutputFolder,
    results: Mapping[Path, PredictResult],
    options: OutputOptions,
    listener: Listener,
    skip_existing: bool = False,
) -> None:
    """Write the summary files that `options` ask for, if any input was vectorized."""
    detections = [result.detections for result in results.values() if result.detections]
    if not detections:
        return
    names = _file_names(options, has_scenes=any(each.objects.crs for each in detections))
    inputs = [
        (each.source, each.record.provenance, astuple(each.object_filter)) for each in detections
    ]
    failed = [path.name for path, result in results.items() if result.error]
    files = {name: failed if name == REPORT else None for name in names}  # the report lists them
    record = plan_record(_KEY, files, dict(inputs=digest_of_values(inputs)))

    if not (skip_existing and output.is_up_to_date(record)):
        with output.staging(record) as staging:
            for name in names:
                _write_file(name, detections, results, staging)
            if not all(output.is_up_to_date(each.record) for each in detections):
                raise UserError(f"Another run changed the results in {output.path}. Run it again.")
    listener.summary_written([output.path / name for name in names], detections)


def _file_names(options: OutputOptions, has_scenes: bool) -> list[str]:
    """Return the names of the summary files. Only georeferenced scenes have a merged layer."""
    names = []
    if options.polygons:
        names.append(TABLE)
    if options.polygons and has_scenes:
        names.append(MERGED_STEM + (".gpkg" if options.polygons == "gpkg" else ".geojson"))
    if options.polygons == "coco":
        names.append(COCO)
    if options.report:
        names.append(REPORT)
    return names


def _write_file(
    name: str,
    detections: list[Detections],
    results: Mapping[Path, PredictResult],
    staging: StagingDir,
) -> None:
    """Write one of the summary files to the staging folder."""
    from mmrsod.geo.object_files import (
        encode_coco,  # shapely is slow to import
        encode_csv,
        write_merged,
    )

    by_source = {each.source: each.objects for each in detections}
    if name == TABLE:
        staging.write(name, encode_csv(by_source))
    elif name == COCO:
        class_names = {each.source: each.class_name for each in detections}
        staging.write(name, encode_coco(by_source, SOFTWARE_TAG, class_names))
    elif name == REPORT:
        from mmrsod.predict.report import render_report  # and so is Jinja2

        staging.write(name, render_report(results).encode(errors="backslashreplace"))
    else:
        scenes = {source: objects for source, objects in by_source.items() if objects.crs}
        write_merged(scenes, staging.path(name), SOFTWARE_TAG)
