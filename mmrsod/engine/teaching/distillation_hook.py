"""Lets trained model files teach the model of any config."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
import torch.nn.functional as F
from mmengine.hooks import Hook
from mmengine.runner import BaseLoop, Runner
from mmseg.registry import HOOKS
from torch import Tensor

from mmrsod.engine.data_digest import Digests
from mmrsod.engine.teaching.losses import affinity_loss, map_loss
from mmrsod.engine.teaching.segmentor_io import class_logits, levels_of, to_pixels
from mmrsod.engine.teaching.teacher import Lesson, Teacher, check_is_plain, class_count
from mmrsod.engine.wrappers import unwrap
from mmrsod.utils.digests import digest_of_file, digest_of_values
from mmrsod.utils.errors import UserError


@HOOKS.register_module()
class DistillationHook(Hook):
    """Adds `loss_maps` and `loss_features` to each step. The model itself stays as it is.

    Args:
        teachers: Model files, or `shipped`. The maps of several are averaged.
        map_weight, temperature: Of `map_loss`. A temperature over 1 keeps what was nearly marked.
        feature_weight: Of `affinity_loss`; 0 leaves it out.
        feature_levels: On how many of the backbones' deepest levels.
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
        self._levels: Sequence[Tensor] = ()
        self._logits = torch.empty(0)

    def before_run(self, runner: Runner) -> None:
        if not isinstance(runner._train_loop, BaseLoop):
            return
        if not self._names:
            raise UserError("This config is distilled, and needs a teacher.", "teachers")
        student = unwrap(runner.model)
        check_is_plain(student, "this config's model")
        device = next(student.parameters()).device
        self._teachers = [Teacher(name, device) for name in self._names]
        for teacher in self._teachers:
            if class_count(teacher.segmentor) != class_count(student):
                raise UserError(
                    f"{teacher.name} has {class_count(teacher.segmentor)} classes, and the student "
                    f"{class_count(student)}. Choose another teacher.",
                    "teachers",
                )

    def digests(self) -> Digests:
        files = sorted(digest_of_file(teacher.path) for teacher in self._teachers)
        return dict(teachers=digest_of_values(files))

    def before_train(self, runner: Runner) -> None:
        student = unwrap(runner.model)
        # Inside the model's forward pass, these also work under DDP and mixed precision.
        self._handles = [
            student.backbone.register_forward_hook(self._keep_levels),
            student.decode_head.conv_seg.register_forward_hook(self._keep_logits),
            student.register_forward_hook(self._add_losses, with_kwargs=True),
        ]

    def after_train(self, runner: Runner) -> None:
        for handle in self._handles:
            handle.remove()
        self._teachers = []

    def _keep_levels(self, backbone: object, args: object, levels: Any) -> None:
        self._levels = levels_of(levels)

    def _keep_logits(self, classifier: object, args: object, logits: Tensor) -> None:
        self._logits = logits

    def _add_losses(self, student: Any, args: object, batch: dict[str, Any], losses: Any) -> None:
        if batch.get("mode") != "loss":
            return
        pixels = to_pixels(student, batch["inputs"])
        lessons = [teacher.look_at(pixels, self.at_own_size) for teacher in self._teachers]
        labels = torch.stack([sample.gt_sem_seg.data for sample in batch["data_samples"]])
        with torch.autocast(pixels.device.type, enabled=False):
            if self.map_weight:
                valid = labels != student.decode_head.ignore_index
                losses["distil.loss_maps"] = self.map_weight * self._on_maps(lessons, valid)
            if self.feature_weight:
                losses["distil.loss_features"] = self.feature_weight * self._on_features(lessons)

    def _on_maps(self, lessons: list[Lesson], valid: Tensor) -> Tensor:
        size = self._logits.shape[2:]
        maps = [(class_logits(one.logits, size) / self.temperature).softmax(1) for one in lessons]
        valid = F.interpolate(valid.float(), size, mode="nearest-exact")[:, 0]
        logits = class_logits(self._logits, size)
        return map_loss(logits, torch.stack(maps).mean(0), valid, self.temperature)

    def _on_features(self, lessons: list[Lesson]) -> Tensor:
        deepest = self._levels[::-1][: self.feature_levels]
        errors = [
            affinity_loss(own, theirs)
            for lesson in lessons
            for own, theirs in zip(deepest, lesson.levels[::-1], strict=False)
        ]
        return torch.stack(errors).mean()
