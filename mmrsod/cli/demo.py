"""`mmrsod demo`"""

import argparse
import itertools
import shlex
from pathlib import Path
from typing import Any

from mmrsod import UserError

_CONFIG, _TRAIN, _TEST = "rdnet_demo", 240, 24


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="a new or empty folder; default: work_dirs/demo-N"
    )


def run(args: argparse.Namespace) -> None:
    fresh = (Path(f"work_dirs/demo-{number}") for number in itertools.count(1))
    out = args.out or next(path for path in fresh if not path.exists())
    if out.exists() and any(out.iterdir()):
        raise UserError(f"{out} is not empty. Give --out a new folder.")

    from mmrsod.imaging.synthetic import write_dataset

    print(
        f"Drawing {_TRAIN + _TEST} synthetic scenes in {out / 'data'}. They are not real imagery."
    )
    write_dataset(out / "data", _TRAIN, _TEST)
    _predict_with_the_shipped_model(out)
    _train_and_test(out)


def _predict_with_the_shipped_model(out: Path) -> None:
    from mmrsod import Predictor

    pictures, results = out / "data" / "test-images", out / "shipped"
    Predictor().write(pictures, results, overlay=True)
    command = shlex.join(["mmrsod", "predict", str(pictures), "--out", str(results), "--overlay"])
    print(f"The shipped model, which needs no training, as by: {command}")
    print(f"  Its findings: {results / 'overlays'}")


def _train_and_test(out: Path) -> None:
    from mmrsod.inference.configs import read_config

    cfg = read_config(_CONFIG, ["log_level=ERROR"])
    cfg.work_dir = str(out / "run")
    for loader in (cfg.train_dataloader, cfg.val_dataloader, cfg.test_dataloader):
        loader.dataset.data_root = str(out / "data")
    cfg.test_evaluator.output_dir = str(out / "maps")
    cfg.default_hooks.visualization.update(draw=True, out_dir=str(out / "pictures"))

    from mmengine.hooks import Hook

    from mmrsod.cli._runner import open_runner

    class Progress(Hook):
        def after_val_epoch(self, runner: Any, metrics: dict[str, float]) -> None:
            step = f"epoch {runner.epoch} of {runner.max_epochs}"
            print(f"  {step}: validation S {metrics['S']:.3f}", flush=True)

    print("Training a small RDNet from random weights:", flush=True)
    with open_runner(cfg) as runner:
        runner.register_hook(Progress())
        runner.train()
        scores = runner.test()
    figures = ", ".join(f"{name} {scores[name]:.3f}" for name in ("S", "MAE", "F_max", "E_max"))
    checkpoint = out / "run" / f"epoch_{cfg.train_cfg.max_epochs}.pth"
    again = ["mmrsod", "test", _CONFIG, str(checkpoint), "--data-root", str(out / "data")]
    print(f"On {_TEST} unseen synthetic scenes: {figures}")
    print(
        f"Pictures: {out / 'pictures'}\nMaps: {out / 'maps'}\nScore it again: {shlex.join(again)}"
    )
