"""Runs the shipped model and its fine-tunes on ONNX Runtime, with no export step and no torch.

The package holds a graph of that architecture, which `tools/record_shipped_graph.py` records. It
has no weights, only their names in the state dict, so it serves any model of the same layers.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mmrsod.backends.base import RuntimeOptions, identity_of
from mmrsod.backends.extras import import_runtime
from mmrsod.backends.graph import GraphBackend, Run, resize_bilinearly
from mmrsod.backends.onnx_runtime import CPU, session_options
from mmrsod.formats.graph_metadata import INPUT, GraphMetadata
from mmrsod.formats.model_file import read_shapes, read_unchecked_spec
from mmrsod.formats.model_spec import ModelSpec
from mmrsod.utils.shipped import SHIPPED_GRAPH, SHIPPED_MODEL

# Only training reads these.
_IGNORED = dict(
    data_preprocessor=("size", "size_divisor", "pad_val", "seg_pad_val"),
    backbone=("frozen_levels", "drop_path_rate"),
    decode_head=("loss_decode", "dropout_ratio", "ignore_index"),
)


def has_shipped_layers(spec: ModelSpec) -> bool:
    """Whether it predicts as the shipped model does, but for its weights and its input size."""
    shipped = read_unchecked_spec(SHIPPED_MODEL)
    is_same = _as_in_predicting(spec.model) == _as_in_predicting(shipped.model)
    return is_same and GraphMetadata.of_steps(spec.steps) is not None


def has_shipped_shapes(weights: Mapping[str, NDArray]) -> bool:
    return {name: weight.shape for name, weight in weights.items()} == read_shapes(SHIPPED_MODEL)


def _as_in_predicting(model: dict[str, Any]) -> dict[str, Any]:
    parts = {name: part for name, part in model.items() if name != "train_cfg"}
    for name, ignored in _IGNORED.items():
        if isinstance(parts.get(name), dict):
            parts[name] = {key: value for key, value in parts[name].items() if key not in ignored}
    return parts


class BuiltInBackend(GraphBackend):
    """For a `spec` that `has_shipped_layers`, with `weights` that have the shipped shapes."""

    def __init__(
        self, name: str, spec: ModelSpec, weights: Mapping[str, NDArray], options: RuntimeOptions
    ) -> None:
        notes: Any = GraphMetadata.of_steps(spec.steps)
        super().__init__(name, notes._replace(defaults=spec.defaults), "cpu", options)
        import_runtime("onnxruntime")  # so that its absence stops the run, and not each input
        self.identity = identity_of(spec, weights, options)
        self._weights = {
            name: np.ascontiguousarray(weight)
            for name, weight in weights.items()
            if not name.endswith("num_batches_tracked")
        }

    def start(self, cores: int, streams: int) -> Run:
        library, height, width = import_runtime("onnxruntime"), self.notes.height, self.notes.width
        options = session_options(cores, streams, height=height, width=width)
        values = [library.OrtValue.ortvalue_from_numpy(each) for each in self._weights.values()]
        options.add_external_initializers(list(self._weights), values)
        session = library.InferenceSession(SHIPPED_GRAPH.read_bytes(), options, [CPU])

        def logits_of(image: NDArray) -> NDArray:
            # The graph ends at the head's own size: the runtime is slow to resize one channel.
            (logits,) = session.run(None, {INPUT: np.ascontiguousarray(image[None])})
            return resize_bilinearly(logits[0, 0], height, width, align_corners=False)[None]

        return lambda batch: np.stack([logits_of(image) for image in batch])
