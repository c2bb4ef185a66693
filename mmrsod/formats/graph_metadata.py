"""The metadata of an exported ONNX or OpenVINO graph: how to prepare its input, and its cost."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from mmrsod.formats import predict_defaults
from mmrsod.formats.predict_defaults import PredictDefaults
from mmrsod.formats.versions import check_format_version, versioned_defaults
from mmrsod.utils.errors import UserError, first_line

GRAPH_SUFFIXES = (".onnx", ".xml")
KEY = "mmrsod"  # of the JSON among the graph's properties
INPUT, OUTPUT = "image", "saliency"  # the names of the graph's tensors
BACKENDS = ("pillow", "cv2")
INTERPOLATIONS = ("nearest", "bilinear", "bicubic", "area", "lanczos", "box", "hamming")
_INTERPOLATIONS_OF_BOTH_BACKENDS = ("nearest", "bilinear", "bicubic", "lanczos")
_MAX_SIDE = 8192


class GraphMetadata(NamedTuple):
    """What a graph records beside its layers.

    Attributes:
        height, width: The size of the graph's input.
        backend, interpolation: The library and the method that resize an image to that size.
        align_corners: How the output is resized to the image's size.
        costs: The parameters and GMAC of each module.
        defaults: The model's `predict_cfg`.
        channels: The number of output channels: 1, or one for the background and each class.
    """

    height: int
    width: int
    backend: str
    interpolation: str
    align_corners: bool
    costs: dict[str, tuple[int, float]]
    defaults: PredictDefaults = PredictDefaults()
    channels: int = 1

    @classmethod
    def from_transforms(cls, transforms: Sequence[dict[str, Any]]) -> "GraphMetadata | None":
        """Return the metadata for a test pipeline of one fixed-size resize, or else None."""
        if len(transforms) != 1:
            return None
        arguments = dict(transforms[0])
        kind = arguments.pop("type", None)
        scale = arguments.pop("scale", None)
        keep_ratio = arguments.pop("keep_ratio", False)
        backend = arguments.pop("backend", "cv2")
        interpolation = arguments.pop("interpolation", "bilinear")
        if kind not in ("Resize", "SoftResize") or keep_ratio or arguments:
            return None
        if backend not in BACKENDS or interpolation not in _INTERPOLATIONS_OF_BOTH_BACKENDS:
            return None
        sides = scale if isinstance(scale, tuple | list) else (scale, scale)
        if len(sides) != 2 or not all(map(_is_side, sides)):
            return None
        width, height = map(int, sides)
        return cls(height, width, backend, interpolation, align_corners=False, costs={})

    def to_json(self) -> str:
        """Return the text that a graph stores under `KEY`."""
        fields = self._asdict()
        if self.channels == 1:  # as before format 5
            del fields["channels"]
        return json.dumps(versioned_defaults(fields.pop("defaults"), self.channels) | fields)

    @classmethod
    def from_json(cls, text: str | None, path: Path) -> "GraphMetadata":
        """Parse and validate a graph's stored JSON. `text` is None if the graph has none."""
        if text is None:
            raise UserError(
                f"{path} does not say how to prepare its images. Make one with mmrsod export."
            )
        try:
            fields = json.loads(text)
            check_format_version("graph", fields.pop("format"), path)
            defaults = PredictDefaults.from_dict(fields.pop(predict_defaults.KEY, None), path)
            metadata = cls(**fields, defaults=defaults)
            if not (_is_side(metadata.height) and _is_side(metadata.width)):
                raise ValueError(f"its input is not 1 to {_MAX_SIDE} pixels a side")
            if metadata.backend not in BACKENDS or metadata.interpolation not in INTERPOLATIONS:
                raise ValueError("its way of resizing is unknown")
            if metadata.channels != 1 and not defaults.class_names(metadata.channels):
                raise ValueError("its classes do not match its output channels")
            costs = {name: (int(cost[0]), float(cost[1])) for name, cost in metadata.costs.items()}
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise unreadable_graph_error(path, error) from error
        return metadata._replace(costs=costs)


def is_graph(model: str | Path) -> bool:
    """Return whether `model` is the path of an exported ONNX or OpenVINO graph."""
    return Path(model).suffix.lower() in GRAPH_SUFFIXES


def unreadable_graph_error(path: Path, error: Exception) -> UserError:
    """Return the error to raise when a runtime or the metadata parser rejects a graph."""
    return UserError(
        f"{path} is cut short, damaged or not an exported model ({first_line(error)}). Copy or "
        "export it again."
    )


def _is_side(value: Any) -> bool:
    return isinstance(value, int) and not isinstance(value, bool) and 0 < value <= _MAX_SIDE
