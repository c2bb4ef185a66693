"""Runs the shipped model and its fine-tunes on ONNX Runtime, with no export step and no torch.

The package contains an ONNX graph of that architecture, written by `tools/record_shipped_graph.py`.
The graph holds no weights, only their names in the state dict, so it can run any model that has the
same layers.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mmrsod.backends.base import RuntimeOptions, model_identity
from mmrsod.backends.graph import GraphBackend, resize_bilinear
from mmrsod.backends.runtimes import CPU_PROVIDER, RunGraph, import_runtime, onnx_session_options
from mmrsod.formats.graph_metadata import INPUT, GraphMetadata
from mmrsod.formats.model_file import read_shapes, read_unchecked_spec
from mmrsod.formats.model_spec import ModelSpec
from mmrsod.zoo import SHIPPED_GRAPH, SHIPPED_MODEL

# By part of the model, the arguments that do not affect predictions.
_TRAINING_SETTINGS = dict(
    data_preprocessor=("size", "size_divisor", "pad_val", "seg_pad_val"),
    backbone=("frozen_levels", "drop_path_rate"),
    decode_head=("loss_decode", "dropout_ratio", "ignore_index"),
)


def has_shipped_layers(spec: ModelSpec) -> bool:
    """Return whether a model equals the shipped one, apart from its weights and input size."""
    shipped = read_unchecked_spec(SHIPPED_MODEL)
    if _without_training_settings(spec.model) != _without_training_settings(shipped.model):
        return False
    return GraphMetadata.from_transforms(spec.steps) is not None


def has_shipped_shapes(weights: Mapping[str, NDArray]) -> bool:
    """Return whether the weights have the names and shapes of the shipped model's."""
    return {name: weight.shape for name, weight in weights.items()} == read_shapes(SHIPPED_MODEL)


def _without_training_settings(model: dict[str, Any]) -> dict[str, Any]:
    parts = {name: part for name, part in model.items() if name != "train_cfg"}
    for name, ignored in _TRAINING_SETTINGS.items():
        if isinstance(parts.get(name), dict):
            parts[name] = {key: value for key, value in parts[name].items() if key not in ignored}
    return parts


class BuiltInBackend(GraphBackend):
    """Runs a model that passes `has_shipped_layers` and `has_shipped_shapes` on the CPU."""

    def __init__(
        self, name: str, spec: ModelSpec, weights: Mapping[str, NDArray], options: RuntimeOptions
    ) -> None:
        metadata = GraphMetadata.from_transforms(spec.steps)
        assert metadata is not None
        super().__init__(name, metadata._replace(defaults=spec.defaults), "cpu", options)
        import_runtime("onnxruntime")  # if it is missing, fail now rather than for each input
        self.identity = model_identity(spec, weights, options)
        self._weights = {
            key: np.ascontiguousarray(weight)
            for key, weight in weights.items()
            if not key.endswith("num_batches_tracked")
        }

    def start(self, cores: int, streams: int) -> RunGraph:
        """Start a session of the shipped graph with this model's weights and input size."""
        onnxruntime = import_runtime("onnxruntime")
        height, width = self.metadata.height, self.metadata.width
        options = onnx_session_options(cores, streams, height=height, width=width)
        values = [onnxruntime.OrtValue.ortvalue_from_numpy(x) for x in self._weights.values()]
        options.add_external_initializers(list(self._weights), values)
        session = onnxruntime.InferenceSession(SHIPPED_GRAPH.read_bytes(), options, [CPU_PROVIDER])

        def run_one(image: NDArray) -> NDArray:
            (logits,) = session.run(None, {INPUT: np.ascontiguousarray(image[None])})
            # The graph ends at the head's resolution: ONNX Runtime is slow to resize one channel.
            return resize_bilinear(logits[0, 0], height, width, align_corners=False)[None]

        return lambda batch: np.stack([run_one(image) for image in batch])
