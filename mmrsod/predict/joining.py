"""Decides which of a folder's inputs are parts of one mosaic.

Inputs are joined if they share an edge, or if they overlap and have the same pixels there. Inputs
that differ where they overlap are separate acquisitions, and never end up in one mosaic. Each
record stores its links to its neighbours, so that they outlast the images.
"""

import itertools
import math
import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from pathlib import Path

import numpy as np
from rasterio import windows
from rasterio.windows import Window

from mmrsod.geo.mosaics import (
    Footprint,
    Mosaic,
    find_nearby,
    have_same_pixels,
    open_mosaic,
    shared_pixels,
    shift_window,
    window_on,
)
from mmrsod.imaging.sources import open_raster
from mmrsod.outputs import OutputFolder, Record
from mmrsod.predict.folder import Entry, footprint_of, read_entries
from mmrsod.utils.errors import UserError, count_of, some_of

_MAX_COMPARISONS = 4  # between two groups, whose own members already agree
_MAX_NEARBY = 32  # files; comparing a longer time series pair by pair would be slow
_BATCH_SIDE = 32768  # pixels; a larger mosaic is processed in parts


def link_entries(entries: Mapping[str, Entry], stems: Iterable[str]) -> None:
    """Add to `Entry.joined` the neighbours that each of these inputs is to be joined with."""
    footprints = _footprints(entries)
    new = {stem for stem in stems if stem in footprints}
    for stem in new:
        entries[stem].join = entries[stem].join or "auto"
    if not new or len(footprints) < 2:
        return
    nearby = find_nearby(footprints, footprints)
    overlaps = {}
    for first, second in ((stem, other) for stem in sorted(new) for other in nearby[stem]):
        if (second, first) not in overlaps and _may_join(entries[first], entries[second]):
            overlaps[first, second] = shared_pixels(footprints[first], footprints[second])

    groups = _connect(entries, _stored_links(entries))
    pairs = [pair for pair, pixels in overlaps.items() if pixels is not None]
    # If a file touches the tiles of two acquisitions, the first pair decides where it belongs.
    pairs.sort(key=lambda pair: (not overlaps[pair], _unlikeness(*map(entries.__getitem__, pair))))
    for first, second in pairs:
        one, other = sorted((groups[first], groups[second]), key=len)
        is_forced = "always" in (entries[first].join, entries[second].join)
        if one is other or is_forced or _can_merge(one, other, entries, nearby):
            entries[first].joined[second] = entries[second].digest
            if second in new:
                entries[second].joined[first] = entries[first].digest
            _merge(groups, first, second)


def _footprints(entries: Mapping[str, Entry]) -> dict[str, Footprint]:
    return {stem: entry.footprint for stem, entry in entries.items() if entry.footprint}


def _may_join(first: Entry, second: Entry) -> bool:
    return first.model == second.model and "never" not in (first.join, second.join)


def _unlikeness(first: Entry, second: Entry) -> tuple[bool, int]:
    """Return a key that is least for files in one folder whose names begin and end alike."""
    one, other = (Path(entry.record.source or entry.map) for entry in (first, second))
    ends = [one.name, other.name], [one.name[::-1], other.name[::-1]]
    shared = sum(len(os.path.commonprefix(pair)) for pair in ends)  # noqa: RUF071
    return one.parent != other.parent, -shared


def _can_merge(
    one: set[str], other: set[str], entries: Mapping[str, Entry], nearby: Mapping[str, list[str]]
) -> bool:
    """Return whether two groups have the same pixels where they overlap most."""
    overlaps = []
    for stem in one:
        for neighbour in filter(other.__contains__, nearby[stem]):
            first, second = entries[stem].footprint, entries[neighbour].footprint
            assert first and second
            if pixels := shared_pixels(first, second):
                overlaps.append((pixels, stem, neighbour))
    largest = sorted(overlaps, reverse=True)[:_MAX_COMPARISONS]
    return all(
        _is_one_acquisition(entries[a], entries[b], pixels, len(nearby[a]) > _MAX_NEARBY)
        for pixels, a, b in largest
    )


def _is_one_acquisition(first: Entry, second: Entry, overlap: int, is_crowded: bool) -> bool:
    """Return whether two inputs that overlap by this many pixels show the same imagery."""
    assert first.footprint and second.footprint
    sizes = [math.prod(first.footprint.shape), math.prod(second.footprint.shape)]
    if overlap == max(sizes) and (is_crowded or first.digest == second.digest):
        return first.digest == second.digest
    window = window_on(first.footprint, second.footprint)
    if first.local_image and second.local_image:
        with (
            suppress(UserError),  # predicting the file reports that
            open_raster(first.local_image) as one,
            open_raster(second.local_image) as other,
        ):
            return have_same_pixels(one, other, window)
    return overlap < min(sizes) / 2  # as the tiles of a delivery do


def _stored_links(entries: Mapping[str, Entry]) -> Iterator[tuple[str, str]]:
    """Yield the links whose two inputs are still as they were when they were joined."""
    for stem, entry in entries.items():
        for name, digest in entry.joined.items():
            other = entries.get(name)
            is_unchanged = other and other.digest == digest and entry.footprint and other.footprint
            if is_unchanged and _may_join(entry, entries[name]):
                yield stem, name


def _connect(stems: Iterable[str], links: Iterable[tuple[str, str]]) -> dict[str, set[str]]:
    """Return, for each stem, the set of all that are linked to it. Linked stems share one set."""
    groups = {stem: {stem} for stem in stems}
    for first, second in links:
        _merge(groups, first, second)
    return groups


def _merge(groups: dict[str, set[str]], first: str, second: str) -> None:
    smaller, larger = sorted((groups[first], groups[second]), key=len)
    if smaller is not larger:
        larger |= smaller
        groups.update(dict.fromkeys(smaller, larger))


def _distinct(groups: Mapping[str, set[str]]) -> list[list[str]]:
    return sorted(sorted(group) for group in {id(each): each for each in groups.values()}.values())


class Group:
    """Inputs that are joined, and where each lies on a common grid.

    Attributes:
        entries: The inputs, by stem.
        windows: The window of each.
        extent: The window that covers them all.
    """

    def __init__(self, entries: Iterable[Entry]) -> None:
        self.entries = {entry.stem: entry for entry in entries}
        footprints = _footprints(self.entries)
        grid = next(iter(footprints.values()))
        places = {stem: window_on(grid, each) for stem, each in footprints.items()}
        self.windows: dict[str, Window] = {stem: each for stem, each in places.items() if each}
        self.extent = self.around(self.windows, 0)
        self._stems = list(self.windows)
        self._ranges = np.array([window.toranges() for window in self.windows.values()])

    def around(self, stems: Iterable[str], margin: int) -> Window:
        """Return the window that covers these inputs and a margin of pixels."""
        left, top, width, height = windows.union(*(self.windows[s] for s in stems)).flatten()
        return Window(left - margin, top - margin, width + 2 * margin, height + 2 * margin)

    def stems_in(self, window: Window) -> list[str]:
        """Return the inputs that have pixels in a window."""
        starts, stops = np.transpose(window.toranges())
        overlap = (self._ranges[:, :, 0] < stops) & (self._ranges[:, :, 1] > starts)
        return [self._stems[index] for index in np.flatnonzero(overlap.all(axis=1))]

    def neighbours(self, stem: str) -> list[str]:
        """Return the other inputs that touch or overlap this one."""
        return [other for other in self.stems_in(self.around([stem], 1)) if other != stem]

    def batches(self, stems: Collection[str]) -> list[list[str]]:
        """Split inputs into lists that each lie together, within a bounded window."""
        cells = {
            stem: tuple((self.windows[stem].flatten()[:2] - self._corner) // _BATCH_SIDE)
            for stem in stems
        }
        links = (
            (stem, other)
            for stem in stems
            for other in self.neighbours(stem)
            if cells.get(other) == cells[stem]
        )
        return _distinct(_connect(stems, links))

    @property
    def _corner(self) -> np.ndarray:
        return np.array(self.extent.flatten()[:2])

    def open(self, files: Mapping[str, Path], window: Window) -> AbstractContextManager[Mosaic]:
        """Yield a VRT of these inputs' files, cropped to a window."""
        extent = window.intersection(self.around(files, 0))
        first = self.windows[next(iter(files))]
        return open_mosaic(
            list(files.values()), shift_window(extent, -first.col_off, -first.row_off)
        )


def find_groups(entries: Mapping[str, Entry]) -> list[Group]:
    """Return the groups of two or more inputs that are joined."""
    groups = _distinct(_connect(entries, _stored_links(entries)))
    return [Group(entries[stem] for stem in stems) for stems in groups if len(stems) > 1]


def describe_groups(entries: Mapping[str, Entry], groups: Sequence[Group]) -> list[str]:
    """Return sentences on what is joined, and on what touches or overlaps but is not."""
    notes = []
    if groups:
        names = [some_of([entry.source for entry in each.entries.values()]) for each in groups]
        listed = "; ".join(names[:3]) + ("; and others" if len(names) > 3 else "")
        notes.append(
            f"Joined {sum(len(group.entries) for group in groups)} files that touch or overlap "
            f"into {count_of(len(groups), 'mosaic')}, so that each object counts once: {listed}. "
            "To keep them apart, give --join never."
        )
    group_of = {stem: group for group in groups for stem in group.entries}
    footprints = _footprints({stem: e for stem, e in entries.items() if e.join != "never"})
    apart: dict[str, list[str]] = {}
    for stem, others in find_nearby(footprints, footprints).items():
        outside = (other for other in others if group_of.get(other, other) != group_of.get(stem))
        reasons = (_why_apart(entries[stem], entries[other]) for other in outside)
        for reason in itertools.islice(filter(None, reasons), 1):
            apart.setdefault(reason, []).append(entries[stem].source)
    return notes + [
        f"Not joined, so an object that they share counts in each: {some_of(names)}. {reason}"
        for reason, names in apart.items()
    ]


def _why_apart(first: Entry, second: Entry) -> str | None:
    """Return why two nearby inputs are not joined, or None if they share no object anyway."""
    assert first.footprint and second.footprint
    if window_on(first.footprint, second.footprint) is None:
        return "Their CRS or pixel size differs. To join them, put them on one grid with gdalwarp."
    if shared_pixels(first.footprint, second.footprint) is None:
        return None
    if not _may_join(first, second):
        return "They were predicted with different models."
    return (
        "They seem to be separate acquisitions. To join them, give --join always. If one replaces "
        "another, delete the old one's map and layer, and run mmrsod objects on the folder."
    )


def group_maps(paths: Sequence[Path]) -> list[list[Path]]:
    """Group maps as `mmrsod objects` would join them. Any other map is a group of one."""
    folders = {path.parent for path in paths}
    stored = {e.map: e for folder in folders for e in read_entries(OutputFolder(folder)).values()}
    entries = {}
    for path in paths:
        key = path.stem if len(folders) == 1 and path.stem not in entries else str(path)
        record = Record(key, provenance=dict(map=key))
        entries[key] = stored.get(path) or Entry(record, path, None, footprint=footprint_of(path))
    link_entries(entries, [key for key, entry in entries.items() if entry.join is None])
    groups = _distinct(_connect(entries, _stored_links(entries)))
    return [[entries[key].map for key in group] for group in groups]
