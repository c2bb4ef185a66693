"""Quantises a graph with NNCF.

Only dense layers with weights become int8. They hold nearly all the arithmetic, and quantising the
rest too (depthwise kernels, gates, sums, attention) loses accuracy and is no faster.
"""

import logging
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mmrsod.backends.extras import import_runtime
from mmrsod.formats.graph_metadata import INPUT

Images = Sequence[NDArray[np.float32]]  # each a batch of one
_MOST_FOLDED = 2**24  # values in one tensor


def quantise_openvino(model: Any, images: Images) -> Any:
    def is_dense(node: Any) -> bool:
        if node.get_type_name() != "Convolution":
            return node.get_type_name() == "MatMul" and _has_weights(node)
        is_gate = all(side.same_scheme(one) for side in list(node.get_output_partial_shape(0))[2:])
        return _has_weights(node) and not is_gate and _is_wide(node.input_value(1).get_shape())

    one = import_runtime("openvino").Dimension(1)
    passes = import_runtime("openvino.passes")
    manager = passes.Manager()
    manager.register_pass(passes.ConstantFolding())  # such as DAD's sum of kernels
    manager.run_passes(model)
    linear_as_convolution(model)
    ends = "Parameter", "Constant", "Result"
    layers = [node for node in model.get_ordered_ops() if node.get_type_name() not in ends]
    return _quantise(model, images, [n.get_friendly_name() for n in layers if not is_dense(n)])


def _is_wide(weight_shape: Any) -> bool:
    """Not the layer that reads the image or writes the map: they cost little, and err most."""
    return bool(min(list(weight_shape)[:2]) > 3)


def _has_weights(node: Any) -> bool:
    return bool(node.input_value(1).get_node().get_type_name() == "Constant")


def linear_as_convolution(model: Any) -> None:
    """With only AVX2, OpenVINO's int8 matrix product is no faster than float32; its 1 x 1 is."""
    ops = import_runtime("openvino").opset13
    for node in model.get_ordered_ops():
        if node.get_type_name() != "MatMul" or not _has_weights(node):
            continue
        weight = node.input_value(1).get_node().get_data()
        inner = list(node.get_output_partial_shape(0))[1:]
        is_plain = weight.ndim == 2 and not (node.get_transpose_a() or node.get_transpose_b())
        if not (is_plain and len(inner) > 1 and all(side.is_static for side in inner)):
            continue
        sides = [side.get_length() for side in inner]
        rows = ops.reshape(node.input_value(0), [1, -1, math.prod(sides[:-1]), len(weight)], False)
        kernel = ops.constant(np.ascontiguousarray(weight.T)[:, :, None, None])
        image = ops.transpose(rows, [0, 3, 1, 2])  # free, as its kernels are channels-last
        result = ops.convolution(image, kernel, [1, 1], [0, 0], [0, 0], [1, 1])
        result = ops.reshape(ops.transpose(result, [0, 2, 3, 1]), [-1, *sides], False)
        node.output(0).replace(result.output(0))
    model.validate_nodes_and_infer_types()


def quantise_onnx(model: Any, images: Images) -> Any:
    # The exporter leaves a wide DAD's sum of kernels unfolded, and NNCF fails on a computed weight.
    limits = dict(input_size_limit=_MOST_FOLDED, output_size_limit=_MOST_FOLDED)
    model = import_runtime("onnxscript.optimizer").optimize(model, **limits)
    shapes = {weight.name: weight.dims for weight in model.graph.initializer}

    def is_dense(node: Any) -> bool:
        is_grouped = any(setting.name == "group" and setting.i > 1 for setting in node.attribute)
        is_product = node.op_type in ("Conv", "MatMul", "Gemm")
        return is_product and not is_grouped and _is_wide(shapes.get(node.input[1], [0]))

    return _quantise(model, images, [node.name for node in model.graph.node if not is_dense(node)])


def _quantise(model: Any, images: Images, left_in_float: list[str]) -> Any:
    # NNCF imports this, which warns on a machine without CUDA.
    logging.getLogger("torch.utils.cpp_extension").setLevel(logging.ERROR)
    nncf = import_runtime("nncf")
    nncf.set_log_level(logging.ERROR)
    return nncf.quantize(
        model,
        nncf.Dataset(images, lambda image: {INPUT: image}),
        preset=nncf.QuantizationPreset.MIXED,
        # Weights of 7 bits, since sums of 8-bit products saturate on a CPU without VNNI.
        advanced_parameters=nncf.AdvancedQuantizationParameters(
            overflow_fix=nncf.OverflowFix.ENABLE
        ),
        subset_size=len(images),
        ignored_scope=nncf.IgnoredScope(names=left_in_float, validate=False),
    )
