"""Traces a segmentor, from RGB values to probabilities, and writes it as an ONNX file."""

import logging
import warnings
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from mmrsod.backends.pytorch import TorchBackend, fold_batch_norms
from mmrsod.formats.graph_metadata import INPUT, KEY, OUTPUT, GraphMetadata
from mmrsod.models import TimmEncoder
from mmrsod.models.complexity import count_costs
from mmrsod.utils.errors import UserError, first_line

_OPSET = 18
_MAX_BATCH = 65535  # torch 2.7 cannot trace a slice of an unbounded batch; the graph has no limit


class _SaliencyModel(nn.Module):
    """Maps N x 3 x H x W RGB values from 0 to 255 to N x 1 x H x W probabilities.

    With K classes they are N x (K + 1) x H x W, with the background's first.
    """

    def __init__(self, segmentor: Any) -> None:
        super().__init__()
        self.segmentor = segmentor

    def forward(self, image: Tensor) -> Tensor:
        preprocessor = self.segmentor.data_preprocessor
        if not preprocessor.channel_conversion:  # the model expects mmseg's BGR
            image = image.flip(1)
        if hasattr(preprocessor, "mean"):  # mmseg sets it only if it normalises
            image = (image - preprocessor.mean) / preprocessor.std
        logits = self.segmentor.encode_decode(image, [dict(img_shape=tuple(image.shape[2:]))])
        if logits.shape[1] > 2:
            return logits.softmax(1)
        if logits.shape[1] == 2:  # a softmax over two classes is the sigmoid of their difference
            logits = logits[:, 1:] - logits[:, :1]
        # ONNX Runtime's own sigmoid rounds small values to 0, and `predict` needs the logits back.
        return 1 / (1 + (-logits).clamp(max=60).exp())


def describe_graph(backend: TorchBackend) -> GraphMetadata:
    """Return the metadata for a model's graph. Refuse a model without one fixed input size."""
    backend.check_gives_saliency()
    transforms, segmentor = backend.pipeline.transforms, backend.segmentor
    resize: Any = transforms[0] if len(transforms) == 1 else None
    is_resize = type(resize).__name__ in ("Resize", "SoftResize")
    if not is_resize or resize.keep_ratio or not resize.scale:
        raise UserError(
            f"A graph has one input size, so the test pipeline of {backend.name} must have one "
            "Resize, with a scale and keep_ratio=False, and no other transform that changes pixels."
        )
    if (segmentor.test_cfg or {}).get("mode", "whole") != "whole":
        raise UserError(
            f"{backend.name} uses sliding windows, but a graph needs test_cfg.mode='whole'."
        )
    height, width = backend.input_size(64, 64)
    return GraphMetadata(
        height=height,
        width=width,
        backend=resize.backend or "cv2",
        interpolation=resize.interpolation,
        align_corners=bool(segmentor.align_corners),
        costs=count_costs(segmentor, height, width),
        defaults=backend.defaults,
        channels=len(backend.classes) + 1,
    )


def write_onnx(segmentor: Any, metadata: GraphMetadata, path: Path) -> None:
    """Write a segmentor as a float32 ONNX graph with a free batch size. It modifies the model."""
    if torch.__version__ < "2.7":  # pip does not check this after an install with --no-deps
        raise UserError(
            f"torch {torch.__version__} cannot export a graph whose batch size is free. "
            "Run: pip install 'torch>=2.7' torchvision"
        )
    fold_batch_norms(segmentor)
    if isinstance(segmentor.backbone, TimmEncoder):
        segmentor.backbone.prepare_for_graph(metadata.height, metadata.width)
    program = _trace(_SaliencyModel(segmentor).eval(), metadata.height, metadata.width)
    graph = program.model.graph
    if isinstance(graph.inputs[0].shape[0], int):  # the exporter fixes the size without an error
        raise UserError(
            "The model has a layer that fixes the batch size, as len(x) or a loop over samples "
            "does. Use x.shape[0] and whole-batch operations."
        )
    for part in (graph, *graph.all_nodes()):
        part.metadata_props.clear()  # stack traces, which would reveal this machine's folders
    program.model.metadata_props[KEY] = metadata.to_json()
    program.save(path, external_data=False)


def _trace(model: nn.Module, height: int, width: int) -> Any:
    """Run torch's ONNX exporter quietly, and return its `ONNXProgram`."""
    example = torch.zeros(2, 3, height, width)  # a batch of 1 would be taken as fixed
    for logger in ("torch.onnx", "onnxscript", "onnx_ir"):
        logging.getLogger(logger).setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return torch.onnx.export(
                model,
                (example,),
                input_names=[INPUT],
                output_names=[OUTPUT],
                dynamic_shapes=({0: torch.export.Dim("batch", max=_MAX_BATCH)},),
                opset_version=_OPSET,
                dynamo=True,
                verbose=False,
            )
    except torch.onnx.OnnxExporterError as error:
        reason = first_line(error.__cause__ or error)
        raise UserError(f"The model has a layer that ONNX cannot express ({reason}).") from error
