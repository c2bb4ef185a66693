"""Writes a graph, and keeps it only if it agrees with PyTorch."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mmrsod.backends.base import RuntimeOptions
from mmrsod.backends.eager import EagerBackend
from mmrsod.backends.exported import open_runtime
from mmrsod.backends.extras import import_runtime
from mmrsod.backends.graph import graph_input
from mmrsod.backends.openvino_runtime import openvino_core
from mmrsod.backends.pytorch import LoadedModel
from mmrsod.export.calibration import calibration_views
from mmrsod.export.int8 import quantise_onnx, quantise_openvino
from mmrsod.export.probes import BATCH, choose_probes
from mmrsod.export.tracing import describe, write_onnx
from mmrsod.formats.graph_metadata import KEY, GraphMetadata
from mmrsod.utils.errors import UserError
from mmrsod.utils.outputs import creating

_ON_CPU = RuntimeOptions(device="cpu")
_MOST_FLOAT_ERROR, _MOST_INT8_ERROR = 1e-3, 0.15
_LEAST_AREA = 0.002  # of an image, for a folder of empty ones
_INT8_CHECKS = 12


def export_graph(
    load: Callable[[], LoadedModel],
    out: Path,
    calibration: Sequence[Path] = (),
    bands: Sequence[int] | None = None,
) -> str:
    """With `calibration` images the graph is int8. Return what the checks found."""
    backend = EagerBackend(load(), _ON_CPU)
    notes = describe(backend)
    images = [graph_input([rgb], notes) for rgb in calibration_views(backend, calibration, bands)]
    probes, spread = choose_probes(backend)
    drawn = graph_input(probes, notes)
    expected = _reference(backend, drawn)
    if images:
        own = np.concatenate(images[:: -(-len(images) // _INT8_CHECKS)])
        expected_own = _reference(backend, own)

    files = [out.with_suffix(".bin"), out] if out.suffix == ".xml" else [out]
    with creating(*files) as drafts:
        scratch = drafts.folder
        write_onnx(backend.segmentor, notes, traced := scratch / "traced.onnx")
        del backend
        made = traced if out.suffix == ".onnx" else convert(traced, scratch / "float.xml", notes)
        error = max(abs(_run(made, drawn[:n]) - expected[:n]).max() for n in (1, BATCH))
        _check(error, _MOST_FLOAT_ERROR, "The graph differs from PyTorch by up to")
        found = f"In float32 it is within {error:.1e} of PyTorch, at batch 1 and {BATCH}{spread}."
        if images:
            made = convert(traced, scratch / f"int8{out.suffix}", notes, images)
            # Against the objects' area: they are so small that a blank map has a low mean error.
            area = max(expected_own.mean(), _LEAST_AREA)
            error = abs(_run(made, own) - expected_own).mean() / area
            _check(error, _MOST_INT8_ERROR, "In int8, the share of the objects' area that moves is")
            found += f" In int8, {error:.1%} of the objects' area moves, on {len(own)} images."
        for file in files:  # running the graph has read them back
            made.with_suffix(file.suffix).replace(drafts.path(file.name))
    return found


def convert(traced: Path, out: Path, notes: GraphMetadata, images: Sequence[NDArray] = ()) -> Path:
    """From ONNX in float32 to OpenVINO, or with calibration `images` to int8 in either format."""
    if out.suffix == ".onnx":
        onnx = import_runtime("onnx")
        model = quantise_onnx(onnx.load(traced), images)
        onnx.helper.set_model_props(model, {KEY: notes.to_json()})
        onnx.save(model, out)
        return out
    openvino = import_runtime("openvino")
    model = openvino_core().read_model(traced)
    if images:
        model = quantise_openvino(model, images)
        # With the batch left open, OpenVINO spends twice as long moving data as on the layers.
        model.reshape([1, 3, notes.height, notes.width])
    model.set_rt_info(notes.to_json(), KEY)
    openvino.save_model(model, out, compress_to_fp16=False)
    return out


def _reference(backend: EagerBackend, batch: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.stack([backend([image.transpose(1, 2, 0).astype(np.uint8)]) for image in batch])


def _run(path: Path, batch: NDArray[np.float32]) -> NDArray[np.float32]:
    run = open_runtime(path, _ON_CPU).start_as_stored()
    return np.concatenate([run(batch[i : i + BATCH]) for i in range(0, len(batch), BATCH)])


def _check(error: float, limit: float, finding: str) -> None:
    if not error <= limit:
        raise UserError(f"{finding} {error:.2g}, past the limit of {limit}. Nothing was written.")
