"""Defines `mmrsod check`, which reports the errors in a dataset."""

import argparse

from mmrsod.apis.checking import check
from mmrsod.cli.arguments import add_bands_argument, add_label_arguments, with_flags
from mmrsod.utils.errors import count_of

_MAX_SHOWN = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    add = parser.add_argument
    add("data_root", nargs="?", metavar="DATA_ROOT", help="one dataset's folder")
    add("--images", metavar="PATH", help="any folder of images; with --labels, also one scene")
    add("--masks", metavar="DIR", help="the masks of --images")
    add(
        "--labels",
        action="append",
        metavar="PATH",
        help="their outlines, boxes or points, in any format; repeat it to add corrections",
    )
    add_label_arguments(parser)
    add_bands_argument(parser)
    add(
        "--all",
        action="store_true",
        help=f"list every error and warning, not the first {_MAX_SHOWN}",
    )


def run(args: argparse.Namespace) -> int:
    """Print the report, and return exit status 1 if it has errors."""
    summary, errors, warnings = check(
        args.data_root,
        images=args.images,
        masks=args.masks,
        labels=args.labels,
        classes=args.classes,
        area=args.area,
        crowds=args.crowds,
        bands=args.bands,
    )
    lines = [summary, ""]
    for kind, messages in ("warning", warnings), ("error", list(map(with_flags, errors))):
        shown = messages if args.all else messages[:_MAX_SHOWN]
        lines += [f"{kind}: {message}" for message in shown]
        if len(shown) < len(messages):
            lines.append(f"... and {len(messages) - len(shown)} more; --all lists them.")
    verdict = "Fix the errors before a run." if errors else "Ready to use."
    lines.append(
        f"{count_of(len(errors), 'error')}, {count_of(len(warnings), 'warning')}. {verdict}"
    )
    print("\n".join(lines).encode(errors="backslashreplace").decode())  # a name need not be UTF-8
    return int(bool(errors))
