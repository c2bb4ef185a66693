"""Runs an exported graph, without torch."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from mmrsod.backends.base import Backend, RuntimeOptions, streams_for
from mmrsod.backends.onnx_runtime import OnnxRuntime
from mmrsod.backends.openvino_runtime import OpenVinoRuntime
from mmrsod.formats.graph_metadata import GraphMetadata
from mmrsod.imaging.maps import FLIPS, to_probability
from mmrsod.utils.digests import digest_of_file, digest_of_values
from mmrsod.utils.errors import UserError, first_line
from mmrsod.utils.threads import usable_cores

_CV2_FLAGS = dict(bilinear="LINEAR", bicubic="CUBIC", lanczos="LANCZOS4")
_MAX_LOGIT = 17  # where float32's sigmoid reaches 1


def open_runtime(path: Path, options: RuntimeOptions) -> OnnxRuntime | OpenVinoRuntime:
    if not path.is_file():
        raise UserError(f"{path} is not a file. Give a model on this machine.")
    return (OnnxRuntime if path.suffix.lower() == ".onnx" else OpenVinoRuntime)(path, options)


def graph_input(images: Sequence[NDArray[np.uint8]], notes: GraphMetadata) -> NDArray[np.float32]:
    """N x 3 x H x W, resized as mmcv does it."""
    size, name = (notes.width, notes.height), notes.interpolation
    batch = np.empty((len(images), 3, notes.height, notes.width), np.float32)
    for place, image in zip(batch, images, strict=True):
        if notes.backend == "pillow":
            resized = np.asarray(
                Image.fromarray(image).resize(size, Image.Resampling[name.upper()])
            )
        else:
            flag = getattr(cv2, f"INTER_{_CV2_FLAGS.get(name, name.upper())}")
            resized = cv2.resize(image, size, interpolation=flag)
        place[:] = resized.transpose(2, 0, 1)
    return batch


class GraphBackend(Backend):
    def __init__(self, path: Path, checkpoint: str | Path | None, options: RuntimeOptions) -> None:
        if checkpoint or options.compile:
            raise UserError(f"{path} is a finished graph. It takes no checkpoint or compiling.")
        self._path, self.runtime = path, open_runtime(path, options)
        self.notes = self.runtime.notes
        self.defaults = self.notes.defaults
        files = [path, path.with_suffix(".bin")] if path.suffix.lower() == ".xml" else [path]
        contents = [digest_of_file(file) for file in files]
        self.identity = digest_of_values(contents, options.tta, options.amp)
        self.batch_size = options.batch_size_on(self.runtime.device)
        self.streams = streams_for(usable_cores())
        self._flips = FLIPS if options.tta else FLIPS[:1]
        self._thread, self._lock = threading.local(), threading.Lock()
        self._started: tuple[int, Callable[[NDArray], NDArray]] | None = None

    def input_size(self, height: int, width: int) -> tuple[int, int]:
        return self.notes.height, self.notes.width

    @contextmanager
    def sharing_cores(self, streams: int) -> Iterator[Callable[[], None]]:
        yield lambda: setattr(self._thread, "streams", streams)

    def run(self, batch: NDArray[np.float32]) -> NDArray[np.float32]:
        """A runtime fixes its threads when it starts, so more streams restart it."""
        streams = getattr(self._thread, "streams", 1)
        try:
            with self._lock:
                if not self._started or self._started[0] < streams:
                    self._started = None  # free its weights first
                    self._started = streams, self.runtime.start(usable_cores(), streams)
                run = self._started[1]
            return run(batch)
        except Exception as error:  # the runtimes' error types share no base
            raise UserError(f"{self._path} cannot be run ({first_line(error)}).") from error

    def __call__(self, images: Sequence[NDArray[np.uint8]]) -> list[NDArray[np.float32]]:
        batch = graph_input(images, self.notes)
        views = [np.flip(self.run(np.flip(batch, axes)), axes) for axes in self._flips]
        results = []
        for index, image in enumerate(images):
            own = [self._resize(view[index], *image.shape[:2]) for view in views]
            results.append(np.mean(own, axis=0) if len(own) > 1 else own[0])
        return results

    def _resize(self, saliency: NDArray[np.float32], height: int, width: int) -> NDArray:
        """Interpolate the logits, as mmseg does. Probabilities would give softer edges."""
        probability = to_probability(saliency, "an image")
        with np.errstate(divide="ignore"):
            against = np.log(1 / probability.clip(1e-30, 1) - 1).clip(min=-_MAX_LOGIT)
        if self.notes.align_corners:
            rows, columns = (
                np.linspace(0, old - 1, new, dtype=np.float32)
                for old, new in zip(against.shape, (height, width), strict=True)
            )
            against = _interpolate(_interpolate(against, rows).T, columns).T.copy()
        else:
            against = cv2.resize(against, (width, height), interpolation=cv2.INTER_LINEAR)
        np.exp(against, out=against)
        against += 1
        return np.reciprocal(against, out=against)


def _interpolate(values: NDArray, rows: NDArray[np.float32]) -> NDArray:
    share = (rows % 1)[:, None]
    return values[rows.astype(int)] * (1 - share) + values[np.ceil(rows).astype(int)] * share
