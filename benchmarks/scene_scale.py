"""Measures time and peak memory as scenes grow, each in a process of its own. Linux only.

python benchmarks/scene_scale.py --images data/EORSSD/train-images
"""

import argparse
import json
import math
import subprocess
import sys
import tempfile
import time
from collections import deque
from pathlib import Path

import numpy as np
import rasterio
from PIL import Image
from rasterio.transform import Affine

CELL, SAMPLE_TILES = 512, 96
TILED = dict(tiled=True, blockxsize=CELL, blockysize=CELL)
CASES = {
    "small": (5000, 5000, TILED, "uint8"),
    "large": (16000, 16000, TILED, "uint8"),
    "striped": (8000, 8000, {}, "uint8"),
    "wide": (1000, 100_000, {}, "uint8"),
    "16-bit": (5000, 5000, TILED, "uint16"),
}


def write_scene(path, images, height, width, layout, dtype):
    """A deflated mosaic of real images."""
    place = dict(crs="EPSG:32633", transform=Affine(0.5, 0, 400_000, 0, -0.5, 5_000_000))
    size = dict(height=height, width=width, count=3, dtype=dtype, photometric="rgb")
    rng = np.random.default_rng(0)
    with rasterio.open(path, "w", **size, **place, **layout, compress="deflate", zlevel=1) as file:
        for top in range(0, height, CELL):
            cells = images[rng.integers(len(images), size=-(-width // CELL))]
            row = np.concatenate(cells, axis=1)[: height - top, :width].transpose(2, 0, 1)
            row = row.astype(dtype) * (16 if dtype == "uint16" else 1)
            file.write(row, window=((top, top + row.shape[1]), (0, width)))


def network_alone(backend, tile, count):
    """Seconds per tile with all streams busy: from a tile to its map, and in the layers only."""
    import torch

    size = backend.batch_size
    tensors = torch.randn(size, 3, *backend.input_size(*tile.shape[:2]))
    layers = torch.inference_mode()(backend.segmentor._forward)
    seconds = []
    for run, batch in ((backend, [tile] * size), (layers, tensors)):
        start = time.perf_counter()
        deque(backend.map(run, [batch] * (count // size)), 0)
        seconds.append((time.perf_counter() - start) / count)
    return np.array(seconds)


def measure(scene, model, polygons):
    from mmrsod import Predictor
    from mmrsod.geo.tiling import spans
    from mmrsod.predict.options import DEFAULT_TILE, Tiling
    from mmrsod.utils.memory import keep_freed_memory

    keep_freed_memory()
    predictor = Predictor(model)
    with rasterio.open(scene) as file:
        count = math.prod(len(spans(side, DEFAULT_TILE, Tiling.overlap)) for side in file.shape)
    tile = np.random.default_rng(0).integers(256, size=(DEFAULT_TILE, DEFAULT_TILE, 3), dtype="u1")
    network_alone(predictor._backend, tile, 8)
    # Before and after, in case the machine's speed drifts.
    before = network_alone(predictor._backend, tile, SAMPLE_TILES)
    start = time.perf_counter()
    predictor.write(scene, Path(scene).parent / "out", polygons="geojson" if polygons else None)
    seconds = time.perf_counter() - start
    alone = count * (before + network_alone(predictor._backend, tile, SAMPLE_TILES)) / 2
    # Not ru_maxrss, which starts at the parent's.
    peak = next(
        line for line in Path("/proc/self/status").read_text().splitlines() if "HWM" in line
    )
    print(json.dumps([seconds, *alone, int(peak.split()[1]) / 1024]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--images", type=Path)
    parser.add_argument("--model", default="shipped", help="a .safetensors model file")
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--polygons", action="store_true")
    parser.add_argument("--measure", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.measure:
        return measure(args.measure, args.model, args.polygons)
    files = sorted(args.images.iterdir())[::10]
    images = np.stack([Image.open(file).convert("RGB").resize((CELL, CELL)) for file in files])
    for case in args.cases:
        height, width, *_ = CASES[case]
        with tempfile.TemporaryDirectory() as folder:
            write_scene(scene := f"{folder}/scene.tif", images, *CASES[case])
            command = [sys.executable, *sys.argv, "--measure", scene]
            seconds, network, layers, peak = json.loads(subprocess.check_output(command))
        print(
            f"{case:8} {width} x {height}: {seconds:.1f} s, {seconds / height / width * 1e6:.3f} s "
            f"per megapixel, {seconds / network - 1:.0%} over the network, "
            f"{seconds / layers - 1:.0%} over its layers, peak {peak:.0f} MiB",
            flush=True,
        )


if __name__ == "__main__":
    main()
