"""What all graphs share: streams, resizing and TTA, without torch."""

import threading
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from mmrsod.backends.base import Backend, RuntimeOptions, streams_for
from mmrsod.formats.graph_metadata import GraphMetadata
from mmrsod.imaging.maps import FLIPS, to_probability
from mmrsod.utils.errors import UserError, first_line
from mmrsod.utils.threads import usable_cores

Run = Callable[[NDArray], NDArray]

_CV2_FLAGS = dict(bilinear="LINEAR", bicubic="CUBIC", lanczos="LANCZOS4")
_LONE_CALLS_FOR_A_RESTART = 16  # which costs about as much as a few of them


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
    def __init__(
        self, name: str, notes: GraphMetadata, device: str, options: RuntimeOptions
    ) -> None:
        self.name, self.notes, self.device, self.defaults = name, notes, device, notes.defaults
        self.batch_size = options.batch_size_on(device)
        self.streams = streams_for(usable_cores())
        self.spare_streams = self.streams // 2
        self._flips = FLIPS if options.tta else FLIPS[:1]
        self._thread, self._lock = threading.local(), threading.Lock()
        self._started: tuple[int, Run, threading.Semaphore] | None = None
        self._lone_calls = 0  # in a row

    def __getstate__(self) -> dict[str, Any]:
        """A copy, as in a pool's worker, starts a runtime of its own."""
        return vars(self) | dict(_thread=None, _lock=None, _started=None)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _thread=threading.local(), _lock=threading.Lock())

    @abstractmethod
    def start(self, cores: int, streams: int) -> Run:
        """A function from `graph_input` to N x 1 x H x W logits, which threads may share."""

    def input_size(self, height: int, width: int) -> tuple[int, int]:
        return self.notes.height, self.notes.width

    @contextmanager
    def sharing_cores(self, streams: int) -> Iterator[Callable[[], None]]:
        yield lambda: setattr(self._thread, "streams", streams)

    def _started_for(self, streams: int) -> tuple[Run, threading.Semaphore]:
        """A runtime divides the cores when it starts, so more streams restart it.

        So do many lone calls after that, which would stay on one stream's share.
        """
        self._lone_calls = self._lone_calls + 1 if streams == 1 else 0
        is_left_alone = self._lone_calls == _LONE_CALLS_FOR_A_RESTART
        if self._started and is_left_alone and self._started[0] > 1:
            self._started = None
        if not self._started or self._started[0] < streams:
            self._started = None  # free its weights first
            run = self.start(usable_cores(), streams)
            self._started = streams, run, threading.Semaphore(streams)
        return self._started[1:]

    def _logits(self, batch: NDArray[np.float32]) -> NDArray[np.float32]:
        # A GPU takes one batch at a time: each more would need memory for all the layers.
        streams = getattr(self._thread, "streams", 1) if self.device == "cpu" else 1
        try:
            with self._lock:
                run, turn = self._started_for(streams)
            with turn:  # spare streams wait here, and take no memory for the layers
                return run(batch)
        except Exception as error:  # the runtimes' error types share no base
            raise UserError(f"{self.name} cannot be run ({first_line(error)}).") from error

    def __call__(self, images: Sequence[NDArray[np.uint8]]) -> list[NDArray[np.float32]]:
        batch = graph_input(images, self.notes)
        views = [np.flip(self._logits(np.flip(batch, axes)), axes) for axes in self._flips]
        results = []
        for index, image in enumerate(images):
            own = [self._probability(view[index, 0], *image.shape[:2]) for view in views]
            results.append(np.mean(own, axis=0) if len(own) > 1 else own[0])
        return results

    def _probability(self, logits: NDArray[np.float32], height: int, width: int) -> NDArray:
        """Interpolate the logits, as mmseg does. Probabilities would give softer edges."""
        values = resize_bilinearly(-logits, height, width, self.notes.align_corners)
        with np.errstate(over="ignore"):
            np.exp(values, out=values)
        values += 1
        return to_probability(np.reciprocal(values, out=values)[None], "an image")


def resize_bilinearly(values: NDArray, height: int, width: int, align_corners: bool) -> NDArray:
    if not align_corners:
        return cv2.resize(values, (width, height), interpolation=cv2.INTER_LINEAR)
    rows, columns = (
        np.linspace(0, old - 1, new, dtype=np.float32)
        for old, new in zip(values.shape, (height, width), strict=True)
    )
    return _interpolate(_interpolate(values, rows).T, columns).T.copy()


def _interpolate(values: NDArray, rows: NDArray[np.float32]) -> NDArray:
    share = (rows % 1)[:, None]
    return values[rows.astype(int)] * (1 - share) + values[np.ceil(rows).astype(int)] * share
