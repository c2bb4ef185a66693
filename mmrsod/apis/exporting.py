"""`export` and `convert`: write a trained model in another file format."""

import io
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from mmrsod.apis.loading import load_model
from mmrsod.backends.runtimes import graph_files, packages_for_export, require_packages
from mmrsod.formats.graph_metadata import GRAPH_SUFFIXES
from mmrsod.imaging import list_images
from mmrsod.imaging.bands import check_bands
from mmrsod.outputs import create_new_files, refuse_existing
from mmrsod.utils.errors import UserError, check_choice, refuse_empty_strings

_CALIBRATION_IMAGES = 100


def export(
    model: str | Path,
    out: str | Path,
    *,
    checkpoint: str | Path | None = None,
    half: bool = False,
    average_with: str | Path | None = None,
    int8: str | Path | None = None,
    bands: Sequence[int] | None = None,
    cfg_options: Mapping[str, Any] | None = None,
) -> str:
    """Write a model as a model file, or as an ONNX or OpenVINO graph that is checked against it.

    Args:
        model: A config, a model file, or a name in the model zoo such as `shipped`.
        out: The file to create. It ends in `.safetensors`, `.onnx`, or `.xml` for OpenVINO.
        checkpoint: Weights for that config or model.
        half: For a model file: store the weights in float16.
        average_with: For a model file: average the weights with those in this checkpoint.
        int8: For a graph: quantise it to int8, calibrated on this folder of images.
        bands: The bands to store with the model, in place of its own.
        cfg_options: Overrides for the config, such as `{"input_size": 448}`.

    Returns:
        A line of text with the files written, their size, and the results of the checks.
    """
    refuse_empty_strings(model=model, out=out, checkpoint=checkpoint)
    refuse_empty_strings(average_with=average_with, int8=int8)
    check_bands(bands)
    if bands is not None:
        cfg_options = {**(cfg_options or {}), "predict_cfg.bands": tuple(map(int, bands))}
    out = Path(out).expanduser()
    is_graph = out.suffix in GRAPH_SUFFIXES
    if not (is_graph or out.suffix == ".safetensors"):
        raise UserError(f"{out} must end in .safetensors, .onnx or .xml.")
    if is_graph and (half or average_with):
        raise UserError(
            "Only a .safetensors file can be stored in float16 or averaged.", "half", "average_with"
        )
    if int8 and not is_graph:
        raise UserError("Only an .onnx or .xml file can be quantised.", "int8")
    files = graph_files(out) if is_graph else [out]
    refuse_existing(*files)
    if is_graph:
        report = _write_graph(model, checkpoint, out, int8, bands, cfg_options)
    else:
        report = _write_model_file(model, checkpoint, out, half, average_with, cfg_options)
    size = sum(file.stat().st_size for file in files)
    return f"Wrote {' and '.join(map(str, files))}, {size / 1e6:.1f} MB. {report}"


def _write_graph(
    model: str | Path,
    checkpoint: str | Path | None,
    out: Path,
    int8: str | Path | None,
    bands: Sequence[int] | None,
    cfg_options: Mapping[str, Any] | None,
) -> str:
    """Write an `.onnx` or `.xml` graph, and return the results of its checks."""
    require_packages(*packages_for_export(out.suffix, bool(int8)))
    paths = list(list_images(Path(int8).expanduser()).values()) if int8 else []
    count = min(len(paths), _CALIBRATION_IMAGES)
    # Evenly spaced, so that every part of the folder is represented.
    calibration = [paths[index * len(paths) // count] for index in range(count)]
    print("Exporting and checking the graph. A large model takes minutes.", flush=True)

    from mmrsod.export.graphs import export_graph
    from mmrsod.utils.torch_threads import torch_threads_within_quota

    load = partial(load_model, model, checkpoint, cfg_options=cfg_options)
    with torch_threads_within_quota():
        return export_graph(load, out, calibration, bands)


def _write_model_file(
    model: str | Path,
    checkpoint: str | Path | None,
    out: Path,
    half: bool,
    average_with: str | Path | None,
    cfg_options: Mapping[str, Any] | None,
) -> str:
    """Write a `.safetensors` model file, and return a sentence with its number of parameters."""
    from mmrsod.formats.checkpoint import state_dict_mismatches
    from mmrsod.formats.model_file import write_model_file

    loaded = load_model(model, checkpoint, cfg_options=cfg_options)
    loaded.spec.check(model)
    weights = loaded.segmentor.state_dict()
    if average_with:
        others = load_model(model, average_with, cfg_options=cfg_options).segmentor.state_dict()
        if mismatches := state_dict_mismatches(loaded.segmentor, others):
            raise UserError(f"{average_with} has other layers.\n{mismatches}", "average_with")
        weights = {name: ((own + others[name]) / 2).to(own.dtype) for name, own in weights.items()}
    write_model_file(out, loaded.spec, weights, half)
    parameters = sum(weight.numel() for weight in loaded.segmentor.parameters())
    return f"It has {parameters:,} parameters."


def convert(method: str, authors_file: str | Path, out_file: str | Path) -> None:
    """Convert a checkpoint that a paper's authors released into one for our configs.

    Args:
        method: The paper's method. Only `dcpnet` is supported.
        authors_file: The checkpoint as released.
        out_file: The `.pth` file to create.
    """
    refuse_empty_strings(authors_file=authors_file, out_file=out_file)
    check_choice("method", method, ["dcpnet"])
    out = Path(out_file).expanduser()
    refuse_existing(out)

    import torch

    from mmrsod.datasets import SODDataset
    from mmrsod.formats import checkpoint
    from mmrsod.models.dcpnet_weights import convert_dcpnet_weights

    released = checkpoint.weights_of(checkpoint.load_weights_only(authors_file))
    weights = convert_dcpnet_weights(released)
    model = load_model("dcpnet_pvt_r50_eorssd", None, random_if_none=True).segmentor
    if mismatches := checkpoint.state_dict_mismatches(model, weights):
        raise UserError(f"{authors_file} is not a checkpoint of the authors' DCPNet.\n{mismatches}")
    meta = {checkpoint.FORMAT_KEY: checkpoint.FORMAT_VERSION, "dataset_meta": SODDataset.METAINFO}
    content = io.BytesIO()
    torch.save(dict(meta=meta, state_dict=weights), content)
    with create_new_files(out) as drafts:
        drafts.write(out.name, content.getvalue())
