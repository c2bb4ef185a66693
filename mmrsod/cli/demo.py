"""`mmrsod demo`"""

import argparse
import itertools
import shlex
import shutil
from pathlib import Path

from mmrsod.utils.errors import UserError

_CONFIG, _TRAIN, _TEST = "rdnet_demo", 240, 24
_LABELLED, _STEPS = 20, 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="a new or empty folder; default: work_dirs/demo-N"
    )


def run(args: argparse.Namespace) -> None:
    fresh = (Path(f"work_dirs/demo-{number}") for number in itertools.count(1))
    out = args.out or next(path for path in fresh if not path.exists())
    if out.exists() and any(out.iterdir()):
        raise UserError(f"{out} is not empty. Give --out a new folder.")

    from mmrsod.visualization.synthetic import write_dataset

    print(
        f"Drawing {_TRAIN + _TEST} synthetic scenes in {out / 'data'}. They are not real imagery."
    )
    write_dataset(out / "data", _TRAIN, _TEST)
    _predict_with_the_shipped_model(out)
    _train_and_test(out)
    _fine_tune_and_count(out)


def _predict_with_the_shipped_model(out: Path) -> None:
    from mmrsod.apis import Predictor

    images, results = out / "data" / "test-images", out / "shipped"
    Predictor().write(images, results, overlay=True)
    command = shlex.join(["mmrsod", "predict", str(images), "--out", str(results), "--overlay"])
    print(f"The shipped model, which needs no training, as by: {command}")
    print(f"  Its findings: {results / 'overlays'}")


def _train_and_test(out: Path) -> None:
    from mmrsod.apis import test, train

    data, run, maps, sheets = (out / name for name in ("data", "run", "maps", "pictures"))
    print("Training a small RDNet from random weights:", flush=True)
    checkpoint = train(_CONFIG, data_root=data, work_dir=run)
    metrics = test(
        _CONFIG, checkpoint, data_root=data, work_dir=run / "test", out=maps, show_dir=sheets
    )
    headline = ", ".join(f"{name} {metrics[name]:.3f}" for name in ("S", "MAE", "F_max", "E_max"))
    again = ["mmrsod", "test", _CONFIG, str(checkpoint), "--data-root", str(data)]
    print(f"On {_TEST} unseen synthetic scenes: {headline}")
    print(f"Sheets: {sheets}\nMaps: {maps}\nScore it again: {shlex.join(again)}")


def _fine_tune_and_count(out: Path) -> None:
    from mmrsod.apis import Predictor, evaluate, train

    data, labels, found = out / "data", out / "labels", out / "found"
    labels.mkdir()
    for mask in sorted((data / "train-labels").iterdir())[:_LABELLED]:
        shutil.copy(mask, labels)
    print(f"Fine-tuning the shipped model on {_LABELLED} labelled scenes, for {_STEPS} steps:")
    model = train(
        "shipped",
        images=data / "train-images",
        labels=labels,
        work_dir=out / "fine-tuned",
        cfg_options={"train_cfg.max_iters": _STEPS},
    )
    Predictor(model).write(data / "test-images", found, polygons="geojson", report=True)
    f1 = evaluate(data / "test-labels", found, objects=True)["F1"]
    print(f"Object F1 on the unseen scenes: {f1:.3f}. See {found / 'report.html'}")
