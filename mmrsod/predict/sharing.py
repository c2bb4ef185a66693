"""Under torchrun, a rank that has finished its own inputs runs the model on the others' tiles.

An input's owner still reads, batches, blends and writes all of it, just as a lone process does,
so the result does not depend on which rank took which batch.
"""

import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from mmrsod.backends.base import Backend
from mmrsod.predict.outcomes import Outcome
from mmrsod.utils.errors import first_line
from mmrsod.utils.ranks import EVENTUALLY, PROMPTLY, Ranks

Item = TypeVar("Item")
Result = TypeVar("Result")
Images = Sequence[NDArray[np.uint8]]
Model = Callable[[Images], list[NDArray[np.float32]]]

_FROM_OWNER = 0  # a channel; each stream's answers have one of the others
_MAX_PIXELS_AT_WORK = 2**25  # on all ranks together, or the owner's memory would grow with them
_AHEAD = 2  # items held per stream


class _Request(NamedTuple):
    images: Images
    identity: str
    channel: int  # for the answer


def map_on_ranks(
    ranks: Ranks,
    backend: Backend,
    work: Callable[[Model, Item], Result],
    items: Iterable[Item],
    pixels: int,
) -> Generator[Result, None, None]:
    """Yield `work(model, item)` in order, with the model of whichever stream is free."""
    max_streams = max(_MAX_PIXELS_AT_WORK // pixels, 1)
    max_per_rank = max(max_streams // ranks.count, 1)
    waiting: SimpleQueue[tuple[Future[Result], Item] | None] = SimpleQueue()
    pending: deque[Future[Result]] = deque()

    def run_stream(model: Model) -> None:
        while task := waiting.get():
            future, item = task
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(work(model, item))
                except BaseException as error:
                    future.set_exception(error)
        waiting.put(None)  # for the next stream

    with ExitStack() as stack:
        streams, helpers = min(backend.streams, max_per_rank), 0
        take_share = stack.enter_context(backend.sharing_cores(streams))
        pool = stack.enter_context(ThreadPoolExecutor(max_streams, initializer=take_share))
        stack.callback(waiting.put, None)
        stack.callback(lambda: [future.cancel() for future in pending])
        for _ in range(streams):
            pool.submit(run_stream, backend)
        for item in items:
            for rank, offered in ranks.offers()[helpers : max_streams - 1]:
                models = _models_on(ranks, rank, min(offered, max_per_rank), backend.identity)
                streams, helpers = streams + len(models), helpers + 1
                for model in models:
                    pool.submit(run_stream, model)
            pending.append(Future())
            waiting.put((pending[-1], item))
            if len(pending) > _AHEAD * streams:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def _models_on(ranks: Ranks, rank: int, streams: int, identity: str) -> list[Model]:
    turn = threading.Lock()

    def predict(channel: int, images: Images) -> list[NDArray[np.float32]]:
        with turn:
            ranks.send(rank, _FROM_OWNER, _Request(images, identity, channel))
        answer = ranks.receive(rank, channel, PROMPTLY)
        if isinstance(answer, str):
            raise RuntimeError(f"Rank {rank} could not predict its tiles ({answer}).")
        return answer

    return [partial(predict, _FROM_OWNER + 1 + stream) for stream in range(streams)]


def help_other_ranks(
    ranks: Ranks, load_backend: Callable[[], Backend], own: dict[Path, Outcome]
) -> dict[Path, Outcome]:
    """Work for each in turn until it has finished too. Return the outcomes of all."""
    ranks.post(_FROM_OWNER, own)
    backend, outcomes = load_backend(), dict(own)
    for owner in ranks.others:
        ranks.offer(owner, backend.streams)
        outcomes |= _work_for(owner, ranks, backend)
    return outcomes


def _work_for(owner: int, ranks: Ranks, backend: Backend) -> dict[Path, Outcome]:
    """The owner's last message is its outcomes."""
    turn = threading.Lock()
    last_message: list[dict[Path, Outcome]] = []

    def next_request() -> _Request | None:
        with turn:
            if not last_message:
                message = ranks.receive(owner, _FROM_OWNER, EVENTUALLY)
                if isinstance(message, _Request):
                    return message
                last_message.append(message)
        return None

    def run_stream(_: int) -> None:
        while request := next_request():
            ranks.send(owner, request.channel, _answer(request, backend))

    list(backend.map(run_stream, range(backend.streams)))
    return last_message[0]


def _answer(request: _Request, backend: Backend) -> list[NDArray[np.float32]] | str:
    """The probabilities, or the reason why there are none."""
    if request.identity != backend.identity:
        return "it has another model or other settings"
    try:
        return backend(request.images)
    except Exception as error:  # it is the owner's input that fails
        return first_line(error)
