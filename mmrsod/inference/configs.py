"""Turns whatever names a model (a config, a shipped config, a model file) into a config."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from mmengine.config import Config, DictAction

from mmrsod.errors import UserError, first_line
from mmrsod.shipped import SHIPPED, SHIPPED_MODEL, config_path, is_graph


def read_config(name: str | Path, options: Sequence[str] = ()) -> Config:
    """Apply `KEY=VALUE` overrides too. A model file gives the recipe that fine-tunes it."""
    if malformed := [option for option in options if "=" not in option]:
        raise UserError(f"--cfg-options takes KEY=VALUE, not {malformed[0]}.")
    if is_graph(name):
        raise UserError(
            f"{name} is an exported graph, which only predict and bench take. To score it, run "
            "mmrsod predict and then mmrsod eval."
        )
    path = SHIPPED_MODEL if name == SHIPPED else Path(name).expanduser()
    is_model_file = path.suffix.lower() == ".safetensors"
    if not (is_model_file or path.is_file()):
        path = Path(config_path(str(name)))
    if not is_model_file and path.suffix not in (".py", ".json", ".yaml", ".yml"):
        raise UserError(
            f"{path} is neither a config nor a .safetensors model file. A checkpoint needs the "
            "config that it was trained with."
        )
    try:
        cfg = _around_model_file(path) if is_model_file else Config.fromfile(path)
        parsed = argparse.Namespace()
        DictAction([], "options")(argparse.ArgumentParser(), parsed, list(options))
        cfg.merge_from_dict(parsed.options)
    except UserError:
        raise
    except Exception as error:  # a config is a program, and can fail in any way
        reason = f"{type(error).__name__}: {first_line(error)}"
        raise UserError(f"{path} with these options is not a valid config ({reason}).") from error
    if "model" not in cfg:
        raise UserError(f"{path} has no model. Give a whole config, not one of its bases.")
    return cfg


def has_shared_work_dir(cfg: Config) -> bool:
    """Whether this is a fine-tuning run in the folder that all runs of its model file would get."""
    source = cfg.get("model_file")
    return bool(source) and Path(cfg.work_dir) == Path(_fine_tuning_dir(Path(source)))


def _fine_tuning_dir(model_file: Path) -> str:
    return f"work_dirs/{model_file.stem}_finetuned"


def _around_model_file(path: Path) -> Config:
    from mmrsod.inference.model_file import read_blueprint

    model, steps = read_blueprint(path)
    cfg = Config.fromfile(config_path("_base_/finetune.py"))
    cfg.model = model
    cfg.model_file, cfg.load_from = str(path.absolute()), str(path.resolve())
    cfg.work_dir = _fine_tuning_dir(path)
    for loader in (cfg.val_dataloader, cfg.test_dataloader):
        loader.dataset.pipeline[1:-1] = steps
    cfg.test_pipeline = cfg.tta_pipeline = cfg.test_dataloader.dataset.pipeline
    for step in steps:
        if step["type"].endswith("Resize") and isinstance(step.get("scale"), tuple | list):
            # A training batch needs one shape.
            scale = (min(step["scale"]),) * 2 if step.get("keep_ratio") else step["scale"]
            cfg.train_dataloader.dataset.pipeline[3].scale = scale
    cfg.train_pipeline = cfg.train_dataloader.dataset.pipeline
    return cfg
