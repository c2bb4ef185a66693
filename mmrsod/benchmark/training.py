"""Times a training step, with the config's own batch size and optimiser, on tensors in memory."""

from collections.abc import Callable
from typing import Any

import torch
from mmengine.logging import MMLogger
from mmengine.optim import build_optim_wrapper
from mmengine.registry import init_default_scope
from mmengine.structures import PixelData
from mmseg.structures import SegDataSample

from mmrsod.backends.base import RuntimeOptions
from mmrsod.backends.eager import make_eager
from mmrsod.backends.pytorch import LoadedModel, choose_device, wait_for
from mmrsod.benchmark.machine import median_seconds, peak_mib
from mmrsod.engine.compiling import compile_layers
from mmrsod.engine.wrappers import mixed_precision_wrapper
from mmrsod.utils.errors import UserError
from mmrsod.utils.memory import keep_freed_memory
from mmrsod.utils.torch_threads import torch_threads_within_quota


@torch_threads_within_quota()
def measure(
    load: Callable[[], LoadedModel],
    options: RuntimeOptions,
    is_baseline: bool,
    size: tuple[int, int],
    seconds: float,
) -> dict[str, Any]:
    model, device = load(), choose_device(options.device)
    cfg = model.cfg
    if not (cfg.get("optim_wrapper") and cfg.get("train_dataloader")):
        raise UserError(f"{model.name} has no optimiser or training data.")
    segmentor = model.segmentor.to(device).train()
    if is_baseline:
        make_eager(segmentor)
    else:
        keep_freed_memory()
    if options.compile:
        compile_layers(segmentor)
    torch.backends.cudnn.benchmark = cfg.get("env_cfg", {}).get("cudnn_benchmark", False)
    init_default_scope("mmseg")
    MMLogger.get_current_instance().setLevel("ERROR")  # or it lists every weight's settings
    kind = mixed_precision_wrapper(device.type) if options.amp else "OptimWrapper"
    own = {k: v for k, v in cfg.optim_wrapper.items() if k not in ("dtype", "loss_scale")}
    optimiser = build_optim_wrapper(segmentor, own | dict(type=kind))

    count = cfg.train_dataloader.get("batch_size", 1)
    images = list(torch.randint(256, (count, 3, *size), dtype=torch.uint8))
    labels = torch.zeros(1, *size, dtype=torch.long)
    labels[:, : size[0] // 7, : size[1] // 7] = 1

    def step() -> None:
        samples = [SegDataSample(gt_sem_seg=PixelData(data=labels)) for _ in images]
        segmentor.train_step(dict(inputs=images, data_samples=samples), optimiser)
        wait_for(device)

    step_seconds = median_seconds(step, seconds)
    return dict(step_ms=step_seconds * 1000, batch_size=count, peak_mib=peak_mib(str(device)))
