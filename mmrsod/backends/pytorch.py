"""Backends that run any mmseg model on PyTorch, with and without speed-ups."""

import logging
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from itertools import pairwise
from typing import Any, NamedTuple

import cv2
import numpy as np
import torch
from mmcv.cnn import ConvModule
from mmengine.config import Config
from mmengine.dataset import Compose
from mmengine.device import get_device
from mmengine.logging import MMLogger
from mmseg.registry import TRANSFORMS
from mmseg.structures import SegDataSample
from numpy.typing import NDArray
from timm.layers import BatchNormAct2d, ConvNormAct
from timm.models import resnet
from timm.models.swin_transformer import WindowAttention
from torch import nn
from torch.nn.utils import fuse_conv_bn_weights

import mmrsod.datasets  # noqa: F401
from mmrsod.backends.base import (
    Backend,
    RuntimeOptions,
    class_probabilities,
    count_streams,
    model_identity,
)
from mmrsod.engine.wrappers import compile_layers
from mmrsod.formats.model_spec import ModelSpec
from mmrsod.imaging.maps import to_probability
from mmrsod.models import SODTTAModel, TimmEncoder
from mmrsod.models.backbones.depthwise import DepthwiseConv2d
from mmrsod.models.necks.dad import KernelBank
from mmrsod.utils.errors import UserError, first_line
from mmrsod.utils.processes import local_rank
from mmrsod.utils.threads import cpu_quota
from mmrsod.utils.torch_threads import torch_threads_within_quota

# The layers of these packages keep no state between calls, so threads can share them.
_STATELESS_PACKAGES = (
    "torch.",
    "timm.",
    "mmcv.",
    "mmengine.",
    "mmseg.",
    "mmrsod.",
    "pytorch_wavelets.",
)
# All models in a process share one Metal command buffer, which crashes if two threads use it.
_MPS_LOCK = threading.Lock()

# In these blocks, a convolution that is declared just before a norm layer feeds nothing else.
_SEQUENTIAL_BLOCKS = (nn.Sequential, ConvNormAct, resnet.BasicBlock, resnet.Bottleneck)
# The same holds in these. They are matched by name, because timm defines them in a private module.
_EFFICIENTNET_BLOCKS = ("ConvBnAct", "DepthwiseSeparableConv", "InvertedResidual")
_BATCH_NORMS = (nn.BatchNorm2d, nn.SyncBatchNorm, BatchNormAct2d)
_CONV_NORM = ("conv", "norm")  # the usual start of a ConvModule's `order`


class LoadedModel(NamedTuple):
    """A built mmseg segmentor with the config that it came from."""

    name: str  # as the user gave it, for messages
    segmentor: Any
    spec: ModelSpec
    cfg: Config
    is_trained: bool  # False if the weights are random

    def arrays(self) -> dict[str, NDArray]:
        """Return the state dict as NumPy arrays, with all floating-point ones in float32."""
        return {
            name: (weight.float() if weight.is_floating_point() else weight).cpu().numpy()
            for name, weight in self.segmentor.state_dict().items()
            if isinstance(weight, torch.Tensor)
        }


class TorchBackend(Backend):
    """Runs the config's test pipeline and `test_step`, and so gives the maps of `mmrsod test`.

    It modifies the model: it moves it to the device and folds its batch norms.
    """

    @torch_threads_within_quota()
    def __init__(self, model: LoadedModel, options: RuntimeOptions) -> None:
        self.name = model.name
        self.segmentor = model.segmentor
        self.identity = model_identity(model.spec, model.arrays(), options)  # before any folding
        self.defaults = model.spec.defaults
        self._out_channels = getattr(self.segmentor, "out_channels", None)
        self.device = choose_device(options.device)
        self.batch_size = options.batch_size_on(self.device.type)
        self.streams = count_streams(torch.get_num_threads())
        if self.device.type != "cpu":
            self.streams = max(self.streams, 2)  # one reads and writes while the other predicts
        self._amp = options.amp
        self._model = SODTTAModel(self.segmentor) if options.tta else self.segmentor
        MMLogger.get_current_instance().addFilter(_is_not_mixed_sizes_warning)

        # Streams take turns at the model, unless `speed_up` finds that they can share it.
        self._model_lock: AbstractContextManager = (
            _MPS_LOCK if self.device.type == "mps" else threading.Lock()
        )
        with self._model_lock:
            self.segmentor.to(self.device).requires_grad_(False)
            self.speed_up(options)
        try:
            self.pipeline = Compose([TRANSFORMS.build(cfg) for cfg in model.spec.steps])
            self.input_size(64, 64)  # some wrong settings show only when the pipeline runs
        except Exception as error:  # wrong settings can raise anything
            reason = first_line(error)
            raise UserError(f"The pipeline of {self.name} cannot be built ({reason}).") from error

    def speed_up(self, options: RuntimeOptions) -> None:
        """Fold the batch norms, and compile the model or let the streams run it at once."""
        fold_batch_norms(self.segmentor)
        if options.compile:
            compile_layers(self.segmentor)
        elif self.device.type == "cpu" and _is_thread_safe(self.segmentor):
            self._model_lock = nullcontext()

    @property
    def classes(self) -> tuple[str, ...]:  # type: ignore[override]
        """The classes of `defaults`, if the head has a channel for each and for the background."""
        return self.defaults.class_names(self._out_channels)

    @property
    def gives_saliency(self) -> bool:
        """Whether the model has two classes, in one channel or two, or else named `classes`."""
        return self._out_channels in (1, 2) or bool(self.classes)

    def check_gives_saliency(self) -> None:
        """Raise a `UserError` unless the model tells objects from a background."""
        if not self.gives_saliency:
            raise UserError(
                f"{self.name} is not a segmentor of two classes, so it gives no saliency. If its "
                "class 0 is the background, name the others in predict_cfg.classes."
            )

    @contextmanager
    def sharing_cores(self, streams: int) -> Iterator[Callable[[], None]]:
        """Yield an initializer that sets the number of torch threads for each stream."""
        original = torch.get_num_threads()
        cores = min(original, cpu_quota() or original)
        run_at_once = isinstance(self._model_lock, nullcontext)
        cores_per_stream = max(cores // streams, 1) if run_at_once else cores

        def init_thread() -> None:
            torch.get_num_threads()  # a thread's first call into torch resets its count
            torch.set_num_threads(cores_per_stream)

        try:
            yield init_thread
        finally:
            torch.set_num_threads(original)  # the last count set is the default for new threads

    def input_size(self, height: int, width: int) -> tuple[int, int]:
        """Return the size that the test pipeline gives an image of this size."""
        return self._preprocess(np.zeros((height, width, 3), np.uint8)).shape[1:]  # type: ignore

    def __call__(self, images: Sequence[NDArray[np.uint8]]) -> list[NDArray[np.float32]]:
        if self.classes:
            return [class_probabilities(logits) for logits in self.seg_logits(images)]
        return [to_probability(scores, "an image") for scores in self.seg_logits(images)]

    @torch_threads_within_quota()
    @torch.inference_mode()
    def seg_logits(self, images: Sequence[NDArray[np.uint8]]) -> list[NDArray[np.float32]]:
        """Return mmseg's C x H x W `seg_logits` for each image, for any number of classes."""
        inputs = [self._preprocess(image) for image in images]
        # A pipeline that keeps the aspect ratio gives several shapes, which need separate batches.
        indices_by_shape = defaultdict(list)
        for index, tensor in enumerate(inputs):
            # A plain tuple, since mmseg takes a torch.Size to mean a sliding window.
            indices_by_shape[tuple(tensor.shape[1:])].append(index)

        results: dict[int, NDArray[np.float32]] = {}
        for shape, indices in indices_by_shape.items():
            samples = [
                SegDataSample(metainfo=dict(ori_shape=images[i].shape[:2], img_shape=shape))
                for i in indices
            ]
            batch = dict(inputs=[inputs[i] for i in indices], data_samples=samples)
            precision = torch.autocast(self.device.type) if self._amp else nullcontext()
            with self._model_lock, precision:
                # Copying to the host also uses the device, so it needs the lock too.
                for index, sample in zip(indices, self._model.test_step(batch), strict=True):
                    results[index] = sample.seg_logits.data.float().cpu().numpy()
        return [results[index] for index in range(len(images))]

    def _preprocess(self, image: NDArray[np.uint8]) -> torch.Tensor:
        """Run the test pipeline on an RGB image, and return a 3 x H x W tensor in mmseg's BGR."""
        size = image.shape[:2]
        bgr = cv2.cvtColor(image, cv2.COLOR_RGB2BGR)
        results = self.pipeline(dict(img=bgr, img_shape=size, ori_shape=size))
        return torch.from_numpy(np.ascontiguousarray(results["img"])).permute(2, 0, 1)


class EagerBackend(TorchBackend):
    """Plain PyTorch, as the papers' code runs it: the reference for results and for speed."""

    def speed_up(self, options: RuntimeOptions) -> None:
        """Turn off even the speed-ups that our layers have by default, and use one stream."""
        disable_speed_ups(self.segmentor)
        self.streams = 1


def choose_device(name: str | None) -> torch.device:
    """Return the named device after checking that it works, or for None the best one present."""
    if name is None:
        name = get_device()
        if name == "cuda":  # if there are more ranks than GPUs, they share them
            name = f"cuda:{local_rank() % torch.cuda.device_count()}"
    try:
        return torch.empty(1, device=name).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise UserError(f"The device {name} cannot be used ({first_line(error)}).") from error


def synchronize(device: torch.device) -> None:
    """Wait until the device has finished its work."""
    if device.type == "cuda":
        torch.cuda.synchronize(device)
    else:
        torch.get_device_module(device).synchronize()


def disable_speed_ups(model: nn.Module) -> None:
    """Turn off the speed-ups in our layers, except that `DADNeck` still sums its kernels."""
    for layer in model.modules():
        if isinstance(layer, TimmEncoder):
            layer.memory_format = torch.contiguous_format
        elif isinstance(layer, KernelBank):
            layer.allow_host_sync = True
        elif isinstance(layer, WindowAttention):
            layer.fused_attn = False  # type: ignore[misc]


def fold_batch_norms(model: nn.Module) -> None:
    """Fold each batch norm into the convolution before it, in place, for inference.

    mmcv's `fuse_conv_bn` would drop the activation that timm keeps inside its norm layers.
    """
    if not getattr(model, "can_fold_batch_norms", True):  # see `ModuleSegmentor`
        return
    for parent, conv_name, norm_name in list(_consecutive_layers(model)):
        conv, norm = getattr(parent, conv_name), getattr(parent, norm_name)
        # Other subclasses and hooks may recompute the weight on each call, as weight norm does.
        is_plain_conv = type(conv) in (nn.Conv2d, DepthwiseConv2d) and not _has_hooks(conv)
        if not (is_plain_conv and type(norm) in _BATCH_NORMS and norm.track_running_stats):
            continue
        statistics = norm.running_mean, norm.running_var, norm.eps
        conv.weight, conv.bias = fuse_conv_bn_weights(
            conv.weight, conv.bias, *statistics, norm.weight, norm.bias
        )
        setattr(parent, norm_name, getattr(norm, "act", nn.Identity()))


def _consecutive_layers(model: nn.Module) -> Iterator[tuple[nn.Module, str, str]]:
    """Yield a parent and the names of two of its children that run one after the other."""
    module: Any
    for module in model.modules():
        if _is_sequential_block(type(module)):
            # Unlike `named_children`, this repeats a layer that is used twice.
            names = [name for name, _ in module.named_modules(remove_duplicate=False)]
            children = [name for name in names if name and "." not in name]
            for first, second in pairwise(children):
                yield module, first, second
        elif type(module) is TimmEncoder:
            for stage in module.stages:
                for first, second in pairwise(stage):
                    yield module.net, first, second
        elif type(module) is ConvModule and module.with_norm and module.order[:2] == _CONV_NORM:
            yield module, "conv", module.norm_name


def _is_sequential_block(cls: type) -> bool:
    is_efficientnet = cls.__module__.startswith("timm.") and "efficientnet" in cls.__module__
    return cls in _SEQUENTIAL_BLOCKS or (is_efficientnet and cls.__name__ in _EFFICIENTNET_BLOCKS)


def _is_thread_safe(model: nn.Module) -> bool:
    return all(
        type(layer).__module__.startswith(_STATELESS_PACKAGES) and not _has_hooks(layer)
        for layer in model.modules()
    )


def _has_hooks(layer: nn.Module) -> bool:
    # torch has no public way to list a module's hooks.
    return bool(layer._forward_hooks or layer._forward_pre_hooks)


def _is_not_mixed_sizes_warning(record: logging.LogRecord) -> bool:
    """Drop mmseg's warning about original sizes that differ, a case that it handles correctly.

    The warning has no category or setting, so only its text identifies it.
    """
    return record.msg != "Image shapes are different in the batch."
