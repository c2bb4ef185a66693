"""Scores the maps of one dataset by their pixels and by their objects, for `mmrsod.evaluate`."""

import sys
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, NamedTuple

from mmrsod.imaging.maps import is_written_by_mmrsod, read_software_tag
from mmrsod.outputs import OutputFolder
from mmrsod.scoring.folders import Evaluation, score_folders
from mmrsod.scoring.ground_truth import EvalDataset
from mmrsod.scoring.protocols import Setting
from mmrsod.utils.errors import UserError, count_of, some_of
from mmrsod.utils.progress import with_progress

if TYPE_CHECKING:  # these import shapely and GDAL, which a folder of masks does not need
    from mmrsod.geo.object_filter import ObjectFilter
    from mmrsod.scoring.object_scores import ObjectScores
    from mmrsod.scoring.scenes import Scene

Metrics = dict[str, Any]  # numbers, and under `per_class` the metrics of each class


class DatasetScores(NamedTuple):
    """All the methods' results on one dataset."""

    dataset: EvalDataset
    pixels: Evaluation | None  # None if the labels are boxes or points, or an image is too large
    objects: "dict[str, ObjectScores]"  # by method; empty unless they were asked for

    def metrics(self) -> dict[str, Metrics]:
        """Return each method's pixel metrics and object metrics together."""
        pixels = self.pixels.metrics if self.pixels else {}
        objects = {method: scores.metrics() for method, scores in self.objects.items()}
        return {
            method: pixels.get(method, {}) | objects.get(method, {}) for method in self.dataset.maps
        }


def score_dataset(
    dataset: EvalDataset,
    setting: Setting,
    metric_names: Sequence[str] | None,
    *,
    objects: bool,
    distance: float | None,
    per_file: bool,
    use_processes: bool,
) -> DatasetScores:
    """Score every method's maps of one dataset.

    Args:
        dataset: The ground truth and the maps.
        setting: The protocol and size of the pixel metrics.
        metric_names: The pixel metrics, or None to compute none.
        objects, distance, use_processes: As in `evaluate`.
        per_file: Score the pixels of joined files apart, as a report that compares images needs.
    """
    # Labels that come per image also keep the files apart.
    joins_pixels = metric_names is not None and dataset.has_one_layer and not per_file
    scenes = _find_scenes(dataset) if objects or joins_pixels else []
    pixels = None
    if metric_names is not None:
        pixels = _score_pixels(dataset, scenes, joins_pixels, setting, metric_names, use_processes)
    found = {m: _score_objects(dataset, scenes, m, distance) for m in dataset.maps if objects}
    return DatasetScores(dataset, pixels, found)


def _score_pixels(
    dataset: EvalDataset,
    scenes: "Sequence[Scene]",
    joins_pixels: bool,
    setting: Setting,
    metric_names: Sequence[str],
    use_processes: bool,
) -> Evaluation:
    """Compute a dataset's pixel metrics, on a mosaic of each scene's files if `joins_pixels`."""
    with ExitStack() as stack:
        images = dataset
        if joins_pixels and len(scenes) < len(dataset.ground_truth):
            from mmrsod.scoring.scenes import as_mosaics

            images = stack.enter_context(as_mosaics(dataset, scenes))
        pixels = score_folders(images, setting, metric_names, use_processes)
    if scenes and len(images.ground_truth) > len(scenes):
        pixels.remarks.append("The pixel metrics take each joined file as an image of its own.")
    for method, maps in dataset.maps.items():
        first = next(iter(maps.values()))
        if is_written_by_mmrsod(first) and _shows_cores(_stored_filter(first)):
            pixels.remarks.append(
                f"{method}: the maps show only each object's core, so judge them by their objects."
            )
    return pixels


def _score_objects(
    dataset: EvalDataset, scenes: "Sequence[Scene]", method: str, distance: float | None
) -> "ObjectScores":
    """Score the objects that `predict` lists for a method's maps, or else the maps' components."""
    from mmrsod.scoring.object_scores import score_objects
    from mmrsod.scoring.predicted_objects import find_layer, load_predictions

    maps = dataset.unlabelled_maps[method] | dataset.maps[method]
    scored = list(dataset.maps[method].values())
    neighbours = [maps.get(tile.image.stem) for scene in scenes for tile in scene.neighbours]
    paths = [*scored, *filter(None, neighbours)]
    filters = {path: _stored_filter(path) for path in paths}
    with TemporaryDirectory() as scratch:
        counted = _find_counted_layers(scored[0].parent, Path(scratch))
        beside = {p: layer for p in paths if p not in counted and (layer := find_layer(p))}
        layers = counted | beside
        # The components of these maps are not their objects, or do not tell their classes.
        untraced = [
            path
            for path, own in filters.items()
            if path not in layers and (_shows_cores(own) or own.shape != "outline" or own.classes)
        ]
        traced = _trace_as_predict(untraced, Path(scratch))
        layers |= traced
        in_turn = with_progress(scenes, len(scenes), "Reading objects")
        predictions = [load_predictions(scene, maps, layers) for scene in in_turn]

    sources = [
        f"{phrase} {count_of(count, noun)}{place}"
        for phrase, noun, place, files in (
            ("the objects of", "input", " in objects.csv", counted.keys()),
            ("the polygons in", "file", "", beside.keys()),
            ("the objects that predict finds in", "map", "", traced.keys()),
            ("the parts above 0.5 of", "map", "", filters.keys() - layers.keys()),
        )
        if (count := len(files & set(scored)))
    ]
    classes = [name for own in filters.values() for name in own.classes]
    return score_objects(dataset, scenes, predictions, " and ".join(sources), classes, distance)


def _stored_filter(map_path: Path) -> "ObjectFilter":
    """Return how `predict` turns a map into objects. Another program's map has the defaults."""
    from mmrsod.geo.object_filter import ObjectFilter
    from mmrsod.predict.jobs import parse_software_tag

    return ObjectFilter.from_tag(parse_software_tag(read_software_tag(map_path)))


def _shows_cores(object_filter: "ObjectFilter") -> bool:
    return object_filter.core < 1 or object_filter.shape == "point"


def _trace_as_predict(maps: Sequence[Path], scratch: Path) -> dict[Path, Path]:
    """Run `mmrsod objects` on the maps' folders, into `scratch`. Return the layer of each map."""
    from mmrsod.predict.folder import read_entries
    from mmrsod.predict.options import OutputOptions
    from mmrsod.predict.results import Listener
    from mmrsod.predict.vectorize import vectorize_maps

    layers = {}
    for number, folder in enumerate({path.parent for path in maps}):
        out = scratch / str(number)
        results = vectorize_maps(folder, out, OutputOptions(polygons="geojson"), Listener())
        entries = {e.map.name: e for e in read_entries(OutputFolder(out)).values()}
        for path in maps:
            if path.parent == folder:
                if error := results[path].error:
                    raise UserError(error)
                layers[path] = out / f"{entries[path.name].stem}.geojson"
    return layers


def _find_scenes(dataset: EvalDataset) -> "list[Scene]":
    """Join the images whose maps by the first method are counted as one, and say which."""
    from mmrsod.predict.joining import group_maps
    from mmrsod.scoring.scenes import find_scenes

    method, maps = next(iter(dataset.maps.items()))
    paths = [*maps.values(), *dataset.unlabelled_maps[method].values()]
    scenes = find_scenes(dataset, group_maps(paths))
    for scene in scenes:
        if len(scene.tiles) > 1:
            stems = some_of([tile.image.stem for tile in scene.tiles])
            print(f"Joined, since they touch or overlap: {stems}.", file=sys.stderr)
    return scenes


def _find_counted_layers(folder: Path, scratch: Path) -> dict[Path, Path]:
    """Return, by map, a layer of the objects that a result folder's objects.csv counts.

    This covers the inputs that have a layer in both formats, or in neither. For the latter, one is
    written to `scratch`.
    """
    from mmrsod.geo.object_files import write_objects
    from mmrsod.predict.folder import read_entries
    from mmrsod.predict.joining import find_groups
    from mmrsod.predict.summary import TABLE
    from mmrsod.predict.tracing import Tracer

    if not (folder / TABLE).is_file():
        return {}
    layers = {}
    with OutputFolder(folder) as output:
        entries, tracer = read_entries(output), Tracer(output)
        group_of = {stem: group for group in find_groups(entries) for stem in group.windows}
        updated_groups = set()
        for stem, entry in entries.items():
            names = [f"{stem}.geojson", f"{stem}.gpkg"]
            present = [name for name in names if (folder / name).is_file()]
            if len(present) == 2 and set(present) <= entry.record.digests.keys():
                layers[entry.map] = tracer.edited_layer(entry) or folder / present[0]
            elif not present:
                group = group_of.get(stem)
                if group and group not in updated_groups:
                    tracer.update_group(group)
                    updated_groups.add(group)
                layers[entry.map] = scratch / names[0]
                write_objects(tracer.trace(entry, group).objects, layers[entry.map], "")
    return layers
