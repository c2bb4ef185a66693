"""Finds the input files, gives each a unique stem for its results, and reads areas of interest."""

import itertools
import os
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from mmrsod.imaging.folders import SUFFIXES, get_stem, get_stems, list_class_files, no_images_error
from mmrsod.imaging.images import ImageReader
from mmrsod.imaging.maps import is_written_by_mmrsod
from mmrsod.utils.errors import UserError, some_of

if TYPE_CHECKING:
    from shapely import Geometry

Area: TypeAlias = "str | os.PathLike[str] | Geometry"

MERGED_STEM = "all_objects"  # reserved for the layer with the objects of all inputs
# Image formats that cannot be read count as inputs, so that they fail instead of being ignored.
_INPUT_SUFFIXES = SUFFIXES | {".heic", ".heif", ".jxl"}


class Input(NamedTuple):
    """One file to predict."""

    path: Path
    stem: str  # of its results
    size_and_mtime: tuple[int, int] | None  # when it was found

    def check_is_unchanged(self) -> None:
        """Raise `UserError` if the file has changed since it was found."""
        if _size_and_mtime(self.path) != self.size_and_mtime:
            raise UserError(f"{self.path} changed during the run. Run it again.")


def _size_and_mtime(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_size, path.stat().st_mtime_ns) if os.path.isfile(path) else None


def find_inputs(paths: Sequence[str | Path], out: Path, warn: Callable[[str], None]) -> list[Input]:
    """Expand files and folders into a list of inputs without duplicates.

    Args:
        paths: Files, which need not exist, and folders.
        out: The output folder, whose earlier results are not taken for inputs.
        warn: Is told of subfolders that are not searched.
    """
    preferred_stems: dict[Path, str] = {}
    for path in (Path(path).expanduser() for path in paths):
        preferred_stems |= _list_folder(path, out, warn) if path.is_dir() else {path: path.stem}
    by_location = {path.parent.resolve() / path.name: path for path in preferred_stems}
    files = list(by_location.values())
    stems = output_stems(files, [preferred_stems[path] for path in files])
    return [
        Input(path, stem, _size_and_mtime(path)) for path, stem in zip(files, stems, strict=True)
    ]


def _list_folder(folder: Path, out: Path, warn: Callable[[str], None]) -> dict[Path, str]:
    """Return a folder's images with their stems, or else those of its class subfolders."""
    entries = [path for path in sorted(folder.iterdir()) if not path.name.startswith(".")]
    is_output_folder = out.exists() and folder.samefile(out)
    files = [
        path
        for path in entries
        if path.suffix.lower() in _INPUT_SUFFIXES
        and not path.is_dir()
        and not (is_output_folder and is_written_by_mmrsod(path))
    ]
    if not files:
        return _list_class_folders(folder, out)
    subfolders = [path for path in entries if path.is_dir() and path.resolve() != out.resolve()]
    if subfolders:
        names = some_of([path.name for path in subfolders])
        warn(f"Not searching the subfolders of {folder}: {names}")
    return {path: path.stem for path in files}


def _list_class_folders(folder: Path, out: Path) -> dict[Path, str]:
    """Return the images of a folder that has one subfolder per class, with their stems."""
    found = list_class_files(folder, _INPUT_SUFFIXES)
    files = [path for path in found if path.parent.resolve() != out.resolve()]
    if not files:
        raise no_images_error(folder)
    if folder.resolve() == out.resolve():
        raise UserError(f"Maps in {folder} would hide its subfolders. Write elsewhere.", "out")
    return dict(zip(files, get_stems(files), strict=True))


def output_stems(inputs: Sequence[Path], preferred: Sequence[str] = ()) -> list[str]:
    """Return a stem for each input that is unique even on a case-insensitive disk.

    Inputs whose preferred stems clash keep their suffix (`x.jpg`), and if that is not enough,
    their folders too (`north_x.jpg`).
    """
    all_parts = [_path_parts(path) for path in inputs]
    stems = list(preferred) or [path.stem for path in inputs]
    for depth in range(1, max(map(len, all_parts), default=0) + 1):
        counts = Counter(map(_fold_case, [*stems, MERGED_STEM]))
        stems = [
            "_".join(parts[-depth:]) if counts[_fold_case(stem)] > 1 else stem
            for stem, parts in zip(stems, all_parts, strict=True)
        ]
    taken: set[str] = set()
    for index, stem in enumerate(stems):  # paths that differ only in case get a number
        names = itertools.chain([stem], (f"{stem}_{n}" for n in itertools.count(2)))
        stems[index] = next(name for name in names if _fold_case(name) not in taken)
        taken.add(_fold_case(stems[index]))
    return stems


def possible_stems(path: Path) -> list[str]:
    """Return every stem that `output_stems` may give a file, depending on the other inputs."""
    parts = _path_parts(path)
    preferred = [path.stem, get_stem(Path(*parts), with_class=True)]
    return [*preferred, *("_".join(parts[-depth:]) for depth in range(1, len(parts) + 1))]


def _path_parts(path: Path) -> tuple[str, ...]:
    return Path(os.path.abspath(path)).parts[1:]


def _fold_case(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def area_in_pixels(
    area: "Area | None", image: ImageReader, stem: str | None = None
) -> "Geometry | None":
    """Return the area of interest as a valid geometry in the image's pixels.

    Args:
        area: A file or folder of polygons, a geometry that is already in pixels, or None.
        image: The image.
        stem: The stem of its results. In a folder of areas, it is tried before the image's own.
    """
    if area is None:
        return None
    import shapely  # slow to import

    if isinstance(area, str | os.PathLike):
        from mmrsod.labels import read_area
        from mmrsod.labels.formats import find_annotation_files, is_label_folder

        path = Path(area).expanduser()
        if not (stem and is_label_folder(path) and stem in find_annotation_files(path)):
            stem = Path(image.name).stem
        return read_area(path, stem, image.shape, image.raster.georeference, image.name)
    is_polygon = isinstance(area, shapely.Geometry) and (
        area.is_empty or shapely.get_dimensions(area) == 2
    )
    if not is_polygon:
        raise UserError(f"An area is a file or a shapely polygon, not {area!r:.60}.", "area")
    return shapely.make_valid(area, method="structure", keep_collapsed=False)
