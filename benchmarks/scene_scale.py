"""Measures `mmrsod predict` on large scenes, as whole processes on two cores. Linux only.

python benchmarks/scene_scale.py --images data/EORSSD/train-images --baseline EARLIER_CHECKOUT
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
import rasterio
from PIL import Image
from rasterio.transform import Affine

CHECKOUT = Path(__file__).resolve().parents[1]
CELL = 512
TILED = dict(tiled=True, blockxsize=CELL, blockysize=CELL)
TORCHRUN = "-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"
CASES = {
    "large": (16000, 16000, TILED, "uint8"),  # also on the baseline
    "small": (5000, 5000, TILED, "uint8"),  # also under torchrun
    "16-bit": (5000, 5000, TILED, "uint16"),
    "wide": (1000, 100_000, {}, "uint8"),
}


class Run(NamedTuple):
    map: Path
    seconds: float
    cpu_seconds: float
    megabytes: float  # of the largest process

    def __str__(self):
        return f"{self.seconds:.1f} s ({self.cpu_seconds:.1f} s of CPU), {self.megabytes:.0f} MB"


def write_scene(path, folder, height, width, layout, dtype):
    """A deflated mosaic of real images. It has no gaps and no equal tiles, so none is skipped."""
    files = sorted(folder.iterdir())[::10]
    images = np.stack([Image.open(file).convert("RGB").resize((CELL, CELL)) for file in files])
    place = dict(crs="EPSG:32633", transform=Affine(0.5, 0, 400_000, 0, -0.5, 5_000_000))
    size = dict(height=height, width=width, count=3, dtype=dtype, photometric="rgb")
    packing = dict(compress="deflate", zlevel=1, num_threads=2)
    rng = np.random.default_rng(0)
    with rasterio.open(path, "w", **size, **place, **layout, **packing) as file:
        for top in range(0, height, CELL):
            cells = images[rng.integers(len(images), size=-(-width // CELL))]
            row = np.concatenate(cells, axis=1)[: height - top, :width].transpose(2, 0, 1)
            row = row.astype(dtype) * (16 if dtype == "uint16" else 1)
            file.write(row, window=((top, top + row.shape[1]), (0, width)))


def largest_difference(first, second):
    with rasterio.open(first) as one, rasterio.open(second) as other:
        return max(
            np.abs(one.read(1, window=window).astype(int) - other.read(1, window=window)).max()
            for _, window in one.block_windows()
        )


def apart(function, *args):
    """In another process, since a child's peak memory starts at its parent's."""
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(function, *args).result()


def predict(checkout, scene, flags, launcher=()):
    out = Path(tempfile.mkdtemp(dir=scene.parent))
    command = [sys.executable, *launcher, "-m", "mmrsod", "predict", scene, "--out", out, *flags]
    environment = os.environ | dict(PYTHONPATH=str(checkout))
    environment.pop("OMP_NUM_THREADS", None)
    with tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=checkout, env=environment, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if status:
            log.seek(0)
            sys.exit(f"{checkout} failed:\n{log.read()}")
    cpu_seconds = usage.ru_utime + usage.ru_stime
    return Run(out / scene.name, seconds, cpu_seconds, usage.ru_maxrss * 1024 / 1e6)


def compare(name, other, run):
    difference = apart(largest_difference, other.map, run.map)
    print(
        f"  {name}: {other}. That is {other.seconds / run.seconds:.2f} times as long, and the "
        f"maps differ by at most {difference} of 254 levels."
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--images", type=Path, required=True)
    parser.add_argument("--baseline", type=Path, help="an earlier checkout, for the large scene")
    parser.add_argument("--model", type=Path, help="a file that both open; default: the shipped")
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    args = parser.parse_args()
    baseline = args.baseline and args.baseline.resolve()
    if baseline and not (baseline / "mmrsod/__main__.py").is_file():
        parser.error(f"{baseline} is not a checkout of mmrsod.")
    flags = ["--model", args.model.resolve()] if args.model else []
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    sys.stdout.reconfigure(line_buffering=True)

    with tempfile.TemporaryDirectory() as folder:
        scene = Path(folder, "scene.tif")
        # So that no timed run reads its libraries from the disk, or compiles them.
        apart(write_scene, scene, args.images, CELL, CELL, TILED, "uint8")
        for checkout in filter(None, (CHECKOUT, baseline)):
            predict(checkout, scene, flags)
        for case in args.cases:
            height, width, *_ = CASES[case]
            apart(write_scene, scene, args.images, *CASES[case])
            os.sync()
            run = predict(CHECKOUT, scene, flags)
            print(f"{case}, {width} x {height}: {run}")
            if case == "large" and baseline:
                compare("The baseline", predict(baseline, scene, flags), run)
            if case == "small":
                ranks = predict(CHECKOUT, scene, flags, (*TORCHRUN, "--nproc-per-node=2"))
                compare("Two ranks", ranks, run)
                print(f"  The files are equal: {ranks.map.read_bytes() == run.map.read_bytes()}")


if __name__ == "__main__":
    main()
