"""What a run reports about each input, and how one input fails without stopping the others."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote

from mmrsod.geo.object_filter import ObjectFilter
from mmrsod.outputs import Record
from mmrsod.utils.errors import UserError, first_line, group_warnings
from mmrsod.utils.files import digest_of_values, size_and_mtime

if TYPE_CHECKING:
    from shapely import Polygon

    from mmrsod.geo.objects import Objects
    from mmrsod.imaging.urls import Url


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
        from_neighbours: The outlines, in pixels, of objects that reach into this input but are
            listed under a neighbour.
        edited_layer: The name of the edited file that the objects were read from, if any.
        problem: Why an edited layer could not be read, if so.
        map_version: The map, with its size and time of change when the objects were found.
        neighbour_classes: The class of each of `from_neighbours`, if they have any.
    """

    source: str
    objects: "Objects"
    object_filter: ObjectFilter
    record: Record
    image: "Path | Url"
    bands: Sequence[int] | None
    from_neighbours: "Sequence[Polygon]" = ()
    edited_layer: str = ""
    problem: str = ""
    map_version: tuple[Path, object] | None = None
    neighbour_classes: Sequence[str | None] = ()

    @cached_property
    def digest(self) -> str:
        """A digest of the objects, which changes if any file that shows them must."""
        import shapely  # slow to import

        objects = self.objects
        wkbs = shapely.to_wkb([*(item.pixels for item in objects), *self.from_neighbours])
        texts = [wkb.hex().upper() for wkb in wkbs]  # ten times as fast as `wkb_hex`
        outlines = [
            (text, item.mean_probability) for text, item in zip(texts, objects, strict=False)
        ]
        classes = [*(item.class_name for item in objects), *self.neighbour_classes]
        parts = outlines, texts[len(objects) :], objects.numbers, objects.removed
        return digest_of_values(*parts, *[classes] * any(classes))

    def is_current(self) -> bool:
        """Return whether the map is still the one in which the objects were found."""
        return not self.map_version or size_and_mtime(self.map_version[0]) == self.map_version[1]

    def visible_objects(self) -> "Objects":
        """Return all objects to draw. Those of its neighbours have only `pixels` and a class."""
        from mmrsod.geo.objects import Objects, SalientObject  # shapely is slow to import

        blank = SalientObject(*[None] * len(SalientObject._fields))
        pairs = zip_longest(self.from_neighbours, self.neighbour_classes)
        others = [blank._replace(pixels=outline, class_name=name) for outline, name in pairs]
        return Objects([*self.objects, *others], self.objects.crs, self.objects.shape)

    @property
    def class_name(self) -> str:
        """The label of the objects in LabelMe and COCO files."""
        return unquote(self.record.provenance.get("class", "object"))

    @property
    def model(self) -> str:
        """The digest that identifies the model, or "unknown" for another program's map."""
        return self.record.provenance.get("model", "unknown")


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

    def note(self, message: str) -> None:
        """Show something that affects the counts, such as which files were joined."""
        self.warn(message)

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
