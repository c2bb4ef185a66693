"""Draw small synthetic overhead scenes with their labels: ships, aircraft, lakes and marinas."""

import csv
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

# Outlines as complex numbers x + yj, centred on the origin and pointing along x from -1 to 1.
_SHIP = np.array([-1 - 0.28j, 0.55 - 0.28j, 1, 0.55 + 0.28j, -1 + 0.28j])
_WING = np.array(
    [1, 0.3 + 0.16j, -0.15 + 0.95j, -0.35 + 0.95j, -0.15 + 0.16j, -0.7 + 0.14j, -1 + 0.4j]
)
_AIRCRAFT = np.concatenate([_WING, _WING[:0:-1].conj()])
# The background colour and the object colour of each kind of scene.
_COLOURS = {
    "ships": ((25, 60, 90), (200, 190, 180)),
    "aircraft": ((120, 118, 112), (235, 235, 240)),
    "lake": ((90, 115, 60), (30, 65, 105)),
}


def _random_texture(rng: np.random.Generator, size: tuple[int, int], cells: int) -> NDArray:
    """Return H x W x 1 smooth noise, interpolated from a grid of `cells` x `cells`."""
    noise = Image.fromarray(rng.standard_normal((cells, cells), dtype=np.float32))
    return np.asarray(noise.resize(size, Image.Resampling.BICUBIC))[:, :, None]


def _random_outlines(rng: np.random.Generator, kind: str, side: int) -> list[NDArray]:
    """Return the outlines of a scene's objects, randomly scaled and rotated about the origin."""
    if kind == "lake":
        angles = np.linspace(0, 2 * np.pi, 60)
        shore = 1 + sum(0.3 / k * np.sin(k * angles + rng.uniform(0, 7)) for k in (2, 3, 5))
        return [shore * np.exp(1j * angles) * side * rng.uniform(0.15, 0.5)]
    shape = _SHIP if kind == "ships" else _AIRCRAFT
    return [
        shape * np.exp(1j * rng.uniform(0, 7)) * side * rng.uniform(0.1, 0.22)
        for _ in range(rng.integers(1, 4))
    ]


def draw_scene(rng: np.random.Generator, side: int) -> tuple[Image.Image, Image.Image]:
    """Draw a random image of at least `side` x `side` pixels, and its 0/255 mask."""
    width, height = (int(length) for length in rng.integers(side, side * 5 // 4, 2))
    kind = str(rng.choice(list(_COLOURS)))
    mask = Image.new("L", (width, height))
    for outline in _random_outlines(rng, kind, side):
        points = outline + complex(*rng.uniform(0.2, 0.8, 2) * mask.size)
        ImageDraw.Draw(mask).polygon([(point.real, point.imag) for point in points], 255)
    return _render(rng, mask, kind, side), mask


def draw_lake(rng: np.random.Generator, side: int, share: float) -> NDArray[np.uint8]:
    """Draw a square image with one round lake, which covers the fraction `share` of it."""
    rows, columns = np.mgrid[:side, :side] / side - 0.5
    mask = Image.fromarray(np.pi * (rows**2 + columns**2) < share)
    return np.asarray(_render(rng, mask, "lake", side))


def _render(rng: np.random.Generator, mask: Image.Image, kind: str, side: int) -> Image.Image:
    """Colour a mask's objects and background, and add coarse and fine texture."""
    background, foreground = np.array(_COLOURS[kind]) + rng.normal(0, 10, (2, 3))
    pixels = np.where(np.asarray(mask)[:, :, None] > 0, foreground, background)
    pixels = (
        pixels
        + 12 * _random_texture(rng, mask.size, 5)
        + 7 * _random_texture(rng, mask.size, side // 3)
    )
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def write_dataset(root: Path, train: int, test: int, side: int = 128) -> None:
    """Write a synthetic dataset in EORSSD's layout, with the same scenes every time."""
    rng = np.random.default_rng(0)
    for split, count in (("train", train), ("test", test)):
        for folder in ("images", "labels"):
            (root / f"{split}-{folder}").mkdir(parents=True)
        for index in range(count):
            image, mask = draw_scene(rng, side)
            image.save(root / f"{split}-images/synthetic_{index:03}.jpg", quality=92)
            mask.save(root / f"{split}-labels/synthetic_{index:03}.png")


def write_marinas(images: Path, labels: Path, count: int, seed: int, side: int = 352) -> None:
    """Draw rows of boats side by side, and write a CSV file with the box around each boat."""
    rng = np.random.default_rng(seed)
    images.mkdir(parents=True)
    rows: list[list[object]] = [["image", "xmin", "ymin", "xmax", "ymax", "class"]]
    for index in range(count):
        name, mask = f"marina_{index}.jpg", Image.new("L", (side, side))
        for y in range(40, side - 30, 68):
            x = rng.uniform(5, 60)
            while x < side - 25:
                boat = _SHIP * rng.choice([1j, -1j]) * rng.uniform(19, 28)
                boat += complex(x - boat.real.min(), y)
                hull = list(zip(boat.real, boat.imag, strict=True))
                ImageDraw.Draw(mask).polygon(hull, fill=255, outline=0, width=2)
                box = boat.real.min(), boat.imag.min(), boat.real.max(), boat.imag.max()
                rows.append([name, *map(round, box), "boat"])
                x = boat.real.max() + rng.choice([0, 0, 40])
        _render(rng, mask, "ships", side).save(images / name, quality=92)
    with labels.open("w", newline="") as file:
        csv.writer(file).writerows(rows)
