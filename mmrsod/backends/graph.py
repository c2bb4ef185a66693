"""Backends that run a graph without torch, and do mmseg's resizing and TTA in NumPy."""

import threading
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from mmrsod.backends.base import Backend, RuntimeOptions, class_probabilities, count_streams
from mmrsod.backends.runtimes import RunGraph, graph_files, open_runtime
from mmrsod.formats.graph_metadata import GraphMetadata
from mmrsod.imaging.maps import FLIPS, to_probability
from mmrsod.utils.errors import UserError, first_line
from mmrsod.utils.files import digest_of_file, digest_of_values
from mmrsod.utils.threads import usable_cores

_CV2_INTERPOLATIONS = dict(bilinear="LINEAR", bicubic="CUBIC", lanczos="LANCZOS4")
_SINGLE_CALLS_BEFORE_RESTART = 16  # a restart takes about as long as a few calls
_MAX_LOGIT = 17  # above this, the sigmoid is 1 in float32


class GraphBackend(Backend):
    """Runs a graph with a fixed input size. A subclass implements `start`."""

    def __init__(
        self, name: str, metadata: GraphMetadata, device: str, options: RuntimeOptions
    ) -> None:
        self.name = name
        self.metadata = metadata
        self.device = device
        self.defaults = metadata.defaults
        self.classes = metadata.defaults.class_names(metadata.channels)
        self.batch_size = options.batch_size_on(device)
        self.streams = count_streams(usable_cores())
        self.spare_streams = self.streams // 2
        self._flips = FLIPS if options.tta else FLIPS[:1]
        self._thread = threading.local()  # in a stream, `.streams` is the number of streams
        self._start_lock = threading.Lock()
        self._session: tuple[RunGraph, threading.Semaphore] | None = None
        self._session_streams = 0
        self._single_calls = 0  # consecutive calls from outside `map`

    def __getstate__(self) -> dict[str, Any]:
        """Leave out what cannot be pickled. A copy starts a session of its own."""
        return vars(self) | dict(_thread=None, _start_lock=None, _session=None)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _thread=threading.local(), _start_lock=threading.Lock())

    @abstractmethod
    def start(self, cores: int, streams: int) -> RunGraph:
        """Start the runtime, and return a function from `make_batch`'s result to logits."""

    def input_size(self, height: int, width: int) -> tuple[int, int]:
        """Return the graph's input size, which is the same for all images."""
        return self.metadata.height, self.metadata.width

    @contextmanager
    def sharing_cores(self, streams: int) -> Iterator[Callable[[], None]]:
        """Yield an initializer that tells each thread how many streams there are."""
        yield lambda: setattr(self._thread, "streams", streams)

    def __call__(self, images: Sequence[NDArray[np.uint8]]) -> list[NDArray[np.float32]]:
        batch = make_batch(images, self.metadata)
        logits_by_flip = [np.flip(self._run(np.flip(batch, axes)), axes) for axes in self._flips]
        results = []
        for index, image in enumerate(images):
            size = image.shape[:2]
            maps = [self._to_probability(logits[index], *size) for logits in logits_by_flip]
            results.append(np.mean(maps, axis=0) if len(maps) > 1 else maps[0])
        return results

    def _run(self, batch: NDArray[np.float32]) -> NDArray[np.float32]:
        """Return the batch's logits."""
        # A GPU runs one batch at a time, since each one needs memory for all activations.
        streams = getattr(self._thread, "streams", 1) if self.device == "cpu" else 1
        try:
            with self._start_lock:
                run, free_stream = self._get_session(streams)
            with free_stream:  # spare threads wait here, before they allocate activations
                return run(batch)
        except Exception as error:  # the runtimes' errors have no common base class
            raise UserError(f"{self.name} cannot be run ({first_line(error)}).") from error

    def _get_session(self, streams: int) -> tuple[RunGraph, threading.Semaphore]:
        """Return a session for this many streams, and a semaphore that admits no more.

        A runtime divides the cores among its streams when it starts, so it must be restarted to
        get more streams. It is also restarted after many single calls, which would otherwise
        keep running on one stream's share of the cores.
        """
        self._single_calls = self._single_calls + 1 if streams == 1 else 0
        needs_more = streams > self._session_streams
        needs_fewer = (
            streams < self._session_streams and self._single_calls == _SINGLE_CALLS_BEFORE_RESTART
        )
        if self._session is None or needs_more or needs_fewer:
            self._session = None  # free its weights first
            self._session = self.start(usable_cores(), streams), threading.Semaphore(streams)
            self._session_streams = streams
        return self._session

    def _to_probability(self, logits: NDArray[np.float32], height: int, width: int) -> NDArray:
        """Resize the logits and then apply the sigmoid or the softmax, as mmseg does.

        Resizing the probabilities instead would give softer edges.
        """
        size = height, width, self.metadata.align_corners
        if self.classes:
            return class_probabilities(np.stack([resize_bilinear(each, *size) for each in logits]))
        # 1 / (1 + exp(-x)), in place, since the array has the image's full size.
        values = resize_bilinear(-logits[0], *size)
        with np.errstate(over="ignore"):
            np.exp(values, out=values)
        values += 1
        np.reciprocal(values, out=values)
        return to_probability(values[None], "an image")


class ExportedBackend(GraphBackend):
    """Runs an `.onnx` or `.xml` file that `mmrsod export` wrote."""

    def __init__(self, path: Path, checkpoint: str | Path | None, options: RuntimeOptions) -> None:
        if checkpoint or options.compile:
            raise UserError(
                f"{path} is an exported graph. It cannot load a checkpoint or be compiled."
            )
        self.runtime = open_runtime(path, options)
        super().__init__(str(path), self.runtime.metadata, self.runtime.device, options)
        digests = [digest_of_file(file) for file in graph_files(path)]
        self.identity = digest_of_values(digests, options.tta, options.amp)

    def start(self, cores: int, streams: int) -> RunGraph:
        """Start the runtime, and undo the sigmoid or softmax in which an exported graph ends."""
        run = self.runtime.start(cores, streams)
        to_logits = _inverse_softmax if self.classes else _inverse_sigmoid
        return lambda batch: to_logits(run(batch))


def make_batch(images: Sequence[NDArray[np.uint8]], metadata: GraphMetadata) -> NDArray[np.float32]:
    """Resize RGB images as mmcv does, and stack them as a graph's N x 3 x H x W input."""
    size, interpolation = (metadata.width, metadata.height), metadata.interpolation
    batch = np.empty((len(images), 3, metadata.height, metadata.width), np.float32)
    for index, image in enumerate(images):
        if metadata.backend == "pillow":
            resampling = Image.Resampling[interpolation.upper()]
            resized = np.asarray(Image.fromarray(image).resize(size, resampling))
        else:
            flag = "INTER_" + _CV2_INTERPOLATIONS.get(interpolation, interpolation.upper())
            resized = cv2.resize(image, size, interpolation=getattr(cv2, flag))
        batch[index] = resized.transpose(2, 0, 1)
    return batch


def resize_bilinear(values: NDArray, height: int, width: int, align_corners: bool) -> NDArray:
    """Resize a 2-D array as torch's bilinear `interpolate` does."""
    if not align_corners:
        return cv2.resize(values, (width, height), interpolation=cv2.INTER_LINEAR)
    values = _resize_rows_aligned(values, height)
    return _resize_rows_aligned(values.T, width).T.copy()


def _resize_rows_aligned(values: NDArray, count: int) -> NDArray:
    """Interpolate `count` rows, of which the first and last equal those of `values`."""
    positions = np.linspace(0, len(values) - 1, count, dtype=np.float32)
    above, below = values[positions.astype(int)], values[np.ceil(positions).astype(int)]
    fraction = (positions % 1)[:, None]
    return above * (1 - fraction) + below * fraction


def _inverse_softmax(probability: NDArray[np.float32]) -> NDArray[np.float32]:
    """Return the logits, up to a constant for each pixel, which no later softmax depends on."""
    return np.log(probability.clip(min=1e-30))


def _inverse_sigmoid(probability: NDArray[np.float32]) -> NDArray[np.float32]:
    with np.errstate(divide="ignore"):
        return -np.log(1 / probability.clip(1e-30, 1) - 1).clip(min=-_MAX_LOGIT)
