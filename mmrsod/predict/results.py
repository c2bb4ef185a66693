"""What a run reports about each input, and how one input fails without stopping the others."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote

from mmrsod.geo.object_filter import ObjectFilter
from mmrsod.outputs import Record
from mmrsod.utils.errors import UserError, first_line, group_warnings

if TYPE_CHECKING:
    from mmrsod.geo.objects import Objects


@dataclass(frozen=True)
class Detections:
    """The objects found in one input, with what is needed to write and draw them.

    Attributes:
        source: The input's name in `objects.csv` and the report.
        objects: The objects.
        object_filter: The filter that they passed.
        record: The record of the input's own files.
        image: The image to draw them on: the input, or its map if the input is gone.
        bands: The bands of that image that the model saw.
    """

    source: str
    objects: "Objects"
    object_filter: ObjectFilter
    record: Record
    image: Path
    bands: Sequence[int] | None

    @property
    def class_name(self) -> str:
        """The label of the objects in LabelMe and COCO files."""
        return unquote(self.record.provenance.get("class", "object"))


@dataclass(frozen=True)
class PredictResult:
    """What became of one input. It has either a `map` or an `error`.

    Attributes:
        map: The path of its saliency map.
        error: Why it failed.
        skipped: Whether its files were already up to date.
        warnings: What the user should know about it.
        tiling: How it was predicted, as in "whole" or "in tiles of 576 px".
        is_blank: Whether it is known to have no objects.
        detections: Its objects, if polygons or a report were asked for.
    """

    map: Path | None = None
    error: str | None = None
    skipped: bool = False
    warnings: Sequence[str] = ()
    tiling: str = ""
    is_blank: bool = False
    detections: Detections | None = None


class Listener:
    """Receives the events of a run. The commands subclass it to print them.

    This one is what Python callers get. It shows warnings, and ignores the rest.
    """

    def warn(self, message: str) -> None:
        """Show a warning."""
        print(message, file=sys.stderr)

    def input_failed(self, error: UserError) -> None:
        """Handle an input's failure, as soon as it happens. It may be called from any thread."""

    def inputs_done(self, results: Mapping[Path, PredictResult]) -> None:
        """Handle the results of all inputs, before the summary files are written."""

    def summary_written(self, paths: Sequence[Path], detections: Sequence[Detections]) -> None:
        """Handle the paths of the summary files, and the objects that they list."""

    def sheet_written(self, source: str, path: Path, captions: Sequence[str]) -> None:
        """Handle one input's sheet of tile sizes, with its title and each panel's caption."""


class FailedInputsError(UserError):
    """Some inputs failed. It is raised after all the others are done."""


@contextmanager
def recording_failure(
    path: Path, results: dict[Path, PredictResult], listener: Listener
) -> Iterator[None]:
    """Store any error of the block as the result of the input `path`, and carry on."""
    try:
        yield
    except Exception as error:  # whatever one file causes, the others must still be done
        if not isinstance(error, UserError):
            error = UserError(f"{path}: {type(error).__name__}: {first_line(error)}")
        results[path] = PredictResult(error=str(error))
        listener.input_failed(error)


def announce_results(results: Mapping[Path, PredictResult], listener: Listener) -> None:
    """Give the listener each distinct warning once, and then all results."""
    warnings = (
        (source_name(path, path.stem), warning)
        for path, result in results.items()
        for warning in result.warnings
    )
    for line in group_warnings(warnings):
        listener.warn(line)
    listener.inputs_done(results)


def raise_failures(results: Mapping[Path, PredictResult]) -> None:
    """Raise one error that lists the failed inputs, if there are any."""
    if errors := [result.error for result in results.values() if result.error]:
        raise FailedInputsError("\n".join(errors))


def source_name(path: Path, stem: str) -> str:
    """Return an input's name for tables and messages, always as valid Unicode.

    It is the file's name, unless the input got a longer `stem` to tell it from another.
    """
    name = path.name if stem == path.stem else stem
    return name.encode(errors="backslashreplace").decode()
