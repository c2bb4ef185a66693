"""Wrappers around the model and the optimiser: DDP, mixed precision and `torch.compile`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from mmengine.device import get_device
from mmengine.hooks import Hook
from mmengine.model import BaseTTAModel, MMDistributedDataParallel, is_model_wrapper
from mmengine.optim import OptimWrapper
from mmengine.registry import MODEL_WRAPPERS
from mmengine.runner import Runner
from mmseg.registry import HOOKS, OPTIM_WRAPPERS
from torch import nn

from mmrsod.utils.errors import UserError, first_line
from mmrsod.utils.run_log import warn


def unwrap(model: Any) -> Any:
    """Return the segmentor inside any distributed and TTA wrappers."""
    while is_model_wrapper(model) or isinstance(model, BaseTTAModel):
        model = model.module
    return model


def mixed_precision_wrapper(device_type: str) -> str:
    """Return the name of the optimiser wrapper for mixed precision on this type of device."""
    return "BFloat16OptimWrapper" if device_type in ("cpu", "mps") else "AmpOptimWrapper"


@OPTIM_WRAPPERS.register_module()
class BFloat16OptimWrapper(OptimWrapper):
    """Runs the forward pass in bfloat16, which has float32's range and needs no loss scaling.

    Unlike mmengine's `AmpOptimWrapper`, it also works on a CPU. The arguments are `OptimWrapper`'s.
    """

    @contextmanager
    def optim_context(self, model: nn.Module) -> Iterator[None]:
        device = next(model.parameters()).device.type
        with super().optim_context(model), torch.autocast(device, torch.bfloat16):
            yield


# In mmengine's own registry, which is the only one its `is_model_wrapper` is sure to consult.
@MODEL_WRAPPERS.register_module()
class AnyDeviceDDP(MMDistributedDataParallel):
    """mmengine's DDP wrapper, made to work on a CPU too.

    Args:
        module: The model.
        device_ids: The runner always passes them. They are dropped for a model on the CPU.
        kwargs: The other arguments of `MMDistributedDataParallel`.
    """

    def __init__(self, module: nn.Module, device_ids: list[int], **kwargs: Any) -> None:
        if get_device() == "mps":  # no backend of torch.distributed takes its tensors
            warn("Several processes cannot share Apple's mps, so this run uses the CPU.")
            module = module.to("cpu")
        on_cpu = next(module.parameters()).device.type == "cpu"
        if on_cpu and any(isinstance(layer, nn.SyncBatchNorm) for layer in module.modules()):
            raise UserError(
                "Synchronised batch norm needs GPUs. Use one process, or leave out sync_bn and "
                "give each norm_cfg type='BN'."
            )
        super().__init__(module, device_ids=None if on_cpu else device_ids, **kwargs)


def compile_layers(segmentor: Any, **options: Any) -> None:
    """Compile backbone, necks and head in place, so that the weights keep their names.

    mmengine's own `compile` takes whole steps, whose data samples and logs break the graph.
    """
    segmentor.extract_feat = _compile(segmentor.extract_feat, options)
    heads = segmentor.decode_head
    for head in heads if isinstance(heads, torch.nn.ModuleList) else [heads]:
        head.forward = _compile(head.forward, options)


def _compile(function: Callable[..., Any], options: dict[str, Any]) -> Callable[..., Any]:
    """Compile a function, and turn a failure at any of its calls into a `UserError`."""
    compiled = torch.compile(function, **options)

    def run(*args: Any) -> Any:
        try:
            return compiled(*args)
        except torch._dynamo.exc.TorchDynamoException as error:  # torch has no public name for it
            raise UserError(
                f"torch.compile failed ({first_line(error)}). It needs a C++ compiler, and on a "
                "GPU Triton.",
                "compile",
            ) from error

    return run


@HOOKS.register_module()
class CompileHook(Hook):
    """Compiles the model's backbone, necks and head.

    Args:
        options: The arguments of `torch.compile`.
    """

    priority = "LOWEST"  # after hooks that copy the model

    def __init__(self, **options: Any) -> None:
        self.options = options

    def before_run(self, runner: Runner) -> None:
        compile_layers(unwrap(runner.model), **self.options)
