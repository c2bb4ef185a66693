"""Predicts in several processes on loopback, as under torchrun, with a stand-in network.

They are forks of one server, since each would take seconds to import torch.
"""

import multiprocessing
import os
import signal
from pathlib import Path

import numpy as np
from rasters import Redness

from mmrsod import UserError
from mmrsod.predict.options import OutputOptions, Tiling
from mmrsod.predict.run import predict_files

_PROCESSES = multiprocessing.get_context("forkserver")
_PROCESSES.set_forkserver_preload(["torch.distributed", "pytest", "rasterio", "cv2", "PIL.Image"])


class Contrast(Redness):
    """A pixel's result depends on its tile, and slightly on the batch, as a real network's may."""

    def __call__(self, tiles):
        self.tiles += tiles
        rounding = np.float32(1 - np.mean(tiles) / 1e4)
        return [abs(tile[:, :, 0] - tile.mean(dtype="f")) / 255 * rounding for tile in tiles]


class _OnRank(Contrast):
    def __init__(self, rank, failure):
        super().__init__()
        assert os.environ["GLOO_SOCKET_IFNAME"] == "lo"  # ranks on one machine stay off the network
        self.rank, self.failure = rank, failure
        if failure == "has no model":
            raise UserError("It has no model.")
        if failure == "has another model":
            self.identity = "another"

    def __call__(self, tiles):
        Path(f"worked-{self.rank}").touch()
        if self.failure == "is killed":
            os.kill(os.getpid(), signal.SIGKILL)
        if self.failure == "is interrupted":
            raise KeyboardInterrupt
        if self.failure == "runs out of memory":
            raise MemoryError
        return super().__call__(tiles)


def _run_rank(rank, environment, folder, names, failure, settings, pipe):
    os.environ.update(environment, RANK=str(rank))
    os.environ.pop("GLOO_SOCKET_IFNAME", None)
    os.chdir(folder)
    work = names, Path("out"), Tiling(64), OutputOptions(mask=True)
    settings = dict(skip_existing=False, distributed=True) | settings
    try:
        results = predict_files(lambda: _OnRank(rank, failure), *work, **settings)
        pipe.send({str(path): result.error for path, result in results.items()})
    except (UserError, KeyboardInterrupt, MemoryError) as error:
        pipe.send(str(error))


def predict_on_ranks(names, count=2, failures=None, **settings):
    """For each rank the errors that it returns, the message that ended it, or None if killed."""
    from torch.distributed import TCPStore

    store = TCPStore("127.0.0.1", 0, is_master=True)
    environment = dict(
        TORCHELASTIC_RUN_ID="test",
        TORCHELASTIC_USE_AGENT_STORE="True",
        WORLD_SIZE=str(count),
        MASTER_ADDR="127.0.0.1",
        MASTER_PORT=str(store.port),
        LOCAL_WORLD_SIZE=str(count),
    )
    processes, pipes = [], []
    for rank in range(count):
        ours, theirs = _PROCESSES.Pipe(duplex=False)
        work = os.getcwd(), names, (failures or {}).get(rank), settings, theirs
        processes.append(_PROCESSES.Process(target=_run_rank, args=(rank, environment, *work)))
        processes[-1].start()
        theirs.close()
        pipes.append(ours)
    try:
        return [_receive_result(pipe) for pipe in pipes]
    finally:
        for process in processes:
            process.kill()
            process.join()


def _receive_result(pipe):
    assert pipe.poll(50), "a rank hangs"
    try:
        return pipe.recv()
    except EOFError:
        return None
