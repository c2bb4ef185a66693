"""Times every command and its Python function, on a usual input and on one ten times as large.

    python benchmarks/commands.py --data-root data/EORSSD [CASE ...]

It prints a Markdown table, row by row, and then the ratios to the baselines. Each row is a new
process, with its start-up, its imports and every process that it starts. Needs Linux.
"""

import argparse
import compileall
import os
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from pathlib import Path

from timing import Cost, measure

# `mmrsod predict`, but with plain PyTorch and the default memory allocator.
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
SHAPES = """
import sys, rasterio, rasterio.features
with rasterio.open(sys.argv[1]) as file:
    mask = file.read(1) > 127
    shapes = list(rasterio.features.shapes(mask.view("uint8"), mask, transform=file.transform))
"""
# The usual way to call PySODMetrics.
PYSODMETRICS = """
import sys
from pathlib import Path
import cv2, py_sod_metrics as sod
gt, pred = map(Path, sys.argv[1:])
measures = sod.Smeasure(), sod.MAE(), sod.Fmeasure(), sod.Emeasure()
for path in sorted(gt.glob("*.png")):
    mask = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
    saliency = cv2.imread(str(pred / path.name), cv2.IMREAD_GRAYSCALE)
    for measure in measures:
        measure.step(saliency, mask)
results = [measure.get_results() for measure in measures]
"""


def call(module, function, *args):
    return getattr(import_module(module), function)(*args)


def call_elsewhere(module, function, *args):
    """Call a function in another process, so that this one stays small."""
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(call, module, function, *args).result()


class Benchmark:
    """Makes inputs in the current folder, times work on them, and prints the rows."""

    def __init__(self, data_root: Path, maps: Path | None, scale: float):
        self.data_root, self.maps, self.scale = data_root, maps, scale
        self.ratios: dict[str, float] = {}

    def sizes(self, usual: int, minimum: int = 1) -> tuple[int, int]:
        """Return the usual size of an input, scaled, and ten times that."""
        size = max(round(usual * self.scale), minimum)
        return size, 10 * size

    def make(self, name: str, maker: str, *args) -> str:
        """Have a function of `inputs.py` write an input, unless it exists, and return its name."""
        if not Path(name).exists():
            call_elsewhere("inputs", maker, Path(name), *args)
        return name

    def photos(self, count: int, folder: str = "images") -> str:
        """Return a folder with the first images, or labels, of the test split."""
        return self.make(f"{folder}-{count}", "links", self.data_root / f"test-{folder}", count)

    def row(self, label: str, size: str, cost: Cost) -> Cost:
        cells = f"{cost.seconds:.2f} | {cost.cpu_seconds:.2f} | {cost.megabytes:,.0f}"
        print(f"| {label} | {size} | {cells} |", flush=True)
        return cost

    def time(self, size: str, command: str, function="") -> Cost:
        """Time a command and then its function in `mmrsod.apis`, and return the command's cost."""
        cost = measure("-m", "mmrsod", *command.split())
        self.row(f"`mmrsod {command}`", size, cost)
        if function:
            label = f"Python: `{function.partition('(')[0]}`"
            self.row(label, size, measure("-c", f"from mmrsod import apis; apis.{function}"))
        return cost

    def baseline(self, size: str, label: str, code: str, *args: str) -> Cost:
        """Time a Python program as a whole process."""
        return self.row(f"Baseline: {label}", size, measure("-c", code, *args))


def first_map(run: Benchmark):
    ours = run.time("1 image", f"predict {run.photos(1)} --out out")
    imports = run.baseline("", "`import mmrsod, mmseg.apis`", "import mmrsod, mmseg.apis")
    run.ratios["A first map against importing mmseg: times as fast"] = (
        imports.seconds / ours.seconds
    )


def predict(run: Benchmark, model: str = "shipped", usual: int = 10):
    call_elsewhere("mmrsod.zoo", "model_path", model)  # a download is not timed
    default, eager = [], []
    for count in run.sizes(usual):
        size, images = f"{count:,} images", run.photos(count)
        command = f"predict {images} --out out --model {model}"
        function = f"Predictor().write({images!r}, 'out')" if model == "shipped" else ""
        default.append(run.time(size, command, function).seconds)
        eager.append(run.baseline(size, "eager PyTorch", EAGER, *command.split()).seconds)
        title = f"`predict` with `{model}` against eager PyTorch"
        run.ratios[f"{title}, {size}: times as fast"] = eager[-1] / default[-1]
    # The difference between the two sizes leaves out the time to start.
    further = (eager[1] - eager[0]) / (default[1] - default[0])
    run.ratios[f"{title}, per further image: times as fast"] = further


def predict_large(run: Benchmark):
    predict(run, "large", usual=2)


def predict_amp(run: Benchmark):
    """Compare `--amp` with the default. This needs OpenVINO and a CPU with bfloat16."""
    for model, usual in ("shipped", 60), ("large", 10):
        call_elsewhere("mmrsod.zoo", "model_path", model)
        for count in run.sizes(usual):
            size = f"{count:,} images"
            command = f"predict {run.photos(count)} --out out --model {model}"
            default, amp = run.time(size, command), run.time(size, f"{command} --amp")
            title = f"`predict --amp` with `{model}` against the default, {size}: times as fast"
            run.ratios[title] = default.seconds / amp.seconds


def scene(run: Benchmark):
    for pixels in run.sizes(1500**2):
        side = round(pixels**0.5)
        file = run.make(f"scene-{side}.tif", "scene", run.data_root / "train-images", side, side)
        function = f"Predictor().write({file!r}, 'out', polygons='geojson')"
        size, command = f"{side:,} x {side:,} px", f"predict {file} --out out --polygons"
        default = run.time(size, command, function)
    fast = run.time(size, f"{command} --overlap 0")
    title = f"`predict --overlap 0` against the default, {size}: times as fast"
    run.ratios[title] = default.seconds / fast.seconds


def objects(run: Benchmark):
    maps = {
        f"{count:,} objects": run.make(f"map-{count}.tif", "object_map", count)
        for count in run.sizes(10_000)
    }
    size, file = next(iter(maps.items()))
    ours = run.time(size, f"objects {file} --out out")
    bare = run.baseline(size, "`rasterio.features.shapes`", SHAPES, file)
    title = f"`objects` against `rasterio.features.shapes`, {size}: times as long"
    run.ratios[title] = ours.seconds / bare.seconds
    for size, file in maps.items():
        function = f"objects({file!r}, 'out', report=True)"
        run.time(size, f"objects {file} --out out --report", function)


def check(run: Benchmark):
    (usual, large), costs = run.sizes(600), []
    for count in usual, large:
        data = run.make(f"crops-{count}", "crops", run.data_root, count)
        costs.append(run.time(f"{count:,} images of 256 px", f"check {data}", f"check({data!r})"))
    title = f"`check`, {large:,} against {usual:,} images: times as long"
    run.ratios[title] = costs[1].seconds / costs[0].seconds


def evaluate(run: Benchmark):
    usual, large = run.sizes(600)
    all_masks = run.photos(usual, "labels")
    all_maps = run.maps or run.make("blurred", "blurred_masks", Path(all_masks), usual)
    all_maps = run.make(f"maps-{usual}", "links", Path(all_maps), usual)
    for count in usual, large:
        size = f"{count:,} maps"
        masks = run.make(f"masks-{count}", "links", Path(all_masks), count)
        maps = run.make(f"maps-{count}", "links", Path(all_maps), count)
        ours = run.time(size, f"eval --gt {masks} --pred {maps}", f"evaluate({masks!r}, {maps!r})")
        if count == usual:
            peer = run.baseline(size, "PySODMetrics", PYSODMETRICS, masks, maps)
            title = f"`eval` against PySODMetrics, {size}: times as fast"
            run.ratios[title] = peer.seconds / ours.seconds


def list_models(run: Benchmark):
    run.time("", "list", "list_models()")


def test(run: Benchmark):
    for count in run.sizes(4):
        images, masks = run.photos(count), run.photos(count, "labels")
        command = f"test shipped --images {images} --masks {masks} --work-dir out"
        function = f"test('shipped', images={images!r}, masks={masks!r}, work_dir='out')"
        run.time(f"{count} images", command, function)


def train(run: Benchmark, name: str = "train"):
    data = run.make("scenes-40", "synthetic", 40)
    for steps in run.sizes(2):
        command = f"{name} rdnet_demo --data-root {data} --steps {steps} --work-dir out"
        function = f"{name}('rdnet_demo', data_root={data!r}, steps={steps}, work_dir='out')"
        run.time(f"{steps} steps", command, function)


def reproduce(run: Benchmark):
    train(run, "reproduce")


def fine_tune(run: Benchmark):
    for count in run.sizes(20, minimum=4):
        data = run.make(f"scenes-{count}", "synthetic", count)
        images, labels = f"{data}/train-images", f"{data}/train-labels"
        command = f"train shipped --images {images} --labels {labels} --steps 2 --work-dir out"
        inputs = f"images={images!r}, labels={labels!r}"
        function = f"train('shipped', {inputs}, steps=2, work_dir='out')"
        run.time(f"{count} labelled images", command, function)


def export(run: Benchmark):
    file = "out/model.safetensors"
    for model in "shipped", "large":  # the second has about eight times the parameters
        function = f"export({model!r}, {file!r})"
        run.time(f"`{model}`", f"export {model} --out {file}", function)


def convert(run: Benchmark):
    file = run.make("dcpnet.pth", "dcpnet_checkpoint")
    function = f"convert('dcpnet', {file!r}, 'out/ours.pth')"
    run.time("99 M parameters", f"convert dcpnet {file} out/ours.pth", function)


def bench(run: Benchmark):
    command = "bench --runtimes built-in --no-training --seconds 0.2"
    run.time("`shipped`", command, "bench(runtimes=['built-in'], training=False, seconds=0.2)")


def demo(run: Benchmark):
    run.time("its own scenes", "demo --out out")


def export_graph(run: Benchmark):
    file = "out/model.onnx"
    function = f"export('shipped', {file!r})"
    run.time("`shipped`", f"export shipped --out {file}", function)


def scene_layouts(run: Benchmark):
    layouts = {
        "tiled": (16_000, 16_000, "uint8", True),
        "16-bit": (5000, 5000, "uint16", True),
        "striped": (1000, 100_000, "uint8", False),
    }
    for name, (height, width, *layout) in layouts.items():
        height, width = (round(side * run.scale**0.5) for side in (height, width))
        images = run.data_root / "train-images"
        file = run.make(f"{name}.tif", "scene", images, height, width, *layout)
        run.time(f"{width:,} x {height:,} px", f"predict {file} --out out")


# The cases with a baseline come first. The last three run only if they are named.
CASES = {
    "first-map": first_map,
    "predict": predict,
    "predict-large": predict_large,
    "scene": scene,
    "objects": objects,
    "check": check,
    "eval": evaluate,
    "list": list_models,
    "test": test,
    "train": train,
    "fine-tune": fine_tune,
    "reproduce": reproduce,
    "export": export,
    "convert": convert,
    "bench": bench,
    "demo": demo,
    "predict-amp": predict_amp,
    "export-graph": export_graph,
    "scene-layouts": scene_layouts,
}
DEFAULT_CASES = list(CASES)[:-3]


def parse_arguments() -> argparse.Namespace:
    def path(text):
        return Path(text).resolve()

    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("cases", nargs="*", metavar="CASE", help=f"{', '.join(CASES)}; default: all up to demo")
    add("--data-root", type=path, default="data/EORSSD", help="EORSSD; default: %(default)s")
    add("--maps", type=path, help="a method's maps of its test split; default: blurred masks")
    add("--scale", type=float, default=1, help="multiplies every size; try 0.01 for a rehearsal")
    args = parser.parse_args()
    if unknown := set(args.cases) - set(CASES):
        parser.error(f"there is no case {min(unknown)}; choose from {', '.join(CASES)}")
    if not (args.data_root / "test-images").is_dir():
        parser.error(f"{args.data_root} has no test-images; give EORSSD's folder as --data-root")
    return args


def main() -> int:
    args = parse_arguments()
    # Time mmrsod as a user has it: with its own choice of threads, and compiled as pip does.
    for name in "OMP_NUM_THREADS", "PYTHONDONTWRITEBYTECODE":
        os.environ.pop(name, None)
    compileall.compile_dir(import_module("mmrsod").__path__[0], quiet=1)
    print(f"On {call_elsewhere('mmrsod.benchmark.measure', 'describe_machine')}.\n")
    print("| Work | Input | Wall time (s) | CPU time (s) | Peak memory (MB) |")
    print("|---|---|--:|--:|--:|", flush=True)

    run, failed = Benchmark(args.data_root, args.maps, args.scale), []
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        try:
            for name in args.cases or DEFAULT_CASES:
                try:
                    CASES[name](run)
                except Exception as error:  # a long run should not be lost to one case
                    failed.append(name)
                    print(f"The case {name} failed: {error}", file=sys.stderr)
        finally:  # also after Ctrl-C
            if run.ratios:
                print("\n| Comparison of wall times | Ratio |\n|---|--:|")
            for title, ratio in run.ratios.items():
                print(f"| {title} | {ratio:.2f} |")
    return len(failed)


if __name__ == "__main__":
    sys.exit(main())
