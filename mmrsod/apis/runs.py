"""The config of a training or test run, pointed at the user's folders."""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from mmengine.config import Config
from mmseg.registry import DATASETS

import mmrsod.datasets
import mmrsod.evaluation  # noqa: F401
from mmrsod.apis.configs import read_config
from mmrsod.engine.safeguards import check_is_runnable, leaf_datasets
from mmrsod.formats import predict_defaults
from mmrsod.formats.checkpoint import Checkpoint
from mmrsod.formats.predict_defaults import PredictDefaults
from mmrsod.formats.trained_settings import SPEC_IN_FILE, config_spec_json
from mmrsod.imaging.band_names import shared_band_names, shared_band_numbers
from mmrsod.imaging.bands import check_bands
from mmrsod.imaging.pairing import list_images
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
    checkpoint: tuple[Path, Checkpoint] | None = None,
) -> Config:
    """Without `work_dir`, the run goes in `subfolder` of the config's own."""
    cfg = read_config(config, cfg_options, on_objects, checkpoint)
    check_is_runnable(cfg)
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


def check_is_whole_config(cfg: Config, *keys: str) -> None:
    if missing := [key for key in keys if cfg.get(key) is None]:
        raise UserError(
            f"{cfg.filename} has no {' or '.join(missing)}. Give a whole config, not one of its "
            "bases."
        )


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
    is_trained: bool = False,
) -> None:
    """Without `bands`, datasets get the model's own, found by name if it `is_trained` already."""
    if bool(images) != bool(masks):
        raise UserError("A folder of images and one of masks go together.", "images", "masks")
    check_bands(bands)
    own = defaults_of(cfg).model_bands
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
            elif own and tuple(dataset.get("bands") or own) == own:
                dataset.bands = shared_band_numbers(_images_of(dataset) if is_trained else (), own)


def defaults_of(cfg: Config) -> PredictDefaults:
    return PredictDefaults.from_dict(cfg.get(predict_defaults.KEY), cfg.filename)


def record_bands(cfg: Config) -> None:
    """Put the training images' bands, with their names, among the model's own settings."""
    dataset = next(leaf_datasets(cfg.train_dataloader.dataset))
    if bands := dataset.get("bands"):
        check_bands(bands)
        names = shared_band_names(_images_of(dataset), bands)
        defaults = defaults_of(cfg)._replace(bands=tuple(bands), band_names=names)
        cfg[predict_defaults.KEY] = defaults.to_dict()


def record_spec_in_file(cfg: Config, config: str | Path, on_objects: bool) -> None:
    """Note what the config says without this run's options, so that checkpoints can repeat them."""
    with suppress(UserError):  # it may be valid only with them
        in_file = config_spec_json(read_config(config, on_objects=on_objects))
        if in_file and in_file != config_spec_json(cfg):
            cfg.setdefault(SPEC_IN_FILE, in_file)  # a run's stored config has that of its original


def _images_of(dataset: Any) -> list[Path]:
    """Return the images of a saliency dataset's config, and none for any other."""
    try:
        settings = dict(dataset, pipeline=[], lazy_init=True, in_memory=False)
        folder = DATASETS.build(settings).image_dir
    except (KeyError, TypeError, AttributeError):  # the runner reports a config's mistakes
        return []
    return list(list_images(folder).values())
