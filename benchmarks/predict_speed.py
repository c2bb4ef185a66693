"""Times one image, a folder and exported DCPNet, each against a baseline. Needs Linux.

python benchmarks/predict_speed.py --images data/EORSSD/test-images
"""

import argparse
import compileall
import os
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import mmrsod
from mmrsod.benchmark.measure import describe_machine, median_seconds
from mmrsod.utils.columns import format_columns

IMPORT = ["-c", "import mmrsod, mmseg.apis"]
PREDICT = ["-m", "mmrsod", "predict"]
# The same command, but with plain PyTorch and the default memory allocator.
EAGER = """
from unittest.mock import patch
from mmrsod.apis.loading import load_model
from mmrsod.backends.pytorch import EagerBackend
from mmrsod.cli.main import main
def open_eager(model, checkpoint, options):
    return EagerBackend(load_model(model, checkpoint), options)
with patch("mmrsod.apis.loading.open_backend", open_eager):
    with patch("mmrsod.cli.predict.keep_freed_memory"):
        raise SystemExit(main())
"""


def time_python(*arguments):
    """Run a new Python process, and return its seconds from start to exit and its peak MB."""
    start = time.perf_counter()
    child = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    assert child.returncode == 0, arguments
    return time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6


def print_comparison(title, runs):
    """Print each command's median time, its speed relative to the first, and its peak memory."""
    seconds = {name: statistics.median(run[0] for run in each) for name, each in runs.items()}
    baseline = next(iter(seconds.values()))
    rows = [[title, "Seconds", "Times as fast", "Peak MB"]]
    for name, repeats in runs.items():
        peak = max(run[1] for run in repeats)
        rows.append(
            [name, f"{seconds[name]:.2f}", f"{baseline / seconds[name]:.2f}", f"{peak:.0f}"]
        )
    print(format_columns(rows), flush=True)


def one_image(images, scratch):
    """Time `mmrsod predict` on one image against merely importing mmseg."""
    image = min(images.iterdir())
    runs = {IMPORT[1]: [], "mmrsod predict": []}
    for attempt in range(3):
        runs[IMPORT[1]].append(time_python(*IMPORT))
        runs["mmrsod predict"].append(time_python(*PREDICT, image, "--out", scratch / str(attempt)))
    print_comparison(f"One image, {image.name}", runs)


def folder(images, scratch):
    """Time `mmrsod predict` on a folder against plain PyTorch, and compare their maps.

    The default runs before and after the baseline, so that a drift in speed cancels out.
    """
    default = [time_python(*PREDICT, images, "--out", scratch / "before")]
    eager = [time_python("-c", EAGER, "predict", images, "--out", scratch / "eager")]
    default.append(time_python(*PREDICT, images, "--out", scratch / "after"))

    from mmrsod.imaging import list_images, read_image

    ours, theirs = (list_images(scratch / name) for name in ("after", "eager"))
    print_comparison(f"{len(ours)} images", {"eager": eager, "mmrsod predict": default})
    differences = (
        read_image(ours[stem]).astype("i2") - read_image(theirs[stem]) for stem in theirs
    )
    maximum = max(abs(difference).max() for difference in differences)
    print(f"The maps differ by at most {maximum} in their 8-bit values.")


def dcpnet(images, scratch):
    """Time DCPNet, with random weights, on each runtime.

    This part imports torch, so it runs last: a child's peak memory starts at its parent's.
    """
    from mmrsod.apis.loading import load_model, open_backend
    from mmrsod.backends.base import RuntimeOptions
    from mmrsod.backends.graph import make_batch
    from mmrsod.backends.pytorch import EagerBackend, TorchBackend
    from mmrsod.backends.runtimes import import_runtime
    from mmrsod.benchmark.measure import write_graphs
    from mmrsod.formats.graph_metadata import GraphMetadata
    from mmrsod.imaging import read_image

    load = partial(load_model, "dcpnet_pvt_r50_eorssd", None, random_if_none=True)
    write_graphs(load, scratch, {"float32.xml": False, "int8.xml": True})
    options, model = RuntimeOptions("cpu"), load()
    batch = make_batch(
        [read_image(min(images.iterdir()))], GraphMetadata.from_transforms(model.spec.steps)
    )
    image = [batch[0].transpose(1, 2, 0).astype("u1")]

    work = {
        "eager": partial(EagerBackend(model, options), image),
        "PyTorch, in predict": partial(TorchBackend(load(), options), image),
    }
    for name in "float32.onnx", "float32.xml", "int8.xml":
        work[f"{name}, in predict"] = partial(open_backend(scratch / name, None, options), image)
    compiled = import_runtime("openvino").compile_model(scratch / "int8.xml")
    work["int8.xml, in openvino.compile_model"] = partial(compiled, batch)
    seconds = {name: median_seconds(call, 2) for name, call in work.items()}
    rows = [["DCPNet, one image in memory", "ms", "Times as fast"]]
    for name, median in seconds.items():
        rows.append([name, f"{median * 1000:.0f}", f"{seconds['eager'] / median:.2f}"])
    print(format_columns(rows))


def main():
    parts = {part.__name__: part for part in (one_image, folder, dcpnet)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--images", type=Path, default=Path("data/EORSSD/test-images"))
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    args = parser.parse_args()
    compileall.compile_dir(Path(mmrsod.__file__).parent, quiet=1)  # as pip does on installing
    print(describe_machine())
    for name, part in parts.items():
        if name in args.only:
            print(flush=True)
            with tempfile.TemporaryDirectory() as scratch:
                part(args.images, Path(scratch))


if __name__ == "__main__":
    main()
