"""Finds and checks all that `evaluate` reads, before any of it is scored."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from mmrsod.imaging.label_files import is_folder, label_files
from mmrsod.imaging.pairing import SUFFIXES, find_images
from mmrsod.scoring import groups
from mmrsod.scoring.literature import literature
from mmrsod.scoring.named_paths import PLACEHOLDER, as_file_name, fill
from mmrsod.scoring.quoted import Quoted, read_rows
from mmrsod.scoring.score import EXTRAS, METRICS
from mmrsod.scoring.tables.labels import COSTS, SYMBOLS, USUAL_METRICS, choose_columns
from mmrsod.scoring.truths import Truths, find_truths
from mmrsod.utils.errors import UserError, some_of

_MOST_SHOWN = 24


class Dataset(NamedTuple):
    name: str
    gt: Path
    folders: dict[str, Path]  # by method, for those that have maps of it
    truths: Truths
    images: dict[str, Path]  # may be empty

    def files(self) -> list[dict[str, Path]]:
        """The labels', the images' and each method's, by stem."""
        labels = label_files(self.gt) if is_folder(self.gt) else {}
        return [labels, self.images, *self.truths.maps.values()]


def tell(notes: Iterable[str]) -> None:
    for note in notes:
        print(note, file=sys.stderr)


def find_dataset(
    name: str,
    gt: Path,
    methods: Mapping[str, Path],
    classes: Sequence[str],
    area: str | Path | None,
    crowds: str | None,
    images: str | Path | None,
    as_objects: bool,
) -> Dataset:
    folders = {method: fill(folder, name) for method, folder in methods.items()}
    absent = {method: folder for method, folder in folders.items() if not folder.is_dir()}
    if len(absent) == len(folders):
        places = some_of([str(folder) for folder in absent.values()], 3)
        message = f"No method has maps of {name}: there is no {places}. Name it as they do."
        raise UserError(message, "gt")
    tell(
        f"{method} is not scored on {name}: there is no {path}." for method, path in absent.items()
    )
    folders = {method: folder for method, folder in folders.items() if method not in absent}
    truths = find_truths(gt, folders, classes, area and fill(area, name), as_objects, crowds)
    tell(truths.notes)
    found = _find_images(fill(images, name), truths.masks) if images else {}
    return Dataset(name, gt, folders, truths, found)


def _find_images(source: Path, stems: Iterable[str]) -> dict[str, Path]:
    images = find_images(source)
    if missing := [repr(stem) for stem in stems if stem not in images]:
        raise UserError(
            f"{source} has no image for {some_of(missing)}. Give the images of the masks' split.",
            "images",
        )
    return images


def find_groupings(dataset: Dataset, sheet: str | Path | None) -> dict[str, groups.Groups]:
    """Those that apply, by what they go by."""
    masks = dataset.truths.masks
    by_subfolder = groups.by_subfolder(masks, dataset.files())
    found = dict(attribute=groups.by_attribute(masks), subfolder=by_subfolder)
    if sheet:
        path = fill(sheet, dataset.name)
        if PLACEHOLDER not in str(sheet) or path.exists():
            found["group"], unknown = groups.read_groups(path, dataset.name, masks)
            tell([f"{path}: {dataset.name} has no image {some_of(unknown)}."] if unknown else [])
        if not found.get("group"):
            tell([f"{path} gives no groups for {dataset.name}."])
    return {kind: own for kind, own in found.items() if own}


def find_shown(datasets: Sequence[Dataset], names: Sequence[str]) -> dict[str, list[str]]:
    """Each dataset's stems among `names`."""
    if len(names) > _MOST_SHOWN:
        raise UserError(f"A page holds up to {_MOST_SHOWN} images, not {len(names)}.", "show")
    finders = {dataset.name: groups.StemFinder(dataset.truths.masks) for dataset in datasets}
    shown: dict[str, list[str]] = {name: [] for name in finders}
    for name in dict.fromkeys(names):
        stems = {dataset: finder.find(name, "show") for dataset, finder in finders.items()}
        if not any(stems.values()):
            examples = some_of(list(datasets[0].truths.masks), 3)
            raise UserError(f"No image has the stem {name!r}. They are {examples}.", "show")
        for dataset, stem in stems.items():
            shown[dataset] += [stem] if stem else []
    return shown


def find_quoted(
    published: bool | Sequence[str], sheets: Sequence[str | Path], datasets: Sequence[str]
) -> tuple[list[Quoted], list[Quoted]]:
    """The literature's rows, less those that the user's replace, and the user's."""
    own: list[Quoted] = []
    for sheet in sheets:
        rows, notes = read_rows(Path(sheet).expanduser(), datasets)
        own += rows
        tell(notes)
    ours = literature(() if published is True else published, datasets) if published else []
    replaced = {row.name.casefold() for row in own}
    return [row for row in ours if row.name.casefold() not in replaced], own


def find_columns(
    asked: Sequence[str],
    extras: Sequence[str],
    is_wide: bool,
    from_literature: Sequence[Quoted],
    own_rows: Sequence[Quoted],
    has_costs: bool,
) -> list[str]:
    """The metrics and costs to show. What another argument adds is shown, too."""
    chosen = choose_columns(asked, [*METRICS, *EXTRAS, *COSTS])
    if chosen:
        costs = COSTS if has_costs and not COSTS.keys() & set(chosen) else ()
        return list(dict.fromkeys([*chosen, *extras, *costs]))
    given = {column.metric for row in own_rows for column in row.figures}
    given |= {c.metric for row in from_literature for c in row.figures if c.metric in COSTS}
    given |= COSTS.keys() if has_costs else set()
    usual = USUAL_METRICS if is_wide or from_literature or own_rows else METRICS
    return list(dict.fromkeys([*usual, *extras, *filter(given.__contains__, [*SYMBOLS, *COSTS])]))


def with_a_metric(rows: Sequence[Quoted], columns: Sequence[str]) -> list[Quoted]:
    """Leaves out the rows that would be all dashes."""
    metrics = set(columns) - COSTS.keys()
    kept = [row for row in rows if any(column.metric in metrics for column in row.figures)]
    if left_out := [row.name for row in rows if row not in kept]:
        tell([f"None of these metrics is published for {some_of(left_out)}, so they have no row."])
    return kept


def check_json(path: Path) -> None:
    from mmrsod.utils.outputs import check_file  # its lock is slow to import

    if path.is_dir() or path.suffix.lower() in SUFFIXES:
        raise UserError(f"{path} names a folder or an image. Give a .json file.", "json")
    check_file(path)


def check_report_folder(report: Path, datasets: Sequence[Dataset]) -> None:
    """Its plots would join the inputs' number."""
    if not report.exists():
        return
    homes: set[Path] = set()
    for dataset in datasets:
        for paths in dataset.files():
            folders = {path.parent for path in paths.values()}
            homes |= folders | {path.resolve().parent for path in paths.values()}  # may be links
            homes |= {folder.parent for folder in folders if len(folders) > 1}  # one per class
    own = [report / as_file_name(dataset.name) for dataset in datasets if datasets[1:]]
    for folder in filter(Path.exists, [report, *own]):
        if not folder.is_dir():
            raise UserError(f"{folder} is a file. Give the report a folder.", "report")
        if any(folder.samefile(home) for home in homes if home.exists()):
            raise UserError(
                f"{folder} holds inputs. Give the report a folder of its own.", "report"
            )
