"""Finds the objects of each input in a folder: in its map, across seams, or in its edited layer.

The traced objects are cached beside the records, so a run traces only the maps that have changed.
An object that lies in several joined inputs belongs to the one that holds most of it.
"""

import io
import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray
from rasterio.crs import CRS
from rasterio.windows import Window
from shapely.affinity import translate

from mmrsod.geo.mosaics import shift_window
from mmrsod.geo.object_filter import ObjectFilter
from mmrsod.geo.objects import MEASURES, PIXEL_DECIMALS, Objects, SalientObject
from mmrsod.geo.polygons import as_drawn, grow, measure_regions
from mmrsod.geo.raster_files import class_map_path
from mmrsod.geo.regions import Regions, peak_reach
from mmrsod.geo.stored_maps import check_class_map, objects_of_map, objects_of_mask, regions_of_map
from mmrsod.geo.transform import PixelTransformer, transformer_for
from mmrsod.imaging.sources import open_raster
from mmrsod.outputs import OutputFolder
from mmrsod.predict.edited_layers import Feature, measure_edits, read_edited_layer
from mmrsod.predict.folder import Entry
from mmrsod.predict.joining import Group
from mmrsod.utils.errors import UserError
from mmrsod.utils.files import digest_of_values, size_and_mtime
from mmrsod.utils.version import __version__

_FIRST_MARGIN = 256  # pixels of the neighbours; it grows until no object is cut


class Traced(NamedTuple):
    """The objects that belong to an input, and the outlines that reach in from its neighbours."""

    objects: Objects
    from_neighbours: Sequence[shapely.Geometry] = ()
    neighbour_classes: Sequence[str | None] = ()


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
                crs, own = transformer.crs if transformer else None, entry.object_filter
                return Traced(Objects([], crs, raster.shape, kind=own.shape, classes=own.classes))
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
            if each.object_filter.classes:
                parts.append(size_and_mtime(class_map_path(each.map)))
        return digest_of_values(parts)

    def _read_cache(self, stem: str, version: str | None) -> tuple[dict, bytes] | None:
        """Return the line of JSON that a cache starts with, and the geometries that follow it."""
        with (
            suppress(OSError, ValueError, KeyError, AttributeError),
            self._output.cache_path(stem).open("rb") as file,
        ):
            values, wkb = json.loads(file.readline()), file.read()
            is_whole = len(wkb) == values.get("wkb_bytes", 0)
            return (values, wkb) if is_whole and version in (None, values["version"]) else None
        return None

    def _load(self, entry: Entry, version: str | None) -> Traced | None:
        """Return the cached objects if they have this version, or any version for None."""
        cache = self._read_cache(entry.stem, version)
        if cache is None or cache[0]["measures"] != list(MEASURES):
            return None
        values, wkb = cache[0], io.BytesIO(cache[1])
        rows, own = values["objects"], entry.object_filter
        # A row starts with the lengths of its geometries. Earlier releases put them there in hex.
        cells = [cell for row in rows for cell in row[:3]]
        geometries = shapely.from_wkb([wkb.read(c) if isinstance(c, int) else c for c in cells])
        items = [
            SalientObject(*three, *row[3:])
            for three, row in zip(geometries.reshape(-1, 3).tolist(), rows, strict=True)
        ]
        crs, shape = values["crs"] and CRS.from_wkt(values["crs"]), tuple(values["shape"])
        objects = Objects(items, crs, shape, values["removed"], None, own.shape, own.classes)
        outlines = list(shapely.from_wkb(values["from_neighbours"]))
        return Traced(objects, outlines, values.get("neighbour_classes", ()))

    def _store(self, entry: Entry, version: str, traced: Traced) -> None:
        objects = traced.objects
        wkbs = shapely.to_wkb([geometry for item in objects for geometry in item[:3]])
        lengths = [wkb and len(wkb) for wkb in wkbs]
        values = dict(
            version=version,
            measures=list(MEASURES),
            crs=objects.crs and objects.crs.to_wkt(),
            shape=objects.shape,
            removed=objects.removed,
            objects=[[*lengths[3 * n : 3 * n + 3], *item[3:]] for n, item in enumerate(objects)],
            from_neighbours=[outline.wkb_hex for outline in traced.from_neighbours],
            neighbour_classes=traced.neighbour_classes,
            wkb_bytes=sum(filter(None, lengths)),
        )
        path = self._output.cache_path(entry.stem)
        with self._output.scratch(path) as folder:
            with (folder / "cache").open("wb") as file:
                file.writelines([json.dumps(values).encode(), b"\n", *filter(None, wkbs)])
            (folder / "cache").replace(path)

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
        regions, grown, windows = self._find_regions(group, stems, object_filter)
        shares = _shares(regions.geometries, windows)
        owners = self._choose_owners(regions.geometries, shares, windows, group)

        own: dict[str, list[int]] = {stem: [] for stem in stems}
        from_neighbours: dict[str, list[int]] = {stem: [] for stem in stems}
        reached: set[str] = set()
        touched = _shares(grown, windows) if object_filter.changes_shapes else shares
        for index, owner in enumerate(owners):
            reach = shares[index].keys() | touched[index].keys()
            for stem in reach & own.keys():  # the batch's inputs that the object touches
                (own if stem == owner else from_neighbours)[stem].append(index)
                reached |= reach
        extent = _union(windows.values())
        traced = {}
        for stem in stems:
            objects, others = (
                _measure(
                    group.entries[stem],
                    regions.select(np.array(indexes, int)),
                    windows[stem],
                    extent,
                )
                for indexes in (own[stem], from_neighbours[stem])
            )
            outlines, names = [each.pixels for each in others], [each.class_name for each in others]
            traced[stem] = Traced(objects, outlines, names)
        return traced, reached

    def _find_regions(
        self, group: Group, stems: Sequence[str], object_filter: ObjectFilter
    ) -> tuple[Regions, NDArray[np.object_], dict[str, Window]]:
        """Trace a mosaic of maps that is large enough to hold all these inputs' objects whole.

        Returns:
            The regions, what each covers once it is grown, and each input's window, all in the
            mosaic's pixels.
        """
        margin = max(_FIRST_MARGIN, 2 * peak_reach(object_filter.min_distance))
        while True:
            window = group.around(stems, margin)
            nearby = group.stems_in(window)
            # An input whose map was deleted leaves a gap, and its layer counts.
            maps = {s: group.entries[s].map for s in nearby if group.entries[s].map.is_file()}
            if not maps:
                nothing = Regions.of_mask([], None, object_filter)
                return nothing, nothing.geometries, {stem: group.windows[stem] for stem in nearby}
            with ExitStack() as stack:
                mosaic = classes = stack.enter_context(group.open(maps, window))
                if object_filter.classes:
                    for path in maps.values():
                        check_class_map(path, class_map_path(path))
                    class_maps = {stem: class_map_path(path) for stem, path in maps.items()}
                    classes = stack.enter_context(group.open(class_maps, window))
                scratch = stack.enter_context(self._output.scratch())
                regions = regions_of_map(mosaic.path, classes.path, object_filter, scratch)
            first = next(iter(maps))
            left, top, _, _ = np.subtract(
                mosaic.windows[maps[first]].flatten(), group.windows[first].flatten()
            ).tolist()
            windows = {stem: shift_window(group.windows[stem], left, top) for stem in nearby}
            regions = regions.select(np.lexsort(shapely.bounds(regions.geometries).T))
            grown = grow(regions.geometries, object_filter, _union(windows.values()))
            own = _union(windows[stem] for stem in stems)
            limit = shapely.box(*own.bounds).buffer(margin - 2, join_style="mitre")
            is_near = shapely.intersects(own, regions.geometries) | shapely.intersects(own, grown)
            if shapely.covers(limit, grown[is_near]).all():
                return regions, as_drawn(grown, object_filter), windows
            margin *= 4

    def _choose_owners(
        self,
        regions: NDArray[np.object_],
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
            if entry.object_filter.shape == "point":  # its peak may move when a neighbour arrives
                yield from regions.query_nearest(placed, max(entry.object_filter.min_distance, 1))
                continue
            near = regions.query(placed, "intersects")
            shared = shapely.area(shapely.intersection(regions.geometries[near], placed))
            sizes = shapely.area(regions.geometries[near])
            # A feature that is in the layer matches if half of the smaller shape is shared. A
            # deleted one must cover half of the region, so that deleting a sliver at the file's
            # edge does not reject the whole object.
            if is_in_layer:
                sizes = np.minimum(sizes, placed.area)
            if is_in_layer and entry.object_filter.changes_shapes and near.size:
                best = shared.argmax()  # it was grown from only this file's part of its core
                inside = regions.geometries[near[best]] & _as_box(window)
                sizes[best] = min(sizes[best], inside.area or sizes[best])
            yield from near[shared >= sizes / 2]

    def _read_features(self, entry: Entry) -> list[Feature]:
        layer = self.edited_layer(entry)
        assert layer
        return read_edited_layer(layer, _transformer(entry), entry.object_filter)

    def read_edits(self, entry: Entry, traced: Objects) -> Objects:
        """Return the objects of an input's edited layer, measured as they are now drawn."""
        features = self._read_features(entry)
        if not entry.map.is_file() and entry.image is None and traced.crs and not entry.footprint:
            raise UserError(f"The map and the image of {entry.source} are gone. Restore one.")
        return measure_edits(features, traced, _transformer(entry), entry.object_filter)


def _split_by_tracing_filter(group: Group, stems: Collection[str]) -> dict[ObjectFilter, list[str]]:
    """Return the inputs that can be traced together, by the filter to trace them with.

    The minimum sizes and the simplification do not affect tracing. `_measure` applies them.
    """
    by_filter: dict[ObjectFilter, list[str]] = {}
    for stem in stems:
        own = group.entries[stem].object_filter
        tracing_filter = replace(
            own, min_area=0, min_pixels=0, min_unsure_pixels=0, min_width=0, simplify=0
        )
        by_filter.setdefault(tracing_filter, []).append(stem)
    return by_filter


def _default_owner(share: dict[str, float], edited: Collection[str]) -> str:
    """Return the input that holds most of a region, preferring one whose layer is not edited.

    An input that the region only borders comes last. In a tie, the first stem wins.
    """
    return max(
        sorted(share),
        key=lambda stem: (share[stem] > 0, stem not in edited, share[stem]),
        default="",  # a peak in a gap between the inputs
    )


def _as_box(window: Window) -> shapely.Polygon:
    (top, bottom), (left, right) = window.toranges()
    return shapely.box(left, top, right, bottom)


def _union(windows: Iterable[Window]) -> shapely.Geometry:
    # Simplifying drops the vertices at the seams, which a clipped object would keep.
    return shapely.union_all([_as_box(window) for window in windows]).simplify(0)


def _shares(regions: NDArray[np.object_], windows: dict[str, Window]) -> list[dict[str, float]]:
    """Return each region's area within each input that it touches."""
    stems, boxes = list(windows), [_as_box(window) for window in windows.values()]
    shares: list[dict[str, float]] = [{} for _ in regions]
    pairs = shapely.STRtree(regions).query(boxes, "intersects")
    areas = shapely.area(shapely.intersection(regions[pairs[1]], np.array(boxes)[pairs[0]]))
    for box, index, area in zip(*pairs.tolist(), areas.tolist(), strict=True):
        shares[index][stems[box]] = area
    return shares


def _measure(entry: Entry, regions: Regions, window: Window, extent: shapely.Geometry) -> Objects:
    """Grow, filter and measure a mosaic's regions in the pixels of the input at `window`."""

    def to_own_pixels(points: NDArray) -> NDArray:
        return (points - window.flatten()[:2]).round(PIXEL_DECIMALS)

    return measure_regions(
        regions._replace(geometries=shapely.transform(regions.geometries, to_own_pixels)),
        (window.height, window.width),
        _transformer(entry),
        entry.object_filter,
        shapely.transform(extent, to_own_pixels),
    )


def _transformer(entry: Entry) -> PixelTransformer | None:
    if entry.footprint:
        height, width = entry.footprint.shape
        return PixelTransformer(entry.footprint.georeference, (height, width), entry.source)
    source = entry.map if entry.map.is_file() else entry.image
    if source is None:
        return None
    with open_raster(source) as raster:
        return transformer_for(raster)
