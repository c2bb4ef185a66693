"""`mmrsod check`: inspect a dataset's folder for faults and duplicates."""

import argparse
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mmrsod.cli._arguments import add_bands_argument, with_flag
from mmrsod.errors import UserError, some_of
from mmrsod.imaging import BENCHMARKS, Split, find_split, offline_copies
from mmrsod.imaging.audit import Sample, audit_pairs
from mmrsod.imaging.bands import check_bands
from mmrsod.imaging.duplicates import find_duplicates
from mmrsod.imaging.object_sizes import SIZE_BINS, size_bin
from mmrsod.imaging.pairing import SUFFIXES, pair_folders

_SHOWN = 20
_SIDECARS = (".aux.xml", ".ovr", ".msk", ".prj", ".wld", ".tfw", ".jgw", ".pgw")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("data_root", nargs="?", type=Path, metavar="DATA_ROOT", help="one dataset's folder")
    add("--images", type=Path, metavar="DIR", help="with --masks: any two folders, as for train")
    add("--masks", type=Path, metavar="DIR", help="the masks of --images")
    add_bands_argument(parser)
    add("--all", action="store_true", help=f"list every error and warning, not the first {_SHOWN}")


class SplitAudit(NamedTuple):
    name: str
    folders: Split
    images: int
    masks: int
    copies: dict[str, str]
    samples: list[Sample]
    errors: list[str]
    warnings: list[str]


def _audit_split(name: str, folders: Split, bands: Sequence[int] | None) -> SplitAudit:
    pairs, stems, lone_masks, errors = pair_folders(*folders)
    audit = audit_pairs(pairs, name, bands, describe=True)
    warnings = [
        f"Not pictures, so ignored in {folder}: {some_of(ignored)}."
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
        errors=[with_flag(error) for error in errors + audit.errors],
        warnings=warnings + audit.warnings,
    )


def _ignored(folder: Path) -> list[str]:
    return sorted(
        path.name
        for path in folder.iterdir()
        if not (path.name.startswith(".") or path.name.lower().endswith(_SIDECARS))
        and (path.is_dir() or path.suffix.lower() not in SUFFIXES)
    )


def run(args: argparse.Namespace) -> int:
    check_bands(args.bands)
    root = args.data_root
    if bool(args.images) != bool(args.masks) or bool(root) == bool(args.images):
        raise UserError("Give either a dataset's folder, or both --images and --masks.")
    if root:
        splits, errors, warnings = _find_splits(root)
    else:
        splits = dict(train=Split(args.images.expanduser(), args.masks.expanduser()))
        errors, warnings = [], []
    audits = [_audit_split(name, folders, args.bands) for name, folders in splits.items()]
    benchmark = _benchmark(root, audits) if root else None
    _say(f"{root or args.images}: {benchmark or 'not a known benchmark'}")
    for audit in audits:
        official = BENCHMARKS[benchmark][audit.name] if benchmark else None
        _say("\n" + "\n  ".join(_describe(audit, root, official)))
        errors += audit.errors
        warnings += audit.warnings
        if official not in (None, _originals(audit)):
            warnings.append(
                f"{audit.name} has {_originals(audit)} images, but {benchmark}'s official split "
                f"has {official}. Scores will not compare with papers'."
            )
    warnings += _duplicates(audits)

    _say("")
    for kind, messages in ("warning", warnings), ("error", errors):
        shown = messages if args.all else messages[:_SHOWN]
        for message in shown:
            _say(f"{kind}: {message}")
        if len(shown) < len(messages):
            _say(f"... and {len(messages) - len(shown)} more; --all lists them.")
    verdict = "Fix the errors before a run." if errors else "Ready to use."
    _say(f"{_count(len(errors), 'error')}, {_count(len(warnings), 'warning')}. {verdict}")
    return int(bool(errors))


def _say(text: str) -> None:
    print(text.encode(errors="backslashreplace").decode())  # a file's name need not be UTF-8


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def _find_splits(root: Path) -> tuple[dict[str, Split], list[str], list[str]]:
    """Return the splits, errors and warnings. A split may be absent, but not half there."""
    if not root.is_dir():
        raise UserError(f"{root} is not a folder. Give one dataset's folder, such as data/EORSSD.")
    splits: dict[str, Split] = {}
    errors: list[str] = []
    warnings: list[str] = []
    for name in "train", "test":
        try:
            splits[name] = find_split(root, name)
        except UserError as error:
            message = str(error).replace("--data-root", "DATA_ROOT")
            if name == "test" and not splits:
                raise UserError(errors[0] if errors else message) from error
            if any(path.is_dir() and name in path.name.lower() for path in root.iterdir()):
                errors.append(message)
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
    counts = f"{_count(audit.images, 'image')}, {_count(audit.masks, 'mask')}"
    if audit.copies:
        counts += f", of which {len(audit.copies)} are flipped and turned copies"
    yield f"counts      {counts}" + (f" (official: {official})" if official else "")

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
        yield f"nodata      in {_count(with_nodata, 'pair')}, which losses and scores ignore"
    if objects := [share for share in shares.values() if share]:
        bins = Counter(map(size_bin, objects))
        low, first, median, third, top = np.percentile(objects, [0, 25, 50, 75, 100])
        yield "foreground  " + ", ".join(f"{name}: {bins[name]}" for name in SIZE_BINS[1:])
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
        kind = "Identical pictures" if identical else "Near-identical pictures"
        if len({split for split, _, _ in group}) > 1:
            across.append(f"{kind} across splits: {names}.")
        else:
            within.append(f"{kind} within a split: {names}.")
    return across + within
