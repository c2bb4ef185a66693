"""Learns from unlabelled images, with the student's own average as their labeller.

The averaged teacher is Tarvainen and Valpola's (2017). That it labels a mild view, and that its
confident pixels teach a strong one, is from FixMatch (Sohn et al., 2020) and UniMatch V2 (Yang et
al., 2025).
"""

import copy
import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from mmengine.dataset import pseudo_collate
from mmengine.hooks import Hook
from mmengine.runner import BaseLoop, Runner
from mmengine.structures import PixelData
from mmseg.registry import DATASETS, HOOKS
from mmseg.structures import SegDataSample
from mmseg.utils import stack_batch
from torch import Tensor
from torch.utils.data import DataLoader

from mmrsod.engine.data_digest import Digests, dataset_digest
from mmrsod.engine.teaching.segmentor_io import class_logits, main_logits, to_input
from mmrsod.engine.teaching.strong_views import strong_view
from mmrsod.engine.teaching.teacher import check_is_plain
from mmrsod.engine.wrappers import unwrap
from mmrsod.formats.checkpoint import Checkpoint
from mmrsod.utils.errors import UserError, count_of
from mmrsod.utils.run_log import warn

_KEY = "mean_teacher"  # in a checkpoint that can be resumed
_UNLABELLED = 255


@HOOKS.register_module()
class MeanTeacherHook(Hook):
    """Adds strong views with the teacher's labels to each batch, for the model's own losses.

    Args:
        dataset: Gives mild views, with labels that are 255 where an image has no data.
        ratio: Unlabelled images in a batch for each labelled one.
        burn_in: The share of the steps that is taken on labelled images alone.
        confidence: The least probability at which the teacher's label for a pixel counts.
        momentum: The share of its weights that the teacher keeps at each step.
    """

    priority = "BELOW_NORMAL"  # after the hook that looks for a loader's error in the batch

    def __init__(
        self,
        dataset: dict[str, Any] | None = None,
        ratio: float = 1.0,
        burn_in: float = 0.25,
        confidence: float = 0.8,
        momentum: float = 0.99,
    ) -> None:
        if ratio <= 0 or not all(0 <= share < 1 for share in (burn_in, confidence, momentum)):
            raise UserError(
                "The mean teacher needs a ratio over 0, and burn_in, confidence and momentum from "
                "0 to under 1."
            )
        self._dataset_cfg, self.ratio, self.burn_in = dataset, ratio, burn_in
        self.confidence, self.momentum = confidence, momentum
        self._teacher: Any = None
        self._has_started = False
        self._batches: Iterator[Any] | None = None

    def before_run(self, runner: Runner) -> None:
        if not isinstance(runner._train_loop, BaseLoop):
            return
        if not self._dataset_cfg:
            raise UserError("This config needs unlabelled images.", "unlabelled")
        self._student = unwrap(runner.model)
        check_is_plain(self._student, "this config's model")
        self._dataset = DATASETS.build(self._dataset_cfg)
        # Now, before other hooks attach themselves to the model or compile it.
        self._teacher = copy.deepcopy(self._student).requires_grad_(False).eval()

    def digests(self) -> Digests:
        return dict(unlabelled=dataset_digest(self._dataset))

    def before_train(self, runner: Runner) -> None:
        warn(f"Also learning from {count_of(len(self._dataset), 'unlabelled image')}.")

    def before_train_iter(self, runner: Runner, batch_idx: int, data_batch: Any = None) -> None:
        if not self._has_started:
            if runner.iter < self.burn_in * runner.max_iters:
                return
            self._teacher.load_state_dict(self._student.state_dict())
            self._has_started = True
        if self._batches is None:
            self._batches = self._load_batches(runner)
        mild = next(self._batches)
        # A collate function or a hook may have resized the labelled images, or stacked them.
        inputs = data_batch["inputs"] = list(data_batch["inputs"])
        size = tuple(max(image.shape[axis] for image in inputs) for axis in (1, 2))
        pixels, labels = self._label(runner, mild, size)
        dtype = data_batch["data_samples"][0].gt_sem_seg.data.dtype
        for image, label, source in zip(pixels, labels, mild["data_samples"], strict=True):
            sample = SegDataSample(metainfo=source.metainfo)
            sample.gt_sem_seg = PixelData(data=label.to(dtype))
            inputs.append(image)
            data_batch["data_samples"].append(sample)

    @torch.no_grad()
    def _label(
        self, runner: Runner, mild: dict[str, Any], size: tuple[int, ...]
    ) -> tuple[Tensor, Tensor]:
        """Strong views of that `size`, with their labels."""
        preprocessor = self._teacher.data_preprocessor
        mild = preprocessor.cast_data(mild)
        padding = preprocessor.size, preprocessor.size_divisor
        pixels, samples = stack_batch(mild["inputs"], mild["data_samples"], *padding)
        pixels = pixels.float()
        has_data = torch.stack([sample.gt_sem_seg.data != _UNLABELLED for sample in samples])
        with runner.optim_wrapper.optim_context(self._teacher):  # in the run's precision
            logits = self._teacher(to_input(self._teacher, pixels), mode="tensor")
        probabilities = class_logits(main_logits(logits), pixels.shape[2:]).softmax(1) * has_data
        if pixels.shape[2:] != size:
            pixels, probabilities = (
                F.interpolate(maps, size, mode="bilinear", antialias=True)
                for maps in (pixels, probabilities)
            )
        pixels, probabilities = strong_view(pixels, probabilities)
        confidence, labels = probabilities.max(1, keepdim=True)
        # Where there is no data, the probabilities add up to 0.
        counts = (confidence >= self.confidence) & (probabilities.sum(1, keepdim=True) > 0.5)
        return pixels, labels.where(counts, self._student.decode_head.ignore_index)

    def _load_batches(self, runner: Runner) -> Iterator[Any]:
        """Drawn by the step's number, so that a resumed run goes on with the same images."""
        labelled, count = runner.train_dataloader, len(self._dataset)
        size = max(round(self.ratio * labelled.batch_sampler.batch_size), 1)
        seed, first = [runner.seed, runner.rank], runner.iter
        indices = (
            np.random.default_rng([*seed, step]).choice(count, size, count < size).tolist()
            for step in itertools.count(first)
        )
        workers_seed = int(np.random.default_rng([*seed, first]).integers(2**62))
        loader = DataLoader(
            self._dataset,
            batch_sampler=indices,
            collate_fn=pseudo_collate,
            num_workers=labelled.num_workers,
            pin_memory=labelled.pin_memory,
            generator=torch.Generator().manual_seed(workers_seed),
        )
        return iter(loader)

    @torch.no_grad()
    def after_train_iter(self, runner: Runner, **kwargs: Any) -> None:
        if not self._has_started:
            return
        theirs = self._student.state_dict()
        for name, weight in self._teacher.state_dict().items():
            if weight.is_floating_point():
                weight.lerp_(theirs[name], 1 - self.momentum)

    def after_train(self, runner: Runner) -> None:
        self._batches = None  # ends its workers

    def before_save_checkpoint(self, runner: Runner, checkpoint: Checkpoint) -> None:
        if self._has_started and "optimizer" in checkpoint:
            weights = self._teacher.state_dict()
            checkpoint[_KEY] = {name: weight.cpu() for name, weight in weights.items()}

    def after_load_checkpoint(self, runner: Runner, checkpoint: Checkpoint) -> None:
        if self._teacher is not None and runner._resume and _KEY in checkpoint:
            self._teacher.load_state_dict(checkpoint[_KEY])
            self._has_started = True
