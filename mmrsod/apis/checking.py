"""`check`: inspects a dataset's folder for faults and duplicates."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mmrsod.imaging import BENCHMARKS, Split, find_split, offline_copies, open_image
from mmrsod.imaging.audit import Sample, audit_pairs
from mmrsod.imaging.bands import check_bands
from mmrsod.imaging.duplicates import find_duplicates
from mmrsod.imaging.label_files import check_label_paths
from mmrsod.imaging.pairing import SUFFIXES, class_folders, pair_folders
from mmrsod.scoring.object_sizes import bin_names, size_bin
from mmrsod.utils.errors import UserError, count_of, group_notes, some_of
from mmrsod.utils.threads import map_in_threads

_WINDOW_SIDE = 4096
_SIDECARS = (".aux.xml", ".ovr", ".msk", ".prj", ".wld", ".tfw", ".jgw", ".pgw")


class Findings(NamedTuple):
    """`errors` would stop or corrupt a run; `warnings` would not."""

    summary: str
    errors: list[UserError]
    warnings: list[str]


class SplitAudit(NamedTuple):
    name: str
    folders: Split
    images: int
    masks: int
    copies: dict[str, str]
    samples: list[Sample]
    errors: list[UserError]
    warnings: list[str]


def _audit_split(name: str, folders: Split, bands: Sequence[int] | None) -> SplitAudit:
    pairs, stems, lone_masks, errors = pair_folders(*folders)
    audit = audit_pairs(pairs, name, bands, describe=True)
    warnings = [
        f"Not images, so ignored in {folder}: {some_of(ignored)}."
        for folder in folders
        if (ignored := _ignored(folder))
    ]
    if lone := [path.name for path in lone_masks]:
        warnings.append(f"No image, so left out of {folders.mask_dir}: {some_of(lone)}.")
    return SplitAudit(
        name,
        folders,
        images=len(stems),
        masks=len(pairs) + len(lone_masks),
        copies=offline_copies(stems) if name == "train" else {},
        samples=audit.samples,
        errors=errors + audit.errors,
        warnings=warnings + audit.warnings,
    )


def _ignored(folder: Path) -> list[str]:
    classes = class_folders(folder)
    return sorted(
        path.relative_to(folder).as_posix()
        for home in (folder, *classes)
        for path in home.iterdir()
        if not (path.name.startswith(".") or path.name.lower().endswith(_SIDECARS))
        and path not in classes
        and (path.is_dir() or path.suffix.lower() not in SUFFIXES)
    )


def check(
    data_root: str | Path | None = None,
    *,
    images: str | Path | None = None,
    masks: str | Path | None = None,
    labels: str | Path | None = None,
    classes: Sequence[str] = (),
    area: str | Path | None = None,
    crowds: str | None = None,
    bands: Sequence[int] | None = None,
) -> Findings:
    """Inspect a dataset's folder, any two folders as a training split, or images and labels."""
    check_bands(bands)
    check_label_paths(labels=labels, area=area)
    if labels and images and not (data_root or masks):
        return _check_labels(images, labels, classes, area, crowds, bands)
    if labels:
        raise UserError("Labels go with images, and without masks or a dataset's folder.", "images")
    if classes or area or crowds:
        raise UserError("Classes, crowds and an area apply to labels. Give those.", "labels")
    root = Path(data_root).expanduser() if data_root else None
    if root and not (images or masks):
        splits, errors, warnings = _find_splits(root)
    elif images and masks and not root:
        splits = dict(train=Split(Path(images).expanduser(), Path(masks).expanduser()))
        errors, warnings = [], []
    else:
        message = "Give either a dataset's folder, or one of images and one of masks."
        raise UserError(message, "images", "masks")
    audits = [_audit_split(name, folders, bands) for name, folders in splits.items()]
    benchmark = _benchmark(root, audits) if root else None
    blocks = [f"{root or images}: {benchmark or 'not a known benchmark'}"]
    for audit in audits:
        official = BENCHMARKS[benchmark][audit.name] if benchmark else None
        blocks.append("\n  ".join(_describe(audit, root, official)))
        errors += audit.errors
        warnings += audit.warnings
        if official not in (None, _originals(audit)):
            warnings.append(
                f"{audit.name} has {_originals(audit)} images, but {benchmark}'s official split "
                f"has {official}. Scores will not compare with papers'."
            )
    return Findings("\n\n".join(blocks), errors, warnings + _duplicates(audits))


def _check_labels(
    images: str | Path,
    labels: str | Path,
    classes: Sequence[str],
    area: str | Path | None,
    crowds: str | None,
    bands: Sequence[int] | None,
) -> Findings:
    from mmrsod.imaging.labels import find_images, read_labels  # slow to import
    from mmrsod.imaging.labels.summary import describe_labels

    found = read_labels(labels, find_images(images), classes, area, crowds, for_training=True)
    summary = "\n  ".join([f"{images}, labelled by {labels}", *describe_labels(found)])
    paths = [image.path for image in found.images]
    errors, assumed = [], []
    outcomes = map_in_threads(lambda path: _decode(path, bands), paths, "Reading images")
    for path, outcome in zip(paths, outcomes, strict=True):
        if isinstance(outcome, UserError):
            errors.append(outcome)
            continue
        assumed += [(path.name, note) for note in outcome]
    if not any(image.objects for image in found.images):
        errors.append(UserError(f"{labels} has no object on these images. Label some."))
    return Findings(summary, errors, found.notes + group_notes(assumed))


def _decode(path: Path, bands: Sequence[int] | None) -> list[str] | UserError:
    """What was assumed about an image, or its fault. A scene is read by windows."""
    from rasterio.windows import Window

    from mmrsod.imaging.windows import grid_windows

    try:
        with open_image(path, bands) as image:
            whole = Window(0, 0, *image.shape[::-1])
            for window in grid_windows(whole, _WINDOW_SIDE, _WINDOW_SIDE):
                image.read(window)
            return image.notes
    except UserError as error:
        return error


def _find_splits(root: Path) -> tuple[dict[str, Split], list[UserError], list[str]]:
    """Return the splits, errors and warnings. A split may be absent, but not half there."""
    if not root.is_dir():
        raise UserError(f"{root} is not a folder. Give one dataset's folder, such as data/EORSSD.")
    splits: dict[str, Split] = {}
    errors: list[UserError] = []
    warnings: list[str] = []
    for name in "train", "test":
        try:
            splits[name] = find_split(root, name)
        except UserError as error:
            error.options = ()  # here the folder is no option, but the subject
            if name == "test" and not splits:
                raise (errors[0] if errors else error) from None
            if any(path.is_dir() and name in path.name.lower() for path in root.iterdir()):
                errors.append(error)
            else:
                warnings.append(f"There is no {name} split, which mmrsod {name} needs.")
    return splits, errors, warnings


def _originals(audit: SplitAudit) -> int:
    return audit.images - len(audit.copies)


def _benchmark(root: Path, audits: list[SplitAudit]) -> str | None:
    """Known by the folder's name, or else by the counts of both splits."""
    folder = re.sub(r"[\W_]", "", root.resolve().name).upper()
    counts = {audit.name: _originals(audit) for audit in audits}
    named = [name for name in BENCHMARKS if name.replace("-", "") in folder]
    counted = [name for name, official in BENCHMARKS.items() if official == counts]
    return max(named or counted, key=len, default=None)  # the longest: EORSSD holds ORSSD


def _describe(audit: SplitAudit, root: Path | None, official: int | None) -> Iterator[str]:
    images, masks = (
        (path.relative_to(root) if root else path).as_posix() for path in audit.folders
    )
    yield f"{audit.name}: {images}/ and {masks}/"
    counts = f"{count_of(audit.images, 'image')}, {count_of(audit.masks, 'mask')}"
    if audit.copies:
        counts += f", of which {len(audit.copies)} are flipped and turned copies"
    yield f"counts      {counts}" + (f" (official: {official})" if official else "")
    if class_folders(audit.folders.image_dir):
        classes = Counter(sample.pair.image.parent.name for sample in audit.samples)
        yield "subfolders  " + some_of([f"{name}: {count}" for name, count in classes.items()], 12)

    encodings = defaultdict(list)
    for sample in audit.samples:
        if sample.encoding and sample.share:
            encodings[sample.encoding].append(sample.pair.stem)
    for rank, (encoding, stems) in enumerate(sorted(encodings.items(), key=lambda e: -len(e[1]))):
        examples = f" ({some_of(stems)})" if rank else ""
        yield f"{'' if rank else 'masks':12}{encoding}: {len(stems)}{examples}"

    shares = {
        sample.pair.stem: sample.share for sample in audit.samples if sample.share is not None
    }
    empty = [stem for stem, share in shares.items() if not share]
    yield f"empty masks {len(empty)}" + (f" ({some_of(empty)})" if empty else "")
    if with_nodata := sum(sample.has_nodata for sample in audit.samples):
        yield f"nodata      in {count_of(with_nodata, 'pair')}, which losses and scores ignore"
    if objects := [share for share in shares.values() if share]:
        bins = Counter(map(size_bin, objects))
        low, first, median, third, top = np.percentile(objects, [0, 25, 50, 75, 100])
        yield "foreground  " + ", ".join(f"{name}: {bins[name]}" for name in bin_names()[1:])
        yield (
            f"{'':12}median {median:.1%}, quartiles {first:.1%} and {third:.1%}, "
            f"range {low:.3%} to {top:.1%}"
        )


def _duplicates(audits: list[SplitAudit]) -> list[str]:
    """Only warnings, since the official splits have some. Leaks between splits come first."""
    entries = [
        (audit.name, sample.pair.stem, sample.fingerprint)
        for audit in audits
        for sample in audit.samples
        if sample.fingerprint and sample.pair.stem not in audit.copies
    ]
    across: list[str] = []
    within: list[str] = []
    for members, identical in find_duplicates([entry[2] for entry in entries]):
        group = [entries[index] for index in members]
        names = some_of([f"{split} {stem}" for split, stem, _ in group], 8)
        kind = "Identical images" if identical else "Near-identical images"
        if len({split for split, _, _ in group}) > 1:
            across.append(f"{kind} across splits: {names}.")
        else:
            within.append(f"{kind} within a split: {names}.")
    return across + within
