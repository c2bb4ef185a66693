"""Mixed precision and several processes on a CPU, where mmengine's wrappers insist on a GPU."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from mmengine.device import get_device
from mmengine.model import BaseTTAModel, MMDistributedDataParallel, is_model_wrapper
from mmengine.optim import OptimWrapper
from mmengine.registry import MODEL_WRAPPERS
from mmseg.registry import OPTIM_WRAPPERS
from torch import nn

from mmrsod.utils.errors import UserError
from mmrsod.utils.run_log import warn


def unwrap(model: Any) -> Any:
    """The segmentor inside any distributed and TTA wrappers."""
    while is_model_wrapper(model) or isinstance(model, BaseTTAModel):
        model = model.module
    return model


def mixed_precision_wrapper(device_type: str) -> str:
    return "BFloat16OptimWrapper" if device_type in ("cpu", "mps") else "AmpOptimWrapper"


@OPTIM_WRAPPERS.register_module()
class BFloat16OptimWrapper(OptimWrapper):
    """Runs the forward pass in bfloat16, which has float32's range and needs no loss scaling."""

    @contextmanager
    def optim_context(self, model: nn.Module) -> Iterator[None]:
        device = next(model.parameters()).device.type
        with super().optim_context(model), torch.autocast(device, torch.bfloat16):
            yield


# In mmengine's own registry, which is the only one its `is_model_wrapper` is sure to consult.
@MODEL_WRAPPERS.register_module()
class AnyDeviceDDP(MMDistributedDataParallel):
    """mmengine's DDP, without the `device_ids` that it gives even to a model on the CPU."""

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
