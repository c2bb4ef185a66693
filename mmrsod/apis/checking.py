"""Checks a dataset for errors and duplicates, and describes it. This is `mmrsod check`."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mmrsod.imaging.audit import Sample, audit_pairs
from mmrsod.imaging.bands import check_bands
from mmrsod.imaging.duplicates import find_duplicates
from mmrsod.imaging.folders import (
    BENCHMARKS,
    SUFFIXES,
    Pairing,
    Split,
    class_folders,
    find_images,
    find_split,
    offline_copies,
    pair_folders,
)
from mmrsod.imaging.images import open_image
from mmrsod.imaging.rasters import iter_windows
from mmrsod.labels.in_memory import Geometries, accepts_geometries
from mmrsod.scoring.groups import bin_names, size_bin
from mmrsod.utils.errors import UserError, count_of, group_warnings, some_of
from mmrsod.utils.threads import map_in_threads

_WINDOW_SIDE = 4096
_SIDECARS = (".aux.xml", ".ovr", ".msk", ".prj", ".wld", ".tfw", ".jgw", ".pgw")


class CheckReport(NamedTuple):
    """The result of `check`.

    Attributes:
        summary: A description of the data, as the command prints it.
        errors: What would stop or corrupt a run.
        warnings: What a run survives, but may not be intended.
    """

    summary: str
    errors: list[UserError]
    warnings: list[str]


@accepts_geometries("labels", "area")
def check(
    data_root: str | Path | None = None,
    *,
    images: str | Path | None = None,
    masks: str | Path | None = None,
    labels: str | Path | Geometries | Sequence[str | Path | Geometries] | None = None,
    classes: Sequence[str] = (),
    area: str | Path | Geometries | None = None,
    crowds: str | None = None,
    bands: Sequence[int] | None = None,
) -> CheckReport:
    """Read every image and label of a dataset, and report what is wrong with them.

    Give `data_root`, or `images` and `masks`, or `images` and `labels`.

    Args:
        data_root: A dataset's folder, with a train split, a test split or both.
        images: A folder of images. With `labels`, it may also be one scene.
        masks: The folder of their masks. The two folders are checked as a training split.
        labels: A label file, a folder with one file for each image, or a list in which later
            sources correct earlier ones. A GeoDataFrame or shapely geometries stand for a vector
            file, here and in `area`.
        classes: The classes that count as objects, by name, by number or as `FIELD=VALUE`.
        area: A vector file with the polygons within which every object is labelled, or `all`.
        crowds: What COCO's `iscrowd=1` marks: `objects`, or regions to `ignore`.
        bands: The bands to read, counted from 1.

    Returns:
        A summary, the errors and the warnings. Errors in single files are returned, not raised.
    """
    check_bands(bands)
    if labels and images and not (data_root or masks):
        return _check_labels(images, labels, classes, area, crowds, bands)
    if labels:
        raise UserError("Labels go with images, and without masks or a dataset's folder.", "images")
    if classes or area or crowds:
        raise UserError("Classes, crowds and an area apply to labels. Give those.", "labels")
    if data_root and not (images or masks):
        root = Path(data_root).expanduser()
        splits, errors, warnings = _find_splits(root)
        report = _check_splits(splits, root, bands)
        return CheckReport(report.summary, errors + report.errors, warnings + report.warnings)
    if images and masks and not data_root:
        split = Split(Path(images).expanduser(), Path(masks).expanduser())
        return _check_splits({"train": split}, None, bands)
    message = "Give either a dataset's folder, or one of images and one of masks."
    raise UserError(message, "images", "masks")


def _check_labels(
    images: str | Path,
    labels: str | Path | Sequence[str | Path],
    classes: Sequence[str],
    area: str | Path | None,
    crowds: str | None,
    bands: Sequence[int] | None,
) -> CheckReport:
    """Read labels as training does, and decode the images that they cover."""
    # shapely and pyogrio are slow to import.
    from mmrsod.labels.dataset import describe_labels, objects_in_area
    from mmrsod.labels.reading import read_labels

    dataset = read_labels(labels, find_images(images), classes, area, crowds, for_training=True)
    sources = labels if isinstance(labels, str | Path) else " + ".join(map(str, labels))
    summary = "\n  ".join([f"{images}, labelled by {sources}", *describe_labels(dataset)])
    paths = [image.path for image in dataset.images]
    results = map_in_threads(lambda path: _decode_image(path, bands), paths, "Reading images")
    errors, image_warnings = [], []
    for path, result in zip(paths, results, strict=True):
        if isinstance(result, UserError):
            errors.append(result)
        else:
            image_warnings += [(path.name, warning) for warning in result]
    if not any(map(objects_in_area, dataset.images)):
        errors.append(UserError("No object lies in the labelled part of these images. Label some."))
    return CheckReport(summary, errors, dataset.notes + group_warnings(image_warnings))


def _decode_image(path: Path, bands: Sequence[int] | None) -> list[str] | UserError:
    """Decode an image of any size window by window, and return its warnings or its error."""
    try:
        with open_image(path, bands) as image:
            for window in iter_windows(image.shape, _WINDOW_SIDE, _WINDOW_SIDE):
                image.read(window)
            return image.warnings
    except UserError as error:
        return error


def _find_splits(root: Path) -> tuple[dict[str, Split], list[UserError], list[str]]:
    """Return the splits, errors and warnings. One split may be absent, but not incomplete."""
    if not root.is_dir():
        raise UserError(f"{root} is not a folder. Give one dataset's folder, such as data/EORSSD.")
    splits: dict[str, Split] = {}
    errors: list[UserError] = []
    warnings: list[str] = []
    for name in "train", "test":
        try:
            splits[name] = find_split(root, name)
        except UserError as error:
            error.options = ()  # this command has no --data-root to point to
            if name == "test" and not splits:
                raise (errors[0] if errors else error) from None
            if any(path.is_dir() and name in path.name.lower() for path in root.iterdir()):
                errors.append(error)
            else:
                warnings.append(f"There is no {name} split, which mmrsod {name} needs.")
    return splits, errors, warnings


def _check_splits(
    splits: Mapping[str, Split], root: Path | None, bands: Sequence[int] | None
) -> CheckReport:
    """Check folders of images and masks. `root` is their dataset's folder, if they have one."""
    pairings = {name: pair_folders(*folders) for name, folders in splits.items()}
    # Only a training split may hold flipped and rotated copies of its images.
    copies = {
        name: offline_copies(pairing.image_stems) if name == "train" else {}
        for name, pairing in pairings.items()
    }
    counts = {name: len(pairings[name].image_stems) - len(copies[name]) for name in splits}
    benchmark = _identify_benchmark(root, counts) if root else None

    blocks = [f"{root or splits['train'].image_dir}: {benchmark or 'not a known benchmark'}"]
    errors: list[UserError] = []
    warnings: list[str] = []
    originals: list[tuple[str, Sample]] = []
    for name, folders in splits.items():
        pairing = pairings[name]
        audit = audit_pairs(pairing.pairs, name, bands, describe=True)
        errors += pairing.errors + audit.errors
        warnings += _warn_of_unused_files(folders, pairing) + audit.warnings
        official = BENCHMARKS[benchmark][name] if benchmark else None
        if official not in (None, counts[name]):
            warnings.append(
                f"{name} has {counts[name]} images, but {benchmark}'s official split has "
                f"{official}. Scores will not be comparable with published ones."
            )
        image_dir, mask_dir = (path.relative_to(root) if root else path for path in folders)
        lines = [
            f"{name}: {image_dir.as_posix()}/ and {mask_dir.as_posix()}/",
            *_describe_counts(folders, pairing, len(copies[name]), official),
            *_describe_masks(audit.samples),
        ]
        blocks.append("\n  ".join(lines))
        originals += [(name, item) for item in audit.samples if item.pair.stem not in copies[name]]
    return CheckReport("\n\n".join(blocks), errors, warnings + _warn_of_duplicates(originals))


def _identify_benchmark(root: Path, counts: Mapping[str, int]) -> str | None:
    """Return the benchmark whose name is part of the folder's, or else whose counts these are."""
    folder = re.sub(r"[\W_]", "", root.resolve().name).upper()
    by_name = [name for name in BENCHMARKS if name.replace("-", "") in folder]
    by_counts = [name for name, official in BENCHMARKS.items() if official == counts]
    return max(by_name or by_counts, key=len, default=None)  # the longest: EORSSD contains ORSSD


def _warn_of_unused_files(folders: Split, pairing: Pairing) -> list[str]:
    warnings = []
    for folder in folders:
        if names := _list_other_files(folder):
            warnings.append(f"Not images, so ignored in {folder}: {some_of(names)}.")
    if names := [path.name for path in pairing.unpaired_masks]:
        warnings.append(f"No image, so left out of {folders.mask_dir}: {some_of(names)}.")
    return warnings


def _list_other_files(folder: Path) -> list[str]:
    """List the visible entries that are not images, their sidecars or class folders."""
    classes = class_folders(folder)
    names = []
    for parent in folder, *classes:
        for path in parent.iterdir():
            is_expected = path.name.startswith(".") or path.name.lower().endswith(_SIDECARS)
            is_image = path.suffix.lower() in SUFFIXES and not path.is_dir()
            if not (is_expected or is_image or path in classes):
                names.append(path.relative_to(folder).as_posix())
    return sorted(names)


def _describe_counts(
    folders: Split, pairing: Pairing, copies: int, official: int | None
) -> Iterator[str]:
    """Yield the summary's lines on the number of images and masks."""
    masks = len(pairing.pairs) + len(pairing.unpaired_masks)
    line = f"counts      {count_of(len(pairing.image_stems), 'image')}, {count_of(masks, 'mask')}"
    if copies:
        line += f", of which {copies} are flipped and rotated copies"
    if official:
        line += f" (official: {official})"
    yield line
    if class_folders(folders.image_dir):
        classes = Counter(pair.image.parent.name for pair in pairing.pairs)
        yield "subfolders  " + some_of([f"{name}: {count}" for name, count in classes.items()], 12)


def _describe_masks(samples: list[Sample]) -> Iterator[str]:
    """Yield the summary's lines on the masks' encodings and their fractions of foreground."""
    stems_by_encoding = defaultdict(list)
    for sample in samples:
        if sample.encoding and sample.share:
            stems_by_encoding[sample.encoding].append(sample.pair.stem)
    most_common_first = sorted(stems_by_encoding.items(), key=lambda entry: -len(entry[1]))
    for rank, (encoding, stems) in enumerate(most_common_first):
        if rank == 0:
            yield f"masks       {encoding}: {len(stems)}"
        else:
            yield f"            {encoding}: {len(stems)} ({some_of(stems)})"

    empty = [sample.pair.stem for sample in samples if sample.share == 0]
    yield f"empty masks {len(empty)}" + (f" ({some_of(empty)})" if empty else "")
    if with_nodata := sum(sample.has_nodata for sample in samples):
        yield f"nodata      in {count_of(with_nodata, 'pair')}, which losses and scores ignore"
    if shares := [sample.share for sample in samples if sample.share]:
        bins = Counter(map(size_bin, shares))
        minimum, first, median, third, maximum = np.percentile(shares, [0, 25, 50, 75, 100])
        yield "foreground  " + ", ".join(f"{name}: {bins[name]}" for name in bin_names()[1:])
        yield (
            f"            median {median:.1%}, quartiles {first:.1%} and {third:.1%}, "
            f"range {minimum:.3%} to {maximum:.1%}"
        )


def _warn_of_duplicates(samples: list[tuple[str, Sample]]) -> list[str]:
    """Return a warning for each group of duplicates among pairs of a split's name and a sample.

    They are not errors, since the official splits have some. Leaks between splits come first.
    """
    entries = [
        (split, sample.pair.stem, sample.fingerprint)
        for split, sample in samples
        if sample.fingerprint
    ]
    across_splits, within_a_split = [], []
    for members, identical in find_duplicates([fingerprint for _, _, fingerprint in entries]):
        group = [entries[index] for index in members]
        names = some_of([f"{split} {stem}" for split, stem, _ in group], 8)
        kind = "Identical images" if identical else "Near-identical images"
        if len({split for split, _, _ in group}) > 1:
            across_splits.append(f"{kind} across splits: {names}.")
        else:
            within_a_split.append(f"{kind} within a split: {names}.")
    return across_splits + within_a_split
