"""Chooses the precision of a training run, from its config, `--amp` and the device."""

import torch
from mmengine.config import Config
from mmengine.device import get_device

from mmrsod.backends.devices import cpu_has_bfloat16
from mmrsod.engine.wrappers import mixed_precision_wrapper
from mmrsod.utils.errors import UserError


def choose_precision(cfg: Config, amp: bool) -> None:
    """A config's bfloat16 gives way where it would be emulated, which is many times slower."""
    device = get_device()
    wrapper = (cfg.get("optim_wrapper") or {}).get("type", "OptimWrapper")
    if amp and wrapper not in ("OptimWrapper", "AmpOptimWrapper", "BFloat16OptimWrapper"):
        raise UserError(f"This config's {wrapper} cannot use mixed precision.", "amp")
    if amp and wrapper == "OptimWrapper":
        cfg.optim_wrapper.type = mixed_precision_wrapper(device)
    elif wrapper == "BFloat16OptimWrapper":
        if device == "cuda" and not torch.cuda.is_bf16_supported(including_emulation=False):
            cfg.optim_wrapper.type = "AmpOptimWrapper"
        elif device == "cpu" and not (amp or cpu_has_bfloat16()):
            cfg.optim_wrapper.type = "OptimWrapper"
