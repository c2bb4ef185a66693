"""Makes the inputs of `commands.py`. Each function writes the same files every time."""

import itertools
import math
from pathlib import Path

import numpy as np
import rasterio
from PIL import Image, ImageFilter
from rasterio.transform import Affine

from mmrsod.visualization.synthetic import write_dataset

CELL = 512
GEOREFERENCE = dict(crs="EPSG:32633", transform=Affine(0.5, 0, 400_000, 0, -0.5, 5_000_000))


def links(out: Path, folder: Path, count: int) -> None:
    """Link to the first `count` files of a folder, and start again if it has too few."""
    out.mkdir()
    files = itertools.cycle(sorted(folder.resolve().iterdir()))
    for index, file in enumerate(itertools.islice(files, count)):
        (out / f"{index:05}{file.suffix}").symlink_to(file)


def blurred_masks(out: Path, masks: Path, count: int) -> None:
    """Write stand-ins for a method's maps: the masks, moved and blurred."""
    out.mkdir()
    for file in sorted(masks.iterdir())[:count]:
        mask = Image.open(file).convert("L").rotate(0, translate=(3, 2))
        mask.filter(ImageFilter.BoxBlur(3)).save(out / file.name, compress_level=1)


def crops(out: Path, data_root: Path, count: int, side: int = 256) -> None:
    """Write a training split of distinct images: random crops of real ones, with their masks."""
    rng = np.random.default_rng(0)
    files = sorted((data_root / "train-images").iterdir())[::2]
    for folder in "train-images", "train-labels":
        (out / folder).mkdir(parents=True)
    for first, file in enumerate(files[:count]):
        image = Image.open(file).convert("RGB")
        mask = Image.open(data_root / f"train-labels/{file.stem}.png")
        for index in range(first, count, len(files)):
            corner = rng.integers(np.maximum(np.subtract(image.size, side), 1))
            box = (*corner, *(corner + side))
            image.crop(box).save(out / f"train-images/{index:05}.jpg", quality=90)
            mask.crop(box).save(out / f"train-labels/{index:05}.png", compress_level=1)


def scene(out: Path, images: Path, height: int, width: int, dtype="uint8", tiled=True) -> None:
    """Write a compressed GeoTIFF mosaic of real images, without nodata, so no tile is skipped."""
    files = sorted(images.iterdir())[::40]
    cells = np.stack([Image.open(file).convert("RGB").resize((CELL, CELL)) for file in files])
    profile = dict(height=height, width=width, count=3, dtype=dtype, photometric="rgb")
    profile |= dict(compress="deflate", zlevel=1, num_threads=2)
    if tiled:
        profile |= dict(tiled=True, blockxsize=CELL, blockysize=CELL)
    rng = np.random.default_rng(0)
    with rasterio.open(out, "w", **profile, **GEOREFERENCE) as file:
        for top in range(0, height, CELL):
            row = np.concatenate(cells[rng.integers(len(cells), size=-(-width // CELL))], axis=1)
            row = row[: height - top, :width].transpose(2, 0, 1).astype(dtype)
            window = (top, top + row.shape[1]), (0, width)
            file.write(row * (16 if dtype == "uint16" else 1), window=window)


def object_map(out: Path, count: int, cell: int = 24) -> None:
    """Write a georeferenced saliency map with `count` separate ellipses, which have soft edges."""
    rng = np.random.default_rng(0)
    y, x = np.mgrid[:cell, :cell] - cell / 2
    radii = rng.uniform(4, 9, (2, 255, 1, 1))
    shapes = np.clip(3.5 - 3 * np.hypot(x / radii[0], y / radii[1]), 0, 1) * 250
    shapes = np.concatenate([np.zeros((1, cell, cell)), shapes]).astype("uint8")
    side = math.ceil(math.sqrt(count))
    chosen = np.pad(rng.integers(1, len(shapes), count), (0, side**2 - count)).reshape(side, side)
    pixels = shapes[chosen].transpose(0, 2, 1, 3).reshape(side * cell, side * cell)
    profile = dict(height=len(pixels), width=len(pixels), count=1, dtype="uint8")
    with rasterio.open(out, "w", **profile, **GEOREFERENCE, tiled=True, compress="deflate") as file:
        file.write(pixels, 1)


def synthetic(out: Path, count: int) -> None:
    """Write a dataset of the demo's scenes, with `count` of them for training."""
    write_dataset(out, train=count, test=8)


def dcpnet_checkpoint(out: Path) -> None:
    """Write random weights of DCPNet. They already have our names, which `convert` accepts."""
    import torch

    from mmrsod.apis.loading import load_model

    torch.manual_seed(0)
    model = load_model("dcpnet_pvt_r50_eorssd", None, random_if_none=True)
    torch.save(model.segmentor.state_dict(), out)
