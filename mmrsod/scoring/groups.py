"""Groups a dataset's images: by attributes in their stems, by subfolder, or as a sheet says."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Mapping
from pathlib import Path

from mmrsod.imaging.pairing import SUFFIXES
from mmrsod.scoring.truths import Truth
from mmrsod.utils.errors import UserError, some_of
from mmrsod.utils.spreadsheets import as_key, read_sheet

Groups = dict[str, set[str]]  # each group's stems; an image may be in several

ATTRIBUTES = ("BSO", "CB", "CSO", "IC", "ISO", "MSO", "NSO", "SA", "SSO")  # of ORSI-4199
UNGROUPED = "(none)"
_IMAGE_HEADINGS = {"image", "stem", "file", "filename", "name"}
_GROUP_HEADINGS = {"group", "class", "category", "attribute"}


def by_attribute(stems: Collection[str]) -> Groups:
    """Nothing unless the stems have at least two attributes between them."""
    groups = {name: {s for s in stems if f"_{name}_" in s.upper()} for name in ATTRIBUTES}
    return _completed(groups, stems) if sum(map(bool, groups.values())) > 1 else {}


def by_subfolder(masks: Mapping[str, Truth], files: Mapping[str, Path]) -> Groups:
    """`files` are the labels' own, where each image has one. Otherwise its map stands in."""
    groups: Groups = defaultdict(set)
    for stem, truth in masks.items():
        path = truth if isinstance(truth, Path) else files.get(stem, truth.path)
        groups[path.parent.name].add(stem)
    return dict(sorted(groups.items())) if len(groups) > 1 else {}


def read_groups(path: Path, dataset: str, stems: Collection[str]) -> tuple[Groups, list[str]]:
    """From a sheet of images and their groups. Also returns its names that are no image's."""
    lines = read_sheet(path, _IMAGE_HEADINGS, "groups")
    header, *rows = lines.from_header
    keys = list(map(as_key, header.cells))
    group_columns = [number for number, key in enumerate(keys) if key in _GROUP_HEADINGS]
    if not group_columns:
        raise UserError(f"{path} has no column named group. Add one beside the images.", "groups")
    finder = StemFinder(stems)
    groups: Groups = defaultdict(set)
    unknown = []
    for _, cells in rows:
        name, own = cells[lines.key_column], [cells[number] for number in group_columns]
        of_dataset = as_key(cells[keys.index("dataset")]) if "dataset" in keys else ""
        if not (name and any(own)) or cells == header.cells:
            continue
        if of_dataset not in ("", as_key(dataset)):
            continue
        if (stem := finder.find(name, "groups")) is None:
            unknown.append(name)
            continue
        for group in filter(None, own):
            groups[group].add(stem)
    if unknown and not groups:
        raise UserError(
            f"{path} lists none of the images of {dataset}. It has {some_of(unknown, 3)}, and "
            f"they are {some_of(list(stems), 3)}.",
            "groups",
        )
    return _completed(groups, stems) if groups else {}, unknown


def _completed(groups: Groups, stems: Collection[str]) -> Groups:
    rest = set(stems).difference(*groups.values())
    return {name: members for name, members in {**groups, UNGROUPED: rest}.items() if members}


class StemFinder:
    """Finds the stem that a user means: by a file's name, as `CLASS/STEM`, or as 4 for 0004."""

    def __init__(self, stems: Collection[str]) -> None:
        self._stems = set(stems)
        self._by_loose_form = defaultdict(list)
        for stem in stems:
            self._by_loose_form[_loose_form(stem)].append(stem)

    def find(self, name: str, option: str) -> str | None:
        name = unicodedata.normalize("NFC", name)
        if name in self._stems:
            return name
        base, _, suffix = name.rpartition(".")
        parts = re.split(r"[/\\]", base if f".{suffix.lower()}" in SUFFIXES else name)
        for stem in "_".join(parts[-2:]), parts[-1]:
            matches = [stem] if stem in self._stems else self._by_loose_form[_loose_form(stem)]
            if len(matches) > 1:
                raise UserError(f"{name} may be {some_of(matches)}. Give the exact stem.", option)
            if matches:
                return matches[0]
        return None


def _loose_form(stem: str) -> str:
    """What is left after a spreadsheet has dropped leading zeros, and a typist some spaces."""
    stem = " ".join(stem.split())
    return stem.lstrip("0") if stem.isdecimal() else stem
