"""Fine-tunes the shipped model on public labels with default settings, and scores its objects.

python benchmarks/counting.py --data DIR --out runs    # also takes --cases and --model

DIR holds NWPU/, crowded/ and trees/, as docs/benchmarks.md describes.
"""

import argparse
import json
import resource
import shutil
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import shapely
from PIL import Image


def nwpu(data: Path, out: Path, classes: list[str], boxes: bool = False):
    """Gather the images of these classes. An image that any class trains on is not tested on."""
    arguments, taken = [], set()
    for split, labels_flag in ("train", "--labels"), ("test", "--gt"):
        (out / split).mkdir()
        merged = dict(images=[], annotations=[])
        for name in classes:
            coco = json.loads((data / "NWPU" / name / f"{split}.json").read_text())
            new = {image["id"]: image for image in coco["images"] if image["id"] not in taken}
            taken |= new.keys()
            merged["categories"] = coco["categories"]
            merged["images"] += new.values()
            merged["annotations"] += [one for one in coco["annotations"] if one["image_id"] in new]
            for image in new.values():
                shutil.copy(data / "NWPU" / name / split / image["file_name"], out / split)
        for annotation in merged["annotations"] if boxes else []:
            del annotation["segmentation"]
        (out / f"{split}.json").write_text(json.dumps(merged))
        arguments.append([labels_flag, out / f"{split}.json", "--class", *classes])
    return ["--images", out / "train", *arguments[0]], out / "test", arguments[1]


def halves(data: Path, out: Path, stem: str, classes: list[str]):
    """Train on the left half of an image, and test on its right half."""
    image, labels = data / f"crowded/{stem}.png", data / f"crowded/labelTxt/{stem}.txt"
    width, height = Image.open(image).size
    for name, left in ("left", 0), ("right", width / 2):
        area = shapely.box(left, 0, left + width / 2, height)
        (out / f"{name}.geojson").write_text(shapely.to_geojson(area))
    train = ["--images", image, "--labels", labels, "--area", out / "left.geojson"]
    score = ["--gt", labels, "--area", out / "right.geojson"]
    return [*train, "--class", *classes], image, [*score, "--class", *classes]


def trees(data: Path, out: Path):
    train = ["--images", data / "trees/train/images", "--labels", data / "trees/train/labels"]
    return train, data / "trees/test/images", ["--gt", data / "trees/test/labels", "--distance", 6]


# Each returns the arguments of `train`, the images to predict, and the arguments of `eval`.
CASES = {
    "aircraft": partial(nwpu, classes=["airplane"]),
    "ships": partial(nwpu, classes=["ship"]),
    "tanks": partial(nwpu, classes=["storage_tank"]),
    "aircraft-boxes": partial(nwpu, classes=["airplane"], boxes=True),
    "ships-and-tanks": partial(nwpu, classes=["ship", "storage_tank"]),
    "marina": partial(halves, stem="dota_P0706", classes=["ship"]),
    "depot": partial(halves, stem="dota_P1888", classes=["large-vehicle", "small-vehicle"]),
    "trees": trees,
}


def mmrsod(*arguments) -> None:
    subprocess.run([sys.executable, "-m", "mmrsod", *map(str, arguments)], check=True)


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--model", default="shipped", help="the model to start from")
    args = parser.parse_args()
    for name in args.cases:
        out = args.out / name
        out.mkdir(parents=True)
        train, images, score = CASES[name](args.data, out)
        started, cpu_before = time.perf_counter(), cpu_seconds()
        mmrsod("train", args.model, *train, "--work-dir", out / "run")
        seconds, cpu = time.perf_counter() - started, cpu_seconds() - cpu_before
        print(f"{name}: training took {seconds:.0f} s, and {cpu:.0f} s of CPU time.", flush=True)
        model = "--model", out / "run/model.safetensors"
        mmrsod("predict", images, *model, "--out", out / "found", "--polygons")
        mmrsod("eval", *score, "--pred", out / "found", "--objects", "--json", out / "scores.json")


if __name__ == "__main__":
    main()
