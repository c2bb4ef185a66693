"""Decides what a run predicts: inputs on their own, and batches of joined ones."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from mmrsod.backends.base import Backend
from mmrsod.geo.raster_files import class_map_path
from mmrsod.imaging.images import open_image
from mmrsod.imaging.sources import open_raster
from mmrsod.outputs import OutputFolder, Record
from mmrsod.predict.folder import Entry, footprint_of
from mmrsod.predict.inputs import Input, area_in_pixels
from mmrsod.predict.jobs import DIGEST_LENGTH, digest_of_area, digest_of_input
from mmrsod.predict.joining import Group, find_groups, link_entries
from mmrsod.predict.mosaicking import dependencies, digest_of_neighbours, split_into_batches
from mmrsod.predict.options import OutputOptions, Tiling
from mmrsod.utils.errors import UserError
from mmrsod.utils.files import size_and_mtime
from mmrsod.utils.progress import with_progress


class Batch(NamedTuple):
    """Inputs of one group that are predicted as one image. Some may be from earlier runs."""

    group: Group
    inputs: list[Input]


@dataclass
class Work:
    """What a run predicts.

    Attributes:
        inputs: The run's own inputs.
        stems: Their stems.
        earlier: The folder's entries before the run.
        entries: The entries as they will be after it, as far as that is known.
        joined: The stems of all inputs that are in a group.
        singles: The inputs to predict on their own.
        batches: The others, and those of their neighbours that are predicted again.
    """

    inputs: Sequence[Input]
    stems: set[str]
    earlier: Mapping[str, Entry]
    entries: dict[str, Entry]
    joined: set[str] = field(default_factory=set)
    singles: list[Input] = field(default_factory=list)
    batches: list[Batch] = field(default_factory=list)


def plan_work(
    inputs: Sequence[Input],
    earlier: Mapping[str, Entry],
    out: Path,
    get_backend: Callable[[], Backend],
    tiling: Tiling,
    options: OutputOptions,
    area: str | Path | None,
) -> Work:
    """Join the inputs with each other and with the folder's, and group them for prediction."""
    given = {item.stem: item for item in inputs}
    work = Work(inputs, set(given), earlier, dict(earlier))
    entries = work.entries
    asked = dict(mask=options.mask, overlay=options.overlay, labelme=options.polygons == "labelme")
    for stem, item in given.items():
        old = earlier.get(stem)
        entries[stem] = Entry(
            Record(stem, source=str(item.path.absolute())),
            item.path,
            item.source,
            footprint=footprint_of(item.source),
            join=options.join or (old and old.join) or "auto",
            tiling_options=str(tiling),
            pending=sorted({*filter(asked.get, asked), *(old.kinds(out) if old else ())}),
        )

    scenes = [item for item in inputs if entries[item.stem].footprint]
    if scenes and sum(bool(entry.footprint) for entry in entries.values()) > 1:
        model = get_backend().identity[:DIGEST_LENGTH]
        for item in with_progress(scenes, len(scenes), "Reading scenes"):
            _identify(entries[item.stem], item, model, earlier.get(item.stem))
        link_entries(entries, [s for s, each in entries.items() if s in given or each.join is None])

    batched: set[str] = set()
    for group in find_groups(entries):
        work.joined.update(group.windows)
        # A VRT cannot read a URL, and `whole` asks for each file as it is. Their maps are joined.
        own = {stem for stem in group.windows if stem in given and entries[stem].local_image}
        if not own or tiling.tile == "whole":
            continue
        near = {other for stem in own for other in dependencies(group, stem)} - given.keys()
        again = {
            stem: Input(image, stem, size_and_mtime(image))
            for stem in near
            if (image := _image_to_predict_again(group, stem, out, tiling, area))
        }
        for stem in again:
            entries[stem] = replace(entries[stem], pending=sorted(entries[stem].kinds(out)))
        for stems in split_into_batches(group, own | again.keys()):
            work.batches.append(Batch(group, [again.get(stem) or given[stem] for stem in stems]))
        batched |= own
    work.singles = [item for item in inputs if item.stem not in batched]
    return work


def _identify(entry: Entry, item: Input, model: str, earlier: Entry | None) -> None:
    """Give a new entry the digests that joining needs, and its links if they still hold."""
    try:
        with open_raster(item.source) as raster:
            entry.record.provenance.update(model=model, input=digest_of_input(item.path, raster))
    except (UserError, OSError):  # predicting the file reports that
        entry.footprint = None
        return
    is_utf_8 = str(item.path.absolute()).isprintable()  # which a VRT requires of its sources
    entry.local_image = item.path if is_utf_8 and not item.url else None
    if earlier and (earlier.digest, earlier.join) == (entry.digest, entry.join):
        entry.joined = dict(earlier.joined)


def _image_to_predict_again(
    group: Group, stem: str, out: Path, tiling: Tiling, area: str | Path | None
) -> Path | None:
    """Return a neighbour's image if this run can replace its map by one that sees more."""
    entry = group.entries[stem]
    provenance, class_map = entry.record.provenance, class_map_path(Path(entry.map.name))
    if (
        provenance.get("neighbours") == digest_of_neighbours(group, stem)
        or entry.tiling_options != str(tiling)
        or entry.map.parent != out
        or OutputFolder(out).edited_files(stem, [entry.map.name, class_map.as_posix()])
        or not all(group.entries[each].local_image for each in (stem, *group.neighbours(stem)))
    ):
        return None
    assert entry.local_image
    with suppress(UserError), open_image(entry.local_image, entry.bands) as image:
        if digest_of_area(area_in_pixels(area, image, stem)) == provenance.get("area"):
            return entry.local_image
    return None
