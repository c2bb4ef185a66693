"""Runs the zoo's models and their fine-tunes on ONNX Runtime, with no export step and no torch.

The package contains an ONNX graph of each architecture, written by `tools/record_graph.py`. A graph
holds no weights, only their names in the state dict, so it can run any model that has the same
layers. The classifier's weights are inputs of the graph, since their shape varies. With `amp`,
OpenVINO runs the same graph in bfloat16.
"""

import json
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mmrsod.backends.base import RuntimeOptions, model_identity
from mmrsod.backends.devices import cpu_has_bfloat16
from mmrsod.backends.graph import GraphBackend, resize_bilinear
from mmrsod.backends.runtimes import (
    CPU_PROVIDER,
    RunGraph,
    import_runtime,
    missing_packages,
    onnx_session_options,
    openvino_core,
    start_openvino,
)
from mmrsod.formats.graph_metadata import INPUT, GraphMetadata
from mmrsod.formats.model_file import read_unchecked_spec
from mmrsod.formats.model_spec import ModelSpec
from mmrsod.formats.predict_defaults import head_channels
from mmrsod.zoo import SHIPPED, WEIGHTS_DIR

# The zoo's models that have a graph, and the input size that each requires, or None for any.
FIXED_SIZES: dict[str, tuple[int, int] | None] = {SHIPPED: None, "large": (448, 448)}

# By part of the model, the arguments that do not affect predictions.
_TRAINING_SETTINGS = dict(
    data_preprocessor=("size", "size_divisor", "pad_val", "seg_pad_val"),
    backbone=("frozen_levels", "drop_path_rate"),
    decode_head=("loss_decode", "dropout_ratio", "ignore_index", "threshold"),
)
CLASSIFIER = "decode_head.conv_seg.weight", "decode_head.conv_seg.bias"


def graph_path(name: str) -> Path:
    """Return the file with a zoo model's layers. A JSON file beside it lists their weights."""
    return WEIGHTS_DIR / f"{name}_layers.onnx"


def find_graph(spec: ModelSpec) -> Path | None:
    """Return the graph of the zoo model that has the same layers as this model, if any does."""
    metadata = GraphMetadata.from_transforms(spec.steps)
    for name, size in FIXED_SIZES.items():
        zoo_spec = read_unchecked_spec(WEIGHTS_DIR / f"{name}.safetensors")
        if metadata and _layer_settings(spec) == _layer_settings(zoo_spec):
            return graph_path(name) if size in (None, (metadata.height, metadata.width)) else None
    return None


def supports_amp() -> bool:
    """Return whether the graphs can run in bfloat16, which needs OpenVINO and CPU support."""
    return cpu_has_bfloat16() and not missing_packages("openvino")


def weights_fit(graph: Path, spec: ModelSpec, weights: Mapping[str, NDArray]) -> bool:
    """Return whether the weights have the graph's names and shapes, with the spec's classes."""
    expected = _read_weight_list(graph)["shapes"]
    expected |= {name: [_out_channels(spec), *expected[name][1:]] for name in CLASSIFIER}
    return {name: list(weight.shape) for name, weight in weights.items()} == expected


def _read_weight_list(graph: Path) -> dict[str, Any]:
    """Return the `shapes` of the state dict, and the names of the graph's `initializers`."""
    return json.loads(graph.with_suffix(".json").read_bytes())


def _out_channels(spec: ModelSpec) -> int:
    """Return the number of output channels if the model tells classes apart, and otherwise 1."""
    return len(spec.defaults.class_names(head_channels(spec.model))) + 1


def _layer_settings(spec: ModelSpec) -> dict[str, Any]:
    """Return the model's settings without those that the graph does not depend on."""
    parts = {name: part for name, part in spec.model.items() if name != "train_cfg"}
    head = parts.get("decode_head")
    if isinstance(head, dict) and _out_channels(spec) == head_channels(spec.model):
        parts["decode_head"] = head | dict(num_classes=None, out_channels=None)
    for name, ignored in _TRAINING_SETTINGS.items():
        if isinstance(parts.get(name), dict):
            parts[name] = {key: value for key, value in parts[name].items() if key not in ignored}
    return parts


class BuiltInBackend(GraphBackend):
    """Runs a model on the CPU, with the graph that `find_graph` returned for it."""

    def __init__(
        self,
        name: str,
        graph: Path,
        spec: ModelSpec,
        weights: Mapping[str, NDArray],
        options: RuntimeOptions,
    ) -> None:
        metadata = GraphMetadata.from_transforms(spec.steps)
        assert metadata is not None
        metadata = metadata._replace(defaults=spec.defaults, channels=_out_channels(spec))
        super().__init__(name, metadata, "cpu", options)
        import_runtime("onnxruntime")  # if it is missing, fail now rather than for each input
        self.identity = model_identity(spec, weights, options)
        self._graph = graph
        self._amp = options.amp
        initializers = _read_weight_list(graph)["initializers"]
        self._weights = {key: np.ascontiguousarray(weights[key]) for key in initializers}
        self._classifier = {key: np.ascontiguousarray(weights[key]) for key in CLASSIFIER}

    def start(self, cores: int, streams: int) -> RunGraph:
        """Start a session of the graph with this model's weights and input size."""
        start = self._start_openvino if self._amp else self._start_onnx_runtime
        run = start(cores, streams)
        size = self.metadata.height, self.metadata.width

        def run_one(image: NDArray) -> NDArray:
            (logits,) = run(np.ascontiguousarray(image[None]))
            # The graph ends at the head's resolution: ONNX Runtime is slow to resize one channel.
            return np.stack([resize_bilinear(each, *size, False) for each in logits])

        return lambda batch: np.stack([run_one(image) for image in batch])

    def _start_onnx_runtime(self, cores: int, streams: int) -> RunGraph:
        session = self._open_session(cores, streams)
        return lambda batch: session.run(None, {INPUT: batch, **self._classifier})[0]

    def _start_openvino(self, cores: int, streams: int) -> RunGraph:
        # ONNX Runtime inserts the weights and folds the constants. OpenVINO would take eight times
        # as long to start `large` if it had to fold them.
        with TemporaryFile() as file:  # it has no name, so a killed process leaves nothing behind
            self._open_session(cores, 1, save_as=f"/proc/self/fd/{file.fileno()}")
            model = openvino_core().read_model(file.read())
        return start_openvino(model, cores, streams, True, list(self._classifier.values()))

    def _open_session(self, cores: int, streams: int, save_as: str = "") -> Any:
        """Open an ONNX Runtime session, which also writes a complete ONNX file to `save_as`."""
        onnxruntime = import_runtime("onnxruntime")
        height, width = self.metadata.height, self.metadata.width
        sizes = dict(height=height, width=width, channels=self.metadata.channels)
        options = onnx_session_options(cores, streams, **sizes)
        values = [onnxruntime.OrtValue.ortvalue_from_numpy(x) for x in self._weights.values()]
        options.add_external_initializers(list(self._weights), values)
        if save_as:
            options.optimized_model_filepath = save_as
            # Higher levels add operators that only ONNX Runtime has.
            options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        return onnxruntime.InferenceSession(self._graph.read_bytes(), options, [CPU_PROVIDER])
