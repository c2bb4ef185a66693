"""Generated masks and maps for the scoring tests."""

import numpy as np
from PIL import Image


def save(pixels, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path)


def make_masks(folder, sides=(0, 6, 10, 14, 22, 28), stems=None):
    """Squares of the given sides in 32 x 40 scenes: by default, every size bin."""
    masks = {}
    for index, side in enumerate(sides):
        mask = np.zeros((32, 40), bool)
        mask[2 : 2 + side, 5 : 5 + side] = True
        stem = stems[index] if stems else f"{index:04d}"
        masks[stem] = mask
        save(mask * np.uint8(255), folder / f"{stem}.png")
    return masks


def make_maps(folder, masks, noise=50, seed=0, suffix=""):
    random = np.random.default_rng(seed)
    maps = {}
    for stem, mask in masks.items():
        maps[stem] = random.normal(30 + 190 * mask, noise).clip(0, 255).astype(np.uint8)
        save(maps[stem], folder / f"{stem}{suffix}.png")
    return maps
