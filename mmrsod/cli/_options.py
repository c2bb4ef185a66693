"""The flags that `train` and `test` share, and the config they describe."""

import argparse
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mmrsod import UserError, config_path
from mmrsod.errors import first_line

if TYPE_CHECKING:
    from mmengine.config import Config

_LOADERS = ("train_dataloader", "val_dataloader", "test_dataloader")


def add_run_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("config", help="a config file, or a shipped config's name")
    parser.add_argument("--data-root", metavar="DIR", help="one dataset's folder")
    parser.add_argument("--work-dir", metavar="DIR", help="default: under work_dirs/CONFIG")
    parser.add_argument(
        "--cfg-options",
        nargs="+",
        action="extend",
        default=[],
        metavar="KEY=VALUE",
        help="override config values, as in train_cfg.max_epochs=20",
    )
    parser.add_argument(
        "--launcher",
        choices=["none", "pytorch", "slurm", "mpi"],
        default="pytorch" if "TORCHELASTIC_RUN_ID" in os.environ else "none",
        help="default: pytorch under torchrun, otherwise none",
    )
    parser.add_argument("--local-rank", "--local_rank", type=int, default=0, help=argparse.SUPPRESS)


def read_config(name: str, options: list[str]) -> "Config":
    """Read a file or a shipped config, and apply `KEY=VALUE` overrides."""
    from mmengine.config import Config, DictAction

    path = name if Path(name).is_file() else config_path(name)
    if malformed := [option for option in options if "=" not in option]:
        raise UserError(f"--cfg-options takes KEY=VALUE, not {malformed[0]}.")
    try:
        cfg = Config.fromfile(path)
        parsed = argparse.Namespace()
        DictAction([], "options")(argparse.ArgumentParser(), parsed, options)
        cfg.merge_from_dict(parsed.options)
    except UserError:
        raise
    except Exception as error:  # a config is a program, and can fail in any way
        reason = f"{type(error).__name__}: {first_line(error)}"
        raise UserError(f"{path} with these options is not a valid config ({reason}).") from error
    if "model" not in cfg:
        raise UserError(f"{path} has no model. Give a whole config, not one of its bases.")
    return cfg


def config_from(args: argparse.Namespace, subfolder: str = "") -> "Config":
    cfg = read_config(args.config, args.cfg_options)
    cfg.launcher = args.launcher
    os.environ.setdefault("LOCAL_RANK", str(args.local_rank))
    run_dir = Path(cfg.get("work_dir") or Path("work_dirs", Path(cfg.filename).stem))
    cfg.work_dir = str(Path(args.work_dir or run_dir / subfolder).expanduser())
    for loader in filter(None, map(cfg.get, _LOADERS)):
        if not loader.get("num_workers"):
            loader.persistent_workers = False
        if args.data_root:
            datasets = list(leaf_datasets(loader.dataset))
            if len({dataset.get("data_root") for dataset in datasets}) > 1:
                raise UserError("This config joins several datasets. Set their folders in it.")
            for dataset in datasets:
                dataset.data_root = args.data_root
    return cfg


def leaf_datasets(dataset: Any) -> Iterator[Any]:
    """The datasets that read files, inside any that repeat or join them."""
    inner = dataset.get("datasets") or ([dataset.dataset] if "dataset" in dataset else [])
    if not inner:
        yield dataset
    for part in inner:
        yield from leaf_datasets(part)
