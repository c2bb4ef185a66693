"""Times one image, a folder and exported DCPNet, each beside its baseline. Needs Linux.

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
from mmrsod.benchmark.machine import describe_machine, median_seconds
from mmrsod.utils.columns import format_columns

IMPORT = ["-c", "import mmrsod, mmseg.apis"]
PREDICT = ["-m", "mmrsod", "predict"]
# The same command, with the papers' way to run a model and the allocator as it comes.
EAGER = """
from mmrsod.apis import loading
from mmrsod.backends.eager import EagerBackend
from mmrsod.cli import main, predict
loading.open_backend = lambda *args: EagerBackend(loading.load_model(*args[:2]), args[2])
predict.keep_freed_memory = lambda: None
raise SystemExit(main.main())
"""


def timed(*words):
    """A new Python's seconds from start to exit, and its peak memory in MB."""
    start = time.perf_counter()
    child = subprocess.Popen([sys.executable, *words], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    assert child.returncode == 0, words
    return time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6


def print_against_the_first(title, runs):
    seconds = {name: statistics.median(run[0] for run in own) for name, own in runs.items()}
    baseline = next(iter(seconds.values()))
    rows = [[title, "Seconds", "Times as fast", "Peak MB"]]
    for name, own in runs.items():
        peak = max(run[1] for run in own)
        rows.append(
            [name, f"{seconds[name]:.2f}", f"{baseline / seconds[name]:.2f}", f"{peak:.0f}"]
        )
    print(format_columns(rows), flush=True)


def one_image(images, scratch):
    image = min(images.iterdir())
    runs = {IMPORT[1]: [], "mmrsod predict": []}
    for turn in range(3):
        runs[IMPORT[1]].append(timed(*IMPORT))
        runs["mmrsod predict"].append(timed(*PREDICT, image, "--out", scratch / str(turn)))
    print_against_the_first(f"One image, {image.name}", runs)


def folder(images, scratch):
    """The default runs before and after the baseline, so that a drift in speed cancels."""
    default = [timed(*PREDICT, images, "--out", scratch / "before")]
    eager = [timed("-c", EAGER, "predict", images, "--out", scratch / "eager")]
    default.append(timed(*PREDICT, images, "--out", scratch / "after"))

    from mmrsod.imaging import list_images, read_image

    ours, theirs = (list_images(scratch / name) for name in ("after", "eager"))
    print_against_the_first(f"{len(ours)} images", {"eager": eager, "mmrsod predict": default})
    gaps = (read_image(ours[stem]).astype("i2") - read_image(theirs[stem]) for stem in theirs)
    print(f"The most that a pixel differs, in levels: {max(abs(gap).max() for gap in gaps)}")


def dcpnet(images, scratch):
    """On random weights, which take as long. A child's peak starts at ours, so this comes last."""
    from mmrsod.apis.loading import load_model, open_backend
    from mmrsod.backends.base import RuntimeOptions
    from mmrsod.backends.eager import EagerBackend
    from mmrsod.backends.extras import import_runtime
    from mmrsod.backends.graph import graph_input
    from mmrsod.backends.pytorch import TorchBackend
    from mmrsod.benchmark import preparing
    from mmrsod.formats.graph_metadata import GraphMetadata
    from mmrsod.imaging import read_image

    load = partial(load_model, "dcpnet_pvt_r50_eorssd", None, random_if_none=True)
    preparing.export(load, scratch, {"float32.xml": False, "int8.xml": True})
    options, model = RuntimeOptions("cpu"), load()
    batch = graph_input(
        [read_image(min(images.iterdir()))], GraphMetadata.of_steps(model.spec.steps)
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
    seconds = {name: median_seconds(own, 2) for name, own in work.items()}
    rows = [["DCPNet, one image in memory", "ms", "Times as fast"]]
    for name, own in seconds.items():
        rows.append([name, f"{own * 1000:.0f}", f"{seconds['eager'] / own:.2f}"])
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
