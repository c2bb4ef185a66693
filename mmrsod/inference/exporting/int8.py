"""Quantises a graph with NNCF."""

import logging
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mmrsod.inference.runtimes.extras import import_extra
from mmrsod.inference.runtimes.graph_file import INPUT


def quantise(model: Any, images: Sequence[NDArray[np.float32]]) -> Any:
    """`model` is ONNX's or OpenVINO's; each of `images` is a batch of one."""
    nncf = import_extra("nncf")
    nncf.set_log_level(logging.ERROR)
    return nncf.quantize(
        model,
        nncf.Dataset(images, lambda image: {INPUT: image}),
        preset=nncf.QuantizationPreset.MIXED,
        subset_size=len(images),
    )
