"""Runs any two-class mmseg model on PyTorch."""

import logging
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any, NamedTuple

import cv2
import numpy as np
import torch
from mmengine.config import Config
from mmengine.dataset import Compose
from mmengine.device import get_device
from mmengine.logging import MMLogger
from mmseg.registry import TRANSFORMS
from mmseg.structures import SegDataSample
from numpy.typing import NDArray

import mmrsod.datasets  # noqa: F401
from mmrsod.backends.base import Backend, RuntimeOptions, identity_of, streams_for
from mmrsod.backends.folding import fold_norms
from mmrsod.engine.compiling import compile_layers
from mmrsod.formats.model_spec import ModelSpec
from mmrsod.imaging.maps import to_probability
from mmrsod.models import SODTTAModel
from mmrsod.utils.errors import UserError, first_line
from mmrsod.utils.processes import local_rank
from mmrsod.utils.threads import cpu_quota
from mmrsod.utils.torch_threads import torch_threads_within_quota

# Their layers keep nothing from one call to the next.
_STATELESS = ("torch.", "timm.", "mmcv.", "mmengine.", "mmseg.", "mmrsod.", "pytorch_wavelets.")
# All models in a process share one Metal command buffer, and two threads at it crash.
_MPS_TURN = threading.Lock()


class LoadedModel(NamedTuple):
    name: str
    segmentor: Any
    spec: ModelSpec
    cfg: Config
    is_trained: bool

    def arrays(self) -> dict[str, NDArray]:
        """The state dict's tensors, in float32 if they are floats of any width."""
        return {
            name: (weight.float() if weight.is_floating_point() else weight).cpu().numpy()
            for name, weight in self.segmentor.state_dict().items()
            if isinstance(weight, torch.Tensor)
        }


def choose_device(name: str | None) -> torch.device:
    if name is None and (name := get_device()) == "cuda":
        name = f"cuda:{local_rank() % torch.cuda.device_count()}"
    try:
        return torch.empty(1, device=name).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise UserError(f"The device {name} cannot be used ({first_line(error)}).") from error


def wait_for(device: torch.device) -> None:
    torch.get_device_module(device).synchronize(*[device] * (device.type == "cuda"))


def is_reentrant(model: torch.nn.Module) -> bool:
    return all(
        type(layer).__module__.startswith(_STATELESS)
        and not (layer._forward_hooks or layer._forward_pre_hooks)
        for layer in model.modules()
    )


def _is_news(record: logging.LogRecord) -> bool:
    """mmseg warns of images of different sizes in a batch, although it handles them rightly."""
    return record.msg != "Image shapes are different in the batch."


class TorchBackend(Backend):
    """Takes the steps that `mmrsod test` takes, so that both give the same maps."""

    @torch_threads_within_quota()
    def __init__(self, model: LoadedModel, options: RuntimeOptions) -> None:
        self.name, self.segmentor, spec = model.name, model.segmentor, model.spec
        self.identity = identity_of(spec, model.arrays(), options)  # before layers are folded
        self.defaults = spec.defaults  # a result's provenance has those that were used
        self.device, self._amp = choose_device(options.device), options.amp
        MMLogger.get_current_instance().addFilter(_is_news)
        self.batch_size = options.batch_size_on(self.device.type)
        self._model = SODTTAModel(self.segmentor) if options.tta else self.segmentor
        self.streams = streams_for(torch.get_num_threads())
        if self.device.type != "cpu":
            self.streams = max(self.streams, 2)
        # Where streams must take turns at the model, they still read and write side by side.
        self._turn: AbstractContextManager = (
            _MPS_TURN if self.device.type == "mps" else threading.Lock()
        )
        with self._turn:
            self.segmentor.to(self.device).requires_grad_(False)
            self.speed_up(options)
        try:
            self.steps = Compose([TRANSFORMS.build(step) for step in spec.steps])
            self.input_size(64, 64)
        except Exception as error:  # wrong settings fail in any way
            reason = first_line(error)
            raise UserError(f"The pipeline of {self.name} cannot be built ({reason}).") from error

    def check_gives_saliency(self) -> None:
        if getattr(self.segmentor, "out_channels", None) not in (1, 2):
            raise UserError(
                f"{self.name} is not a segmentor of two classes, so it gives no saliency."
            )

    def speed_up(self, options: RuntimeOptions) -> None:
        fold_norms(self.segmentor)
        if options.compile:
            compile_layers(self.segmentor)
        elif self.device.type == "cpu" and is_reentrant(self.segmentor):
            self._turn = nullcontext()

    @contextmanager
    def sharing_cores(self, streams: int) -> Iterator[Callable[[], None]]:
        before = torch.get_num_threads()
        cores = min(before, cpu_quota() or before)
        share = max(cores // streams, 1) if isinstance(self._turn, nullcontext) else cores

        def take_share() -> None:
            torch.get_num_threads()  # a thread's first call resets its count
            torch.set_num_threads(share)

        try:
            yield take_share
        finally:
            torch.set_num_threads(before)  # it is also the default for later threads

    def input_size(self, height: int, width: int) -> tuple[int, int]:
        return self._prepare(np.zeros((height, width, 3), np.uint8)).shape[1:]  # type: ignore

    def _prepare(self, image: NDArray[np.uint8]) -> torch.Tensor:
        size = image.shape[:2]
        bgr = cv2.cvtColor(image, cv2.COLOR_RGB2BGR)
        results = dict(img=bgr, img_shape=size, ori_shape=size)
        return torch.from_numpy(np.ascontiguousarray(self.steps(results)["img"])).permute(2, 0, 1)

    def __call__(self, images: Sequence[NDArray[np.uint8]]) -> list[NDArray[np.float32]]:
        return [to_probability(scores, "an image") for scores in self.scores(images)]

    @torch_threads_within_quota()
    @torch.inference_mode()
    def scores(self, images: Sequence[NDArray[np.uint8]]) -> list[NDArray[np.float32]]:
        """mmseg's `seg_logits` for each image, with any number of classes."""
        inputs = [self._prepare(image) for image in images]
        by_shape = defaultdict(list)  # they differ where the pipeline keeps the aspect ratio
        for index, tensor in enumerate(inputs):
            # To mmseg, a shape given as a torch.Size would mean a sliding window.
            by_shape[tuple(tensor.shape[1:])].append(index)
        results: dict[int, NDArray[np.float32]] = {}
        for shape, indices in by_shape.items():
            samples = [
                SegDataSample(metainfo=dict(ori_shape=images[i].shape[:2], img_shape=shape))
                for i in indices
            ]
            batch = dict(inputs=[inputs[i] for i in indices], data_samples=samples)
            with self._turn, torch.autocast(self.device.type) if self._amp else nullcontext():
                # Copying to the host uses the device too, so it is part of the turn.
                for index, sample in zip(indices, self._model.test_step(batch), strict=True):
                    results[index] = sample.seg_logits.data.float().cpu().numpy()
        return [results[index] for index in range(len(images))]
