"""Keeps torch within a container's CPU quota. By itself it starts a thread per visible core."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from mmrsod.utils.threads import cpu_quota


@contextmanager
def torch_threads_within_quota() -> Iterator[None]:
    """Lower torch's thread count to the CPU quota, and restore it afterwards."""
    before = torch.get_num_threads()
    quota = cpu_quota()
    if quota is None or before <= quota:
        yield
        return
    torch.set_num_threads(quota)
    try:
        yield
    finally:
        torch.set_num_threads(before)
