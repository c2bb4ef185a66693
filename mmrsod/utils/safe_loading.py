"""Makes other libraries' calls of `torch.load` safe."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

_ON, _OFF = "TORCH_FORCE_WEIGHTS_ONLY_LOAD", "TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD"


@contextmanager
def loading_weights_only() -> Iterator[None]:
    """Force `weights_only=True` on `torch.load` inside the block.

    mmengine and older versions of timm would unpickle a file in full, and so run its code. They
    take no argument for this, so torch's environment variable is set, and restored afterwards.
    """
    before = {name: os.environ.pop(name) for name in (_ON, _OFF) if name in os.environ}
    os.environ[_ON] = "1"
    try:
        yield
    finally:
        os.environ.pop(_ON, None)
        os.environ.update(before)
