"""Quantises a graph with NNCF.

Only dense layers with weights become int8. They hold nearly all the arithmetic, and quantising the
rest too (depthwise kernels, gates, sums, attention) loses accuracy and is no faster.
"""

import logging
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mmrsod.inference.runtimes.extras import import_extra
from mmrsod.inference.runtimes.graph_file import INPUT

Images = Sequence[NDArray[np.float32]]  # each a batch of one


def quantise_openvino(model: Any, images: Images) -> Any:
    def is_dense(node: Any) -> bool:
        return (
            node.get_type_name() in ("Convolution", "MatMul")
            and node.input_value(1).get_node().get_type_name() == "Constant"
        )

    ends = "Parameter", "Constant", "Result"
    layers = [node for node in model.get_ordered_ops() if node.get_type_name() not in ends]
    return _quantise(model, images, [n.get_friendly_name() for n in layers if not is_dense(n)])


def quantise_onnx(model: Any, images: Images) -> Any:
    weights = {weight.name for weight in model.graph.initializer}

    def is_dense(node: Any) -> bool:
        is_grouped = any(setting.name == "group" and setting.i > 1 for setting in node.attribute)
        is_product = node.op_type in ("Conv", "MatMul", "Gemm")
        return is_product and node.input[1] in weights and not is_grouped

    return _quantise(model, images, [node.name for node in model.graph.node if not is_dense(node)])


def _quantise(model: Any, images: Images, left_in_float: list[str]) -> Any:
    # NNCF imports this, which warns on a machine without CUDA.
    logging.getLogger("torch.utils.cpp_extension").setLevel(logging.ERROR)
    nncf = import_extra("nncf")
    nncf.set_log_level(logging.ERROR)
    return nncf.quantize(
        model,
        nncf.Dataset(images, lambda image: {INPUT: image}),
        preset=nncf.QuantizationPreset.MIXED,
        subset_size=len(images),
        ignored_scope=nncf.IgnoredScope(names=left_in_float, validate=False),
    )
