"""Scores a checkpoint on a config's test split: `mmrsod.test`."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from mmengine.config import Config

from mmrsod.apis.loading import load_model
from mmrsod.apis.runs import (
    check_is_whole_config,
    defaults_of,
    is_benchmark,
    point_at_data,
    read_run_config,
)
from mmrsod.apis.tiled_test_loop import TiledTestLoop
from mmrsod.backends.base import RuntimeOptions
from mmrsod.backends.selection import select_backend
from mmrsod.engine.runner import open_runner
from mmrsod.engine.safeguards import leaf_datasets
from mmrsod.formats.checkpoint import read_checkpoint
from mmrsod.outputs import check_file, write_json
from mmrsod.utils.errors import UserError, refuse_empty_strings
from mmrsod.zoo import model_path


def test(
    config: str | Path,
    checkpoint: str | Path | None = None,
    *,
    data_root: str | Path | None = None,
    images: str | Path | None = None,
    masks: str | Path | None = None,
    bands: Sequence[int] | None = None,
    work_dir: str | Path | None = None,
    cfg_options: Mapping[str, Any] | None = None,
    out: str | Path | None = None,
    json: str | Path | None = None,
    tta: bool = False,
    show_dir: str | Path | None = None,
    show_features: Sequence[str] = (),
    amp: bool = False,
    compile: bool = False,
    launcher: str | None = None,
    verbose: bool = False,
) -> dict[str, float]:
    """Score a checkpoint on the test split.

    The maps are those of `predict`, with the bands and the tile size that the weights came with.
    Arguments that are not listed below mean the same as in `train`.

    Args:
        checkpoint: From `train` or `convert`, or a name in the model zoo. A model file needs none.
        out: A folder for 8-bit `STEM.png` maps.
        json: A file for the metrics.
        tta: Average the four flips.
        show_dir: A folder in which to draw each image with its mask, map and errors.
        show_features: Modules, such as `neck.2`, whose feature maps are drawn there too.

    Returns:
        The metrics by name, such as `S` and `MAE`.
    """
    refuse_empty_strings(config=config, checkpoint=checkpoint, data_root=data_root, images=images)
    refuse_empty_strings(masks=masks, work_dir=work_dir, out=out, json=json, show_dir=show_dir)
    if show_features and not show_dir:
        raise UserError("Feature maps need a folder to be drawn in.", "show_dir")
    if show_features and compile:
        raise UserError("A compiled model keeps no feature maps to show.", "compile")
    if out and show_dir and Path(out).resolve() == Path(show_dir).resolve():
        message = "Maps and sheets are both named STEM.png. Give them different folders."
        raise UserError(message, "out", "show_dir")
    if json:
        check_file(Path(json))
    checkpoint = model_path(checkpoint) if checkpoint else None
    loaded_checkpoint = (checkpoint, read_checkpoint(checkpoint)) if checkpoint else None
    # A subfolder, to keep a test's log and config apart from the training run's.
    cfg = read_run_config(
        config, cfg_options, work_dir, "test", compile, launcher, checkpoint=loaded_checkpoint
    )
    del loaded_checkpoint  # frees the weights, which the runner loads again
    check_is_whole_config(cfg, "test_dataloader", "test_cfg", "test_evaluator")
    point_at_data(cfg, data_root, images, masks, bands, is_trained=True)
    cfg.load_from = str(checkpoint) if checkpoint else cfg.get("model_file")
    cfg.resume = False
    if not cfg.load_from:
        raise UserError(f"{config} is a config, which holds no weights. Add a checkpoint.")
    if may_tile := _can_use_tiled_loop(cfg):
        cfg.test_cfg.type = TiledTestLoop.__name__
    if out:
        _metric_configs(cfg)[0].output_dir = str(out)
    if show_dir:
        cfg.setdefault("default_hooks", {})["visualization"] = dict(
            type="SODPictureHook", draw=True, out_dir=str(show_dir), features=show_features
        )
    if amp:
        cfg.test_cfg.fp16 = True
    if tta:
        cfg.model = dict(type="SODTTAModel", module=cfg.model)

    with open_runner(cfg, verbose=verbose) as runner:
        if may_tile:
            options = RuntimeOptions(tta=tta, amp=amp, compile=compile)
            runner.test_loop.defaults = defaults_of(cfg)
            datasets = leaf_datasets(cfg.test_dataloader.dataset)
            runner.test_loop.is_benchmark = all(map(is_benchmark, datasets))
            runner.test_loop.load_backend = cache(
                lambda: select_backend(
                    load_model(config, checkpoint, cfg_options=cfg_options), options
                )
            )
        metrics = {name: float(value) for name, value in runner.test().items()}
        if json and runner.rank == 0:
            write_json(Path(json), dict(mmrsod="test", scores=metrics))
    return metrics


def _metric_configs(cfg: Config) -> Sequence[Any]:
    evaluator = cfg.test_evaluator
    return evaluator if isinstance(evaluator, list | tuple) else [evaluator]


def _can_use_tiled_loop(cfg: Config) -> bool:
    """Return whether the config tests with the stock loop and `SODMetric`."""
    is_stock = cfg.test_cfg.get("type", "TestLoop") in ("TestLoop", TiledTestLoop.__name__)
    return is_stock and any(metric.get("type") == "SODMetric" for metric in _metric_configs(cfg))


test.__test__ = False  # type: ignore[attr-defined]  # or pytest collects it wherever it is imported
