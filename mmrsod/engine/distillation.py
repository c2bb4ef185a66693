"""Knowledge distillation: trained model files serve as teachers for the model of any config.

Neither loss has weights of its own, and each model keeps its own normalisation and input size, so
any teacher fits any student with the same classes.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch
import torch.nn.functional as F
from mmengine.hooks import Hook
from mmengine.model import revert_sync_batchnorm
from mmengine.runner import Runner
from mmseg.models import EncoderDecoder
from mmseg.registry import HOOKS
from torch import Tensor

from mmrsod.engine.resume import Digests
from mmrsod.engine.runner_internals import is_training
from mmrsod.engine.wrappers import unwrap
from mmrsod.formats import predict_defaults
from mmrsod.formats.checkpoint import read_checkpoint
from mmrsod.formats.model_file import read_model_spec
from mmrsod.formats.predict_defaults import PredictDefaults
from mmrsod.formats.segmentor import load_segmentor
from mmrsod.utils.errors import UserError
from mmrsod.utils.files import digest_of_file, digest_of_values
from mmrsod.zoo import is_model_file, model_path

_MAX_AFFINITY_GRID = 24  # cells on a side, since the cost grows with the fourth power of this


class TeacherOutput(NamedTuple):
    """A teacher's backbone features, finest first, and its logits for one batch."""

    features: tuple[Tensor, ...]
    logits: Tensor


def check_is_encoder_decoder(segmentor: Any, name: object) -> None:
    """Refuse a model whose features and logits the hooks could not find."""
    head = getattr(segmentor, "decode_head", None)
    if not (isinstance(segmentor, EncoderDecoder) and hasattr(head, "conv_seg")):
        raise UserError(
            "Distillation and semi-supervised training need an EncoderDecoder whose one decode "
            f"head ends in conv_seg, and {name} is not one."
        )


def _class_count(segmentor: Any) -> int:
    return max(int(segmentor.out_channels), 2)


class Teacher:
    """A frozen model from a model file, which predicts on its student's batches."""

    def __init__(self, name: str | Path, device: torch.device) -> None:
        if not is_model_file(name):
            raise UserError(
                "A teacher is a .safetensors model file, or a name in the model zoo such as "
                f"shipped. Export {name} first.",
                "teachers",
            )
        try:
            self.path = path = model_path(name)
        except UserError as error:  # otherwise it reads as if about the student's backbone
            raise UserError(f"The teacher {name} is not available. {error}") from error
        if not path.is_file():
            raise UserError(
                f"The teacher {name} is not a file. Export a trained model there, or name another.",
                "teachers",
            )
        spec = read_model_spec(path)
        if others := [step["type"] for step in spec.steps if "Resize" not in step["type"]]:
            raise UserError(
                f"{name} cannot be a teacher: its images need the transform {others[0]}."
            )
        self._resize = next((step for step in spec.steps if step.get("scale")), {})
        with torch.random.fork_rng(devices=[]):  # a teacher must not change the run's random draws
            segmentor = revert_sync_batchnorm(
                load_segmentor(spec, name, read_checkpoint(path), path)
            )
        check_is_encoder_decoder(segmentor, name)
        self.name, self.segmentor = name, segmentor.requires_grad_(False).eval().to(device)
        self._defaults = spec.defaults

    def check_has_maps_of(self, student: Any, defaults: PredictDefaults) -> None:
        """Refuse a student whose maps mean something else: other classes, or other shapes."""
        counts = _class_count(self.segmentor), _class_count(student)
        both = self._defaults, defaults
        names = [", ".join(one.class_names(counts[0])) for one in both]
        shapes = [f"shape {one.shape or 'outline'}, core {one.core or 1:g}" for one in both]
        if counts[0] != counts[1]:
            difference = f"{counts[0]} classes, and the student {counts[1]}"
        elif all(names) and names[0].casefold() != names[1].casefold():
            difference = f"the classes {names[0]}, and the student {names[1]}"
        elif shapes[0] != shapes[1]:
            difference = f"{shapes[0]}, and the student {shapes[1]}"
        else:
            return
        raise UserError(
            f"{self.name} has {difference}. Choose another teacher, or learn only from its "
            "features, with the option default_hooks.distillation.map_weight=0.",
            "teachers",
        )

    @torch.no_grad()
    def forward(self, pixels: Tensor, at_own_size: bool) -> TeacherOutput:
        """Predict on N x 3 x H x W 8-bit values, first resized to its own input size if asked."""
        if at_own_size and self._resize:
            size = self._input_size(*pixels.shape[2:])
            shrinks = min(size) < max(pixels.shape[2:])
            pixels = F.interpolate(pixels, size, mode="bilinear", antialias=shrinks)
        features = self.segmentor.backbone(normalize(self.segmentor, pixels))
        head_inputs = self.segmentor.neck(features) if self.segmentor.with_neck else features
        logits = main_logits(self.segmentor.decode_head(head_inputs))
        return TeacherOutput(_as_feature_maps(features), logits)

    def _input_size(self, height: int, width: int) -> tuple[int, int]:
        """Return the height and width that the teacher's own resize transform would give."""
        scale = self._resize["scale"]
        scale = (scale, scale) if isinstance(scale, int) else scale
        if not self._resize.get("keep_ratio", self._resize["type"] == "ResizeShortestEdge"):
            return scale[1], scale[0]
        zoom = min(max(scale) / max(height, width), min(scale) / min(height, width))
        return round(height * zoom), round(width * zoom)


@HOOKS.register_module()
class DistillationHook(Hook):
    """Adds the losses `distil.loss_maps` and `distil.loss_features` to each training step.

    The model itself is not changed, and its checkpoints hold nothing of the teachers.

    Args:
        teachers: Model files, or names in the model zoo. The maps of several are averaged.
        map_weight: The weight of `map_loss`; 0 leaves it out.
        temperature: Over 1, it softens the maps, so that uncertain predictions count for more.
        feature_weight: The weight of `affinity_loss`; 0 leaves it out.
        feature_levels: How many of the backbones' deepest feature maps are compared.
        at_own_size: Resize the batch to each teacher's input size. Turn it off for crops.
    """

    def __init__(
        self,
        teachers: str | Sequence[str | Path] = (),
        map_weight: float = 1.0,
        temperature: float = 2.0,
        feature_weight: float = 2.0,
        feature_levels: int = 2,
        at_own_size: bool = True,
    ) -> None:
        if min(map_weight, feature_weight) < 0 or temperature <= 0 or feature_levels < 1:
            raise UserError(
                "Distillation needs weights of 0 or more, and a temperature and feature_levels "
                "over 0."
            )
        self._names = [teachers] if isinstance(teachers, str) else list(teachers)
        self.map_weight, self.temperature = map_weight, temperature
        self.feature_weight, self.feature_levels = feature_weight, feature_levels
        self.at_own_size = at_own_size
        self._features: Sequence[Tensor] = ()
        self._logits = torch.empty(0)

    def before_run(self, runner: Runner) -> None:
        if not is_training(runner):
            return
        if not self._names:
            raise UserError("This config trains by distillation, and needs a teacher.", "teachers")
        student = unwrap(runner.model)
        check_is_encoder_decoder(student, "this config's model")
        device = next(student.parameters()).device
        self._teachers = [Teacher(name, device) for name in self._names]
        if self.map_weight:
            defaults = PredictDefaults.from_dict(
                runner.cfg.get(predict_defaults.KEY), "this config"
            )
            for teacher in self._teachers:
                teacher.check_has_maps_of(student, defaults)

    def digests(self) -> Digests:
        """Return the digest of the teachers, which a resumed run must match."""
        files = sorted(digest_of_file(teacher.path) for teacher in self._teachers)
        return dict(teachers=digest_of_values(files))

    def before_train(self, runner: Runner) -> None:
        student = unwrap(runner.model)
        # Inside the model's forward pass, these also work under DDP and mixed precision.
        self._handles = [
            student.backbone.register_forward_hook(self._keep_features),
            student.decode_head.conv_seg.register_forward_hook(self._keep_logits),
            student.register_forward_hook(self._add_losses, with_kwargs=True),
        ]

    def after_train(self, runner: Runner) -> None:
        for handle in self._handles:
            handle.remove()
        self._teachers = []

    def _keep_features(self, backbone: object, args: object, features: Any) -> None:
        self._features = _as_feature_maps(features)

    def _keep_logits(self, classifier: object, args: object, logits: Tensor) -> None:
        self._logits = logits

    def _add_losses(self, student: Any, args: object, batch: dict[str, Any], losses: Any) -> None:
        """Run the teachers on the student's batch, and add both losses to the student's own."""
        if batch.get("mode") != "loss":
            return
        pixels = denormalize(student, batch["inputs"])
        outputs = [teacher.forward(pixels, self.at_own_size) for teacher in self._teachers]
        labels = torch.stack([sample.gt_sem_seg.data for sample in batch["data_samples"]])
        with torch.autocast(pixels.device.type, enabled=False):
            if self.map_weight:
                valid = labels != student.decode_head.ignore_index
                losses["distil.loss_maps"] = self.map_weight * self._map_loss(outputs, valid)
            if self.feature_weight:
                losses["distil.loss_features"] = self.feature_weight * self._feature_loss(outputs)

    def _map_loss(self, outputs: list[TeacherOutput], valid: Tensor) -> Tensor:
        size = self._logits.shape[2:]
        teacher_logits = [class_logits(output.logits, size) for output in outputs]
        maps = [(logits / self.temperature).softmax(1) for logits in teacher_logits]
        valid = F.interpolate(valid.float(), size, mode="nearest-exact")[:, 0]
        logits = class_logits(self._logits, size)
        return map_loss(logits, torch.stack(maps).mean(0), valid, self.temperature)

    def _feature_loss(self, outputs: list[TeacherOutput]) -> Tensor:
        deepest = self._features[::-1][: self.feature_levels]
        errors = [
            affinity_loss(student, teacher)
            for output in outputs
            for student, teacher in zip(deepest, output.features[::-1], strict=False)
        ]
        return torch.stack(errors).mean()


def map_loss(logits: Tensor, targets: Tensor, valid: Tensor, temperature: float) -> Tensor:
    """Return T^2 KL(targets, softmax(logits / T)), a mean over valid pixels (Hinton et al., 2015).

    `logits` and the probabilities `targets` are N x C x H x W, and `valid` is N x H x W.
    """
    divergence = F.kl_div((logits / temperature).log_softmax(1), targets, reduction="none").sum(1)
    return temperature**2 * (divergence * valid).sum() / valid.sum().clamp(min=1)


def affinity_loss(features: Tensor, targets: Tensor) -> Tensor:
    """Return the mean squared error in the cosine between each two positions (Liu et al., 2019).

    The two N x C x H x W maps may differ in C, H and W.
    """
    grid = [
        min(student, teacher, _MAX_AFFINITY_GRID)
        for student, teacher in zip(features.shape[2:], targets.shape[2:], strict=True)
    ]
    return F.mse_loss(_affinities(features, grid), _affinities(targets, grid))


def _affinities(features: Tensor, grid: list[int]) -> Tensor:
    """Pool the features to a grid, and return the cosine between each two cells of an image."""
    rows = _pooling_matrix(features.shape[2], grid[0], features.device)
    columns = _pooling_matrix(features.shape[3], grid[1], features.device)
    cells = (rows @ features.float() @ columns.T).flatten(2)
    # Standardised over the batch, or a few large channels would make all cells look alike.
    variance, mean = torch.var_mean(cells, (0, 2), correction=0, keepdim=True)
    cells = F.normalize((cells - mean) / (variance + 1e-5).sqrt(), dim=1)
    return cells.mT @ cells


def _pooling_matrix(size: int, cells: int, device: torch.device) -> Tensor:
    """Return adaptive average pooling along one axis, as a `cells` x `size` matrix.

    On Apple's mps, torch's own pooling fails unless `cells` divides `size`.
    """
    cell, pixel = torch.arange(cells, device=device)[:, None], torch.arange(size, device=device)
    overlaps = ((pixel + 1) * cells > cell * size) & (pixel * cells < (cell + 1) * size)
    return F.normalize(overlaps.float(), p=1, dim=1)


def normalize(segmentor: Any, pixels: Tensor) -> Tensor:
    """Convert N x 3 x H x W 8-bit values, as a pipeline gives them, to the backbone's input."""
    preprocessor = segmentor.data_preprocessor
    if preprocessor.channel_conversion:
        pixels = pixels.flip(1)
    return (pixels - getattr(preprocessor, "mean", 0)) / getattr(preprocessor, "std", 1)


def denormalize(segmentor: Any, inputs: Tensor) -> Tensor:
    """Convert the backbone's input back to 8-bit values in the pipeline's channel order."""
    preprocessor = segmentor.data_preprocessor
    pixels = inputs * getattr(preprocessor, "std", 1) + getattr(preprocessor, "mean", 0)
    return pixels.flip(1) if preprocessor.channel_conversion else pixels


def _as_feature_maps(output: Any) -> tuple[Tensor, ...]:
    """Return a backbone's output as a tuple. In eval mode, some give only their last map."""
    return (output,) if isinstance(output, Tensor) else tuple(output)


def main_logits(output: Any) -> Tensor:
    """Return a head's logits. `DAHead`, `EncHead` and others also return auxiliary outputs."""
    return output if isinstance(output, Tensor) else output[0]


def class_logits(logits: Tensor, size: torch.Size) -> Tensor:
    """Resize logits to `size`, with a channel per class: sigmoid(x) is the softmax of (0, x)."""
    logits = F.interpolate(
        logits.float(), size, mode="bilinear", antialias=not logits.requires_grad
    )
    return torch.cat([torch.zeros_like(logits), logits], 1) if logits.shape[1] == 1 else logits
