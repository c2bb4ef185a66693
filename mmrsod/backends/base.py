"""A trained model as a function from images to probabilities, whatever runs it."""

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
from mmrsod.utils.digests import digest_of_values
from mmrsod.utils.errors import UserError
from mmrsod.utils.threads import map_lazily

Item = TypeVar("Item")
Result = TypeVar("Result")

_BATCH_PIXELS = 4096 * 4096  # results are float32 at each image's own size
_MAX_STREAMS = 8  # more would queue for the GIL


@dataclass(frozen=True)
class RuntimeOptions:
    device: str | None = None
    tta: bool = False
    batch_size: int | None = None
    amp: bool = False
    compile: bool = False

    def __post_init__(self) -> None:
        if self.batch_size is not None and self.batch_size < 1:
            raise UserError(f"The batch size must be 1 or more, not {self.batch_size}.")

    def batch_size_on(self, device: str) -> int:
        return self.batch_size or (2 if device == "cpu" else 16)


def identity_of(spec: ModelSpec, weights: Mapping[str, NDArray], options: RuntimeOptions) -> str:
    """The same on every device and runtime, so that one may take up another's results."""
    digest = hashlib.sha256()
    for name in sorted(weights):
        digest.update(np.ascontiguousarray(weights[name]).data)
    return digest_of_values(digest.hexdigest(), [spec.model, spec.steps], options.tta, options.amp)


def streams_for(cores: int) -> int:
    return cores // math.ceil(cores / _MAX_STREAMS)


class Backend(ABC):
    identity: str  # a digest of all that decides its results
    defaults = PredictDefaults()  # the model's own view, bands, threshold and least object
    batch_size: int
    # How many batches are worked on at once. Cores that each take a batch from file to file never
    # wait for one another, as they do when they share every layer.
    streams: int
    spare_streams = 0  # more, to keep the cores busy while some wait for the disk

    @abstractmethod
    def __call__(self, images: Sequence[NDArray[np.uint8]]) -> list[NDArray[np.float32]]:
        """One H x W probability for each H x W x 3 RGB image."""

    @abstractmethod
    def input_size(self, height: int, width: int) -> tuple[int, int]:
        """The height and width at which the model sees an image of this size."""

    def batch_size_for(self, pixels: int) -> int:
        return max(min(self.batch_size, _BATCH_PIXELS // pixels), 1)

    @contextmanager
    def sharing_cores(self, streams: int) -> Iterator[Callable[[], None]]:
        """Yield what a stream's thread calls first, to take its share of the cores."""
        yield lambda: None

    def map(
        self, work: Callable[[Item], Result], items: Iterable[Item], pixels: int = 1, spare: int = 0
    ) -> Generator[Result, None, None]:
        """Yield `work(item)` in order, where `work` calls the backend. Few items are held.

        Items of many `pixels` get fewer streams, or memory would grow with the cores.
        Where there are several streams, `spare` more threads take items too.
        """
        items = iter(items)
        first = list(islice(items, min(self.streams, max(_BATCH_PIXELS // pixels, 1))))
        streams, items = len(first), chain(iter(first), items)
        del first  # so that they are freed once used
        if streams < 2:
            yield from map(work, items)
            return
        with self.sharing_cores(streams) as take_share:
            yield from map_lazily(work, items, streams + spare, take_share)
