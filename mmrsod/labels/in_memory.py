"""Lets GeoDataFrames and shapely geometries stand in for vector files.

They are saved as a temporary GeoJSON file, so that they take the same path as every other label.
geopandas is never imported: anything with a `__geo_interface__` will do.
"""

import inspect
import json
import os
import tempfile
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from functools import wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeAlias, TypeVar

from mmrsod.utils.errors import UserError
from mmrsod.utils.files import atomic_write, digest_of_bytes

# A GeoDataFrame, a GeoSeries, a shapely geometry, or a list of shapely geometries.
Geometries: TypeAlias = Any

# Values of "coordinates_in" for geometries without a CRS, which GeoJSON would put in WGS 84.
UNKNOWN_CRS = "an unknown CRS"
PIXELS_OR_MAP = "pixels, or else an unknown CRS"

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class TemporaryPath(str):
    """The path of saved geometries, which lasts only until the decorated function returns."""

    def copy_to(self, folder: Path) -> str:
        """Keep the file in a folder. It is named by its content, so it replaces no other labels."""
        content = Path(self).read_bytes()
        path = folder / f"{Path(self).stem}_{digest_of_bytes(content)[:12]}.geojson"
        with atomic_write(path) as file:
            file.write(content)
        return str(path)


def accepts_geometries(
    *names: str,
) -> Callable[[Callable[Arguments, Result]], Callable[Arguments, Result]]:
    """Decorate a function so that these arguments, which take vector files, also take `Geometries`.

    The function gets a `TemporaryPath` in their place, also within a list or a dict of datasets.
    """

    def decorate(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
        signature = inspect.signature(function)

        @wraps(function)
        def call(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
            bound = signature.bind(*args, **kwargs)
            with ExitStack() as stack:
                for name in bound.arguments.keys() & names:
                    bound.arguments[name] = _as_files(bound.arguments[name], name, stack)
                return function(*bound.args, **bound.kwargs)

        return call

    return decorate


def _as_files(value: Any, name: str, stack: ExitStack) -> Any:
    """Return an argument with files in place of its geometries. `gt` and `labels` may be lists."""
    if name == "gt" and isinstance(value, Mapping):
        return {key: _as_file(item, name, name, stack) for key, item in value.items()}
    is_list = isinstance(value, list | tuple) and not any(map(_is_shapely, value))
    if name in ("gt", "labels") and is_list:
        return [_as_file(item, name, f"{name}_{n}", stack) for n, item in enumerate(value, 1)]
    return _as_file(value, name, name, stack)


def _as_file(value: Any, name: str, stem: str, stack: ExitStack) -> Any:
    """Save geometries in a file that `stack` removes. A path or None is returned as it is."""
    if value is None or isinstance(value, str | os.PathLike):
        return value
    content = json.dumps(_to_geojson(value, name), default=str)
    folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="given_in_memory_"))
    path = Path(folder, f"{stem}.geojson")
    path.write_text(content)

    def rename_in_error(_type: object, error: BaseException | None, _traceback: object) -> None:
        if isinstance(error, UserError):
            error.args = (str(error).replace(str(path), f"`{name}`"),)

    stack.push(rename_in_error)
    return TemporaryPath(path)


def _to_geojson(value: Any, name: str) -> dict[str, Any]:
    """Return geometries as a GeoJSON document that keeps their coordinates, CRS and fields."""
    crs = getattr(value, "crs", None)
    if hasattr(value, "__geo_interface__"):
        document = dict(value.__geo_interface__)
    else:
        items = list(value) if isinstance(value, Iterable) else [value]
        if not all(map(_is_shapely, items)):
            raise UserError(
                f"{name} must be a path, a GeoDataFrame or shapely geometries, not this "
                f"{type(value).__name__}.",
                name,
            )
        features = [dict(type="Feature", geometry=item.__geo_interface__) for item in items]
        document = dict(type="FeatureCollection", features=features)
    if crs:
        import pyproj  # slow to import

        return document | dict(
            crs=dict(type="name", properties=dict(name=pyproj.CRS(crs).to_wkt()))
        )
    is_bare_area = name == "area" and not hasattr(value, "crs")
    return document | dict(coordinates_in=PIXELS_OR_MAP if is_bare_area else UNKNOWN_CRS)


def _is_shapely(value: object) -> bool:
    return isinstance(getattr(value, "geom_type", None), str)
