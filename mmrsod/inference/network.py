"""A trained model as a function from pictures to probabilities."""

import logging
import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from mmengine.dataset import Compose
from mmengine.device import get_device
from mmengine.logging import MMLogger
from mmseg.registry import TRANSFORMS
from mmseg.structures import SegDataSample
from numpy.typing import NDArray

import mmrsod.datasets  # noqa: F401
from mmrsod.errors import UserError, first_line
from mmrsod.imaging.maps import to_probability
from mmrsod.inference.loading import load_model
from mmrsod.models import SODTTAModel

_BATCH_PIXELS = 4096 * 4096  # results are float32 at each picture's own size


def _best_device() -> str:
    kind = get_device()
    if kind != "cuda":
        return str(kind)
    return f"cuda:{int(os.environ.get('LOCAL_RANK', 0)) % torch.cuda.device_count()}"


def _is_news(record: logging.LogRecord) -> bool:
    """mmseg warns of pictures of different sizes in a batch, although it handles them rightly."""
    return record.msg != "Image shapes are different in the batch."


class Network:
    """Takes the steps that `mmrsod test` takes, so that both give the same maps."""

    def __init__(
        self,
        model: str | Path,
        checkpoint: str | Path | None,
        device: str | None,
        tta: bool,
        batch_size: int | None,
    ) -> None:
        if batch_size is not None and batch_size < 1:
            raise UserError(f"The batch size must be 1 or more, not {batch_size}.")
        self.segmentor, blueprint = load_model(model, checkpoint)
        if getattr(self.segmentor, "out_channels", None) not in (1, 2):
            raise UserError(f"{model} is not a segmentor of two classes, so it gives no saliency.")
        try:
            self.device = torch.device(device or _best_device())
            self.segmentor.to(self.device)
        except (RuntimeError, AssertionError) as error:
            raise UserError(f"The device {device} cannot be used ({first_line(error)}).") from error
        MMLogger.get_current_instance().addFilter(_is_news)
        self.batch_size = batch_size or (2 if self.device.type == "cpu" else 16)
        self._model = SODTTAModel(self.segmentor) if tta else self.segmentor
        try:
            self._steps = Compose([TRANSFORMS.build(step) for step in blueprint.steps])
            self.input_size(64, 64)
        except Exception as error:  # wrong settings fail in any way
            reason = first_line(error)
            raise UserError(f"The pipeline of {model} cannot be built ({reason}).") from error

    def batch_size_for(self, pixels: int) -> int:
        return max(min(self.batch_size, _BATCH_PIXELS // pixels), 1)

    def input_size(self, height: int, width: int) -> tuple[int, int]:
        """The height and width at which the model sees a picture of this size."""
        return self._prepare(np.zeros((height, width, 3), np.uint8)).shape[1:]  # type: ignore

    def _prepare(self, picture: NDArray[np.uint8]) -> torch.Tensor:
        size = picture.shape[:2]
        bgr = cv2.cvtColor(picture, cv2.COLOR_RGB2BGR)
        results = dict(img=bgr, img_shape=size, ori_shape=size)
        return torch.from_numpy(np.ascontiguousarray(self._steps(results)["img"])).permute(2, 0, 1)

    @torch.inference_mode()
    def __call__(self, pictures: Sequence[NDArray[np.uint8]]) -> list[NDArray[np.float32]]:
        """One H x W probability for each H x W x 3 RGB picture."""
        inputs = [self._prepare(picture) for picture in pictures]
        by_shape = defaultdict(list)  # they differ where the pipeline keeps the aspect ratio
        for index, tensor in enumerate(inputs):
            # To mmseg, a shape given as a torch.Size would mean a sliding window.
            by_shape[tuple(tensor.shape[1:])].append(index)
        results: dict[int, Any] = {}
        for shape, indices in by_shape.items():
            samples = [
                SegDataSample(metainfo=dict(ori_shape=pictures[i].shape[:2], img_shape=shape))
                for i in indices
            ]
            batch = dict(inputs=[inputs[i] for i in indices], data_samples=samples)
            results.update(zip(indices, self._model.test_step(batch), strict=True))
        return [
            to_probability(results[index].seg_logits.data.float().cpu().numpy(), "a picture")
            for index in range(len(pictures))
        ]
