"""Keeps the training loader from repeating its work."""

import itertools
from collections.abc import Iterator
from functools import partial
from typing import Any

import torch
from mmengine.dataset import InfiniteSampler, worker_init_fn
from mmengine.hooks import Hook
from mmengine.runner import IterBasedTrainLoop, Runner
from mmseg.registry import HOOKS
from torch.utils.data import DataLoader, get_worker_info

from mmrsod.utils.errors import UserError

_ERROR = "user_error"


@HOOKS.register_module()
class TrainLoaderHook(Hook):
    """Gives each start of the workers new random draws, and resumes by iteration at once.

    mmengine seeds a worker alike at every start, and reaches the step of a resumed run by loading
    every earlier batch.
    """

    def before_train(self, runner: Runner) -> None:
        loop, loader = runner.train_loop, runner.train_dataloader
        if getattr(loader.worker_init_fn, "func", None) is worker_init_fn:
            loader.worker_init_fn = partial(_seed_worker, loader.worker_init_fn)
        is_stock = type(loop).run is IterBasedTrainLoop.run
        # The OneDL fork of mmengine skips the finished steps by itself.
        replays = is_stock and not hasattr(loop.dataloader_iterator, "skip_iter")
        if replays and runner.iter and loader.batch_sampler is not None:
            # The loop discards one item for each finished step.
            finished = itertools.repeat(None, runner.iter)
            loop.dataloader_iterator = itertools.chain(finished, _batches_from(runner.iter, loader))
            loader._iterator = None  # ends the persistent workers that the loop had started

    def before_train_iter(self, runner: Runner, batch_idx: int, data_batch: Any = None) -> None:
        if isinstance(data_batch, dict) and _ERROR in data_batch:
            raise UserError(*data_batch[_ERROR])


def _seed_worker(initialise: "partial[None]", worker_id: int) -> None:
    # torch has just seeded this worker from the main process's generator.
    initialise(worker_id, seed=torch.initial_seed() % 2**31)
    dataset: Any = get_worker_info().dataset  # type: ignore[union-attr]
    if not hasattr(dataset, "__getitems__"):  # which torch prefers, for fetching a whole batch
        dataset.__getitems__ = partial(_fetch_or_explain, dataset)


def _fetch_or_explain(dataset: Any, indices: list[int]) -> list[Any]:
    """torch would raise it again in the main process, with this one's traceback as its message."""
    try:
        return [dataset[index] for index in indices]
    except UserError as error:
        return [{_ERROR: str(error)}]


def _batches_from(step: int, loader: DataLoader[Any]) -> Iterator[Any]:
    yield from DataLoader(
        loader.dataset,
        batch_sampler=itertools.islice(_batch_indices(loader.batch_sampler), step, None),
        num_workers=loader.num_workers,
        collate_fn=loader.collate_fn,
        pin_memory=loader.pin_memory,
        timeout=loader.timeout,
        worker_init_fn=loader.worker_init_fn,
        multiprocessing_context=loader.multiprocessing_context,
        generator=loader.generator,
        prefetch_factor=loader.prefetch_factor,
    )


def _batch_indices(batch_sampler: Any) -> Iterator[list[int]]:
    """Every batch of the run, from its first step."""
    sampler = getattr(batch_sampler, "sampler", batch_sampler)
    if isinstance(sampler, InfiniteSampler):  # rewound, since workers have fetched ahead
        sampler.indices = InfiniteSampler(sampler.dataset, sampler.shuffle, sampler.seed).indices
    for epoch in itertools.count():
        if hasattr(sampler, "set_epoch"):
            sampler.set_epoch(epoch)
        yield from batch_sampler
