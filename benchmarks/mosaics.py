"""Scores tile settings on mosaics of EORSSD's validation images, which training left out.

python benchmarks/mosaics.py --data-root data/EORSSD
"""

import argparse

import numpy as np
from PIL import Image

from mmrsod.apis.loading import open_backend
from mmrsod.backends.base import RuntimeOptions
from mmrsod.datasets import EORSSDDataset
from mmrsod.imaging import open_image, read_image, read_mask
from mmrsod.predict.inference import predict_array
from mmrsod.predict.options import DEFAULT_TILE, Tiling

SIDE, ROWS, COLUMNS = 500, 3, 4


def join(cells):
    """Arrange equally sized images in rows of `COLUMNS`."""
    rows = [cells[start : start + COLUMNS] for start in range(0, len(cells), COLUMNS)]
    return np.concatenate([np.concatenate(row, axis=1) for row in rows])


def validation_mosaics(root):
    """Yield each mosaic's twelve images and its mask."""
    dataset = EORSSDDataset(root, split="val", val_fraction=0.05)
    order = np.random.default_rng(0).permutation(len(dataset))
    records = [dataset.get_data_info(int(index)) for index in order]

    def cell(array):
        return np.asarray(Image.fromarray(array).resize((SIDE, SIDE), Image.Resampling.BILINEAR))

    count = ROWS * COLUMNS
    for start in range(0, len(records) - count + 1, count):
        chosen = records[start : start + count]
        masks = [cell(read_mask(r["seg_map_path"]) * np.uint8(255)) > 127 for r in chosen]
        yield [cell(read_image(record["img_path"])) for record in chosen], join(masks)


def with_gaps(pixels):
    """Mask diagonal stripes, which cover a fifth of the scene, as nodata."""
    rows, columns = np.indices(pixels.shape[:2])
    gaps = (2 * rows + columns) % 1500 < 300
    return np.ma.array(pixels, mask=np.dstack([gaps] * 3))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-root", required=True)
    parser.add_argument("--model", default="shipped")
    parser.add_argument("--checkpoint")
    parser.add_argument("--tiles", type=int, nargs="*", default=[352, 512, 576, 640, 768])
    parser.add_argument("--overlaps", type=float, nargs="*", default=[0, 0.25, 0.5])
    args = parser.parse_args()
    backend = open_backend(args.model, args.checkpoint, RuntimeOptions())
    mosaics = list(validation_mosaics(args.data_root))

    def report(label, predict):
        results = np.stack([predict(images) for images, _ in mosaics])
        predicted, actual = (
            results > 0.5,
            np.stack([mask for _, mask in mosaics]) & ~np.isnan(results),
        )
        each = " ".join(
            f"{(f & t).sum() / (f | t).sum():.2f}" for f, t in zip(predicted, actual, strict=True)
        )
        iou = (predicted & actual).sum() / (predicted | actual).sum()
        false_area = (predicted & ~actual).sum() / actual.sum()
        print(f"{label:34} IoU {iou:.3f} (each: {each}), false {false_area:.3f}", flush=True)

    def tiled(tiling, change=np.asarray):
        def predict(images):
            with open_image(change(join(images))) as image:
                return predict_array(backend, image, tiling)

        return predict

    report("image by image", lambda images: join(backend(images)))
    report("shrunk whole", lambda images: backend([join(images)])[0])
    for overlap in args.overlaps:
        for tile in args.tiles:
            report(f"tile {tile}, overlap {overlap}", tiled(Tiling(tile, overlap=overlap)))
    report("defaults", tiled(Tiling(DEFAULT_TILE)))
    report("defaults, with gaps", tiled(Tiling(DEFAULT_TILE), with_gaps))


if __name__ == "__main__":
    main()
