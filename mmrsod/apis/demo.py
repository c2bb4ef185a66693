"""Predicts, trains and scores on synthetic scenes, to try mmrsod without any data."""

import itertools
import shlex
from pathlib import Path

from mmrsod import apis  # which imports torch only when training begins
from mmrsod.utils.errors import UserError
from mmrsod.visualization.synthetic import write_dataset, write_marinas

_CONFIG = "rdnet_demo"
_TRAINING_SCENES = 240
_TEST_SCENES = 24
_TRAINING_MARINAS, _TEST_MARINAS = 6, 3
_FINE_TUNING_STEPS = 100


def demo(out: Path | None = None) -> None:
    """Run the demo, and print what it does.

    Args:
        out: A new or empty folder for the scenes and the results; by default `work_dirs/demo-N`.
    """
    if out is None:
        numbered = (Path(f"work_dirs/demo-{number}") for number in itertools.count(1))
        out = next(path for path in numbered if not path.exists())
    if out.exists() and any(out.iterdir()):
        raise UserError(f"{out} is not empty. Give a new folder.", "out")

    data, count = out / "data", _TRAINING_SCENES + _TEST_SCENES
    print(f"Drawing {count} synthetic scenes in {data}. They are not real imagery.")
    write_dataset(data, _TRAINING_SCENES, _TEST_SCENES)
    _predict_with_the_shipped_model(data, out)
    _train_and_test(data, out)
    _fine_tune_and_count(out / "marinas", out)


def _predict_with_the_shipped_model(data: Path, out: Path) -> None:
    images, results = data / "test-images", out / "shipped"
    apis.Predictor().write(images, results, overlay=True)
    command = shlex.join(["mmrsod", "predict", str(images), "--out", str(results), "--overlay"])
    print(f"Predicted with the shipped model, which needs no training: {command}")
    print(f"  Overlays: {results / 'overlays'}")


def _train_and_test(data: Path, out: Path) -> None:
    run, maps, sheets = out / "run", out / "maps", out / "pictures"
    print("Training a small RDNet from random weights:", flush=True)
    checkpoint = apis.train(_CONFIG, data_root=data, work_dir=run)
    metrics = apis.test(
        _CONFIG, checkpoint, data_root=data, work_dir=run / "test", out=maps, show_dir=sheets
    )
    headline = ", ".join(f"{name} {metrics[name]:.3f}" for name in ("S", "MAE", "F_max", "E_max"))
    command = shlex.join(["mmrsod", "test", _CONFIG, str(checkpoint), "--data-root", str(data)])
    print(f"On {_TEST_SCENES} unseen synthetic scenes: {headline}")
    print(f"Sheets: {sheets}\nMaps: {maps}\nScore it again: {command}")


def _fine_tune_and_count(data: Path, out: Path) -> None:
    labels, test_labels, found = data / "train.csv", data / "test.csv", out / "found"
    write_marinas(data / "train", labels, _TRAINING_MARINAS, seed=0)
    write_marinas(data / "test", test_labels, _TEST_MARINAS, seed=1)
    print(
        f"Fine-tuning the shipped model on the boxes of touching boats in {labels}, for "
        f"{_FINE_TUNING_STEPS} steps:"
    )
    model = apis.train(
        "shipped",
        images=data / "train",
        labels=labels,
        work_dir=out / "fine-tuned",
        steps=_FINE_TUNING_STEPS,
    )
    apis.Predictor(model).write(data / "test", found, polygons="geojson", report=True, overlay=True)
    f1 = apis.evaluate(test_labels, found, objects=True)["F1"]
    command = ["mmrsod", "eval", "--gt", str(test_labels), "--pred", str(found), "--objects"]
    print(f"Object F1 on the unseen scenes: {f1:.3f}. See the boxes in {found / 'report.html'}")
    print(f"Score them again: {shlex.join(command)}")
