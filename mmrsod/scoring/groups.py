"""Groups a dataset's images by object size, by attribute, by subfolder, or as a CSV file says."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import pairwise
from pathlib import Path

from mmrsod.imaging.folders import SUFFIXES
from mmrsod.utils.csv_files import normalize_heading, read_csv
from mmrsod.utils.errors import UserError, some_of

Groups = dict[str, set[str]]  # each group's stems; an image may be in several groups

SIZE_BIN_EDGES = (0.5, 1.0, 3.0, 10.0)  # in percent of the image; most objects are small
EMPTY_BIN = "empty"
ATTRIBUTES = ("BSO", "CB", "CSO", "IC", "ISO", "MSO", "NSO", "SA", "SSO")  # of ORSI-4199
UNGROUPED = "(none)"
_IMAGE_HEADINGS = ("image", "stem", "file", "filename", "name")
_GROUP_HEADINGS = ("group", "class", "category", "attribute")


def check_bin_edges(edges: Sequence[float]) -> None:
    """Raise `UserError` unless the edges are rising percentages."""
    if not all(low < high for low, high in pairwise([0, *edges, 100])):
        message = "The bins' edges must be rising percentages between 0 and 100, such as 25 50."
        raise UserError(message, "size_bins")


def bin_names(edges: Sequence[float] = SIZE_BIN_EDGES) -> list[str]:
    """Return the names of the object size bins, from empty scenes to the largest objects."""
    between = (f"{low:g}-{high:g}%" for low, high in pairwise(edges))
    return [EMPTY_BIN, f"under {edges[0]:g}%", *between, f"over {edges[-1]:g}%"]


def size_bin(foreground_share: float, edges: Sequence[float] = SIZE_BIN_EDGES) -> str:
    """Return the name of the size bin of a mask whose foreground is this fraction of it.

    A share that lies on an edge belongs to the upper bin, unless that is the last bin.
    """
    names = bin_names(edges)
    if foreground_share == 0:
        return EMPTY_BIN
    if foreground_share > edges[-1] / 100:
        return names[-1]
    return names[1 + sum(foreground_share >= edge / 100 for edge in edges[:-1])]


def group_by_size(
    stems: Sequence[str], foreground_shares: Sequence[float], edges: Sequence[float]
) -> Groups:
    """Group images by their size bins. Bins without images are included."""
    groups: Groups = {name: set() for name in bin_names(edges)}
    for stem, share in zip(stems, foreground_shares, strict=True):
        groups[size_bin(share, edges)].add(stem)
    return groups


def group_by_attribute(stems: Collection[str]) -> Groups:
    """Group images by ORSI-4199's tags in their stems, if at least two different tags occur."""
    groups = {name: {stem for stem in stems if f"_{name}_" in stem.upper()} for name in ATTRIBUTES}
    groups = {name: members for name, members in groups.items() if members}
    return _add_ungrouped(groups, stems) if len(groups) > 1 else {}


def group_by_subfolder(stems: Collection[str], file_sets: Iterable[Mapping[str, Path]]) -> Groups:
    """Group images by folder, going by the first set of files that spans several folders."""
    for files in filter(None, file_sets):
        groups: Groups = defaultdict(set)
        for stem in stems:
            groups[files[stem].parent.name].add(stem)
        if len(groups) > 1:
            return dict(sorted(groups.items()))
    return {}


def read_groups(path: Path, dataset: str, stems: Collection[str]) -> tuple[Groups, list[str]]:
    """Read one dataset's groups from a CSV file with the columns image, group and maybe dataset.

    Returns:
        The groups, and the names in the file that match no image.
    """
    file = read_csv(path, _IMAGE_HEADINGS, "groups")
    headings = [normalize_heading(heading) for heading in file.headings]
    group_columns = [index for index, heading in enumerate(headings) if heading in _GROUP_HEADINGS]
    if not group_columns:
        raise UserError(f"{path} has no column named group. Add one beside the images.", "groups")
    dataset_column = headings.index("dataset") if "dataset" in headings else None

    finder = StemFinder(stems)
    groups: Groups = defaultdict(set)
    first_spellings: dict[str, str] = {}  # "Planes" and "planes." are one group
    unknown_images = []
    for cells in file.rows.values():
        image = cells[file.key_column]
        group_names = [cells[index] for index in group_columns if cells[index]]
        row_dataset = "" if dataset_column is None else normalize_heading(cells[dataset_column])
        if not image or not group_names or row_dataset not in ("", normalize_heading(dataset)):
            continue
        stem = finder.find(image, "groups")
        if stem is None:
            unknown_images.append(image)
            continue
        for name in group_names:
            key = unicodedata.normalize("NFKC", name).casefold().rstrip(".")
            groups[first_spellings.setdefault(key, name)].add(stem)
    if unknown_images and not groups:
        raise UserError(
            f"{path} lists none of the images of {dataset}. It has {some_of(unknown_images, 3)}, "
            f"but the images are {some_of(list(stems), 3)}.",
            "groups",
        )
    return (_add_ungrouped(groups, stems) if groups else {}), unknown_images


def _add_ungrouped(groups: Groups, stems: Collection[str]) -> Groups:
    ungrouped = set(stems).difference(*groups.values())
    return {**groups, UNGROUPED: ungrouped} if ungrouped else dict(groups)


class StemFinder:
    """Finds the image that a user means by a stem, a file name, `CLASS/STEM`, or 4 for 0004."""

    def __init__(self, stems: Collection[str]) -> None:
        self._stems = set(stems)
        self._by_simplified = defaultdict(list)
        for stem in stems:
            self._by_simplified[_simplify(stem)].append(stem)

    def find(self, name: str, option: str) -> str | None:
        """Return the matching stem, or None. An ambiguous name is an error in `option`."""
        name = unicodedata.normalize("NFC", name)
        if name in self._stems:
            return name
        base, _, suffix = name.rpartition(".")
        parts = re.split(r"[/\\]", base if f".{suffix.lower()}" in SUFFIXES else name)
        for stem in "_".join(parts[-2:]), parts[-1]:  # with its class folder, then without
            matches = [stem] if stem in self._stems else self._by_simplified[_simplify(stem)]
            if len(matches) > 1:
                raise UserError(f"{name} may be {some_of(matches)}. Give the exact stem.", option)
            if matches:
                return matches[0]
        return None


def _simplify(stem: str) -> str:
    """Drop what spreadsheets and typists lose: leading zeros and extra spaces."""
    stem = " ".join(stem.split())
    return stem.lstrip("0") if stem.isdecimal() else stem
