"""The config of a training or test run, pointed at the user's folders."""

import os
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from mmengine.config import Config

import mmrsod.datasets
import mmrsod.evaluation  # noqa: F401
from mmrsod.apis.configs import read_config
from mmrsod.utils.errors import UserError

_LOADERS = ("train_dataloader", "val_dataloader", "test_dataloader")


def read_run_config(
    config: str | Path,
    cfg_options: Mapping[str, Any] | None,
    work_dir: str | Path | None,
    subfolder: str = "",
    compile: bool = False,
    launcher: str | None = None,
    on_objects: bool = False,
) -> Config:
    """Without `work_dir`, the run goes in `subfolder` of the config's own."""
    cfg = read_config(config, cfg_options, on_objects)
    cfg.launcher = launcher or ("pytorch" if "TORCHELASTIC_RUN_ID" in os.environ else "none")
    if compile:
        cfg.custom_hooks = [*(cfg.get("custom_hooks") or ()), dict(type="CompileHook")]
    default = Path(cfg.get("work_dir") or Path("work_dirs", Path(cfg.filename).stem))
    cfg.work_dir = str(Path(work_dir or default / subfolder).expanduser())
    _check_no_config_is_replaced(Path(cfg.work_dir, Path(cfg.filename).name))
    for loader in filter(None, map(cfg.get, _LOADERS)):
        if not loader.get("num_workers"):
            loader.persistent_workers = False
    return cfg


def _check_no_config_is_replaced(copy: Path) -> None:
    """The runner stores its config, flattened, under the original's name."""
    text = copy.read_text(errors="replace") if copy.is_file() else None
    if text is not None and (re.search(r"^_base_", text, re.M) or "launcher" not in text):
        raise UserError(f"The run's record would replace {copy}. Use another folder.", "work_dir")


def point_at_data(
    cfg: Config,
    data_root: str | Path | None,
    images: str | Path | None,
    masks: str | Path | None,
    bands: Sequence[int] | None,
) -> None:
    if bool(images) != bool(masks):
        raise UserError("A folder of images and one of masks go together.", "images", "masks")
    own = cfg.get("predict_cfg") or {}
    bands = own.get("bands") if bands is None else bands
    if own.get("tile"):
        print(
            f"This model predicts in tiles of {own['tile']} px, but is given whole images here. To "
            "keep its view, score it with predict and eval, and train it with labels.",
            file=sys.stderr,
        )
    for loader in filter(None, map(cfg.get, _LOADERS)):
        datasets = list(leaf_datasets(loader.dataset))
        if (data_root or images) and len({dataset.get("data_root") for dataset in datasets}) > 1:
            raise UserError("This config joins several datasets. Set their folders in it.")
        for dataset in datasets:
            if data_root or images:
                dataset.data_root = str(data_root or ".")
            if images and masks:
                dataset.data_prefix = dict(
                    img_path=os.path.expanduser(images), seg_map_path=os.path.expanduser(masks)
                )
            if bands is not None:
                dataset.bands = [int(band) for band in bands]


def leaf_datasets(dataset: Any) -> Iterator[Any]:
    """The datasets that read files, inside any that repeat or join them."""
    inner = dataset.get("datasets") or ([dataset.dataset] if "dataset" in dataset else [])
    if not inner:
        yield dataset
    for part in inner:
        yield from leaf_datasets(part)
