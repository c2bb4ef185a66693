"""Records a segmentor, with its normalisation and its sigmoid, as an ONNX file."""

import logging
import warnings
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from mmrsod.backends.folding import fold_norms
from mmrsod.backends.logits import saliency_logits
from mmrsod.backends.pytorch import TorchBackend
from mmrsod.formats.graph_metadata import INPUT, KEY, OUTPUT, GraphMetadata
from mmrsod.models import TimmEncoder
from mmrsod.models.complexity import count_costs
from mmrsod.utils.errors import UserError, first_line

_OPSET = 18
_MAX_BATCH = 65535  # torch 2.7 cannot trace a slice of an unbounded batch; the graph has no limit


class _Saliency(nn.Module):
    def __init__(self, segmentor: Any) -> None:
        super().__init__()
        self.segmentor = segmentor

    def forward(self, image: Tensor) -> Tensor:
        logits = saliency_logits(self.segmentor, image)
        # ONNX Runtime's own sigmoid rounds small values to 0, and `predict` needs the logits back.
        return 1 / (1 + (-logits).clamp(max=60).exp())


def describe(backend: TorchBackend) -> GraphMetadata:
    """Refuse a model that a graph of one size cannot stand for."""
    backend.check_gives_saliency()
    steps, segmentor = backend.steps.transforms, backend.segmentor
    step: Any = steps[0] if len(steps) == 1 else None
    if type(step).__name__ not in ("Resize", "SoftResize") or step.keep_ratio or not step.scale:
        raise UserError(
            f"A graph has one input size, so the test pipeline of {backend.name} must have one "
            "Resize, with a scale and keep_ratio=False, and no other step that changes pixels."
        )
    if (segmentor.test_cfg or {}).get("mode", "whole") != "whole":
        raise UserError(f"{backend.name} slides a window, but a graph needs test_cfg.mode='whole'.")
    height, width = backend.input_size(64, 64)
    resizing = step.backend or "cv2", step.interpolation, bool(segmentor.align_corners)
    costs = count_costs(segmentor, height, width)
    return GraphMetadata(height, width, *resizing, costs, backend.defaults)


def write_onnx(segmentor: Any, notes: GraphMetadata, path: Path) -> None:
    """This folds the segmentor's normalisations."""
    if torch.__version__ < "2.7":  # pip does not check this after an install with --no-deps
        raise UserError(
            f"torch {torch.__version__} cannot export a graph whose batch size is free. "
            "Run: pip install 'torch>=2.7' torchvision"
        )
    fold_norms(segmentor)
    if isinstance(segmentor.backbone, TimmEncoder):
        segmentor.backbone.prepare_for_graph(notes.height, notes.width)
    example = torch.zeros(2, 3, notes.height, notes.width)  # a batch of 1 would be taken as fixed
    for talkative in ("torch.onnx", "onnxscript", "onnx_ir"):
        logging.getLogger(talkative).setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            program: Any = torch.onnx.export(
                _Saliency(segmentor).eval(),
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
        raise UserError(f"The model has a layer that ONNX cannot record ({reason}).") from error
    graph = program.model.graph
    if isinstance(graph.inputs[0].shape[0], int):  # the exporter fixes it without an error
        raise UserError(
            "The model has a layer that fixes the batch size, as len(x) or a loop over samples "
            "does. Use x.shape[0] and whole-batch operations."
        )
    for part in (graph, *graph.all_nodes()):
        part.metadata_props.clear()  # stack traces, which name this machine's folders
    program.model.metadata_props[KEY] = notes.to_json()
    program.save(path, external_data=False)
