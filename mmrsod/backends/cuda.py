"""Keeps a GPU fed: bytes go up, maps come down, and the host waits once for each batch."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from mmseg.models import EncoderDecoder, SegDataPreProcessor
from numpy.typing import NDArray
from torch import Tensor

from mmrsod.backends.base import RuntimeOptions
from mmrsod.backends.logits import saliency_logits
from mmrsod.backends.pytorch import LoadedModel, TorchBackend, is_reentrant
from mmrsod.backends.resizing import resize_as_pillow, resize_if_tall
from mmrsod.backends.shortcuts import CheckedShortcuts, CudaGraph, Network, in_half_precision
from mmrsod.formats.graph_metadata import GraphMetadata
from mmrsod.imaging.maps import FLIPS, to_probability


def can_resize_on_device(model: LoadedModel) -> bool:
    """Whether `CudaBackend` takes every step that mmseg would take for it."""
    segmentor, resizing = model.segmentor, GraphMetadata.of_steps(model.spec.steps)
    return (
        resizing is not None
        and (resizing.backend, resizing.interpolation) == ("pillow", "bilinear")
        and type(segmentor) is EncoderDecoder
        and segmentor.out_channels in (1, 2)
        and (segmentor.test_cfg or {}).get("mode", "whole") == "whole"
        and type(segmentor.data_preprocessor) is SegDataPreProcessor
        and not segmentor.data_preprocessor.test_cfg
    )


class CudaBackend(TorchBackend):
    """It runs on a CPU too, without pinned memory and CUDA graphs, for its tests."""

    def __init__(self, model: LoadedModel, options: RuntimeOptions) -> None:
        super().__init__(model, options)
        self._size, self._is_cuda = self.input_size(64, 64), self.device.type == "cuda"
        self.streams = max(self.streams, 2)  # one reads and writes while the other's batch runs
        self._flips = FLIPS if options.tta else FLIPS[:1]
        full: Network = partial(saliency_logits, self.segmentor)
        half = in_half_precision(full)
        shortcuts = [] if options.amp or options.compile else [half]
        reference = half if options.amp else full
        if self._is_cuda and is_reentrant(self.segmentor) and not options.compile:
            shortcuts = [*map(CudaGraph, shortcuts), *shortcuts, CudaGraph(reference)]
        self.network = CheckedShortcuts(reference, shortcuts)

    @torch.inference_mode()
    def __call__(self, images: Sequence[NDArray[np.uint8]]) -> list[NDArray[np.float32]]:
        by_shape = defaultdict(list)
        for index, image in enumerate(images):
            by_shape[image.shape[:2]].append(index)
        stacks = [self._pinned([images[i] for i in indices]) for indices in by_shape.values()]
        done: Any = torch.get_device_module(self.device).Event()
        with self._turn, torch.cuda.device(self.device) if self._is_cuda else nullcontext():
            had_shortcuts = bool(self.network.shortcuts)
            parts = self._enqueue(stacks, list(by_shape))
            done.record()
        done.synchronize()  # meanwhile other streams queue their batches

        arrays = [part.numpy() for part in parts]
        if had_shortcuts and any(np.isnan(array).any() for array in arrays):  # float16 overflowed
            with self._turn:
                self.network.shortcuts.clear()
            return self(images)
        maps: dict[int, NDArray[np.float32]] = {}
        for indices, array in zip(by_shape.values(), arrays, strict=True):
            maps.update(zip(indices, array, strict=True))
        return [to_probability(maps[index], "an image") for index in range(len(images))]

    def _pinned(self, images: list[NDArray[np.uint8]]) -> Tensor:
        images = [resize_if_tall(image, *self._size) for image in images]
        shape = len(images), *images[0].shape
        stack = torch.empty(shape, dtype=torch.uint8, pin_memory=self._is_cuda)
        np.stack(images, out=stack.numpy())
        return stack

    def _enqueue(self, stacks: list[Tensor], shapes: list[tuple[int, ...]]) -> list[Tensor]:
        """Each stack's N x 1 x H x W probabilities on the host, once the device gets that far."""
        on_device = (stack.to(self.device, non_blocking=True) for stack in stacks)
        batch = torch.cat([resize_as_pillow(stack, *self._size) for stack in on_device])
        batch = batch.permute(0, 3, 1, 2).float()
        views = torch.cat([self.network(batch.flip(axes)).flip(axes) for axes in self._flips], 1)
        results = []
        for shape, logits in zip(shapes, views.split(list(map(len, stacks))), strict=True):
            corners = self.segmentor.align_corners
            logits = F.interpolate(logits, shape, mode="bilinear", align_corners=corners)
            results.append(logits.sigmoid_().mean(1, keepdim=True).to("cpu", non_blocking=True))
        return results
