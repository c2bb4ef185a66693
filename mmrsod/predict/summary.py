"""Writes the summary files, which cover every input that has a result in the folder.

They are `objects.csv`, `counts.csv`, the merged layer, the COCO file, `zones.csv` and the report,
and together they are one result. Once a folder has one of them, every run keeps it up to date. They
are removed before any input's files change, and written after the last input, so a run that is
stopped may leave no summary until the next run, but never a stale one.

This module decides only which files there are. To add a column to `objects.csv`, add an entry to
`MEASURES` in `mmrsod/geo/objects.py`.
"""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from mmrsod.geo.object_filter import describe_filters
from mmrsod.imaging.maps import SOFTWARE_TAG
from mmrsod.outputs import OutputFolder, Record, StagingDir, plan_record
from mmrsod.predict.inputs import MERGED_STEM
from mmrsod.predict.jobs import relative_path
from mmrsod.predict.options import OutputOptions
from mmrsod.predict.results import Detections, Listener, PredictResult
from mmrsod.utils.errors import UserError, count_of, some_of
from mmrsod.utils.files import digest_of_values
from mmrsod.utils.version import __version__

if TYPE_CHECKING:
    from mmrsod.predict.zones import Zone

TABLE, COCO, REPORT, ZONES = "objects.csv", "objects.coco.json", "report.html", "zones.csv"
COUNTS = "counts.csv"  # only for models with classes
_KEY = "/objects"
_LAYER_FORMATS = ("geojson", "gpkg")


class Summary:
    """The summary files that a folder has, together with those that a run asks for.

    Attributes:
        names: The files, without the merged layers.
        formats: The formats of the merged layer and of each input's own.
    """

    def __init__(
        self, output: OutputFolder, options: OutputOptions, needs_layers: bool = False
    ) -> None:
        self._output = output
        stored = output.read_record(_KEY)
        had = {name for name in stored.digests if (output.path / name).exists()}
        had.update(stored.settings.get("pending", ()))
        formats = {suffix for suffix in _LAYER_FORMATS if f"{MERGED_STEM}.{suffix}" in had}
        if TABLE in had and not formats:  # photos have no merged layer
            formats.update(stored.settings.get("formats", ["geojson"]))
        if options.polygons or (needs_layers and not formats):
            formats.add("gpkg" if options.polygons == "gpkg" else "geojson")
        self.formats = sorted(formats)

        asked = {COCO: options.polygons == "coco", ZONES: options.zones, REPORT: options.report}
        self.names = [name for name, is_asked in asked.items() if is_asked or name in had]
        if self.names or self.formats or TABLE in had:
            self.names.insert(0, TABLE)
        self._zones_path = stored.settings.get("zones")
        self._zones: list[Zone] = []
        if options.zones:
            self._zones_path = relative_path(Path(options.zones).expanduser(), output.path)
        if ZONES in self.names:
            self._zones = self._read_zones(options.zones)

    def _read_zones(self, given: str | Path | None) -> "list[Zone]":
        """Read the zones from their file or, if that is gone, from the copy of an earlier run."""
        from mmrsod.predict.zones import Zone, read_zones  # shapely is slow to import

        path = Path(given).expanduser() if given else self._output.path / str(self._zones_path)
        if not (given or path.exists()):
            with suppress(OSError, ValueError, TypeError):
                return [
                    Zone(*row) for row in json.loads(self._output.cache_path(ZONES).read_bytes())
                ]
        return read_zones(path)

    def _file_names(self, has_scenes: bool = True) -> list[str]:
        layers = [f"{MERGED_STEM}.{suffix}" for suffix in self.formats if has_scenes]
        return [*self.names[:1], *layers, *self.names[1:]]

    def check(self) -> None:
        """Raise `UserError` if a file is in the way of the summary. Call it before the work."""
        if self.names:
            self._output.check(plan_record(_KEY, dict.fromkeys(self._file_names())))

    def is_outdated_by(self, record: Record) -> bool:
        """Return whether there is a summary, and writing this result changes an earlier file."""
        outdated_files = self._output.outdated_files
        return bool(outdated_files(record) and outdated_files(Record(_KEY)))

    def remove_if_outdated_by(self, record: Record) -> None:
        """Remove the summary until it is written again. Call it just before the renames."""
        if self.is_outdated_by(record):
            stored = self._output.read_record(_KEY)
            had = [name for name in stored.digests if (self._output.path / name).exists()]
            settings = stored.settings | dict(pending=had or stored.settings.get("pending", []))
            self._output.write(Record(_KEY, settings=settings), {})

    def write(
        self, results: Mapping[Path, PredictResult], notes: Sequence[str], listener: Listener
    ) -> None:
        """Write the files for all the folder's inputs, unless they are up to date."""
        detections = [result.detections for result in results.values() if result.detections]
        notes = [*notes, *_describe_counts(detections)]
        filters = describe_filters((each.object_filter, each.objects) for each in detections)
        if any(
            each.objects.removed.keys() & {"min_pixels", "min_unsure_pixels"} for each in detections
        ):
            filters.append("--min-area 0 turns off the model's minimum area.")
        for note in *notes, *filters:
            listener.note(note)
        if not (self.names and detections):
            return

        names = self._file_names(has_scenes=any(each.objects.crs for each in detections))
        if any(each.objects.classes for each in detections):
            names.insert(1, COUNTS)
        inputs = [
            (
                each.source,
                each.record.provenance,
                [*each.object_filter.to_dict().values()],
                each.digest,
            )
            for each in detections
        ]
        files: dict[str, object] = dict.fromkeys(names)
        if REPORT in names:
            files[REPORT] = notes, [path.name for path, result in results.items() if result.error]
        provenance = dict(inputs=digest_of_values(inputs, self._zones, __version__))
        settings = dict(formats=self.formats, zones=self._zones_path)
        record = plan_record(_KEY, files, provenance, settings=settings)
        if not self._output.is_up_to_date(record):
            with self._output.staging(record) as staging:
                self._write_files(names, detections, staging, listener)
                if REPORT in names:
                    from mmrsod.predict.report import render_report  # Jinja2 is slow to import

                    page = render_report(results, notes)
                    staging.write(REPORT, page.encode(errors="backslashreplace"))
                self._check_is_current(results)
        listener.summary_written([self._output.path / name for name in names], detections)

    def _check_is_current(self, results: Mapping[Path, PredictResult]) -> None:
        """Raise `UserError` if another run has replaced a map since its objects were found."""
        if any(
            result.detections and not result.detections.is_current() for result in results.values()
        ):
            raise UserError(
                f"Another run changed the results in {self._output.path}. Run it again."
            )

    def _write_files(
        self,
        names: list[str],
        detections: list[Detections],
        staging: StagingDir,
        listener: Listener,
    ) -> None:
        """Write all files but the report to the staging folder."""
        # shapely is slow to import
        from mmrsod.geo import object_files

        by_source = {each.source: each.objects for each in detections}
        models = {each.source: each.model for each in detections}
        extra = {}
        if len(set(models.values())) > 1:
            extra["model"] = [each.model for each in detections for _ in each.objects]
        if ZONES in names:
            from mmrsod.predict.zones import count_in_zones

            rows, extra["zone"] = count_in_zones(self._zones, detections)
            staging.write(ZONES, object_files.encode_rows(rows))
            self._output.write_cache(ZONES, self._zones)
            if extra["zone"] and not any(extra["zone"]):
                listener.warn("No object lies in any zone. Check the zones, and their CRS.")
        staging.write(TABLE, object_files.encode_csv(by_source, extra))
        if COUNTS in names:
            staging.write(COUNTS, object_files.encode_rows(_count_rows(detections)))
        if COCO in names:
            class_names = {each.source: each.class_name for each in detections}
            staging.write(COCO, object_files.encode_coco(by_source, SOFTWARE_TAG, class_names))
        scenes = {source: objects for source, objects in by_source.items() if objects.crs}
        for name in names:
            if name.startswith(MERGED_STEM):
                object_files.write_merged(scenes, staging.path(name), SOFTWARE_TAG, models)


def _count_rows(detections: Sequence[Detections]) -> list[list[object]]:
    """Return the rows of `counts.csv`, header first: one for each input and class."""
    has_models = len({each.model for each in detections}) > 1
    rows: list[list[object]] = [["source", *["model"] * has_models, "class", "objects"]]
    for each in detections:
        counts = each.objects.counts or {"": len(each.objects)}
        rows += ([each.source, *[each.model] * has_models, *pair] for pair in counts.items())
    return rows


def _describe_classes(detections: Sequence[Detections]) -> list[str]:
    """Return a sentence with the count of each class, for each model that has classes."""
    by_model: dict[str, Counter[str]] = {}
    for each in detections:
        by_model.setdefault(each.model, Counter()).update(each.objects.counts)
    sentences = []
    for model, counts in by_model.items():
        # A class name is the user's text, and must not send control codes to a terminal.
        names = [name if name.isprintable() else ascii(name) for name in counts]
        pairs = zip(names, counts.values(), strict=True)
        listed = ", ".join(f"{name or 'no class'} ({count})" for name, count in pairs)
        if listed:
            of_model = f", for model {model}" if len(by_model) > 1 else ""
            sentences.append(f"Objects by class{of_model}: {listed}.")
    return sentences


def _describe_counts(detections: Sequence[Detections]) -> list[str]:
    """Return sentences on classes, edited layers, and inputs whose counts cannot be compared."""
    notes = _describe_classes(detections)
    filters = [each.object_filter for each in detections]
    if any(
        f.shape == "point" and any((f.min_area, f.min_width, f.min_hole, f.simplify))
        for f in filters
    ):
        notes.append("Points have no size, so only the threshold applies to them.")
    if edited := [each.edited_layer for each in detections if each.edited_layer]:
        notes.append(
            f"Counted as edited, whatever the threshold and filters: {some_of(edited)}. "
            "Delete a layer to have it made from its map again."
        )
    counts: Counter[str] = Counter()
    sources: dict[str, list[str]] = {}
    for each in detections:
        counts[each.model] += len(each.objects)
        sources.setdefault(each.model, []).append(each.source)
    if len(sources) > 1:
        notes += [
            f"Model {model} found {count_of(counts[model], 'object')} in {some_of(names, 3)}."
            for model, names in sources.items()
        ]
    filters = [each.object_filter for each in detections if not each.edited_layer]
    if len(sources) == 1 and len({(f.threshold, f.min_area, f.min_width) for f in filters}) > 1:
        notes.append(
            "The inputs differ in their threshold or filters. To count them alike, run "
            "mmrsod objects on the folder with those that you want."
        )
    return notes
