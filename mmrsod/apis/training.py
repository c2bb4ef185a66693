"""`mmrsod.train`"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from mmengine.device import get_device

from mmrsod.apis.configs import has_shared_work_dir
from mmrsod.apis.runs import point_at_data, read_run_config
from mmrsod.engine.hooks.checkpoint_hook import final_checkpoint
from mmrsod.engine.launch import open_runner
from mmrsod.engine.wrappers import mixed_precision_wrapper
from mmrsod.utils.errors import UserError


def train(
    config: str | Path,
    *,
    data_root: str | Path | None = None,
    images: str | Path | None = None,
    masks: str | Path | None = None,
    bands: Sequence[int] | None = None,
    work_dir: str | Path | None = None,
    cfg_options: Mapping[str, Any] | None = None,
    resume: bool = False,
    amp: bool = False,
    compile: bool = False,
    launcher: str | None = None,
    verbose: bool = False,
) -> Path:
    """Train a config, or fine-tune a model file, and return the checkpoint to use.

    That is the best on validation if the config keeps one, and otherwise the last.

    Args:
        config: A config file, a shipped config's name, a `.safetensors` model file, or `shipped`.
        data_root: One dataset's folder.
        images, masks: Or any two folders, whose files pair by stem.
        bands: The images' red, green and blue bands, or one band, counted from 1.
        work_dir: By default under `work_dirs`.
        cfg_options: Overrides, such as `{"train_cfg.max_epochs": 20}`.
        resume: Continue the run in `work_dir`.
        amp: Mixed precision: float16 on a GPU, bfloat16 on a CPU.
        compile: Use `torch.compile`, which takes minutes to start.
        launcher: `pytorch`, `slurm`, `mpi` or `none`; by default `pytorch` under torchrun.
        verbose: Print the whole log, which otherwise goes only to its file.
    """
    cfg = read_run_config(config, cfg_options, work_dir, "", compile, launcher)
    point_at_data(cfg, data_root, images, masks, bands)
    cfg.resume = resume or cfg.get("resume", False)
    if amp:
        wrapper = cfg.optim_wrapper.get("type", "OptimWrapper")
        if wrapper not in ("OptimWrapper", "AmpOptimWrapper", "BFloat16OptimWrapper"):
            raise UserError(f"This config's {wrapper} cannot use mixed precision.", "amp")
        if wrapper == "OptimWrapper":
            cfg.optim_wrapper.type = mixed_precision_wrapper(get_device())
    numbered = not work_dir and has_shared_work_dir(cfg)
    with open_runner(cfg, training=True, numbered=numbered, verbose=verbose) as runner:
        runner.train()
        return final_checkpoint(runner)
