"""Predicts, trains and scores on synthetic scenes, to try mmrsod without any data."""

import csv
import itertools
import shlex
from pathlib import Path

from mmrsod import apis  # which imports torch only when training begins
from mmrsod.geo.geometry import trace_parts
from mmrsod.imaging.masks import read_mask
from mmrsod.utils.errors import UserError
from mmrsod.visualization.synthetic import write_dataset

_CONFIG = "rdnet_demo"
_TRAINING_SCENES = 240
_TEST_SCENES = 24
_LABELLED_SCENES = 20
_FINE_TUNING_STEPS = 20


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
    _fine_tune_and_count(data, out)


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
    labels, test_labels, found = out / "train-boxes.csv", out / "test-boxes.csv", out / "found"
    _write_boxes(sorted((data / "train-labels").iterdir())[:_LABELLED_SCENES], labels)
    _write_boxes(sorted((data / "test-labels").iterdir()), test_labels)
    print(
        f"Fine-tuning the shipped model on the boxes of {_LABELLED_SCENES} scenes in {labels}, for "
        f"{_FINE_TUNING_STEPS} steps:"
    )
    model = apis.train(
        "shipped",
        images=data / "train-images",
        labels=labels,
        work_dir=out / "fine-tuned",
        # These objects do not touch, so the model need not learn cores, which takes more steps.
        cfg_options={"train_cfg.max_iters": _FINE_TUNING_STEPS, "predict_cfg.core": 1.0},
    )
    apis.Predictor(model).write(data / "test-images", found, polygons="geojson", report=True)
    f1 = apis.evaluate(test_labels, found, objects=True)["F1"]
    command = ["mmrsod", "eval", "--gt", str(test_labels), "--pred", str(found), "--objects"]
    print(f"Object F1 on the unseen scenes: {f1:.3f}. See the boxes in {found / 'report.html'}")
    print(f"Score them again: {shlex.join(command)}")


def _write_boxes(masks: list[Path], path: Path) -> None:
    """Write a CSV file of labels, with a box around each part of each mask."""
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["image", "xmin", "ymin", "xmax", "ymax"])
        for mask in masks:
            for part in trace_parts(read_mask(mask)):
                writer.writerow([f"{mask.stem}.jpg", *map(int, part.bounds)])
