"""Exports a model as a graph, and keeps the file only if its results agree with PyTorch's."""

import math
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mmrsod.backends.base import RuntimeOptions
from mmrsod.backends.graph import make_batch
from mmrsod.backends.pytorch import EagerBackend, LoadedModel
from mmrsod.backends.runtimes import graph_files, import_runtime, open_runtime, openvino_core
from mmrsod.export.int8 import Samples, quantize_onnx, quantize_openvino, read_calibration_images
from mmrsod.export.tracing import describe_graph, write_onnx
from mmrsod.formats.graph_metadata import KEY, GraphMetadata
from mmrsod.models import DADNeck
from mmrsod.outputs import create_new_files
from mmrsod.utils.errors import UserError
from mmrsod.visualization.synthetic import draw_lake

_ON_CPU = RuntimeOptions(device="cpu")
_CHECK_BATCH_SIZE = 3
_MAX_FLOAT_ERROR = 1e-3  # in any pixel's probability
_MAX_INT8_ERROR = 0.15  # as a fraction of the objects' area
_MIN_OBJECT_AREA = 0.002  # as a fraction of an image; assumed if the images are empty
_MAX_INT8_CHECK_IMAGES = 12
# The foreground fractions of the synthetic images on which a graph is checked. The first three lie
# in the three size bins of `DADNeck`. The rest are tried if a model puts those in the wrong bins.
_PROBE_FRACTIONS = 0.04, 0.37, 0.65, 0.3, 0.45, 0.55, 0.78, 0.2, 0.9


def export_graph(
    load_model: Callable[[], LoadedModel],
    out: Path,
    calibration_paths: Sequence[Path] = (),
    bands: Sequence[int] | None = None,
) -> str:
    """Write a checked graph, and return a sentence or two on the results of the checks.

    Args:
        load_model: Builds the model. It is called here so that the model can be freed early.
        out: The `.onnx` or `.xml` file to create.
        calibration_paths: Images on which to quantise the graph to int8. With none it is float32.
        bands: The bands to read from those images.
    """
    backend = EagerBackend(load_model(), _ON_CPU)
    metadata = describe_graph(backend)
    calibration_images = read_calibration_images(backend, calibration_paths, bands)
    samples = [make_batch([image], metadata) for image in calibration_images]

    # Compute the references first, since tracing modifies the model.
    probe_images, bins_remark = _choose_probe_images(backend)
    probes = make_batch(probe_images, metadata)
    expected = _run_pytorch(backend, probes)
    if samples:
        int8_probes = np.concatenate(samples[:: math.ceil(len(samples) / _MAX_INT8_CHECK_IMAGES)])
        int8_expected = _run_pytorch(backend, int8_probes)

    files = graph_files(out)[::-1]  # OpenVINO's weights appear before the file that refers to them
    with create_new_files(*files) as drafts:
        graph = traced = drafts.folder / "traced.onnx"
        write_onnx(backend.segmentor, metadata, traced)
        del backend
        if out.suffix == ".xml":
            graph = convert_graph(traced, drafts.folder / "float.xml", metadata)
        error = _check_float_graph(graph, probes, expected)
        report = (
            f"In float32 it is within {error:.1e} of PyTorch, "
            f"at batch 1 and {_CHECK_BATCH_SIZE}{bins_remark}."
        )
        if samples:
            graph = convert_graph(traced, drafts.folder / f"int8{out.suffix}", metadata, samples)
            error = check_int8_maps(_run_graph(graph, int8_probes), int8_expected)
            report += (
                f" In int8, the maps of {len(int8_probes)} images differ by {error:.1%} of the "
                "objects' area."
            )
        for file in files:  # the checks have read them back
            graph.with_suffix(file.suffix).replace(drafts.path(file.name))
    return report


def convert_graph(traced: Path, out: Path, metadata: GraphMetadata, samples: Samples = ()) -> Path:
    """Convert a float32 ONNX file to OpenVINO or, given `samples`, to int8 in either format.

    Returns:
        `out`, whose suffix chooses the format.
    """
    if out.suffix == ".onnx":
        onnx = import_runtime("onnx")
        model = quantize_onnx(onnx.load(traced), samples, metadata.channels)
        onnx.helper.set_model_props(model, {KEY: metadata.to_json()})
        onnx.save(model, out)
        return out
    model = openvino_core().read_model(traced)
    if samples:
        model = quantize_openvino(model, samples, metadata.channels)
        # With a free batch size, OpenVINO spends twice as long moving data as on the layers.
        model.reshape([1, 3, metadata.height, metadata.width])
    model.set_rt_info(metadata.to_json(), KEY)
    import_runtime("openvino").save_model(model, out, compress_to_fp16=False)
    return out


def draw_probe_images() -> Iterator[NDArray[np.uint8]]:
    """Yield synthetic images with one object each, from small to large."""
    rng = np.random.default_rng(0)
    return (draw_lake(rng, 400, fraction) for fraction in _PROBE_FRACTIONS)


def _choose_probe_images(backend: EagerBackend) -> tuple[list[NDArray[np.uint8]], str]:
    """Return a batch that covers as many of DAD's bins as possible, and a remark on how many.

    DAD uses other kernels in each bin, so a graph could be right in one and wrong in another.
    """
    images = list(draw_probe_images())
    necks = [m for m in backend.segmentor.modules() if isinstance(m, DADNeck) and m.thresholds]
    if not necks:
        return images[:_CHECK_BATCH_SIZE], ""
    neck = necks[0]
    bin_count = len(neck.thresholds) + 1
    bins: list[int] = []  # of each image that has been run

    def record_bin(_: Any, args: tuple[Any, ...]) -> None:
        bins.append(int(neck.choose_bins(*args)))

    with neck.register_forward_pre_hook(record_bin):
        for image in images:
            if len(bins) >= _CHECK_BATCH_SIZE and len(set(bins)) == bin_count:
                break
            backend([image])
    # The first image of each bin comes before any that repeats a bin.
    order = sorted(range(len(bins)), key=lambda index: bins[index] in bins[:index])
    chosen = order[:_CHECK_BATCH_SIZE]
    covered = len({bins[index] for index in chosen})
    return [images[index] for index in chosen], f", in {covered} of DAD's {bin_count} bins"


def _check_float_graph(path: Path, probes: NDArray, expected: NDArray) -> float:
    """Return the graph's maximum error at batch sizes 1 and 3. Refuse one that is too large."""
    errors = [
        abs(_run_graph(path, probes[:size]) - expected[:size]).max()
        for size in (1, _CHECK_BATCH_SIZE)
    ]
    error = float(np.max(errors))
    _check_limit(error, _MAX_FLOAT_ERROR, "The graph differs from PyTorch by up to")
    return error


def check_int8_maps(maps: NDArray, expected: NDArray) -> float:
    """Return the mean error relative to the objects' area. Refuse one that is too large.

    The plain mean error would not do: objects can be so small that a blank map scores well.
    """
    channels = expected.shape[-3] if expected.ndim > 3 else 1
    object_area = max(expected.mean(), _MIN_OBJECT_AREA / channels)
    error = float(abs(maps - expected).mean() / object_area)
    _check_limit(error, _MAX_INT8_ERROR, "In int8, the error relative to the objects' area is")
    return error


def _check_limit(error: float, limit: float, message: str) -> None:
    if not error <= limit:  # also refuses NaN
        raise UserError(f"{message} {error:.2g}, above the limit of {limit}. Nothing was written.")


def _run_pytorch(backend: EagerBackend, batch: NDArray[np.float32]) -> NDArray[np.float32]:
    """Return PyTorch's N x C x H x W probabilities for a graph's input, without the background."""
    maps = [backend([image.transpose(1, 2, 0).astype(np.uint8)])[0] for image in batch]
    return np.stack([np.atleast_3d(each).transpose(2, 0, 1) for each in maps])


def _run_graph(path: Path, batch: NDArray[np.float32]) -> NDArray[np.float32]:
    """Return a graph's N x C x H x W probabilities, without the background."""
    run = open_runtime(path, _ON_CPU).start_as_stored()
    starts = range(0, len(batch), _CHECK_BATCH_SIZE)
    maps = np.concatenate([run(batch[start : start + _CHECK_BATCH_SIZE]) for start in starts])
    return maps[:, 1:] if maps.shape[1] > 1 else maps
