"""Draws the images on which a graph is checked."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mmrsod.backends.pytorch import TorchBackend
from mmrsod.models import DADNeck
from mmrsod.visualization.synthetic import draw_lake

BATCH = 3
# The first three lie in one of DAD's bins each. A model may misjudge them, so there are more.
_SHARES = 0.04, 0.37, 0.65, 0.3, 0.45, 0.55, 0.78, 0.2, 0.9


def lakes() -> Iterator[NDArray[np.uint8]]:
    rng = np.random.default_rng(0)
    return (draw_lake(rng, 400, share) for share in _SHARES)


def choose_probes(backend: TorchBackend) -> tuple[list[NDArray[np.uint8]], str]:
    """A batch that spans DAD's bins as far as the model allows, and a remark on how far that is."""
    images = list(lakes())
    necks = (m for m in backend.segmentor.modules() if isinstance(m, DADNeck) and m.thresholds)
    if (neck := next(necks, None)) is None:
        return images[:BATCH], ""
    bins: list[int] = []

    def note(_: Any, args: tuple[Any, ...]) -> None:
        bins.append(int(neck.choose_bins(*args)))

    count = len(neck.thresholds) + 1
    with neck.register_forward_pre_hook(note):
        for image in images:
            if len(bins) < BATCH or len(set(bins)) < count:
                backend([image])
    chosen = sorted(range(len(bins)), key=lambda index: bins[index] in bins[:index])[:BATCH]
    reached = len({bins[index] for index in chosen})
    return [images[index] for index in chosen], f", in {reached} of DAD's {count} bins"
