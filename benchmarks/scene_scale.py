"""Measures `mmrsod predict` on large scenes, as whole processes on two cores. Linux only.

python benchmarks/scene_scale.py --images data/EORSSD/train-images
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

CELL = 512
TILED = dict(tiled=True, blockxsize=CELL, blockysize=CELL)
TORCHRUN = "-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"
# Each is a height, a width, a GeoTIFF layout and a data type.
CASES = {
    "large": (16000, 16000, TILED, "uint8"),
    "small": (5000, 5000, TILED, "uint8"),  # also under torchrun
    "16-bit": (5000, 5000, TILED, "uint16"),
    "wide": (1000, 100_000, {}, "uint8"),
}


class Run(NamedTuple):
    """The map and the cost of one run of `mmrsod predict`."""

    map: Path
    seconds: float
    cpu_seconds: float
    megabytes: float  # of the largest process

    def __str__(self):
        return f"{self.seconds:.1f} s ({self.cpu_seconds:.1f} s of CPU), {self.megabytes:.0f} MB"


def write_scene(path, folder, height, width, layout, dtype):
    """Write a compressed GeoTIFF mosaic of real images, without nodata, so no tile is skipped."""
    files = sorted(folder.iterdir())[::10]
    images = np.stack([Image.open(file).convert("RGB").resize((CELL, CELL)) for file in files])
    georeference = dict(crs="EPSG:32633", transform=Affine(0.5, 0, 400_000, 0, -0.5, 5_000_000))
    size = dict(height=height, width=width, count=3, dtype=dtype, photometric="rgb")
    compression = dict(compress="deflate", zlevel=1, num_threads=2)
    rng = np.random.default_rng(0)
    with rasterio.open(path, "w", **size, **georeference, **layout, **compression) as file:
        for top in range(0, height, CELL):
            cells = images[rng.integers(len(images), size=-(-width // CELL))]
            row = np.concatenate(cells, axis=1)[: height - top, :width].transpose(2, 0, 1)
            row = row.astype(dtype) * (16 if dtype == "uint16" else 1)
            file.write(row, window=((top, top + row.shape[1]), (0, width)))


def max_difference(first, second):
    """Return the largest difference between the pixels of two maps."""
    with rasterio.open(first) as one, rasterio.open(second) as other:
        return max(
            np.abs(one.read(1, window=window).astype(int) - other.read(1, window=window)).max()
            for _, window in one.block_windows()
        )


def in_subprocess(function, *args):
    """Call a function in another process, since a child's peak memory starts at its parent's."""
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(function, *args).result()


def predict(scene, flags, launcher=()):
    """Run `mmrsod predict` on a scene in a new process, and measure it."""
    out = Path(tempfile.mkdtemp(dir=scene.parent))
    command = [sys.executable, *launcher, "-m", "mmrsod", "predict", scene, "--out", out, *flags]
    environment = {name: value for name, value in os.environ.items() if name != "OMP_NUM_THREADS"}
    with tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        process = subprocess.Popen(command, env=environment, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if status:
            log.seek(0)
            sys.exit(f"mmrsod predict failed:\n{log.read()}")
    cpu_seconds = usage.ru_utime + usage.ru_stime
    return Run(out / scene.name, seconds, cpu_seconds, usage.ru_maxrss * 1024 / 1e6)


def compare_with_two_ranks(scene, flags, single):
    """Predict the scene again under torchrun, and compare that with the `single` process's run."""
    ranks = predict(scene, flags, (*TORCHRUN, "--nproc-per-node=2"))
    difference = in_subprocess(max_difference, ranks.map, single.map)
    print(f"  Two ranks: {ranks}. That is {ranks.seconds / single.seconds:.2f} times as long.")
    print(f"  The maps differ by at most {difference} in their 8-bit values.")
    print(f"  The files are equal: {ranks.map.read_bytes() == single.map.read_bytes()}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--images", type=Path, required=True)
    parser.add_argument("--model", default="shipped")
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    args = parser.parse_args()
    flags = ["--model", args.model]
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    sys.stdout.reconfigure(line_buffering=True)

    with tempfile.TemporaryDirectory() as folder:
        scene = Path(folder, "scene.tif")
        # Warm up, so that no timed run reads its libraries from the disk, or compiles them.
        in_subprocess(write_scene, scene, args.images, CELL, CELL, TILED, "uint8")
        predict(scene, flags)
        for case in args.cases:
            height, width, *_ = CASES[case]
            in_subprocess(write_scene, scene, args.images, *CASES[case])
            os.sync()
            run = predict(scene, flags)
            print(f"{case}, {width} x {height}: {run}")
            if case == "small":
                compare_with_two_ranks(scene, flags, run)


if __name__ == "__main__":
    main()
