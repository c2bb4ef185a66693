"""Times `mmrsod predict` from file to file, and scores its maps, beside eager PyTorch.

python benchmarks/predict_speed.py --data-root data/EORSSD --models shipped shipped.xml int8.xml
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from mmrsod.imaging import list_images
from mmrsod.scoring.folders import score_folders
from mmrsod.utils.columns import format_columns

EAGER = "eager"


def predict(model, images, out):
    """Run the command in this process, and print how long it took once the model was loaded."""
    from mmrsod.apis import loading
    from mmrsod.cli import predict as command
    from mmrsod.cli.main import main

    open_backend, loaded = loading.open_backend, []

    def open_and_note(name, *args):
        if name == EAGER:
            from mmrsod.backends.eager import EagerBackend

            backend = EagerBackend(loading.load_model("shipped", None), args[-1])
        else:
            backend = open_backend(name, *args)
        loaded.append(time.perf_counter())
        return backend

    loading.open_backend = open_and_note
    if model == EAGER:
        command.keep_freed_memory = lambda: None
    assert main(["predict", images, "--out", out, "--model", model]) == 0
    print(time.perf_counter() - loaded[0])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-root", type=Path, default=Path("data/EORSSD"))
    parser.add_argument("--models", nargs="+", default=["shipped"], help="forms of that model")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--predict", nargs=3, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.predict:
        return predict(*args.predict)
    masks = list_images(args.data_root / "test-labels")
    times, scores = {model: [] for model in (EAGER, *args.models)}, {}
    for _ in range(args.rounds):
        for model, own in times.items():
            with tempfile.TemporaryDirectory() as out:
                words = [__file__, "--predict", model, args.data_root / "test-images", out]
                start = time.perf_counter()
                printed = subprocess.check_output([sys.executable, *words])
                own.append((float(printed.split()[-1]), time.perf_counter() - start))
                if model not in scores:
                    maps = {model: list_images(out)}
                    scores |= score_folders(masks, maps, "matlab", None, ()).metrics
    rates = {
        model: [len(masks) / statistics.median(column) for column in zip(*own, strict=True)]
        for model, own in times.items()
    }
    rows = [["Model", "Images/s", "x eager", "With start-up", "x eager", "S", "MAE"]]
    for model, own in rates.items():
        pairs = zip(own, rates[EAGER], strict=True)
        speeds = [cell for rate, base in pairs for cell in (f"{rate:.1f}", f"{rate / base:.2f}")]
        rows.append([model, *speeds, *(f"{scores[model][name]:.4f}" for name in ("S", "MAE"))])
    print(format_columns(rows))


if __name__ == "__main__":
    main()
