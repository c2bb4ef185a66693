"""Quantises a graph to int8 with NNCF, and reads the images that calibrate it.

Only dense convolutions and linear layers become int8, since they do nearly all the arithmetic.
Quantising the rest too (depthwise kernels, gates, sums, attention) loses accuracy and is no faster.
"""

import logging
import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mmrsod.backends.base import Backend
from mmrsod.backends.runtimes import import_runtime
from mmrsod.formats.graph_metadata import INPUT
from mmrsod.imaging.images import ImageReader, open_image
from mmrsod.predict.options import Tiling
from mmrsod.predict.tiling import pad_symmetric, plan_tiles, tile_offsets, tile_window
from mmrsod.utils.errors import UserError

Samples = Sequence[NDArray[np.float32]]  # graph inputs, each 1 x 3 x H x W

_CALIBRATION_TILES = 100  # from all images together
_MAX_FOLDED_VALUES = 2**24  # the largest tensor that constant folding may compute


def read_calibration_images(
    backend: Backend, paths: Sequence[Path], bands: Sequence[int] | None
) -> Iterator[NDArray[np.uint8]]:
    """Yield RGB images like those that `predict` would give the model.

    These are random tiles if the model stores a tile size or resolution, or else whole images.
    """
    tiling = Tiling(bands=bands)
    is_tiled = backend.defaults.tile or backend.defaults.resolution
    count = 0
    for path in paths:
        with open_image(path, tiling.bands_with(backend.defaults)) as image:
            plan = plan_tiles(backend, image, tiling) if is_tiled else None
            if plan and plan.is_models_own and plan.tile:
                tiles_per_image = max(_CALIBRATION_TILES // len(paths), 1)
                images = _sample_tiles(image, plan.tile, tiles_per_image)
            else:
                images = [image.read().rgb]
        count += len(images)
        yield from images
    if paths and not count:
        raise UserError(f"The images in {paths[0].parent} hold no data to calibrate on.", "int8")


def _sample_tiles(
    image: ImageReader, shape: tuple[int, int], count: int
) -> list[NDArray[np.uint8]]:
    """Return up to `count` random tiles that are not entirely nodata."""
    rows, columns = (tile_offsets(*sides, 0) for sides in zip(image.shape, shape, strict=True))
    tiles = []
    for index in np.random.default_rng(0).permutation(len(rows) * len(columns)).tolist():
        row, column = rows[index // len(columns)], columns[index % len(columns)]
        rgb, valid = image.read(tile_window(row, column))
        if valid.any():
            tiles.append(pad_symmetric(rgb, shape))
        if len(tiles) == count:
            break
    return tiles


def quantize_onnx(model: Any, samples: Samples, out_channels: int = 1) -> Any:
    """Return an `onnx.ModelProto` with its dense layers in int8."""
    # The exporter leaves a wide DAD's sum of kernels unfolded, and NNCF fails on a computed weight.
    model = import_runtime("onnxscript.optimizer").optimize(
        model, input_size_limit=_MAX_FOLDED_VALUES, output_size_limit=_MAX_FOLDED_VALUES
    )
    weight_shapes = {weight.name: weight.dims for weight in model.graph.initializer}

    def is_dense(node: Any) -> bool:
        if node.op_type not in ("Conv", "MatMul", "Gemm") or node.input[1] not in weight_shapes:
            return False
        is_grouped = any(setting.name == "group" and setting.i > 1 for setting in node.attribute)
        return not is_grouped and _is_wide(weight_shapes[node.input[1]], out_channels)

    keep_float = [node.name for node in model.graph.node if not is_dense(node)]
    return _quantize(model, samples, keep_float)


def quantize_openvino(model: Any, samples: Samples, out_channels: int = 1) -> Any:
    """Return an `openvino.Model` with its dense layers in int8."""
    passes = import_runtime("openvino.passes")
    manager = passes.Manager()
    manager.register_pass(passes.ConstantFolding())  # for example DAD's sum of kernels
    manager.run_passes(model)
    replace_linear_with_conv(model)
    one = import_runtime("openvino").Dimension(1)

    def is_dense(node: Any) -> bool:
        if node.get_type_name() != "Convolution":
            return node.get_type_name() == "MatMul" and _has_weights(node)
        output_size = list(node.get_output_partial_shape(0))[2:]
        is_gate = all(side.same_scheme(one) for side in output_size)  # as in channel attention
        if is_gate or not _has_weights(node):
            return False
        return _is_wide(node.input_value(1).get_shape(), out_channels)

    keep_float = [
        node.get_friendly_name()
        for node in model.get_ordered_ops()
        if node.get_type_name() not in ("Parameter", "Constant", "Result") and not is_dense(node)
    ]
    return _quantize(model, samples, keep_float)


def replace_linear_with_conv(model: Any) -> None:
    """Rewrite an OpenVINO model's linear layers as 1 x 1 convolutions, in place.

    On a CPU with only AVX2, int8 speeds up OpenVINO's convolutions but not its matrix products.
    """
    ops = import_runtime("openvino").opset13
    for node in model.get_ordered_ops():
        if node.get_type_name() != "MatMul" or not _has_weights(node):
            continue
        weight = node.input_value(1).get_node().get_data()  # in_features x out_features
        if weight.ndim != 2 or node.get_transpose_a() or node.get_transpose_b():
            continue
        dimensions = list(node.get_output_partial_shape(0))[1:]  # without the batch
        if len(dimensions) < 2 or not all(dimension.is_static for dimension in dimensions):
            continue
        output_shape = [dimension.get_length() for dimension in dimensions]
        tokens = math.prod(output_shape[:-1])

        # The batch and the tokens become the rows and columns of one image.
        image = ops.reshape(node.input_value(0), [1, -1, tokens, len(weight)], False)
        kernel = ops.constant(np.ascontiguousarray(weight.T)[:, :, None, None])
        image = ops.transpose(image, [0, 3, 1, 2])  # free, as OpenVINO computes channels-last
        result = ops.convolution(image, kernel, [1, 1], [0, 0], [0, 0], [1, 1])
        result = ops.reshape(ops.transpose(result, [0, 2, 3, 1]), [-1, *output_shape], False)
        node.output(0).replace(result.output(0))
    model.validate_nodes_and_infer_types()


def _is_wide(weight_shape: Any, out_channels: int) -> bool:
    """Return whether a layer has more than three input and output channels, and is no classifier.

    The layers that read the image and write the map are cheap, and lose most in int8.
    """
    shape = list(weight_shape)
    is_classifier = shape[0] == out_channels and shape[2:] == [1, 1]
    return bool(min(shape[:2]) > 3 and not is_classifier)


def _has_weights(node: Any) -> bool:
    return bool(node.input_value(1).get_node().get_type_name() == "Constant")


def _quantize(model: Any, samples: Samples, keep_float: list[str]) -> Any:
    """Quantise all nodes but those named in `keep_float`."""
    # NNCF imports this module, which warns on a machine without CUDA.
    logging.getLogger("torch.utils.cpp_extension").setLevel(logging.ERROR)
    nncf = import_runtime("nncf")
    nncf.set_log_level(logging.ERROR)
    return nncf.quantize(
        model,
        nncf.Dataset(samples, lambda sample: {INPUT: sample}),
        preset=nncf.QuantizationPreset.MIXED,
        # Weights of 7 bits, since sums of 8-bit products saturate on a CPU without VNNI.
        advanced_parameters=nncf.AdvancedQuantizationParameters(
            overflow_fix=nncf.OverflowFix.ENABLE
        ),
        subset_size=len(samples),
        ignored_scope=nncf.IgnoredScope(names=keep_float, validate=False),
    )
