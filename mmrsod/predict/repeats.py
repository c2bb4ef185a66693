"""Finds tiles that equal an earlier one, as in a scene's collar of fill, to predict them once."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import count

import numpy as np
from numpy.typing import NDArray

from mmrsod.utils.digests import digest_of_bytes

_SAMPLE_STEP, _SAMPLES_KEPT = 16, 4096
_PIXELS_KEPT = 2**21


@dataclass
class Repeat:
    """What equal tiles have in common. The first is predicted, and leaves its result here."""

    tiles: int = 0
    probability: NDArray[np.float32] | None = None


class Repeats:
    """Remembers the latest few. Only a tile whose sample was seen before is worth hashing whole."""

    def __init__(self, tile_pixels: int) -> None:
        self._sightings = lru_cache(_SAMPLES_KEPT)(lambda sample: count())
        self._repeats = lru_cache(max(_PIXELS_KEPT // tile_pixels, 1))(lambda digest: Repeat())

    def add(self, rgb: NDArray[np.uint8]) -> Repeat | None:
        """None for a tile that is like no earlier one."""
        sample = digest_of_bytes(rgb[::_SAMPLE_STEP, ::_SAMPLE_STEP].tobytes())
        if next(self._sightings(sample)) == 0:
            return None
        repeat = self._repeats(digest_of_bytes(rgb.tobytes()))
        repeat.tiles += 1
        return repeat
