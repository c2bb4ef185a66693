"""Records the layers of a zoo model, without their weights, for `backends/built_in.py`.

    python tools/record_graph.py NAME

Run it whenever that model's architecture changes. New weights alone do not need it.
"""

import argparse
import json
from typing import Any

import torch
from torch import Tensor, nn

from mmrsod.apis.loading import load_model
from mmrsod.backends.built_in import CLASSIFIER, FIXED_SIZES, graph_path
from mmrsod.backends.runtimes import import_runtime
from mmrsod.formats.graph_metadata import INPUT

onnx, optimizer = import_runtime("onnx"), import_runtime("onnxscript.optimizer")
PREFIX = "segmentor."


class HeadLogits(nn.Module):
    """Maps RGB values from 0 to 255 to logits at the head's resolution."""

    def __init__(self, segmentor: Any) -> None:
        super().__init__()
        self.segmentor = segmentor

    def forward(self, rgb: Tensor) -> Tensor:
        preprocessor = self.segmentor.data_preprocessor
        return self.segmentor((rgb - preprocessor.mean) / preprocessor.std, mode="tensor")


def trace(segmentor: nn.Module, size: tuple[int, int] | None) -> Any:
    """Return the segmentor as an ONNX model of batch size 1, for this input size or for any."""
    program: Any = torch.onnx.export(
        HeadLogits(segmentor).eval(),
        (torch.zeros(1, 3, *size or (352, 320)),),
        input_names=[INPUT],
        output_names=["logits"],
        dynamic_shapes=None if size else ({2: "height", 3: "width"},),
        opset_version=20,  # the first with GELU as one operator
        dynamo=True,
        optimize=False,  # which would fold these weights into new ones
        verbose=False,
    )
    return program.model_proto


def remove_weights(model: Any, names: set[str]) -> Any:
    """Simplify the graph with the weights as its inputs, then declare them as external data."""
    graph = model.graph
    weights = [each for each in graph.initializer if each.name.removeprefix(PREFIX) in names]
    for weight in weights:
        graph.initializer.remove(weight)
        graph.input.append(
            onnx.helper.make_tensor_value_info(weight.name, weight.data_type, weight.dims)
        )
    model = optimizer.optimize(model)
    graph = model.graph
    del graph.input[1:]
    for weight in weights:
        empty = graph.initializer.add(
            name=weight.name,
            data_type=weight.data_type,
            dims=weight.dims,
            data_location=onnx.TensorProto.EXTERNAL,
        )
        empty.external_data.add(key="location", value="model.safetensors")  # never read
    return model


def use_global_pooling(graph: Any) -> None:
    """Replace spatial means by pooling, for which ONNX Runtime keeps its fast memory layout."""
    constants = {each.name: each for each in graph.initializer}
    for node in (node for node in graph.node if node.op_type == "ReduceMean"):
        axes = {axis % 4 for axis in onnx.numpy_helper.to_array(constants[node.input[1]])}
        if axes == {2, 3} and onnx.helper.get_node_attr_value(node, "keepdims"):
            node.op_type = "GlobalAveragePool"
            del node.input[1:], node.attribute[:]


def make_classifier_an_input(graph: Any) -> None:
    """Let the last layer take its weights as inputs, with any number of output channels."""
    for weight in [each for each in graph.initializer if each.name in CLASSIFIER]:
        graph.initializer.remove(weight)
        shape = ["channels", *weight.dims[1:]]
        graph.input.append(onnx.helper.make_tensor_value_info(weight.name, weight.data_type, shape))
    graph.output[0].type.tensor_type.shape.dim[1].dim_param = "channels"


def clean_up(graph: Any) -> None:
    """Name the weights as the state dict does, and drop unused ones and all stack traces."""
    used = {name for node in graph.node for name in node.input}
    for unused in [each for each in graph.initializer if each.name not in used]:
        graph.initializer.remove(unused)
    for weight in graph.initializer:
        weight.name = weight.name.removeprefix(PREFIX)
    for node in graph.node:
        node.input[:] = [name.removeprefix(PREFIX) for name in node.input]
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.initializer):
        del part.metadata_props[:]
    del graph.value_info[:]


def main() -> None:
    """Write the graph, and the list of its weights, into the package."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=FIXED_SIZES)
    name = parser.parse_args().name
    segmentor = load_model(name, None).segmentor
    weights = segmentor.state_dict()
    model = remove_weights(trace(segmentor, FIXED_SIZES[name]), set(weights))
    use_global_pooling(model.graph)
    clean_up(model.graph)
    make_classifier_an_input(model.graph)
    path = graph_path(name)
    path.write_bytes(model.SerializeToString())
    listing = dict(
        shapes={key: weight.shape for key, weight in weights.items()},
        initializers=[each.name for each in model.graph.initializer if each.name in weights],
    )
    path.with_suffix(".json").write_text(json.dumps(listing) + "\n")
    print(f"Wrote {path}, {model.ByteSize():,} bytes.")


if __name__ == "__main__":
    main()
