"""Prepares the config of a training or test run: its folder, its data and its recorded settings."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from mmengine.config import Config
from mmseg.registry import DATASETS
from PIL import Image

import mmrsod.evaluation  # noqa: F401
from mmrsod.apis.config_checks import parse_config_file
from mmrsod.apis.configs import read_config
from mmrsod.datasets.sod import BenchmarkDataset
from mmrsod.engine.safeguards import check_is_runnable, leaf_datasets
from mmrsod.formats import predict_defaults
from mmrsod.formats.checkpoint import Checkpoint
from mmrsod.formats.predict_defaults import MAX_CHIP_SIDE, PredictDefaults
from mmrsod.formats.trained_settings import SPEC_IN_FILE, config_spec_json
from mmrsod.imaging.bands import check_bands, shared_band_names, shared_band_numbers
from mmrsod.imaging.folders import list_images
from mmrsod.imaging.sources import open_raster
from mmrsod.utils.errors import UserError
from mmrsod.utils.nested import dotted_items
from mmrsod.utils.threads import map_in_threads

_DATALOADERS = ("train_dataloader", "val_dataloader", "test_dataloader")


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
    """Read a config with `read_config`, and set the run's folder and launcher.

    Without `work_dir`, the run goes in `subfolder` of the config's own work folder.
    """
    cfg = read_config(config, cfg_options, on_objects, checkpoint)
    check_is_runnable(cfg)
    cfg.launcher = launcher or ("pytorch" if "TORCHELASTIC_RUN_ID" in os.environ else "none")
    if compile:
        cfg.custom_hooks = [*(cfg.get("custom_hooks") or ()), dict(type="CompileHook")]
    default_dir = Path(cfg.get("work_dir") or Path("work_dirs", Path(cfg.filename).stem))
    cfg.work_dir = str(Path(work_dir or default_dir / subfolder).expanduser())
    _check_no_config_is_overwritten(Path(cfg.work_dir, Path(cfg.filename).name))
    for loader in _dataloaders(cfg):
        if not loader.get("num_workers"):
            loader.persistent_workers = False  # torch refuses them without workers
    return cfg


def check_is_whole_config(cfg: Config, *keys: str) -> None:
    """Refuse a config that lacks any of these top-level settings."""
    if missing := [key for key in keys if cfg.get(key) is None]:
        raise UserError(
            f"{cfg.filename} has no {' or '.join(missing)}. Give a whole config, not one of its "
            "bases."
        )


def _check_no_config_is_overwritten(dump: Path) -> None:
    """Refuse to let the runner dump its config over any file but an earlier run's dump."""
    if not dump.is_file():
        return
    file = parse_config_file(dump)
    if file.assigns("_base_") or not file.assigns("launcher"):  # a dump has no bases
        raise UserError(
            f"The run's copy of its config would replace {dump}. Use another folder.", "work_dir"
        )


def point_at_data(
    cfg: Config,
    data_root: str | Path | None,
    images: str | Path | None,
    masks: str | Path | None,
    bands: Sequence[int] | None,
    is_trained: bool = False,
) -> None:
    """Give every dataset in the config the user's folders and bands.

    Without `bands`, the datasets get the model's own. If the model `is_trained` already, those are
    looked up by their names in the images.
    """
    if bool(images) != bool(masks):
        raise UserError("A folder of images and one of masks go together.", "images", "masks")
    check_bands(bands)
    model_bands = defaults_of(cfg).model_bands
    for loader in _dataloaders(cfg):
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
            elif model_bands and tuple(dataset.get("bands") or model_bands) == model_bands:
                paths = _image_paths(dataset) if is_trained else ()
                dataset.bands = shared_band_numbers(paths, model_bands)


def defaults_of(cfg: Config) -> PredictDefaults:
    """Return the config's validated `predict_cfg`."""
    return PredictDefaults.from_dict(cfg.get(predict_defaults.KEY), cfg.filename)


def record_bands(cfg: Config) -> None:
    """Store the training images' bands, with their names, in the config's `predict_cfg`."""
    dataset = next(leaf_datasets(cfg.train_dataloader.dataset))
    if bands := dataset.get("bands"):
        check_bands(bands)
        names = shared_band_names(_image_paths(dataset), bands)
        defaults = defaults_of(cfg)._replace(bands=tuple(bands), band_names=names)
        cfg[predict_defaults.KEY] = defaults.to_dict()


def record_whole_size(cfg: Config) -> None:
    """Store the training images' longest side as `predict_cfg.whole_up_to`, if none is cropped.

    Otherwise `predict` and `test` would cut such large images into tiles, at another scale.
    """
    defaults = defaults_of(cfg)
    is_cropped = any(key.endswith(".crop_size") for key, _ in dotted_items(cfg.train_dataloader))
    if defaults.tile or defaults.resolution or is_cropped:
        return
    datasets = [one for one in leaf_datasets(cfg.train_dataloader.dataset) if not is_benchmark(one)]
    paths = [path for dataset in datasets for path in _image_paths(dataset)]
    longest = max(map_in_threads(_longest_side, paths, "Measuring images"), default=0)
    if longest > max(MAX_CHIP_SIDE, defaults.whole_up_to or 0):
        cfg[predict_defaults.KEY] = defaults._replace(whole_up_to=longest).to_dict()


def is_benchmark(dataset: Any) -> bool:
    """Return whether a dataset's config names a public benchmark, in that benchmark's layout."""
    kind = DATASETS.get(dataset["type"]) if isinstance(dataset.get("type"), str) else None
    is_named = isinstance(kind, type) and issubclass(kind, BenchmarkDataset)
    return is_named and not dataset.get("data_prefix")


def _longest_side(path: Path) -> int:
    """Return an image's longest side from its header, or 0 if the file cannot be read."""
    # `open_raster` would decode a photo's pixels too.
    pillow_errors = OSError, ValueError, Image.DecompressionBombError
    with suppress(*pillow_errors), Image.open(path, formats=("JPEG", "PNG")) as photo:
        return max(photo.size)
    with suppress(UserError), open_raster(path) as raster:  # the dataset reports damaged files
        return max(raster.shape)
    return 0


def record_spec_in_file(cfg: Config, config: str | Path, on_objects: bool) -> None:
    """Store the `ModelSpec` of the config file alone, if this run's overrides have changed it.

    From the difference, loading a checkpoint can later repeat those overrides.
    """
    with suppress(UserError):  # the config may be valid only with the options
        in_file = config_spec_json(read_config(config, on_objects=on_objects))
        if in_file and in_file != config_spec_json(cfg):
            cfg.setdefault(SPEC_IN_FILE, in_file)  # a run's dumped config keeps its original's


def _dataloaders(cfg: Config) -> list[Any]:
    return [cfg[name] for name in _DATALOADERS if cfg.get(name)]


def _image_paths(dataset: Any) -> list[Path]:
    """Return the images of a saliency dataset's config, and none for any other dataset."""
    try:
        settings: dict[str, Any] = dict(dataset, pipeline=[], lazy_init=True, in_memory=False)
        folder = DATASETS.build(settings).image_dir
    except (KeyError, TypeError, AttributeError):  # the runner reports a config's mistakes
        return []
    return list(list_images(folder).values())
