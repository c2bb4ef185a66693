"""Opens labels in JSON, and turns their faults into messages."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mmrsod.utils.errors import UserError, first_line


def load_json(path: Path) -> dict[str, Any]:
    """Empty for a file of another kind."""
    if not path.exists():
        raise UserError(f"{path} does not exist. Check the path.")
    if path.suffix.lower() not in (".json", ".geojson"):
        return {}
    try:
        document = json.loads(path.read_bytes())
    except RecursionError as error:
        raise UserError(f"{path} is nested too deeply to be labels. Export it again.") from error
    except ValueError as error:
        message = f"{path} is not JSON ({first_line(error)}). Save it again, in UTF-8."
        raise UserError(message) from error
    if not (isinstance(document, dict) and document.keys() & {"images", "shapes", "type"}):
        raise UserError(f"{path} is not COCO, LabelMe or GeoJSON. Export the labels as one.")
    return document


@contextmanager
def reading_as(format_name: str, path: Path) -> Iterator[None]:
    """JSON of another structure fails wherever it first differs."""
    try:
        yield
    except (
        LookupError,
        TypeError,
        ValueError,
        AttributeError,
        OverflowError,
        RecursionError,
    ) as error:
        reason = f"{error} is missing" if isinstance(error, KeyError) else first_line(error)
        message = f"{path} is not valid {format_name} ({reason}). Export it again."
        raise UserError(message) from error
