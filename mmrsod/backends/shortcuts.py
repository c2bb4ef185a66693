"""Faster ways to run a network on a GPU, each taken only while it gives the same maps."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

Network = Callable[[Tensor], Tensor]  # from a batch to its logits

_MOST_CHANGE = 0.5 / 255  # half a level, to leave room for the batches that go unchecked
_FIRST_CHECKS, _CHECK_EVERY = 4, 32


class CheckedShortcuts:
    """Runs the first of `shortcuts` that has never strayed from `reference`. One call at a time.

    Both run until a few batches with objects in them have agreed, and now and then afterwards.
    """

    def __init__(self, reference: Network, shortcuts: Sequence[Network]) -> None:
        self.reference, self.shortcuts = reference, list(shortcuts)
        self._passed = self._calls = 0

    def __call__(self, batch: Tensor) -> Tensor:
        self._calls += 1
        if self.shortcuts and self._passed >= _FIRST_CHECKS and self._calls % _CHECK_EVERY:
            return self.shortcuts[0](batch)
        logits = self.reference(batch)
        if not self.shortcuts or (self._passed < _FIRST_CHECKS and logits.max() <= 0):
            return logits  # on a blank map anything would agree, so a trial is only more work
        while self.shortcuts and not _agrees(self.shortcuts[0], batch, logits):
            del self.shortcuts[0]
            self._passed = 0
        self._passed += bool(logits.max() > 0)
        return logits


def _agrees(shortcut: Network, batch: Tensor, logits: Tensor) -> bool:
    try:
        return bool((shortcut(batch).sigmoid() - logits.sigmoid()).abs().max() <= _MOST_CHANGE)
    except RuntimeError:  # a layer has no half precision, or cannot be recorded
        return False


def in_half_precision(network: Network) -> Network:
    def run(batch: Tensor) -> Tensor:
        with torch.autocast(batch.device.type, torch.float16, cache_enabled=False):
            return network(batch).float()

    return run


class CudaGraph:
    """Replays the kernels of the first batch for each later one of that shape, in one launch."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._recorded: tuple[torch.cuda.CUDAGraph, Tensor, Tensor] | None = None

    def __call__(self, batch: Tensor) -> Tensor:
        self._recorded = self._recorded or self._record(batch.clone())
        graph, inputs, logits = self._recorded
        if batch.shape != inputs.shape:
            return self._network(batch)
        inputs.copy_(batch)
        graph.replay()
        return logits.clone()

    def _record(self, inputs: Tensor) -> tuple[torch.cuda.CUDAGraph, Tensor, Tensor]:
        graph, side = torch.cuda.CUDAGraph(), torch.cuda.Stream()
        side.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(side):
            self._network(inputs)  # libraries set themselves up on their first call
            # Other threads go on pinning memory and waiting for their own batches.
            with torch.cuda.graph(graph, stream=side, capture_error_mode="thread_local"):
                logits = self._network(inputs)
        return graph, inputs, logits
