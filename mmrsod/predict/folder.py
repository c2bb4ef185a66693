"""Lists the inputs that have a result in an output folder, and gives new inputs their stems."""

import itertools
import os
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from mmrsod.geo.mosaics import Footprint, read_footprint
from mmrsod.geo.object_filter import ObjectFilter
from mmrsod.imaging.maps import read_software_tag
from mmrsod.imaging.sources import open_raster
from mmrsod.imaging.urls import Url
from mmrsod.outputs import OutputFolder, Record, plan_record
from mmrsod.predict.inputs import MERGED_STEM, Input, fold_case, possible_stems
from mmrsod.predict.jobs import (
    digest_of_input,
    kind_of_file,
    parse_software_tag,
    relative_path,
)
from mmrsod.predict.results import source_name
from mmrsod.utils.errors import UserError
from mmrsod.utils.files import digest_of_location


@dataclass
class Entry:
    """One input's result in a folder. The attributes after `image` are the record's `settings`.

    Attributes:
        record: Its record, whose key is its stem.
        map: Its map, which may be in another folder, or gone.
        image: The input, or None if that is gone.
        object_filter: Turns its map into objects.
        footprint: The ground that it covers, if it can be joined with others.
        join: The mode that its neighbours were chosen by, or None if they have yet to be.
        joined: The stems of the neighbours that it was joined with, each with its `digest`.
        tiling: How it was predicted, in words.
        tiling_options: The user's options that led to this, as text.
        is_mask: Whether the map is a mask from another program.
        pending: The kinds of file that have yet to be made from the map.
        has_unknown_filter: Whether its layer is from an earlier release, and used other filters.
    """

    record: Record
    map: Path
    image: Path | Url | None
    object_filter: ObjectFilter = field(default_factory=ObjectFilter)
    footprint: Footprint | None = None
    join: str | None = None
    joined: dict[str, str] = field(default_factory=dict)
    tiling: str = ""
    tiling_options: str = ""
    is_mask: bool = False
    pending: Sequence[str] = ()
    has_unknown_filter: bool = False

    @property
    def stem(self) -> str:
        """The stem of its files."""
        return self.record.key

    @property
    def source(self) -> str:
        """Its name in `objects.csv` and in messages."""
        return source_name(Path(self.record.source or self.map), self.stem)

    @property
    def digest(self) -> str:
        """A digest of the input's content, or of the map's if another program made that."""
        return self.record.provenance.get("input") or self.record.provenance.get("map", "")

    @property
    def model(self) -> str:
        """A digest of the model that made the map."""
        return self.record.provenance.get("model", "unknown")

    @property
    def bands(self) -> list[int] | None:
        """The bands of the image that the model saw."""
        text = self.record.provenance.get("bands")
        return [int(band) for band in text.split(",")] if text else None

    @cached_property
    def local_image(self) -> Path | None:
        """The input, if it is a local file that still holds the pixels that were predicted."""
        if isinstance(self.image, Path):
            with suppress(UserError, OSError), open_raster(self.image) as raster:
                return self.image if digest_of_input(self.image, raster) == self.digest else None
        return None

    def kinds(self, out: Path) -> set[str]:
        """Return the kinds of file that it has in the folder, or has yet to get."""
        names = [name for name in self.record.digests if os.path.lexists(out / name)]
        return {*self.pending, *filter(None, map(kind_of_file, names))}

    def settings(self, out: Path) -> dict[str, Any]:
        """Return what its record must store for `read_entries` to restore it."""
        return {name: getattr(self, name) for name in _PLAIN_SETTINGS} | dict(
            map=relative_path(self.map, out),
            object_filter=self.object_filter.to_dict(),
            footprint=self.footprint and [self.footprint.crs, *map(list, self.footprint[1:])],
            pending=sorted(self.pending),
        )

    def plan_record(self, files: dict[str, Any], out: Path) -> Record:
        """Describe writing these files of the entry, while all its others stay."""
        record = self.record
        return replace(
            record,
            recipes=plan_record(self.stem, files, record.provenance).recipes,
            settings=self.settings(out),
            keep=tuple(
                name for name in record.digests if name.removesuffix(".aux.xml") not in files
            ),
        )


_PLAIN_SETTINGS = ("join", "joined", "tiling", "tiling_options", "is_mask", "has_unknown_filter")


def read_entries(output: OutputFolder) -> dict[str, Entry]:
    """Return the entry of each input that has a map or a layer in the folder, sorted by stem."""
    by_input = {}
    for record in output.input_records():
        own_files = [name for name in record.digests if "/" not in name]
        if any((output.path / name).is_file() for name in own_files):
            # Earlier releases could store one input under two stems. The later result counts.
            by_input[record.origin or record.key] = read_entry(record, output.path)
    return dict(sorted((entry.stem, entry) for entry in by_input.values()))


def read_entry(record: Record, out: Path) -> Entry:
    """Return the entry of a record in the folder `out`."""
    image = Path(os.path.normpath(out.resolve() / record.source))
    entry = Entry(record, out / f"{record.key}.tif", image if os.path.isfile(image) else None)
    if settings := record.settings:
        return replace(
            entry,
            map=out / settings["map"],
            object_filter=ObjectFilter(**settings["object_filter"]),
            footprint=settings["footprint"] and Footprint(*settings["footprint"]),
            pending=settings["pending"],
            **{name: settings[name] for name in _PLAIN_SETTINGS},
        )

    # A record of an earlier release has no settings, so they come from the map.
    if f"{entry.stem}.png" in record.digests:
        entry.map = out / f"{entry.stem}.png"
    else:
        entry.footprint = footprint_of(entry.map)
    tag = parse_software_tag(read_software_tag(entry.map))
    entry.object_filter = ObjectFilter.from_tag(tag | record.provenance)
    layers = [f"{entry.stem}.geojson", f"{entry.stem}.gpkg"]
    expected = plan_record(
        "", dict.fromkeys(layers, entry.object_filter.to_dict()), record.provenance
    )
    entry.has_unknown_filter = any(
        record.recipes.get(name, recipe) != recipe for name, recipe in expected.recipes.items()
    )
    return entry


def footprint_of(source: Path | Url) -> Footprint | None:
    """Return a file's footprint, or None if it has none or cannot be read."""
    if isinstance(source, Path) and source.suffix.lower() in (".jpg", ".jpeg", ".png", ".bmp"):
        # Opening a photo decodes it, and only one of these sidecars can give it a CRS.
        sidecars = map(source.with_suffix, (f"{source.suffix}.aux.xml", ".prj", ".PRJ"))
        if not any(path.is_file() for path in sidecars):
            return None
    with suppress(UserError, OSError), open_raster(source) as raster:
        return read_footprint(raster)
    return None


def assign_stems(inputs: Sequence[Input], entries: Collection[Entry]) -> list[Input]:
    """Give each input the stem that it has in the folder, or else one that no other input has."""
    by_origin = {digest_of_location(e.image): e for e in entries if isinstance(e.image, Path)}
    by_origin |= {entry.record.origin: entry for entry in entries}
    stems: dict[Path, str] = {}
    unclaimed = {entry.stem: entry for entry in entries}
    for item in inputs:
        entry = by_origin.get(digest_of_location(item.path))
        if entry and unclaimed.pop(entry.stem, None):
            stems[item.path] = entry.stem

    by_name: dict[str, list[Entry]] = {}
    for entry in unclaimed.values():
        by_name.setdefault(Path(entry.record.source).stem, []).append(entry)
    taken = {fold_case(name) for entry in entries for name in (entry.stem, entry.source)}
    taken.add(MERGED_STEM)
    for item in inputs:
        if item.path in stems:
            continue
        if moved := _find_same_content(item, by_name.get(item.path.stem, [])):
            by_name[item.path.stem].remove(moved)
            stems[item.path] = moved.stem
            continue
        longer = possible_stems(item.path)[2:]
        numbered = (f"{item.stem}_{number}" for number in itertools.count(2))
        for stem in itertools.chain([item.stem], longer, numbered):
            names = {fold_case(stem), fold_case(source_name(item.path, stem))}
            if not names & taken:
                stems[item.path] = stem
                taken |= names
                break
    return [item._replace(stem=stems[item.path]) for item in inputs]


def _find_same_content(item: Input, entries: Sequence[Entry]) -> Entry | None:
    """Return the entry of which this input is a moved file or a copy."""
    if entries:
        with suppress(UserError, OSError), open_raster(item.source) as raster:
            digest = digest_of_input(item.path, raster)
            return next((entry for entry in entries if entry.digest == digest), None)
    return None
