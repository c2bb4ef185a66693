"""Times a training step, with the config's own batch size and optimiser, on tensors in memory."""

from typing import Any

import torch
from mmengine.logging import MMLogger
from mmengine.optim import build_optim_wrapper
from mmengine.registry import init_default_scope
from mmengine.structures import PixelData
from mmseg.structures import SegDataSample

from mmrsod.engine.compiling import compile_layers
from mmrsod.engine.wrappers import mixed_precision_wrapper
from mmrsod.errors import UserError
from mmrsod.inference.bench.machine import median_seconds, peak_mib
from mmrsod.inference.configs import read_config
from mmrsod.inference.loading import load_model
from mmrsod.inference.runtimes.plain import make_plain
from mmrsod.inference.runtimes.pytorch import choose_device, wait_for
from mmrsod.inference.settings import Running
from mmrsod.memory import keep_freed_memory


def measure(
    model: str,
    checkpoint: str | None,
    running: Running,
    is_baseline: bool,
    size: tuple[int, int],
    seconds: float,
) -> dict[str, Any]:
    cfg, device = read_config(model), choose_device(running.device)
    if not (cfg.get("optim_wrapper") and cfg.get("train_dataloader")):
        raise UserError(f"{model} has no optimiser or training data.")
    segmentor = load_model(model, checkpoint)[0].to(device).train()
    if is_baseline:
        make_plain(segmentor)
    else:
        keep_freed_memory()
    if running.compile:
        compile_layers(segmentor)
    torch.backends.cudnn.benchmark = cfg.get("env_cfg", {}).get("cudnn_benchmark", False)
    init_default_scope("mmseg")
    MMLogger.get_current_instance().setLevel("ERROR")  # or it lists every weight's settings
    kind = mixed_precision_wrapper(device.type) if running.amp else "OptimWrapper"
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
