"""What an exported graph records about itself, beside its layers."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from mmrsod.formats import predict_defaults
from mmrsod.formats.predict_defaults import PredictDefaults, stored_with
from mmrsod.utils.errors import UserError, first_line

FORMAT_VERSIONS = 1, 2, 3, 4
KEY = "mmrsod"
INPUT, OUTPUT = "image", "saliency"
BACKENDS = ("pillow", "cv2")
INTERPOLATIONS = ("nearest", "bilinear", "bicubic", "area", "lanczos", "box", "hamming")
_IN_BOTH_BACKENDS = ("nearest", "bilinear", "bicubic", "lanczos")
_MAX_SIDE = 8192
GRAPH_SUFFIXES = (".onnx", ".xml")


def is_graph(model: str | Path) -> bool:
    """Return whether `model` is the path of an exported ONNX or OpenVINO graph."""
    return Path(model).suffix.lower() in GRAPH_SUFFIXES


class GraphMetadata(NamedTuple):
    height: int
    width: int
    backend: str  # the library that resizes an image to that size
    interpolation: str
    align_corners: bool  # in resizing the result to the image's size
    costs: dict[str, tuple[int, float]]  # parameters and GMAC, by module
    defaults: PredictDefaults = PredictDefaults()

    @classmethod
    def of_steps(cls, steps: Sequence[dict[str, Any]]) -> "GraphMetadata | None":
        """For a test pipeline that only resizes to one size, and None for any other."""
        if len(steps) != 1:
            return None
        step: dict[str, Any] = dict(keep_ratio=False, backend="cv2", interpolation="bilinear")
        step |= steps[0]
        kind, scale = step.pop("type", None), step.pop("scale", None)
        sides = scale[::-1] if isinstance(scale, tuple | list) else (scale, scale)
        if kind not in ("Resize", "SoftResize") or step.pop("keep_ratio") or len(sides) != 2:
            return None
        backend, interpolation = step.pop("backend"), step.pop("interpolation")
        is_known = backend in BACKENDS and interpolation in _IN_BOTH_BACKENDS and not step
        if not (is_known and _are_sides(sides)):
            return None
        return cls(sides[0], sides[1], backend, interpolation, align_corners=False, costs={})

    def to_json(self) -> str:
        fields = self._asdict()
        return json.dumps(stored_with(fields.pop("defaults")) | fields)

    @classmethod
    def from_json(cls, text: str | None, path: Path) -> "GraphMetadata":
        if text is None:
            raise UserError(
                f"{path} does not say how to prepare its images. Make one with mmrsod export."
            )
        try:
            fields = json.loads(text)
            if (version := fields.pop("format")) not in FORMAT_VERSIONS:
                raise UserError(
                    f"{path} has graph format {version!r:.20}, but this release reads "
                    f"up to {FORMAT_VERSIONS[-1]}. Upgrade mmrsod."
                )
            defaults = PredictDefaults.from_dict(fields.pop(predict_defaults.KEY, None), path)
            notes = cls(**fields, defaults=defaults)
            if not _are_sides(notes[:2]):
                raise ValueError(f"its input is not 1 to {_MAX_SIDE} pixels a side")
            if notes.backend not in BACKENDS or notes.interpolation not in INTERPOLATIONS:
                raise ValueError("its way of resizing is unknown")
            costs = {name: (int(cost[0]), float(cost[1])) for name, cost in notes.costs.items()}
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise unreadable(path, error) from error
        return notes._replace(costs=costs)


def _are_sides(sides: Sequence[Any]) -> bool:
    return all(
        isinstance(side, int) and not isinstance(side, bool) and 0 < side <= _MAX_SIDE
        for side in sides
    )


def unreadable(path: Path, error: Exception) -> UserError:
    return UserError(
        f"{path} is cut short, damaged or not an exported model ({first_line(error)}). Copy or "
        "export it again."
    )
