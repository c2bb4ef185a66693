"""What an exported graph records about itself, beside its layers."""

import json
from pathlib import Path
from typing import NamedTuple

from mmrsod.utils.errors import UserError, first_line

FORMAT_VERSION = 1
KEY = "mmrsod"
INPUT, OUTPUT = "image", "saliency"
BACKENDS = ("pillow", "cv2")
INTERPOLATIONS = ("nearest", "bilinear", "bicubic", "area", "lanczos", "box", "hamming")
_MAX_SIDE = 8192


class GraphMetadata(NamedTuple):
    height: int
    width: int
    backend: str  # the library that resizes an image to that size
    interpolation: str
    align_corners: bool  # in resizing the result to the image's size
    costs: dict[str, tuple[int, float]]  # parameters and GMAC, by module

    def to_json(self) -> str:
        return json.dumps(dict(format=FORMAT_VERSION, **self._asdict()))

    @classmethod
    def from_json(cls, text: str | None, path: Path) -> "GraphMetadata":
        if text is None:
            raise UserError(
                f"{path} does not say how to prepare its images. Make one with mmrsod export."
            )
        try:
            fields = json.loads(text)
            if (version := fields.pop("format")) != FORMAT_VERSION:
                raise UserError(
                    f"{path} has graph format {version!r:.20}, but this release reads "
                    f"{FORMAT_VERSION}. Upgrade mmrsod."
                )
            notes = cls(**fields)
            if not all(type(side) is int and 0 < side <= _MAX_SIDE for side in notes[:2]):
                raise ValueError(f"its input is not 1 to {_MAX_SIDE} pixels a side")
            if notes.backend not in BACKENDS or notes.interpolation not in INTERPOLATIONS:
                raise ValueError("its way of resizing is unknown")
            costs = {name: (int(cost[0]), float(cost[1])) for name, cost in notes.costs.items()}
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise unreadable(path, error) from error
        return notes._replace(costs=costs)


def unreadable(path: Path, error: Exception) -> UserError:
    return UserError(
        f"{path} is cut short, damaged or not an exported model ({first_line(error)}). Copy or "
        "export it again."
    )
