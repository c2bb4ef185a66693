"""Shares a run's work between the ranks that torchrun starts.

With several inputs, each rank takes whole inputs. With a single scene, the ranks take turns at its
rows of tiles, and rank 0 blends and writes them. The batches are the same as in one process, so
the files are too.
"""

import math
import os
import sys
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from datetime import timedelta
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from mmrsod.backends.base import Backend
from mmrsod.imaging.images import ImageReader, open_image
from mmrsod.imaging.urls import Url
from mmrsod.predict.inference import WeightedTile, predict_tiles
from mmrsod.predict.options import Tiling
from mmrsod.predict.results import PredictResult
from mmrsod.predict.tiling import TileGrid
from mmrsod.utils.errors import UserError, first_line
from mmrsod.utils.processes import rank_and_count

if TYPE_CHECKING:
    from shapely import Geometry

Value = TypeVar("Value")

# One rank's inputs may take far longer than another's. A rank that ends is noticed at once.
_TIMEOUT = timedelta(days=30)
_MAX_PIXELS_PER_TURN = 2**24  # a turn's results are held in memory, as float32


@contextmanager
def process_group() -> Iterator[None]:
    """Join the other ranks over Gloo, which suits every device, as only host memory is sent."""
    import torch.distributed as dist

    if sys.platform == "linux" and os.environ.get("LOCAL_WORLD_SIZE") == os.environ["WORLD_SIZE"]:
        # All are on this machine, but Gloo would listen at its address on the network.
        os.environ.setdefault("GLOO_SOCKET_IFNAME", "lo")
    with _communicating():
        dist.init_process_group("gloo", timeout=_TIMEOUT)
    try:
        yield
    finally:
        dist.destroy_process_group()  # unlike NCCL's, it does not wait for the others


@contextmanager
def _communicating() -> Iterator[Any]:
    """Yield `torch.distributed`, and turn a lost connection into a `UserError`."""
    import torch.distributed as dist

    try:
        yield dist
    except RuntimeError as error:
        raise UserError(
            f"Rank {rank_and_count()[0]} stops because another rank has ended or cannot be reached "
            f"({first_line(error)}). That rank's own output gives the cause. The results so far "
            "are complete, and a rerun can skip them.",
            "skip_existing",
        ) from error


def broadcast(value: Value) -> Value:
    """Return rank 0's value on every rank."""
    values = [value]
    with _communicating() as dist:
        dist.broadcast_object_list(values, src=0)
    return values[0]


def gather_results(own: dict[Path, PredictResult]) -> dict[Path, PredictResult]:
    """Return the results of all ranks on rank 0, and on another rank its own."""
    rank, world_size = rank_and_count()
    parts = [own] * world_size
    with _communicating() as dist:
        dist.gather_object(own, parts if rank == 0 else None, dst=0)
    return {path: result for part in parts for path, result in part.items()}


class SharedScene:
    """Rank 0's side of predicting a single input. The other ranks call `help_with_scene`."""

    def __init__(self) -> None:
        self._has_started = False

    def predict_tiles(
        self,
        backend: Backend,
        image: ImageReader,
        grid: TileGrid,
        area: "Geometry | None",
        scratch: Path | None,
    ) -> Generator[WeightedTile, None, None]:
        """Yield what `inference.predict_tiles` would, with the other ranks' help."""
        self._has_started = True
        broadcast((backend.identity, grid, area))
        _, world_size = rank_and_count()
        turns = _split_into_turns(grid)
        own = predict_tiles(backend, image, grid, area, scratch, chain(*turns[::world_size]))
        with closing(own):
            for index, turn in enumerate(turns):
                rank = index % world_size
                yield from _receive_tiles(rank) if rank else islice(own, len(turn))

    def finish(self) -> None:
        """Release the other ranks if the input had no tiles to predict."""
        if not self._has_started:
            broadcast(None)


def help_with_scene(backend: Backend, path: Path | Url, tiling: Tiling) -> None:
    """Predict this rank's rows of tiles, and send them to rank 0."""
    work: tuple[str, TileGrid, Geometry | None] | None = broadcast(None)
    if work is None:
        return
    identity, grid, area = work
    rank, world_size = rank_and_count()
    if identity != backend.identity:
        raise UserError(f"Rank {rank} has another model than rank 0. Give all the same files.")
    turns = _split_into_turns(grid)[rank::world_size]
    with (
        open_image(path, tiling.bands_with(backend.defaults)) as image,
        closing(predict_tiles(backend, image, grid, area, None, chain(*turns))) as own,
    ):
        for turn in turns:
            tiles = list(islice(own, len(turn)))
            with _communicating() as dist:
                dist.send_object_list([tiles], dst=0)


def _receive_tiles(rank: int) -> list[WeightedTile]:
    message: list[list[WeightedTile]] = [[]]
    with _communicating() as dist:
        dist.recv_object_list(message, src=rank)
    return message[0]


def _split_into_turns(grid: TileGrid) -> list[range]:
    """Split the tiles' numbers into rows, rounded up to whole batches; very long rows are cut."""
    tiles = min(len(grid.columns), _MAX_PIXELS_PER_TURN / math.prod(grid.shape))
    step = math.ceil(tiles / grid.batch_size) * grid.batch_size
    return [grid.numbers[start : start + step] for start in grid.numbers[::step]]
