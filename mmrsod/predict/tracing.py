"""Finds the objects of each input in a folder: in its map, across seams, or in its edited layer.

The traced objects are cached beside the records, so a run traces only the maps that have changed.
An object that lies in several joined inputs belongs to the one that holds most of it.
"""

import json
import sqlite3
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from numbers import Real
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyproj
import shapely
from rasterio.crs import CRS
from rasterio.windows import Window
from shapely.affinity import translate

from mmrsod.geo.geometry import as_polygons, image_box
from mmrsod.geo.mosaics import shift_window
from mmrsod.geo.object_filter import ObjectFilter
from mmrsod.geo.objects import MEASURES, Objects, Outline, SalientObject
from mmrsod.geo.polygons import measure_regions
from mmrsod.geo.regions import Regions
from mmrsod.geo.stored_maps import objects_of_map, objects_of_mask
from mmrsod.geo.transform import PixelTransformer, transformer_for
from mmrsod.imaging.sources import open_raster
from mmrsod.outputs import OutputFolder
from mmrsod.predict.folder import Entry
from mmrsod.predict.joining import Group
from mmrsod.utils.errors import UserError
from mmrsod.utils.files import digest_of_values, size_and_mtime
from mmrsod.utils.version import __version__

_FIRST_MARGIN = 256  # pixels of the neighbours; it grows until no object is cut
_TOLERANCE = 0.05  # pixels; more than a layer loses by rounding its coordinates

_Region = tuple[shapely.Polygon, float]  # an outline in pixels, and its mean probability


class Traced(NamedTuple):
    """The objects that belong to an input, and the outlines that reach in from its neighbours."""

    objects: Objects
    from_neighbours: Sequence[shapely.Polygon] = ()


class Tracer:
    """Finds and caches the objects of a folder's inputs."""

    def __init__(self, output: OutputFolder) -> None:
        self._output = output
        self._edited: dict[str, Path | None] = {}

    def edited_layer(self, entry: Entry) -> Path | None:
        """Return the layer that counts in place of the map, if the input has one."""
        if entry.stem not in self._edited:
            names = [f"{entry.stem}.geojson", f"{entry.stem}.gpkg"]
            layers = self._output.edited_files(entry.stem, names)
            if not layers and (entry.has_unknown_filter or not entry.map.is_file()):
                layers = [name for name in names if name in entry.record.digests]
            paths = [path for name in layers if (path := self._output.path / name).is_file()]
            self._edited[entry.stem] = max(paths, key=lambda p: p.stat().st_mtime, default=None)
        return self._edited[entry.stem]

    def trace(self, entry: Entry, group: Group | None = None) -> Traced:
        """Return the objects in an input's map. Call `update_group` first if it is joined."""
        if not entry.map.is_file():  # its layer counts, and is measured on the image
            if traced := self._load(entry, None):
                return traced
            if entry.image is None:
                raise UserError(
                    f"The map and the image of {entry.source} are gone, so its objects cannot be "
                    f"measured. Restore one, or remove its layer from {self._output.path}."
                )
            with open_raster(entry.image) as raster:
                transformer = transformer_for(raster)
                return Traced(Objects([], transformer.crs if transformer else None, raster.shape))
        version = self._version(entry, group)
        traced = self._load(entry, version)
        if traced is None and group:
            raise UserError(f"The objects of {entry.source} could not be joined. Run it again.")
        if traced is None:
            find_objects = objects_of_mask if entry.is_mask else objects_of_map
            with self._output.scratch() as scratch:
                traced = Traced(find_objects(entry.map, entry.object_filter, scratch))
            self._store(entry, version, traced)
        return traced

    def update_group(self, group: Group) -> None:
        """Trace the inputs whose own or whose neighbours' maps have changed."""
        versions = {stem: self._version(group.entries[stem], group) for stem in group.windows}
        stale = {stem for stem in versions if not self._read_cache(stem, versions[stem])}
        traced, reached = self._trace_joined(group, stale)
        # A long object may also change in an input that is further away.
        further, _ = self._trace_joined(group, reached - stale)
        for stem, each in (further | traced).items():
            self._store(group.entries[stem], versions[stem], each)

    def _version(self, entry: Entry, group: Group | None) -> str:
        """Return a digest of all that an input's traced objects depend on."""
        parts: list[object] = [__version__, list(MEASURES), entry.is_mask]
        neighbours = [group.entries[stem] for stem in group.neighbours(entry.stem)] if group else []
        for each in entry, *neighbours:
            layer = self.edited_layer(each) if group else None
            edit = layer and size_and_mtime(layer)
            parts += each.stem, size_and_mtime(each.map), each.object_filter.to_dict(), edit
        return digest_of_values(parts)

    def _read_cache(self, stem: str, version: str | None) -> dict | None:
        with suppress(OSError, ValueError, KeyError, TypeError):
            values = json.loads(self._output.cache_path(stem).read_bytes())
            return values if version in (None, values["version"]) else None
        return None

    def _load(self, entry: Entry, version: str | None) -> Traced | None:
        """Return the cached objects if they have this version, or any version for None."""
        values = self._read_cache(entry.stem, version)
        if values is None or values["measures"] != list(MEASURES):
            return None
        items = [SalientObject(*shapely.from_wkb(row[:3]), *row[3:]) for row in values["objects"]]
        crs = values["crs"] and CRS.from_wkt(values["crs"])
        objects = Objects(items, crs, tuple(values["shape"]), values["removed"])
        return Traced(objects, [shapely.from_wkb(each) for each in values["from_neighbours"]])

    def _store(self, entry: Entry, version: str, traced: Traced) -> None:
        objects = traced.objects
        values = dict(
            version=version,
            measures=list(MEASURES),
            crs=objects.crs and objects.crs.to_wkt(),
            shape=objects.shape,
            removed=objects.removed,
            objects=[[*shapely.to_wkb(item[:3], hex=True), *item[3:]] for item in objects],
            from_neighbours=[outline.wkb_hex for outline in traced.from_neighbours],
        )
        self._output.write_cache(entry.stem, values)

    def _trace_joined(
        self, group: Group, stems: Collection[str]
    ) -> tuple[dict[str, Traced], set[str]]:
        """Trace some of a group's inputs, following their objects across the seams.

        Returns:
            These inputs' objects, and the stems of all inputs that those objects reach.
        """
        traced: dict[str, Traced] = {}
        reached: set[str] = set()
        for object_filter, alike in _split_by_tracing_filter(group, stems).items():
            for batch in group.batches(alike):
                traced_in_batch, reached_by_batch = self._trace_batch(group, batch, object_filter)
                traced |= traced_in_batch
                reached |= reached_by_batch
        return traced, reached

    def _trace_batch(
        self, group: Group, stems: Sequence[str], object_filter: ObjectFilter
    ) -> tuple[dict[str, Traced], set[str]]:
        """Trace one mosaic, and divide its regions among these inputs. See `_trace_joined`."""
        regions, probabilities, windows = self._find_regions(group, stems, object_filter)
        shares = _shares(regions, windows)
        owners = self._choose_owners(regions, shares, windows, group)

        own: dict[str, list[_Region]] = {stem: [] for stem in stems}
        from_neighbours: dict[str, list[_Region]] = {stem: [] for stem in stems}
        reached: set[str] = set()
        for region, probability, share, owner in zip(
            regions, probabilities, shares, owners, strict=True
        ):
            for stem in share.keys() & own.keys():  # the batch's inputs that the region touches
                left, top = windows[stem].flatten()[:2]
                in_own_pixels = translate(region, -left, -top)
                (own if stem == owner else from_neighbours)[stem].append(
                    (in_own_pixels, probability)
                )
                reached |= share.keys()
        traced = {
            stem: _measure(group.entries[stem], own[stem], from_neighbours[stem]) for stem in stems
        }
        return traced, reached

    def _find_regions(
        self, group: Group, stems: Sequence[str], object_filter: ObjectFilter
    ) -> tuple[list[shapely.Polygon], list[float], dict[str, Window]]:
        """Trace a mosaic of maps that is large enough to hold all these inputs' objects whole.

        Returns:
            The regions, their mean probabilities, and each input's window, in the mosaic's pixels.
        """
        margin = _FIRST_MARGIN
        while True:
            window = group.around(stems, margin)
            nearby = group.stems_in(window)
            # An input whose map was deleted leaves a gap, and its layer counts.
            maps = {s: group.entries[s].map for s in nearby if group.entries[s].map.is_file()}
            if not maps:
                return [], [], {stem: group.windows[stem] for stem in nearby}
            with group.open(maps, window) as mosaic, self._output.scratch() as scratch:
                objects = objects_of_map(mosaic.path, object_filter, scratch)
            first = next(iter(maps))
            left, top, _, _ = np.subtract(
                mosaic.windows[maps[first]].flatten(), group.windows[first].flatten()
            ).tolist()
            windows = {stem: shift_window(group.windows[stem], left, top) for stem in nearby}
            regions = sorted(objects, key=lambda item: item.pixels.bounds[::-1])
            outlines = [item.pixels for item in regions]
            own = shapely.union_all([_as_box(windows[stem]) for stem in stems])
            limit = shapely.box(*own.bounds).buffer(margin - 2, join_style="mitre")
            if shapely.covers(limit, np.array(outlines)[shapely.intersects(own, outlines)]).all():
                return outlines, [item.mean_probability for item in regions], windows
            margin *= 4

    def _choose_owners(
        self,
        regions: list[shapely.Polygon],
        shares: list[dict[str, float]],
        windows: dict[str, Window],
        group: Group,
    ) -> list[str]:
        """Return the stem of the input that lists each region.

        That is normally the input that holds most of it. But an edited layer is never written
        again, so there are two exceptions. A region that the analyst has kept, drawn or deleted
        stays with that layer, or a neighbour would count it again or bring it back. Any other
        region goes to an input without edits if it lies partly in one, or it would not be counted.
        """
        edited = {stem for stem in windows if self.edited_layer(group.entries[stem])}
        owners = [_default_owner(share, edited) for share in shares]
        tree = shapely.STRtree(regions)
        for stem in sorted(edited):
            for index in self._find_reviewed_regions(group.entries[stem], windows[stem], tree):
                owners[index] = stem
        return owners

    def _find_reviewed_regions(
        self, entry: Entry, window: Window, regions: shapely.STRtree
    ) -> Iterator[int]:
        """Yield the indexes of the regions that were kept, drawn or deleted in an edited layer."""
        earlier = self._load(entry, None)  # what the layer held before it was edited
        outlines = [(item.pixels, False) for item in earlier.objects] if earlier else []
        with suppress(UserError):  # `read_edits` reports a layer that cannot be read
            outlines += [(each.pixels, True) for each in self._read_features(entry)]
        left, top = window.flatten()[:2]
        for outline, is_in_layer in outlines:
            placed = translate(outline, left, top)
            for index in regions.query(placed, "intersects"):
                region = regions.geometries[index]
                # A feature that is in the layer matches if half of the smaller shape is shared. A
                # deleted one must cover half of the region, so that deleting a sliver at the file's
                # edge does not reject the whole object.
                size = min(region.area, placed.area) if is_in_layer else region.area
                if (region & placed).area >= size / 2:
                    yield index

    def _read_features(self, entry: Entry) -> list["_Feature"]:
        layer = self.edited_layer(entry)
        assert layer
        return _read_layer(layer, _transformer(entry))

    def read_edits(self, entry: Entry, traced: Objects) -> Objects:
        """Return the objects of an input's edited layer, measured as they are now drawn."""
        features = self._read_features(entry)
        if not entry.map.is_file() and entry.image is None and traced.crs and not entry.footprint:
            raise UserError(f"The map and the image of {entry.source} are gone. Restore one.")
        transformer, box = _transformer(entry), image_box(traced.shape)
        tree = shapely.STRtree([item.pixels for item in traced])
        items = []
        for _, outline, probability in features:
            matches = [traced[int(index)] for index in tree.query(outline, "intersects")]
            is_cut = box.covers(outline) and outline.intersects(box.exterior)
            for match in matches if is_cut else ():  # its rest has arrived with a neighbour
                outline = as_polygons(outline | (match.pixels - box))
            same = [m for m in matches if m.pixels.hausdorff_distance(outline) < _TOLERANCE]
            items.append(same[0] if same else _measure_drawn(outline, probability, transformer))
        numbers = [feature.number for feature in features]
        return Objects(items, traced.crs, traced.shape, traced.removed, numbers)


def _split_by_tracing_filter(group: Group, stems: Collection[str]) -> dict[ObjectFilter, list[str]]:
    """Return the inputs that can be traced together, by the filter to trace them with.

    Only the threshold and the filling of holes affect tracing. `_measure` applies the rest.
    """
    by_filter: dict[ObjectFilter, list[str]] = {}
    for stem in stems:
        own = group.entries[stem].object_filter
        tracing_filter = ObjectFilter(own.threshold, min_hole=own.min_hole)
        by_filter.setdefault(tracing_filter, []).append(stem)
    return by_filter


def _default_owner(share: dict[str, float], edited: Collection[str]) -> str:
    """Return the input that holds most of a region, preferring one whose layer is not edited.

    An input that the region only borders comes last. In a tie, the first stem wins.
    """
    return max(sorted(share), key=lambda stem: (share[stem] > 0, stem not in edited, share[stem]))


def _as_box(window: Window) -> shapely.Polygon:
    (top, bottom), (left, right) = window.toranges()
    return shapely.box(left, top, right, bottom)


def _shares(regions: list[shapely.Polygon], windows: dict[str, Window]) -> list[dict[str, float]]:
    """Return each region's area within each input that it touches."""
    stems, boxes = list(windows), [_as_box(window) for window in windows.values()]
    shares: list[dict[str, float]] = [{} for _ in regions]
    for box, index in shapely.STRtree(regions).query(boxes, "intersects").T:
        shares[index][stems[box]] = (regions[index] & boxes[box]).area
    return shares


def _measure(
    entry: Entry,
    own: list[_Region],
    others: list[_Region],
) -> Traced:
    """Filter and measure regions in an input's pixels."""
    assert entry.footprint
    height, width = entry.footprint.shape
    transformer, object_filter = _transformer(entry), replace(entry.object_filter, min_hole=0)

    def measure(regions: list[_Region]) -> Objects:
        outlines = np.array([outline for outline, _ in regions], object)
        found = Regions(outlines, np.array([p for _, p in regions]), np.zeros(len(regions), int))
        return measure_regions(found, (height, width), transformer, object_filter)

    return Traced(measure(own), [item.pixels for item in measure(others)])


def _transformer(entry: Entry) -> PixelTransformer | None:
    if entry.footprint:
        height, width = entry.footprint.shape
        return PixelTransformer(entry.footprint.georeference, (height, width), entry.source)
    source = entry.map if entry.map.is_file() else entry.image
    if source is None:
        return None
    with open_raster(source) as raster:
        return transformer_for(raster)


class _Feature(NamedTuple):
    number: int
    pixels: shapely.Geometry
    mean_probability: float | None


def _read_layer(path: Path, transformer: PixelTransformer | None) -> list[_Feature]:
    """Read an edited layer, in whatever CRS it was saved, as outlines in its input's pixels."""
    from mmrsod.labels.formats import open_label_file  # pyogrio is slow to import
    from mmrsod.labels.vector_layers import read_layers

    layers, _ = read_layers(open_label_file(path))
    ours = [layer for layer in layers if layer.annotations[0].fields.get("layer") == "objects"]
    row_ids = _read_row_ids(path)
    features, used = [], set()
    for layer in ours or layers:
        outlines = layer.index.geometries
        if transformer and not layer.is_in_pixels:
            to_crs = pyproj.Transformer.from_crs(
                layer.crs or transformer.crs.to_wkt(), transformer.crs.to_wkt(), always_xy=True
            )
            outlines = shapely.transform(outlines, to_crs.transform, interleaved=False)
            outlines = shapely.transform(outlines, lambda xy: transformer.to_pixels(xy).round(2))
        for annotation, outline in zip(layer.annotations, outlines, strict=True):
            row = annotation.key[1]  # type: ignore[index]
            number = row_ids[row] if row < len(row_ids) else annotation.fields.get("id")
            number = number if isinstance(number, int) and number not in used else 0
            used.add(number)
            value = annotation.fields.get("mean_probability")
            probability = float(value) if isinstance(value, Real) and value == value else None
            if not outline.area:  # a point or a line that marks a missed object
                outline = outline.buffer(0.5, cap_style="square")
            features.append(_Feature(number, as_polygons(outline), probability))
    unused = iter(range(max(used, default=0) + 1, 2**62))
    return [each._replace(number=each.number or next(unused)) for each in features]


def _read_row_ids(path: Path) -> list[int]:
    """Return the feature ids of a GeoPackage's layer `objects`, or else nothing."""
    uri = f"{path.absolute().as_uri()}?mode=ro"
    with suppress(sqlite3.Error), closing(sqlite3.connect(uri, uri=True)) as database:
        return [number for (number,) in database.execute("SELECT rowid FROM objects ORDER BY 1")]
    return []


def _measure_drawn(
    outline: shapely.Geometry, probability: float | None, transformer: PixelTransformer | None
) -> SalientObject:
    """Measure one feature. It is one object even if it has several parts."""
    parts = [Outline(part, transformer).to_object() for part in shapely.get_parts(outline)]
    item = parts[0]
    if len(parts) > 1:
        item = Outline(outline.convex_hull, transformer).to_object()
        item = item._replace(pixels=outline, geometry=outline, area_px=outline.area)
        if transformer:
            item = item._replace(
                geometry=shapely.union_all([part.geometry for part in parts]),
                degrees=shapely.union_all([part.degrees for part in parts]),
                area_m2=sum(part.area_m2 for part in parts),
            )
    return item._replace(mean_probability=probability)
