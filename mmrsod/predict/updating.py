"""Brings a folder up to date with its maps: each input's other files, and then the summary.

Both `predict` and `objects` end here. A file is made again only if what it shows has changed, and
one that was edited is left as it is.
"""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from mmrsod.imaging.images import open_image
from mmrsod.imaging.sources import open_raster
from mmrsod.outputs import OutputFolder, StagingDir
from mmrsod.predict.folder import Entry
from mmrsod.predict.jobs import file_names, format_software_tag, kind_of_file
from mmrsod.predict.joining import Group, describe_groups, find_groups, link_entries
from mmrsod.predict.overlays import encode_overlay, write_object_mask
from mmrsod.predict.results import (
    Detections,
    Listener,
    PredictResult,
    announce_results,
    recording_failure,
)
from mmrsod.predict.summary import Summary
from mmrsod.predict.writers import write_mask, write_polygons
from mmrsod.utils.errors import UserError
from mmrsod.utils.files import size_and_mtime
from mmrsod.utils.progress import with_progress

if TYPE_CHECKING:
    from mmrsod.predict.tracing import Tracer

OUTSIDE_AREA = "Outside the area, and so not predicted."


class FolderUpdate:
    """Makes the files that follow from a folder's maps."""

    def __init__(self, output: OutputFolder, summary: Summary, listener: Listener) -> None:
        self._output, self._summary, self._listener = output, summary, listener

    @cached_property
    def _tracer(self) -> "Tracer":
        from mmrsod.predict.tracing import Tracer  # shapely is slow to import

        return Tracer(self._output)

    def update_all(
        self,
        entries: Mapping[str, Entry],
        results: dict[Path, PredictResult],
        paths: Mapping[str, Path],
    ) -> None:
        """Update every input and the summary.

        Args:
            entries: All inputs of the folder.
            results: The run's results. They get their objects, and any other input's failure.
            paths: The key in `results` of each of the run's inputs, by stem.
        """
        link_entries(entries, [stem for stem, entry in entries.items() if entry.join is None])
        groups = find_groups(entries)
        group_of = {stem: group for group in groups for stem in group.windows}
        for group in groups:
            members = list(group.entries.values())
            if any(self._needs_objects(entry, group) for entry in members):
                with recording_failure(members[0].map, results, self._listener):
                    self._tracer.update_group(group)

        everything = {}
        order = [entries[stem] for stem in sorted(entries)]
        for entry in with_progress(order, len(order), "Updating the folder"):
            path = paths.get(entry.stem, entry.map)
            detections = self._update(entry, group_of.get(entry.stem), path, results)
            everything[entry.map] = PredictResult(
                entry.map, tiling=entry.tiling, detections=detections
            )

        announce_results(results, self._listener)
        failed = {Path("failed", *path.parts[-2:]): r for path, r in results.items() if r.error}
        self._summary.write(everything | failed, describe_groups(entries, groups), self._listener)

    def _update(
        self, entry: Entry, group: Group | None, path: Path, results: dict[Path, PredictResult]
    ) -> Detections | None:
        """Update one input, and return its objects even if its files cannot be written."""
        result, detections = results.get(path), None
        if result and result.error:  # its earlier result still counts, and stays as it is
            with suppress(UserError):
                detections = self._detect(entry, group)
            return detections
        with recording_failure(path, results, self._listener):
            detections = self._detect(entry, group)
            warnings = self._write_files(entry, detections)
            if detections and detections.problem:
                raise UserError(detections.problem)
            if result:
                if detections is not None and OUTSIDE_AREA not in result.warnings:
                    is_blank = not (detections.objects or detections.from_neighbours)
                    result = replace(result, is_blank=is_blank)
                warnings = [*result.warnings, *warnings]
                results[path] = replace(result, detections=detections, warnings=warnings)
            elif warnings:
                self._listener.warn(f"{entry.source}: {' '.join(warnings)}")
        return detections

    def update_one(self, entry: Entry) -> None:
        """Make the files of an input that is not joined, without waiting for the others."""
        self._write_files(entry, self._detect(entry, None))

    def _kinds(self, entry: Entry) -> set[str]:
        return entry.kinds(self._output.path) | set(self._summary.formats)

    def _needs_objects(self, entry: Entry, group: Group | None) -> bool:
        kinds = self._kinds(entry)
        is_overlay_enough = not (group or entry.object_filter.changes_objects)
        if not entry.object_filter.draws_objects:
            kinds -= {"mask", "overlay" if is_overlay_enough else ""}
        return bool(self._summary.names or kinds)

    def _detect(self, entry: Entry, group: Group | None) -> Detections | None:
        """Return the objects that count for an input, unless no file needs them."""
        if not self._needs_objects(entry, group):
            return None
        version = size_and_mtime(entry.map)
        objects, from_neighbours, neighbour_classes = self._tracer.trace(entry, group)
        layer, problem = self._tracer.edited_layer(entry), ""
        if layer:
            try:
                objects = self._tracer.read_edits(entry, objects)
            except UserError as error:
                problem = f"{error} It was edited, so it stays, but its map is counted instead."
        is_edited = layer and not problem and self._output.edited_files(entry.stem, [layer.name])
        return Detections(
            source=entry.source,
            objects=objects,
            object_filter=entry.object_filter,
            record=entry.record,
            image=entry.image or entry.map,
            bands=entry.bands if entry.image else None,
            from_neighbours=from_neighbours,
            edited_layer=layer.name if layer and is_edited else "",
            problem=problem,
            map_version=(entry.map, version),
            neighbour_classes=neighbour_classes,
        )

    def _write_files(self, entry: Entry, detections: Detections | None) -> list[str]:
        """Write those of an input's files that are missing or outdated. Return any warnings."""
        if not entry.map.is_file():
            return []
        map_version = size_and_mtime(entry.map)
        kinds = self._names(entry, self._kinds(entry))
        recipes = {
            name: _recipe(kind, entry, detections, map_version) for name, kind in kinds.items()
        }
        outdated = self._output.files_to_write(entry.plan_record(recipes, self._output.path))
        names, warnings = self._choose_writable(entry, outdated, kinds)
        entry.pending = ()
        self._save(entry, detections, {name: recipes[name] for name in names}, map_version)
        return warnings

    def _choose_writable(
        self, entry: Entry, outdated: list[str], kinds: Mapping[str, str]
    ) -> tuple[list[str], list[str]]:
        """Return the outdated files that can safely be written, and warnings about the others."""
        edited = self._output.edited_files(entry.stem, outdated)
        # The layers, which are not in a subfolder, need no warning: the summary names them.
        warnings = [f"{name} was edited, and is left as it is." for name in edited if "/" in name]
        writable = []
        for name in outdated:
            if name in edited:
                continue
            is_existing_layer = "/" not in name and (self._output.path / name).exists()
            if kinds[name] in ("overlay", "labelme") and entry.image is None:
                warnings.append(f"Its image is gone, so its {kinds[name]} cannot be made again.")
            elif not (is_existing_layer and entry.has_unknown_filter):  # it could not be reproduced
                writable.append(name)
        return writable, warnings

    def _save(
        self,
        entry: Entry,
        detections: Detections | None,
        recipes: dict[str, object],
        map_version: tuple[int, int] | None,
    ) -> None:
        """Write the files named in `recipes` and the input's record, unless nothing has changed."""
        output = self._output
        record, stored = entry.plan_record(recipes, output.path), output.read_record(entry.stem)
        if (
            not recipes
            and record.settings == stored.settings
            and record.has_same_provenance(stored)
        ):
            return
        output.check(record)
        tag = format_software_tag(record, entry.object_filter)
        with output.staging(record) as staging:
            for name in recipes:
                self._write_file(entry, detections, staging, name, tag)
            if size_and_mtime(entry.map) != map_version or not _has_same_map(entry, output):
                raise UserError(f"Another run changed {entry.map}. Run it again.")
            self._summary.remove_if_outdated_by(record)

    def _names(self, entry: Entry, kinds: Collection[str]) -> dict[str, str]:
        """Return the names of an input's files of these kinds, opening its map only if need be."""
        if not kinds:
            return {}
        stored = {name: kind_of_file(name) for name in entry.record.digests}
        names = {name: kind for name, kind in stored.items() if kind and kind in kinds}
        if set(names.values()) == set(kinds):
            return names
        with open_raster(entry.map) as raster:
            return file_names(entry.stem, raster, kinds)

    def _write_file(
        self, entry: Entry, detections: Detections | None, staging: StagingDir, name: str, tag: str
    ) -> None:
        kind = kind_of_file(name)
        if kind == "mask" and entry.object_filter.draws_objects:
            assert detections
            visible = detections.visible_objects()
            # Its objects are whole, so its tag must not ask for them to be grown again.
            tag = format_software_tag(entry.record, entry.object_filter.for_masks())
            write_object_mask(entry.map, visible, entry.object_filter, staging, name, tag)
        elif kind == "mask":
            write_mask(entry.map, entry.object_filter.threshold, staging, name, tag)
        elif kind == "overlay":
            assert entry.image
            objects = detections.visible_objects() if detections else None
            with open_image(entry.image, entry.bands) as image:
                overlay = encode_overlay(image, entry.map, entry.object_filter, tag, objects)
            staging.write(name, overlay)
        else:
            assert detections
            write_polygons(detections, staging, name, tag, self._output.path)


def _recipe(
    kind: str, entry: Entry, detections: Detections | None, map_version: tuple[int, int] | None
) -> object:
    """Return what a file of this kind is made from. The file is outdated when that changes.

    A mask shows the map, a polygon file shows the objects, and an overlay shows both. So does
    the mask of a model with cores, points or classes.
    """
    objects = detections and (detections.digest, entry.object_filter.to_dict())
    shows_objects = kind != "mask" or entry.object_filter.draws_objects
    return map_version if kind in ("mask", "overlay") else None, shows_objects and objects


def _has_same_map(entry: Entry, output: OutputFolder) -> bool:
    stored = output.read_record(entry.stem).digests
    return stored.get(entry.map.name) == entry.record.digests.get(entry.map.name)
