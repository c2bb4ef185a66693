"""`mmrsod.test`"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from mmrsod.apis.runs import point_at_data, read_run_config
from mmrsod.engine.launch import open_runner
from mmrsod.formats.checkpoint import read_checkpoint
from mmrsod.utils.errors import UserError
from mmrsod.utils.input_size import keep_trained_size
from mmrsod.utils.outputs import check_file, write_json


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
    """Score a checkpoint on the test split, and return its metrics by name.

    The arguments that are not listed are those of `train`.

    Args:
        checkpoint: From `train` or `convert`. A model file needs none.
        out: A folder for 8-bit `STEM.png` maps.
        json: A file for the metrics.
        tta: Average the four flips.
        show_dir: A folder in which to draw each image with its mask, map and errors.
        show_features: Modules, such as `neck.2`, whose feature maps are drawn there too.
    """
    if show_features and not show_dir:
        raise UserError("Feature maps need a folder to be drawn in.", "show_dir")
    if show_features and compile:
        raise UserError("A compiled model keeps no feature maps to show.", "compile")
    if out and show_dir and Path(out).resolve() == Path(show_dir).resolve():
        message = "Maps and sheets are both named STEM.png. Give them different folders."
        raise UserError(message, "out", "show_dir")
    if json:
        check_file(Path(json))
    # A subfolder, to keep a test's log and config apart from the training run's.
    cfg = read_run_config(config, cfg_options, work_dir, "test", compile, launcher)
    point_at_data(cfg, data_root, images, masks, bands)
    cfg.load_from, cfg.resume = str(checkpoint) if checkpoint else cfg.get("model_file"), False
    if not cfg.load_from:
        raise UserError(f"{config} is a config, which holds no weights. Add a checkpoint.")
    if checkpoint:
        keep_trained_size(cfg, read_checkpoint(checkpoint))
    if out:
        evaluator = cfg.test_evaluator
        (evaluator[0] if isinstance(evaluator, list) else evaluator).output_dir = str(out)
    if show_dir:
        cfg.setdefault("default_hooks", {})["visualization"] = dict(
            type="SODPictureHook", draw=True, out_dir=str(show_dir), features=show_features
        )
    if amp:
        cfg.test_cfg.fp16 = True
    if tta:
        cfg.model = dict(type="SODTTAModel", module=cfg.model)

    with open_runner(cfg, verbose=verbose) as runner:
        metrics = {name: float(value) for name, value in runner.test().items()}
        if json and runner.rank == 0:
            write_json(Path(json), dict(mmrsod="test", scores=metrics))
    return metrics


test.__test__ = False  # type: ignore[attr-defined]  # or pytest collects it wherever it is imported
