"""Shares the work between the processes that torchrun starts."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import Any


def rank_and_count() -> tuple[int, int]:
    # A scheduler's own RANK does not mean that the other ranks run this command too.
    if "TORCHELASTIC_RUN_ID" not in os.environ:
        return 0, 1
    return int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])


def local_rank() -> int:
    return int(os.environ.get("LOCAL_RANK", 0))


@contextmanager
def gathered_from_ranks(outcomes: dict[Path, Any]) -> Iterator[None]:
    """Add every rank's outcomes, and let none exit early: torchrun would kill the rest."""
    count = rank_and_count()[1]
    if count == 1:
        yield
        return
    import torch.distributed as dist

    is_ours = not dist.is_initialized()
    if is_ours:
        dist.init_process_group("gloo", timeout=timedelta(days=30))
    dist.barrier()  # all have listed the inputs before any adds a file
    yield
    gathered: list[dict[Path, Any]] = [{}] * count
    dist.all_gather_object(gathered, outcomes)
    for part in gathered:
        outcomes.update(part)
    if is_ours:
        dist.destroy_process_group()
