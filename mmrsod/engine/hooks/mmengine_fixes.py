"""Hooks that work around problems in mmengine's data loading, weight loading and `sync_bn`."""

import itertools
from collections import OrderedDict
from collections.abc import Iterator
from functools import partial
from typing import Any

import torch
from mmengine.dataset import InfiniteSampler, worker_init_fn
from mmengine.hooks import Hook
from mmengine.runner import IterBasedTrainLoop, Runner
from mmseg.registry import HOOKS
from torch import Tensor
from torch.utils.data import DataLoader, get_worker_info

from mmrsod.engine.runner_internals import stop_persistent_workers
from mmrsod.engine.wrappers import unwrap
from mmrsod.formats.adapters import match_adapters
from mmrsod.formats.checkpoint import Checkpoint, weights_of
from mmrsod.utils.errors import UserError

_ERROR_KEY = "user_error"  # a worker that fails returns its message under this key, as the batch


@HOOKS.register_module()
class TrainLoaderHook(Hook):
    """Fixes the training loader's seeding, resuming and error messages.

    - mmengine gives a worker the same seed at every start, so epochs repeat their augmentations.
    - It reaches the step of a resumed iteration-based run by loading every earlier batch.
    - torch replaces the message of a worker's `UserError` by a whole traceback.
    """

    def before_train(self, runner: Runner) -> None:
        loop, loader = runner.train_loop, runner.train_dataloader
        if getattr(loader.worker_init_fn, "func", None) is worker_init_fn:
            loader.worker_init_fn = partial(_init_worker, loader.worker_init_fn)
        is_stock_loop = type(loop).run is IterBasedTrainLoop.run
        # The OneDL fork of mmengine skips the finished steps by itself.
        reloads_batches = is_stock_loop and not hasattr(loop.dataloader_iterator, "skip_iter")
        if reloads_batches and runner.iter and loader.batch_sampler is not None:
            # The loop always discards one batch per finished step, so give it placeholders.
            discarded = itertools.repeat(None, runner.iter)
            batches = _batches_from(runner.iter, loader)
            loop.dataloader_iterator = itertools.chain(discarded, batches)
            stop_persistent_workers(loader)  # the loop had started them

    def before_train_iter(self, runner: Runner, batch_idx: int, data_batch: Any = None) -> None:
        if isinstance(data_batch, dict) and _ERROR_KEY in data_batch:
            raise UserError(*data_batch[_ERROR_KEY])


def _init_worker(mmengine_init: "partial[None]", worker_id: int) -> None:
    """Give a worker a new seed, and make its copy of the dataset return errors as batches."""
    # torch has just seeded this worker from the main process's generator.
    mmengine_init(worker_id, seed=torch.initial_seed() % 2**31)
    dataset: Any = get_worker_info().dataset  # type: ignore[union-attr]
    if not hasattr(dataset, "__getitems__"):  # torch fetches whole batches with it if it exists
        dataset.__getitems__ = partial(_fetch_samples_or_error, dataset)


def _fetch_samples_or_error(dataset: Any, indices: list[int]) -> list[Any]:
    try:
        return [dataset[index] for index in indices]
    except UserError as error:
        return [{_ERROR_KEY: str(error)}]


def _batches_from(step: int, loader: DataLoader[Any]) -> Iterator[Any]:
    """Yield the loader's batches from `step` on. Of the earlier ones, only indices are drawn."""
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
    """Yield the sample indices of every batch of the run, from its first step."""
    sampler = getattr(batch_sampler, "sampler", batch_sampler)
    if isinstance(sampler, InfiniteSampler):  # rewind it, since workers have fetched ahead
        sampler.indices = InfiniteSampler(sampler.dataset, sampler.shuffle, sampler.seed).indices
    for epoch in itertools.count():
        if hasattr(sampler, "set_epoch"):
            sampler.set_epoch(epoch)
        yield from batch_sampler


@HOOKS.register_module()
class StateDictHook(Hook):
    """Gives the other hooks a loaded checkpoint's weights in the form that the model has.

    They are put under `state_dict`, without DDP's `module.` prefix and with the model's adapters.
    mmengine removes the prefix too, but only after `EMAHook` has read the weights. That hook would
    keep its random ones, and swap them in for the test.
    """

    priority = "HIGHEST"

    def after_load_checkpoint(self, runner: Runner, checkpoint: Checkpoint) -> None:
        model_weights = unwrap(runner.model).state_dict()
        weights = OrderedDict(match_adapters(weights_of(checkpoint), model_weights))
        if "state_dict" not in checkpoint:
            checkpoint.clear()
        # Changed in place, to keep the layer versions that torch attaches to it.
        state_dict = checkpoint.setdefault("state_dict", OrderedDict())
        state_dict.clear()
        state_dict.update(weights)


@HOOKS.register_module()
class SyncBNActivationHook(Hook):
    """Keeps the dropout and activation inside timm's `BatchNormAct2d` running under `sync_bn`.

    mmengine's converter leaves them as children of a plain `SyncBatchNorm`, which never calls
    them. Using timm's own converter first does not help, because mmengine's undoes its work.
    """

    priority = "HIGHEST"  # before hooks that copy the model

    def __init__(self) -> None:
        self._has_run = False

    def before_run(self, runner: Runner) -> None:
        if self._has_run:
            return
        self._has_run = True
        for layer in runner.model.modules():
            # By name, to match torch's class and mmcv's, but not timm's subclass, which calls them.
            is_plain = type(layer).__name__ == "SyncBatchNorm"
            if is_plain and hasattr(layer, "drop") and hasattr(layer, "act"):
                layer.register_forward_hook(_apply_dropout_and_activation)


def _apply_dropout_and_activation(layer: Any, inputs: object, normalised: Tensor) -> Tensor:
    return layer.act(layer.drop(normalised))
