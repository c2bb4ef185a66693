"""The flags that several commands share, and the config they describe."""

import argparse
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mmrsod import UserError
from mmrsod.cli._arguments import add_bands_argument

if TYPE_CHECKING:
    from mmengine.config import Config

_LOADERS = ("train_dataloader", "val_dataloader", "test_dataloader")


def add_run_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "config",
        help="a config file, a shipped config's name, a .safetensors model file, or: shipped",
    )
    parser.add_argument("--data-root", metavar="DIR", help="one dataset's folder")
    parser.add_argument("--images", metavar="DIR", help="any folder of pictures, with --masks")
    parser.add_argument("--masks", metavar="DIR", help="their masks, with the same stems")
    add_bands_argument(parser)
    parser.add_argument("--work-dir", metavar="DIR", help="default: under work_dirs/CONFIG")
    parser.add_argument(
        "--cfg-options",
        nargs="+",
        action="extend",
        default=[],
        metavar="KEY=VALUE",
        help="override config values, as in train_cfg.max_epochs=20",
    )
    add_speed_arguments(parser)
    parser.add_argument(
        "--launcher",
        choices=["none", "pytorch", "slurm", "mpi"],
        default="pytorch" if "TORCHELASTIC_RUN_ID" in os.environ else "none",
        help="default: pytorch under torchrun, otherwise none",
    )
    parser.add_argument("--local-rank", "--local_rank", type=int, default=0, help=argparse.SUPPRESS)


def add_speed_arguments(parser: "argparse._ActionsContainer") -> None:
    add = parser.add_argument
    add("--amp", action="store_true", help="mixed precision: float16 on a GPU, bfloat16 on a CPU")
    add("--compile", action="store_true", help="use torch.compile, which takes minutes to start")


def config_from(args: argparse.Namespace, subfolder: str = "") -> "Config":
    if bool(args.images) != bool(args.masks):
        raise UserError("--images and --masks go together.")

    from mmrsod.inference.configs import read_config

    cfg = read_config(args.config, args.cfg_options)
    cfg.launcher = args.launcher
    if args.compile:
        cfg.custom_hooks = [*(cfg.get("custom_hooks") or ()), dict(type="CompileHook")]
    os.environ.setdefault("LOCAL_RANK", str(args.local_rank))
    run_dir = Path(cfg.get("work_dir") or Path("work_dirs", Path(cfg.filename).stem))
    cfg.work_dir = str(Path(args.work_dir or run_dir / subfolder).expanduser())
    _check_no_config_is_replaced(Path(cfg.work_dir, Path(cfg.filename).name))
    for loader in filter(None, map(cfg.get, _LOADERS)):
        if not loader.get("num_workers"):
            loader.persistent_workers = False
        if args.data_root or args.images:
            _point_at_folders(list(leaf_datasets(loader.dataset)), args)
        if args.bands:
            for dataset in leaf_datasets(loader.dataset):
                dataset.bands = args.bands
    return cfg


def _check_no_config_is_replaced(copy: Path) -> None:
    """The runner stores its config, flattened, under the original's name."""
    text = copy.read_text(errors="replace") if copy.is_file() else None
    if text is not None and (re.search(r"^_base_", text, re.M) or "launcher" not in text):
        raise UserError(f"The run's record would replace {copy}. Choose another --work-dir.")


def _point_at_folders(datasets: list[Any], args: argparse.Namespace) -> None:
    if len({dataset.get("data_root") for dataset in datasets}) > 1:
        raise UserError("This config joins several datasets. Set their folders in it.")
    for dataset in datasets:
        dataset.data_root = args.data_root or "."
        if args.images:
            folders = (os.path.expanduser(args.images), os.path.expanduser(args.masks))
            dataset.data_prefix = dict(img_path=folders[0], seg_map_path=folders[1])


def leaf_datasets(dataset: Any) -> Iterator[Any]:
    """The datasets that read files, inside any that repeat or join them."""
    inner = dataset.get("datasets") or ([dataset.dataset] if "dataset" in dataset else [])
    if not inner:
        yield dataset
    for part in inner:
        yield from leaf_datasets(part)
