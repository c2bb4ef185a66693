"""The interface that all backends share: RGB images in, saliency probabilities out."""

import hashlib
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from mmrsod.formats.model_spec import ModelSpec
from mmrsod.formats.predict_defaults import PredictDefaults
from mmrsod.utils.errors import UserError
from mmrsod.utils.files import digest_of_values
from mmrsod.utils.threads import map_lazily

Item = TypeVar("Item")
Result = TypeVar("Result")

_MAX_BATCH_PIXELS = 4096 * 4096  # limits memory: each result is float32 at its image's full size
_MAX_STREAMS = 8  # more threads would only wait for the GIL


@dataclass(frozen=True)
class RuntimeOptions:
    """How to run a model.

    Attributes:
        device: A device such as `cpu` or `cuda:1`. None chooses the best one present.
        tta: Average the predictions for four flips of each image.
        batch_size: Images per batch. None chooses by device.
        amp: Use mixed precision.
        compile: Use `torch.compile`.
    """

    device: str | None = None
    tta: bool = False
    batch_size: int | None = None
    amp: bool = False
    compile: bool = False

    def __post_init__(self) -> None:
        if self.batch_size is not None and self.batch_size < 1:
            raise UserError(f"The batch size must be 1 or more, not {self.batch_size}.")

    def batch_size_on(self, device_type: str) -> int:
        """Return the chosen batch size, or the default for this type of device."""
        return self.batch_size or (2 if device_type == "cpu" else 16)


class Backend(ABC):
    """A trained model that is ready to predict.

    A backend works on several batches at once, each in a thread of its own, called a stream.
    On a CPU this is faster than spreading every layer over all cores, because streams never wait
    for each other.

    Attributes:
        identity: A digest of everything that determines the results.
        defaults: The settings stored with the model, such as tile size, bands and threshold.
        classes: The names of the classes that the model tells apart: none, or two or more.
        batch_size: The maximum number of images in a batch.
        streams: The maximum number of batches that run at once.
        spare_streams: Extra threads that keep the cores busy while others read or write files.
    """

    identity: str
    defaults = PredictDefaults()
    classes: tuple[str, ...] = ()
    batch_size: int
    streams: int
    spare_streams = 0

    @abstractmethod
    def __call__(self, images: Sequence[NDArray[np.uint8]]) -> list[NDArray[np.float32]]:
        """Return an H x W probability map for each H x W x 3 RGB image.

        With K `classes` it is H x W x K: the probability of each, without the background's.
        """

    @abstractmethod
    def input_size(self, height: int, width: int) -> tuple[int, int]:
        """Return the height and width to which an image of this size is resized for the model."""

    def batch_size_for(self, pixels: int) -> int:
        """Return the batch size for images of this many pixels. Large images get a smaller one."""
        return min(self.batch_size, self._max_images_in_memory(pixels))

    @contextmanager
    def sharing_cores(self, streams: int) -> Iterator[Callable[[], None]]:
        """Divide the cores among `streams` threads, and yield the initializer for each thread."""
        yield lambda: None

    def map(
        self, work: Callable[[Item], Result], items: Iterable[Item], pixels: int = 1, spare: int = 0
    ) -> Generator[Result, None, None]:
        """Run `work(item)` in the backend's streams, and yield the results in order.

        Args:
            work: A function that calls this backend.
            items: Read lazily, so that only a few are in memory at a time.
            pixels: The size of one item. Large items get fewer streams, to limit memory.
            spare: Extra threads to start, as in `spare_streams`. Ignored with only one stream.
        """
        max_streams = min(self.streams, self._max_images_in_memory(pixels))
        # Look ahead, so that there are no more streams than items.
        items = iter(items)
        first_items = list(islice(items, max_streams))
        streams = len(first_items)
        items = chain(iter(first_items), items)
        del first_items  # so that they are freed once used
        if streams < 2:
            yield from map(work, items)
            return
        with self.sharing_cores(streams) as init_thread:
            yield from map_lazily(work, items, streams + spare, init_thread)

    def _max_images_in_memory(self, pixels: int) -> int:
        return max(_MAX_BATCH_PIXELS // (pixels * (len(self.classes) + 1)), 1)


def class_probabilities(logits: NDArray[np.float32]) -> NDArray[np.float32]:
    """Convert (K + 1) x H x W logits, background first, to the H x W x K softmax of the classes."""
    values = logits - logits.max(axis=0)
    np.exp(values, out=values)
    total = values.sum(axis=0)
    if np.isnan(total).any():
        raise UserError("The model's output for an image is not finite. Its weights are broken.")
    return np.stack([channel / total for channel in values[1:]], axis=-1)


def count_streams(cores: int) -> int:
    """Return a number of streams among which the cores divide about equally."""
    cores_per_stream = math.ceil(cores / _MAX_STREAMS)
    return cores // cores_per_stream


def model_identity(spec: ModelSpec, weights: Mapping[str, NDArray], options: RuntimeOptions) -> str:
    """Return a digest of a model's weights, its config and the options that change its results.

    It does not depend on the device or the runtime, so a run can be resumed on another one.
    """
    digest = hashlib.sha256()
    for name in sorted(weights):
        digest.update(np.ascontiguousarray(weights[name]).data)
    return digest_of_values(digest.hexdigest(), [spec.model, spec.steps], options.tta, options.amp)
