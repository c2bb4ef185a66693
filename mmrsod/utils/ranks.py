"""The processes that torchrun starts, and the messages between them."""

import os
import pickle
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import cache
from typing import Any

from mmrsod.utils.errors import UserError

# A process that ends closes its connections, which shows at once. These are for one that hangs.
PROMPTLY, EVENTUALLY = timedelta(minutes=30), timedelta(days=30)


class RankError(UserError):
    """Ends the whole run, and not only one input."""


def rank_and_count() -> tuple[int, int]:
    # A scheduler's own RANK does not mean that the other ranks run this command too.
    if "TORCHELASTIC_RUN_ID" not in os.environ:
        return 0, 1
    return int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])


def local_rank() -> int:
    return int(os.environ.get("LOCAL_RANK", 0))


class Ranks:
    """A gloo group of its own, apart from any that the calling program has.

    Between two ranks, each channel carries its messages in order, for one thread at a time.
    """

    def __init__(self, store: Any, rank: int, count: int) -> None:
        import torch.distributed as dist

        self.rank, self.count = rank, count
        self.others = [(rank + step) % count for step in range(1, count)]
        self._posted: list[Any] = []
        with _reaching("Another rank"):
            # The store outlasts a run, so each has its own keys.
            run = (store.add("mmrsod/arrivals", 1) - 1) // count
            self._store: Any = dist.PrefixStore(f"mmrsod/{run}", store)
            self._store.set(f"offers/{rank}", "")
            self._group: Any = dist.ProcessGroupGloo(self._store, rank, count, PROMPTLY)

    def wait_for_all(self) -> None:
        with _reaching("Another rank"):
            while self._posted:
                self._posted.pop().wait(PROMPTLY)
            self._group.barrier().wait()

    def close(self) -> None:
        """The connections close with the last reference, and a traceback may hold this object."""
        del self._group, self._posted

    def send(self, rank: int, channel: int, message: object) -> None:
        """For a rank that is about to receive it."""
        with _reaching(f"Rank {rank}"):
            for part in _size_and_content(message):
                self._group.send([part], rank, channel).wait(PROMPTLY)

    def post(self, channel: int, message: object) -> None:
        """Send it to all others, without waiting for them."""
        parts = _size_and_content(message)
        for rank in self.others:
            with _reaching(f"Rank {rank}"):
                self._posted += [self._group.send([part], rank, channel) for part in parts]

    def receive(self, rank: int, channel: int, within: timedelta) -> Any:
        import torch

        with _reaching(f"Rank {rank}"):
            size = torch.zeros(1, dtype=torch.int64)
            self._group.recv([size], rank, channel).wait(within)
            content = torch.empty(int(size), dtype=torch.uint8)
            self._group.recv([content], rank, channel).wait(PROMPTLY)
        return pickle.loads(content.numpy().data)

    def offer(self, rank: int, streams: int) -> None:
        """Tell a rank that this one has streams to spare. It looks when it has a use for them."""
        with _reaching("torchrun"):
            self._store.append(f"offers/{rank}", f"{self.rank}:{streams} ")

    def offers(self) -> list[tuple[int, int]]:
        """Each rank that has made one so far and its streams, in the order in which they came."""
        with _reaching("torchrun"):
            words = self._store.get(f"offers/{self.rank}").decode().split()
        return [(int(rank), int(streams)) for rank, streams in (w.split(":") for w in words)]


def _size_and_content(message: object) -> tuple[Any, Any]:
    """As tensors. gloo receives only what it knows the size of."""
    import torch

    content = bytearray(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
    return torch.tensor([len(content)]), torch.frombuffer(content, dtype=torch.uint8)


@contextmanager
def _reaching(name: str) -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        raise RankError(
            f"{name} has ended or no longer answers, so rank {rank_and_count()[0]} stops too. "
            "Its own output gives the cause. The results so far are whole, and a rerun can skip "
            "them.",
            "skip_existing",
        ) from error


@cache
def _torchruns_store() -> Any:
    import torch.distributed as dist

    with _reaching("torchrun"):
        store, _, _ = next(dist.rendezvous("env://", timeout=PROMPTLY))
    return store


@contextmanager
def joined_ranks() -> Iterator[Ranks | None]:
    """None for a lone process. All ranks enter together, and leave together unless one fails."""
    rank, count = rank_and_count()
    if count == 1:
        yield None
        return
    if sys.platform == "linux" and os.environ.get("LOCAL_WORLD_SIZE") == str(count):
        # All are on this machine, but gloo would listen at its address on the network.
        os.environ.setdefault("GLOO_SOCKET_IFNAME", "lo")
    ranks = Ranks(_torchruns_store(), rank, count)
    try:
        ranks.wait_for_all()  # all have listed the inputs before any adds a file
        yield ranks
        ranks.wait_for_all()  # torchrun kills the rest once one exits with a failure
    finally:
        ranks.close()
