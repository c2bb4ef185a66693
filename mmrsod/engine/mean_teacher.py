"""Semi-supervised training: a moving average of the student labels the unlabelled images.

The averaged teacher is from Tarvainen and Valpola (2017). It labels a weakly augmented image, and
its confident pixels are the targets for a strongly augmented one, as in FixMatch (Sohn et al.,
2020) and UniMatch V2 (Yang et al., 2025).
"""

import copy
import itertools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from mmengine.dataset import pseudo_collate
from mmengine.hooks import Hook
from mmengine.runner import Runner
from mmengine.structures import PixelData
from mmseg.registry import DATASETS, HOOKS
from mmseg.structures import SegDataSample
from mmseg.utils import stack_batch
from torch import Tensor
from torch.utils.data import DataLoader

from mmrsod.engine.distillation import (
    check_is_encoder_decoder,
    class_logits,
    main_logits,
    normalize,
)
from mmrsod.engine.resume import Digests, dataset_digest
from mmrsod.engine.runner_internals import get_start, is_training
from mmrsod.engine.wrappers import unwrap
from mmrsod.formats import predict_defaults
from mmrsod.formats.checkpoint import Checkpoint
from mmrsod.imaging.masks import IGNORE_INDEX
from mmrsod.utils.errors import UserError, count_of
from mmrsod.utils.run_log import warn

_CHECKPOINT_KEY = "mean_teacher"  # only in checkpoints that can be resumed

_MAX_ZOOM = 1.4
_MAX_COLOUR_FACTOR = 1.6
_GREY_PROB = 0.1
_BLUR_PROB = 0.3
_CUTMIX_PROB = 0.5
_CUTMIX_AREA = 0.05, 0.4


@HOOKS.register_module()
class MeanTeacherHook(Hook):
    """Adds unlabelled images with pseudo-labels to each batch, for the model's own losses.

    Args:
        dataset: The config of a dataset of weakly augmented images, whose labels are 255 where
            an image has no data.
        ratio: Unlabelled images in a batch for each labelled one.
        burn_in: The fraction of the run, at its start, that uses only labelled images.
        confidence: The minimum probability at which the teacher's label for a pixel counts.
        momentum: Each step sets teacher = momentum * teacher + (1 - momentum) * student.
    """

    priority = "BELOW_NORMAL"  # after `TrainLoaderHook` has checked the batch for an error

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
        if not is_training(runner):
            return
        if not self._dataset_cfg:
            raise UserError("This config needs unlabelled images.", "unlabelled")
        self._student = unwrap(runner.model)
        check_is_encoder_decoder(self._student, "this config's model")
        self._dataset = DATASETS.build(self._dataset_cfg)
        # Copied now, before other hooks attach themselves to the model or compile it.
        self._teacher = copy.deepcopy(self._student).requires_grad_(False).eval()

    def digests(self) -> Digests:
        """Return the digest of the unlabelled images, which a resumed run must match."""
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
        batch = next(self._batches)
        # A collate function or a hook may have resized the labelled images, or stacked them.
        inputs = data_batch["inputs"] = list(data_batch["inputs"])
        size = tuple(max(image.shape[axis] for image in inputs) for axis in (1, 2))
        pixels, labels = self._pseudo_label(runner, batch, size)
        dtype = data_batch["data_samples"][0].gt_sem_seg.data.dtype
        for image, label, source in zip(pixels, labels, batch["data_samples"], strict=True):
            sample = SegDataSample(metainfo=source.metainfo)
            sample.gt_sem_seg = PixelData(data=label.to(dtype))
            inputs.append(image)
            data_batch["data_samples"].append(sample)

    @torch.no_grad()
    def _pseudo_label(
        self, runner: Runner, batch: dict[str, Any], size: tuple[int, ...]
    ) -> tuple[Tensor, Tensor]:
        """Return strongly augmented images of the given size, and the teacher's labels for them."""
        preprocessor = self._teacher.data_preprocessor
        batch = preprocessor.cast_data(batch)
        padding = preprocessor.size, preprocessor.size_divisor
        pixels, samples = stack_batch(batch["inputs"], batch["data_samples"], *padding)
        pixels = pixels.float()
        has_data = torch.stack([sample.gt_sem_seg.data != IGNORE_INDEX for sample in samples])
        with runner.optim_wrapper.optim_context(self._teacher):  # in the run's precision
            logits = self._teacher(normalize(self._teacher, pixels), mode="tensor")
        probabilities = class_logits(main_logits(logits), pixels.shape[2:]).softmax(1) * has_data
        if pixels.shape[2:] != size:
            pixels, probabilities = (
                F.interpolate(maps, size, mode="bilinear", antialias=True)
                for maps in (pixels, probabilities)
            )
        # An upright box does not say what the box of the rotated object would be.
        upright = (runner.cfg.get(predict_defaults.KEY) or {}).get("shape") == "box"
        pixels, probabilities = strong_augment(pixels, probabilities, upright)
        confidence, labels = probabilities.max(1, keepdim=True)
        # Where there is no data, the probabilities add up to 0.
        is_reliable = (confidence >= self.confidence) & (probabilities.sum(1, keepdim=True) > 0.5)
        return pixels, labels.where(is_reliable, self._student.decode_head.ignore_index)

    def _load_batches(self, runner: Runner) -> Iterator[Any]:
        """Return unlabelled batches, seeded by step so that a resumed run gets the same ones."""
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
        student_weights = self._student.state_dict()
        for name, weight in self._teacher.state_dict().items():
            if weight.is_floating_point():
                weight.lerp_(student_weights[name], 1 - self.momentum)

    def after_train(self, runner: Runner) -> None:
        self._batches = None  # stops the loader's workers

    def before_save_checkpoint(self, runner: Runner, checkpoint: Checkpoint) -> None:
        if self._has_started and "optimizer" in checkpoint:
            weights = self._teacher.state_dict()
            checkpoint[_CHECKPOINT_KEY] = {name: weight.cpu() for name, weight in weights.items()}

    def after_load_checkpoint(self, runner: Runner, checkpoint: Checkpoint) -> None:
        if self._teacher is not None and get_start(runner).resume and _CHECKPOINT_KEY in checkpoint:
            self._teacher.load_state_dict(checkpoint[_CHECKPOINT_KEY])
            self._has_started = True


def strong_augment(pixels: Tensor, targets: Tensor, upright: bool = False) -> tuple[Tensor, Tensor]:
    """Augment a batch strongly on its own device, and move the targets with the pixels.

    `pixels` are N x 3 x H x W, from 0 to 255, and `targets` are N x C x H x W. With `upright`,
    they are rotated only by quarter turns.
    """
    pixels = _blur(_jitter_colours(pixels))
    layers = _cutmix(_rotate_and_zoom(torch.cat([pixels, targets], 1), upright))
    return layers[:, :3], layers[:, 3:]


def _uniform(like: Tensor, low: float, high: float, channels: int = 1) -> Tensor:
    """Draw N x `channels` x 1 x 1 values with the CPU's generator, so that all devices agree."""
    return torch.empty(len(like), channels, 1, 1).uniform_(low, high).to(like.device)


def _factors(like: Tensor, maximum: float, channels: int = 1) -> Tensor:
    """Draw factors log-uniformly between 1 / `maximum` and `maximum`."""
    return maximum ** _uniform(like, -1, 1, channels)


def _jitter_colours(pixels: Tensor) -> Tensor:
    """Change each image's brightness, colour cast, saturation and contrast, or make it grey."""
    brightness, contrast, saturation = _factors(pixels, _MAX_COLOUR_FACTOR, 3).split(1, 1)
    cast = _factors(pixels, _MAX_COLOUR_FACTOR**0.25, 3)
    saturation = saturation * (_uniform(pixels, 0, 1) > _GREY_PROB)
    pixels = pixels * brightness * cast
    grey = pixels.mean(1, keepdim=True)
    mean = grey.mean((2, 3), keepdim=True)
    return mean.lerp(grey.lerp(pixels, saturation), contrast).clamp(0, 255)


def _blur(pixels: Tensor) -> Tensor:
    blurred = F.avg_pool2d(pixels, 3, stride=1, padding=1, count_include_pad=False)
    amount = _uniform(pixels, 0.3, 1) * (_uniform(pixels, 0, 1) < _BLUR_PROB)
    return pixels.lerp(blurred, amount)


def _rotate_and_zoom(layers: Tensor, upright: bool) -> Tensor:
    """Rotate, zoom and perhaps flip each image, padding it by reflection."""
    angle = _uniform(layers, 0, 2 * math.pi).flatten()
    if upright:
        angle -= angle % (math.pi / 2)
    flip = _uniform(layers, -1, 1).flatten().sign()
    zoom = _factors(layers, _MAX_ZOOM).flatten()
    cosine, sine, zero = zoom * angle.cos(), zoom * angle.sin(), torch.zeros_like(angle)
    aspect = layers.shape[3] / layers.shape[2]  # the grid runs from -1 to 1 on both axes
    rows = flip * cosine, -sine / aspect, zero, flip * sine * aspect, cosine, zero
    matrices = torch.stack(rows, 1).reshape(-1, 2, 3)
    grid = F.affine_grid(matrices, list(layers.shape), align_corners=False)
    return F.grid_sample(layers, grid, padding_mode="reflection", align_corners=False)


def _cutmix(layers: Tensor) -> Tensor:
    """Replace a box of some images by the same box of the previous image (Yun et al., 2019)."""
    side = _uniform(layers, *_CUTMIX_AREA).sqrt()
    stretch = _factors(layers, 1.5)
    inside = _uniform(layers, 0, 1) < _CUTMIX_PROB
    rows = torch.linspace(0, 1, layers.shape[2], device=layers.device)[:, None]
    columns = torch.linspace(0, 1, layers.shape[3], device=layers.device)[None, :]
    for positions, length in (rows, side * stretch), (columns, side / stretch):
        start = _uniform(layers, 0, 1) * (1 - length)
        inside = inside & (positions >= start) & (positions < start + length)
    return torch.where(inside, layers.roll(1, 0), layers)
