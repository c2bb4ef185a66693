"""What became of each input of a run, and how that is told."""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from mmrsod.geo.object_rules import ObjectRules
from mmrsod.utils.errors import UserError, count_of, first_line, some_of
from mmrsod.utils.records import Result

if TYPE_CHECKING:
    from mmrsod.geo.objects import Objects


class Finding(NamedTuple):
    """One input's part in the files that cover a whole run."""

    source: str  # what they call it
    objects: "Objects"
    rules: ObjectRules
    result: Result
    image: Path
    bands: Sequence[int] | None


class Outcome(NamedTuple):
    """A map or an error."""

    map: Path | None = None
    error: str | None = None
    was_current: bool = False
    notes: Sequence[str] = ()
    view: str = ""
    is_blank: bool = False  # known to have no object
    finding: Finding | None = None


def source_name(image: Path, stem: str) -> str:
    """Its file's name, or the longer stem that tells it from a namesake; always valid Unicode."""
    return (image.name if stem == image.stem else stem).encode(errors="backslashreplace").decode()


@contextmanager
def failing_alone(
    path: Path, outcomes: dict[Path, Outcome], describe_error: Callable[[UserError], str]
) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # whatever one file sets off, the others are still due
        message = f"{path}: {type(error).__name__}: {first_line(error)}"
        if isinstance(error, UserError):
            message = describe_error(error)
        outcomes[path] = Outcome(error=message)
        print(f"Failed: {message}", file=sys.stderr)


def raise_failures(outcomes: Mapping[Path, Outcome]) -> None:
    if errors := [outcome.error for outcome in outcomes.values() if outcome.error]:
        raise UserError("\n".join(errors))


def print_notes(outcomes: Mapping[Path, Outcome]) -> None:
    for note, names in _grouped(outcomes, lambda outcome: outcome.notes).items():
        print(f"{some_of(names)}: {note}", file=sys.stderr)


def print_views(outcomes: Mapping[Path, Outcome]) -> None:
    for view, names in _grouped(outcomes, lambda outcome: [outcome.view]).items():
        if view:
            print(f"Viewed {count_of(len(names), 'input')} {view}: {some_of(names, 3)}")


def _grouped(
    outcomes: Mapping[Path, Outcome], texts_of: Callable[[Outcome], Sequence[str]]
) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for path, outcome in outcomes.items():
        for text in texts_of(outcome):
            names.setdefault(text, []).append(source_name(path, path.stem))
    return names
