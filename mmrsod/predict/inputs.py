"""Finds the input files, gives each a unique stem for its results, and reads areas of interest."""

import itertools
import os
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from mmrsod.geo.raster_files import CLASS_MAP_FOLDER
from mmrsod.imaging.folders import SUFFIXES, get_stem, get_stems, list_class_files, no_images_error
from mmrsod.imaging.images import ImageReader
from mmrsod.imaging.maps import is_class_map, is_written_by_mmrsod
from mmrsod.imaging.rasters import Raster
from mmrsod.imaging.sources import open_raster
from mmrsod.imaging.urls import Url, parse_source
from mmrsod.utils.errors import UserError, some_of
from mmrsod.utils.files import size_and_mtime

if TYPE_CHECKING:
    from shapely import Geometry

MERGED_STEM = "all_objects"  # reserved for the layer with the objects of all inputs
# Image formats that cannot be read count as inputs, so that they fail instead of being ignored.
_INPUT_SUFFIXES = SUFFIXES | {".heic", ".heif", ".jxl"}


class Input(NamedTuple):
    """One file or URL to predict."""

    path: Path  # for a URL, `Url.path`, which only names it
    stem: str  # of its results
    size_and_mtime: tuple[int, int] | None  # when it was found
    url: Url | None = None

    @property
    def source(self) -> Path | Url:
        """Return what to give to `open_image`."""
        return self.url or self.path

    def check_is_unchanged(self) -> None:
        """Raise `UserError` if the file has changed since it was found."""
        if size_and_mtime(self.path) != self.size_and_mtime:
            raise UserError(f"{self.path} changed during the run. Run it again.")


def find_inputs(paths: Sequence[str | Path], out: Path, warn: Callable[[str], None]) -> list[Input]:
    """Expand files, folders and URLs into a list of inputs without duplicates.

    Args:
        paths: Files, which need not exist, folders, and URLs that the user gave.
        out: The output folder, whose earlier results are not taken for inputs.
        warn: Is told of subfolders that are not searched.
    """
    preferred_stems: dict[Path, str] = {}
    urls: dict[Path, Url] = {}
    for given in paths:
        source: Path | Url = parse_source(given)
        if isinstance(source, Url):
            urls[source.path] = source
            preferred_stems[source.path] = source.stem
        elif source.is_dir():
            preferred_stems |= _list_folder(source, out, warn)
        else:
            preferred_stems[source] = source.stem
    by_location = {path.parent.resolve() / path.name: path for path in preferred_stems}
    files = list(by_location.values())
    stems = output_stems(files, [preferred_stems[path] for path in files])
    return [
        Input(path, stem, size_and_mtime(path), urls.get(path))
        for path, stem in zip(files, stems, strict=True)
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
        and not _is_in_class_maps(path)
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
    files = [path for path in files if not _is_in_class_maps(path)]
    if not files:
        raise no_images_error(folder)
    if folder.resolve() == out.resolve():
        raise UserError(f"Maps in {folder} would hide its subfolders. Write elsewhere.", "out")
    return dict(zip(files, get_stems(files), strict=True))


def _is_in_class_maps(path: Path) -> bool:
    return path.parent.name == CLASS_MAP_FOLDER and is_class_map(path)


def output_stems(inputs: Sequence[Path], preferred: Sequence[str] = ()) -> list[str]:
    """Return a stem for each input that is unique even on a case-insensitive disk.

    Inputs whose preferred stems clash keep their suffix (`x.jpg`), and if that is not enough,
    their folders too (`north_x.jpg`).
    """
    all_parts = [_path_parts(path) for path in inputs]
    stems = list(preferred) or [path.stem for path in inputs]
    for depth in range(1, max(map(len, all_parts), default=0) + 1):
        counts = Counter(map(fold_case, [*stems, MERGED_STEM]))
        stems = [
            "_".join(parts[-depth:]) if counts[fold_case(stem)] > 1 else stem
            for stem, parts in zip(stems, all_parts, strict=True)
        ]
    taken: set[str] = set()
    for index, stem in enumerate(stems):  # paths that differ only in case get a number
        names = itertools.chain([stem], (f"{stem}_{n}" for n in itertools.count(2)))
        stems[index] = next(name for name in names if fold_case(name) not in taken)
        taken.add(fold_case(stems[index]))
    return stems


def possible_stems(path: Path) -> list[str]:
    """Return every stem that `output_stems` may give a file, depending on the other inputs."""
    parts = _path_parts(path)
    preferred = [path.stem, get_stem(Path(*parts), with_class=True)]
    return [*preferred, *("_".join(parts[-depth:]) for depth in range(1, len(parts) + 1))]


def _path_parts(path: Path) -> tuple[str, ...]:
    return Path(os.path.abspath(path)).parts[1:]


def fold_case(name: str) -> str:
    """Return a name as a case-insensitive disk compares it."""
    return unicodedata.normalize("NFC", name).casefold()


def area_in_pixels(
    area: str | Path | None, image: ImageReader, stem: str | None = None
) -> "Geometry | None":
    """Return the part of the image that lies in the area of interest, in pixels. It may be empty.

    Args:
        area: A file or folder of polygons, or None.
        image: The image.
        stem: The stem of its results. In a folder of areas, it is tried before the image's own.
    """
    return None if area is None else _read_area(area, image.raster, stem)


def _read_area(area: str | Path, raster: Raster, stem: str | None) -> "Geometry":
    from mmrsod.labels import read_area  # shapely is slow to import
    from mmrsod.labels.formats import find_annotation_files, is_label_folder

    path = Path(area).expanduser()
    if not (stem and is_label_folder(path) and stem in find_annotation_files(path)):
        stem = Path(raster.name).stem
    return read_area(path, stem, raster.shape, raster.georeference, raster.name)


def check_area(area: str | Path | None, inputs: Sequence[Input]) -> None:
    """Raise `UserError` if the area misses every input. It may miss some files of a survey."""
    if area is None or not inputs:
        return
    for item in inputs:
        try:
            with open_raster(item.source) as raster:
                if not _read_area(area, raster, item.stem).is_empty:
                    return
        except UserError:
            return  # it is reported when this input's turn comes
    raise area_misses_error(area, some_of([item.path.name for item in inputs], 3))


def area_misses_error(area: str | Path, images: str) -> UserError:
    """Return the error for an area that lies wholly off the images with these names."""
    return UserError(
        f"{area} does not overlap {images}. Check that they belong together, and the CRS of each.",
        "area",
    )
