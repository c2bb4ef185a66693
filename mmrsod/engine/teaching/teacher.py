"""A model file, ready to look at its student's batch."""

from pathlib import Path
from typing import Any, NamedTuple

import torch
import torch.nn.functional as F
from mmengine.model import revert_sync_batchnorm
from mmseg.models import EncoderDecoder
from torch import Tensor

from mmrsod.engine.teaching.segmentor_io import levels_of, main_logits, to_input
from mmrsod.formats.checkpoint import read_checkpoint
from mmrsod.formats.model_file import read_model_spec
from mmrsod.formats.segmentor import load_segmentor
from mmrsod.utils.errors import UserError
from mmrsod.zoo import is_model_file, model_path


class Lesson(NamedTuple):
    levels: tuple[Tensor, ...]  # the backbone's
    logits: Tensor


def check_is_plain(segmentor: Any, name: object) -> None:
    head = getattr(segmentor, "decode_head", None)
    if not (isinstance(segmentor, EncoderDecoder) and hasattr(head, "conv_seg")):
        raise UserError(
            f"Teaching needs an EncoderDecoder whose one decode head ends in conv_seg, and {name} "
            "is not one."
        )


def class_count(segmentor: Any) -> int:
    return max(int(segmentor.out_channels), 2)


class Teacher:
    def __init__(self, name: str | Path, device: torch.device) -> None:
        if not is_model_file(name):
            raise UserError(
                f"A teacher is a .safetensors model file, or shipped. Export {name} first.",
                "teachers",
            )
        self.path = path = model_path(name)
        if not path.is_file():
            raise UserError(
                f"The teacher {name} is not a file. Export a trained model there, or name another.",
                "teachers",
            )
        spec = read_model_spec(path)
        if others := [step["type"] for step in spec.steps if "Resize" not in step["type"]]:
            raise UserError(f"{name} cannot teach: it needs {others[0]} applied to its images.")
        self._resizing = next((step for step in spec.steps if step.get("scale")), {})
        with torch.random.fork_rng(devices=[]):  # so that a run's draws are as without a teacher
            segmentor = revert_sync_batchnorm(
                load_segmentor(spec, name, read_checkpoint(path), path)
            )
        check_is_plain(segmentor, name)
        self.name, self.segmentor = name, segmentor.requires_grad_(False).eval().to(device)

    @torch.no_grad()
    def look_at(self, pixels: Tensor, at_own_size: bool) -> Lesson:
        if at_own_size and self._resizing:
            size = self._own_size(*pixels.shape[2:])
            shrinks = min(size) < max(pixels.shape[2:])
            pixels = F.interpolate(pixels, size, mode="bilinear", antialias=shrinks)
        levels = self.segmentor.backbone(to_input(self.segmentor, pixels))
        features = self.segmentor.neck(levels) if self.segmentor.with_neck else levels
        return Lesson(levels_of(levels), main_logits(self.segmentor.decode_head(features)))

    def _own_size(self, height: int, width: int) -> tuple[int, int]:
        scale = self._resizing["scale"]
        scale = (scale, scale) if isinstance(scale, int) else scale
        if not self._resizing.get("keep_ratio", self._resizing["type"] == "ResizeShortestEdge"):
            return scale[1], scale[0]
        zoom = min(max(scale) / max(height, width), min(scale) / min(height, width))
        return round(height * zoom), round(width * zoom)
