"""Shares the work between the processes that torchrun starts."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path


def rank_and_count() -> tuple[int, int]:
    # A scheduler's own RANK does not mean that the other ranks run this command too.
    if "TORCHELASTIC_RUN_ID" not in os.environ:
        return 0, 1
    return int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])


def local_rank() -> int:
    return int(os.environ.get("LOCAL_RANK", 0))


@contextmanager
def shared_failures() -> Iterator[dict[Path, str]]:
    """Collect every rank's failures, and let none exit early: torchrun would kill the rest."""
    failures: dict[Path, str] = {}
    count = rank_and_count()[1]
    if count == 1:
        yield failures
        return
    import torch.distributed as dist

    is_ours = not dist.is_initialized()
    if is_ours:
        dist.init_process_group("gloo", timeout=timedelta(days=30))
    dist.barrier()  # all have listed the inputs before any adds a file
    yield failures
    gathered: list[dict[Path, str]] = [{}] * count
    dist.all_gather_object(gathered, failures)
    for part in gathered:
        failures.update(part)
    if is_ours:
        dist.destroy_process_group()
